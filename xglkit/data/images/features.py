"""Varying, erasing and selecting by the patches of images."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.random import Generator

from xglkit._utils.errors import InputError
from xglkit._utils.inputs import Inputs, Rows
from xglkit._utils.randomness import generator
from xglkit.data.features import KEEP, Axis, Features, Neighbours
from xglkit.data.images.pixels import erase_pixels, flatten
from xglkit.data.images.pool import ImagesPool, patch_name
from xglkit.data.presence import KERNEL_WIDTH
from xglkit.data.rules import Condition, Rule
from xglkit.data.table.columns import NumberColumn


class ImagesFeatures(ImagesPool, Features):
    """The part of `Images` that knows their features."""

    def rule_for(self, row: int, feature: str) -> Rule | None:
        return Rule(self._column(feature).conditions(row)) if self._box(feature) else None

    def features_of(self, row: int, among: Collection[str] | None = None) -> list[str]:
        segments, names = self.segments(row)
        return (
            names
            if among is None
            else [names[i] for i in np.unique(segments[self.mask(among, row)])]
        )

    def neighbours(self, row: int, n: int, rng: Generator) -> Neighbours:
        segments, names = self.segments(row)
        kept = rng.random((n, len(names))) < 0.5
        kept[0] = True
        donors = rng.integers(len(self), size=n)
        distances = (1 - np.sqrt(kept.mean(axis=1))) / KERNEL_WIDTH
        return Neighbours(
            names, kept, distances, lambda at: self._mix(row, kept[at][:, segments], donors[at])
        )

    def vary(self, features: Mapping[int, Collection[str]], n: int, seed: int) -> Inputs:
        def copies(row: int) -> np.ndarray:
            donors = generator(seed, "vary", row).integers(len(self), size=n)
            return self._mix(row, ~self.mask(features[row], row)[None].repeat(n, axis=0), donors)

        return np.concatenate([copies(row) for row in features])

    def alter(self, rows: Rows, features: Sequence[str], donors: np.ndarray) -> Inputs:
        rows = np.asarray(rows)
        X = self.X[rows]
        for feature, column in zip(features, donors.T, strict=True):
            changed = np.flatnonzero(column != KEEP)
            # A superpixel has another shape in each image.
            owners = np.zeros(len(changed)) if self._box(feature) else rows[changed]
            for at in (changed[owners == owner] for owner in np.unique(owners)):
                place = np.nonzero(self.mask([feature], rows[at[0]]))
                donated = self.X[column[at, None], *place]
                X[at[:, None], *place] = donated if self.fill is None else self.fill
        return X

    def value_in_words(self, row: int, feature: str) -> str:
        return f"{feature} is as it is"

    def change_in_words(self, row: int, feature: str, donor: int) -> str:
        return f"{feature} were {'hidden' if self.fill is not None else f'as in row {donor}'}"

    def amounts(self, feature: str, level: str | None = None) -> np.ndarray:
        return self._column(feature).amounts(level)

    def isolate(self, features: Sequence[str]) -> Inputs:
        raise InputError(
            "A patch is in every image, so it cannot be evidence by itself. Label an image, and "
            "mark its other patches irrelevant."
        )

    def axes(self, rows: np.ndarray, target: np.ndarray) -> list[Axis]:
        return [axis for name in self.columns for axis in self._column(name).axes(rows)]

    def meets(self, condition: Condition) -> np.ndarray:
        [name] = self.features_named(condition.feature, None)
        return self._column(name).meets(condition)

    def erased_with(self, features: frozenset[str]) -> frozenset[str]:
        visible = set(self._grid[~self.mask(features)].tolist())
        return features | {name for i, name in enumerate(self.columns) if i not in visible}

    def vector_features(self) -> np.ndarray:
        step = self.encoder.func.step
        patches = np.array(self.columns, dtype=object)[self._grid[::step, ::step]]
        return patches.ravel().repeat(self.vectors_at([0]).shape[1] // patches.size)

    def features_named(self, name: Any, row: int | None) -> Iterable[str]:
        if box := self._box(str(name)):
            return [patch_name(*box)]
        if row is not None and name in self.segments(row)[1]:
            return [name]
        height, width = self._grid.shape
        raise InputError(
            f"Unknown feature {name!r}. Name a rectangle within the {height} by {width} pixels, "
            f"such as {self.columns[0]!r}. A superpixel exists in its own image only."
        )

    def make_eraser(self, features: frozenset[str]) -> Callable[[Inputs], Inputs]:
        mask = self.mask(features)
        median = np.sort(self._typical[:, mask], axis=0)[len(self._typical) // 2]
        return partial(erase_pixels, mask=mask, values=median)

    def _column(self, name: str) -> NumberColumn:
        """Return a patch's mean brightness in each image, which is what rules speak of."""
        if name not in self._brightness:
            means = flatten(self.X[:, self.mask([name])]).mean(axis=1, dtype=float)
            self._brightness[name] = NumberColumn(name, pd.Series(means))
        return self._brightness[name]

    def _mix(self, row: int, kept: np.ndarray, donors: np.ndarray) -> np.ndarray:
        others = self.X[donors] if self.fill is None else np.array(self.fill).astype(self.X.dtype)
        return np.where(kept[..., None] if self.X.ndim == 4 else kept, self.X[row], others)
