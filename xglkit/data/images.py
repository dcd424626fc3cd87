"""Images, whose features are patches or superpixels."""

import math
import re
import warnings
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import cached_property, partial
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.random import Generator
from sklearn.frozen import FrozenEstimator
from sklearn.preprocessing import FunctionTransformer

from xglkit.core import models
from xglkit.core.data import KEEP, Axis, Data, Neighbours
from xglkit.core.errors import InputError, check_count
from xglkit.core.inputs import Inputs, Rows
from xglkit.core.limits import MOST_PIXELS_IN_AN_ARRAY, check_limit
from xglkit.core.randomness import at_most, generator
from xglkit.core.rules import Condition, Rule
from xglkit.data import pictures
from xglkit.data.columns import NumberColumn
from xglkit.data.pixels import PixelEncoder, erase_pixels, flatten
from xglkit.data.presence import KERNEL_WIDTH

PATCHES_ACROSS = 7
_BOX = re.compile(r"pixels\[\s*(-?\d+)?:(-?\d+)?\s*,\s*(-?\d+)?:(-?\d+)?\s*\]")


class Images(Data):
    """A pool of images of one size, grey or in colour.

    A feature is a patch, named by the slice that cuts it out: ``pixels[0:4, 24:28]``. Feedback may
    name any such rectangle, on the grid or not. Varying a patch fills it from another image.

    Parameters
    ----------
    X : array of shape (n_images, height, width) or (n_images, height, width, channels)
    patches : int or "superpixels", optional
        The side of a square patch in pixels. The default gives up to seven across. Superpixels
        follow the edges in each image, so one can be marked in its own image only.
    fill : number, optional
        A value with which to hide patches, instead of the pixels of other images.
    names : sequence of str, optional
        What to call each image, such as its file name.

    Examples
    --------
    >>> Images(np.zeros((3, 8, 8))).check_features(["pixels[:2, -2:]"])
    ('pixels[0:2, 6:8]',)
    """

    def __init__(
        self,
        X: Any,
        patches: int | Literal["superpixels"] | None = None,
        *,
        fill: float | None = None,
        names: Sequence[str] | None = None,
    ):
        n_pixels = math.prod(np.shape(X[0])[:2]) if len(X) else 0
        check_limit(n_pixels, MOST_PIXELS_IN_AN_ARRAY, "Each image", "pixels", "Shrink them.")
        X = np.array(X)
        if X.ndim not in (3, 4) or X.dtype.kind not in "buif" or X.shape[3:] > (4,):
            raise InputError(
                "Images must be numbers of shape (n, height, width) or (n, height, width, "
                f"channels), with up to four channels last; got {X.dtype} of shape {X.shape}."
            )
        if not np.isfinite(X).all():
            raise InputError("The images hold NaN or infinity. Replace them with numbers.")
        if names is not None and len(names) != len(X):
            raise InputError(f"There are {len(names)} names for {len(X)} images. Give one each.")
        super().__init__(X)
        self.patches, self.fill, self.names = patches, fill, names
        height, width = X.shape[1:3]
        side = -(-max(height, width) // PATCHES_ACROSS)
        if patches not in (None, "superpixels"):
            side = check_count('patches, unless it is "superpixels",', patches)
        across = -(-width // side)
        self._grid = np.arange(height)[:, None] // side * across + np.arange(width) // side
        self.columns = tuple(
            _name(slice(top, min(top + side, height)), slice(left, min(left + side, width)))
            for top in range(0, height, side)
            for left in range(0, width, side)
        )
        self._brightness: dict[str, NumberColumn] = {}

    def segments(self, row: int) -> tuple[np.ndarray, list[str]]:
        """Return the number of each pixel's feature in an image, and the features' names."""
        if self.patches != "superpixels":
            return self._grid, list(self.columns)
        from skimage.segmentation import slic  # slow to import

        image = pictures.as_rgb(self.X[row], self.value_range)
        found = slic(image, n_segments=PATCHES_ACROSS**2, compactness=20)
        numbers, segments = np.unique(found, return_inverse=True)
        return segments.reshape(found.shape), [f"superpixel {i}" for i in range(len(numbers))]

    def mask(self, features: Iterable[str], row: int | None = None) -> np.ndarray:
        """Return the pixels that belong to any of these features."""
        mask = np.zeros(self._grid.shape, dtype=bool)
        superpixels = []
        for feature in features:
            if box := self._box(feature):
                mask[box] = True
            else:
                superpixels.append(feature)
        if superpixels and row is not None:
            segments, names = self.segments(row)
            mask |= np.isin(names, superpixels)[segments]
        return mask

    def picture(self, row: int, weights: Mapping[str, float] | None = None) -> np.ndarray:
        """Return an image as 8-bit RGB, tinted by the weights of an explanation."""
        saliency = np.zeros(self._grid.shape)
        for feature, weight in (weights or {}).items():
            saliency[self.mask([feature], row)] = weight
        return pictures.tinted(pictures.as_rgb(self.X[row], self.value_range), saliency)

    @cached_property
    def value_range(self) -> tuple[float, float]:
        """The values that are shown as black and as white."""
        return float(self.X.min()), float(self.X.max())

    def adapt(self, estimator: Any) -> Any:
        try:
            with warnings.catch_warnings(action="ignore"):
                if models.is_fitted(estimator):
                    estimator.predict(self.X[:1])
                else:
                    models.prepare(estimator, 0).fit(self.X[[0, -1]], [0, 1])
        except Exception as error:  # any other fault is reported when it is really fitted
            if re.search(r"dim \d|\d[- ]?[dD]\b|dimension", str(error)):
                step = FrozenEstimator(FunctionTransformer(flatten))
                return models.prepend(estimator, "flatten", step)
        return estimator

    def like(self, X: Any) -> "Images":
        return Images(X, self.patches, fill=self.fill)

    def subset(self, rows: Rows) -> "Images":
        names = self.names and [self.names[row] for row in rows]
        return Images(self.take(rows), self.patches, fill=self.fill, names=names)

    def show(self, row: int) -> str:
        return f"{self.summary(row)}\n{pictures.as_characters(self.picture(row))}"

    def summary(self, row: int) -> str:
        return self.names[row] if self.names else f"image {row}"

    def cells(self, row: int, most: int | None = None) -> dict[str, str]:
        return {"file": self.summary(row)}

    def html(self, row: int, weights: Mapping[str, float]) -> str:
        return pictures.as_html(self.picture(row, weights), self.summary(row))

    def thumbnail(self, row: int) -> str:
        return self.html(row, {})

    def describe(self, row: int, feature: str) -> str:
        return feature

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
        [name] = self._features(condition.feature, None)
        return self._column(name).meets(condition)

    def lost_with(self, features: frozenset[str]) -> frozenset[str]:
        visible = set(self._grid[~self.mask(features)].tolist())
        return features | {name for i, name in enumerate(self.columns) if i not in visible}

    def vector_features(self) -> np.ndarray:
        step = self.encoder.func.step
        patches = np.array(self.columns, dtype=object)[self._grid[::step, ::step]]
        return patches.ravel().repeat(self.vectors_at([0]).shape[1] // patches.size)

    def _content(self) -> Iterable[bytes]:
        yield np.array(self.X.shape, "<f8").tobytes()
        yield from (image.astype("<f8").tobytes() for image in self.X)

    def _features(self, name: Any, row: int | None) -> Iterable[str]:
        if box := self._box(str(name)):
            return [_name(*box)]
        if row is not None and name in self.segments(row)[1]:
            return [name]
        height, width = self._grid.shape
        raise InputError(
            f"Unknown feature {name!r}. Name a rectangle within the {height} by {width} pixels, "
            f"such as {self.columns[0]!r}. A superpixel exists in its own image only."
        )

    def _fit_encoder(self) -> Any:
        return FunctionTransformer(PixelEncoder.fitted_to(self._typical))

    def _erase(self, features: frozenset[str]) -> Callable[[Inputs], Inputs]:
        mask = self.mask(features)
        median = np.sort(self._typical[:, mask], axis=0)[len(self._typical) // 2]
        return partial(erase_pixels, mask=mask, values=median)

    @property
    def _typical(self) -> np.ndarray:
        return self.X[at_most(2000, np.arange(len(self)), generator(0, "images"))]

    def _box(self, name: str) -> tuple[slice, slice] | None:
        """Return the rectangle that a name stands for, if it is one and lies in the image."""
        if not (match := _BOX.fullmatch(name)):
            return None
        ends = [None if end is None else int(end) for end in match.groups()]
        box = []
        for size, pair in zip(self._grid.shape, (ends[:2], ends[2:]), strict=True):
            start, stop, _ = slice(*pair).indices(size)
            if start >= stop or any(abs(end or 0) > size for end in pair):
                return None
            box.append(slice(start, stop))
        return box[0], box[1]

    def _column(self, name: str) -> NumberColumn:
        """Return a patch's mean brightness in each image, which is what rules speak of."""
        if name not in self._brightness:
            means = flatten(self.X[:, self.mask([name])]).mean(axis=1, dtype=float)
            self._brightness[name] = NumberColumn(name, pd.Series(means))
        return self._brightness[name]

    def _mix(self, row: int, kept: np.ndarray, donors: np.ndarray) -> np.ndarray:
        others = self.X[donors] if self.fill is None else np.array(self.fill).astype(self.X.dtype)
        return np.where(kept[..., None] if self.X.ndim == 4 else kept, self.X[row], others)


def _name(rows: slice, columns: slice) -> str:
    return f"pixels[{rows.start}:{rows.stop}, {columns.start}:{columns.stop}]"
