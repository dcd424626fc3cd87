"""A stack of images, cut into patches."""

import math
import re
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, partial
from typing import Any, Literal, Self

import numpy as np
from sklearn.preprocessing import FunctionTransformer

from xglkit._utils.errors import InputError, check_count
from xglkit._utils.inputs import Inputs, Rows
from xglkit._utils.limits import MOST_PIXELS_IN_AN_ARRAY, check_limit
from xglkit._utils.randomness import at_most, generator
from xglkit.data.adapting import flattened_if_needed
from xglkit.data.images import pictures
from xglkit.data.images.pixels import PixelEncoder, as_bytes, flatten
from xglkit.data.pool import Pool
from xglkit.data.table.columns import NumberColumn

PATCHES_ACROSS = 7
_BOX = re.compile(r"pixels\[\s*(-?\d+)?:(-?\d+)?\s*,\s*(-?\d+)?:(-?\d+)?\s*\]")


class ImagesPool(Pool):
    """The part of `Images` that holds the pixels, and knows where each patch lies."""

    embeds = "images"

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
            patch_name(slice(top, min(top + side, height)), slice(left, min(left + side, width)))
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

    @cached_property
    def value_range(self) -> tuple[float, float]:
        """The values that are shown as black and as white."""
        return float(self.X.min()), float(self.X.max())

    def adapt(self, estimator: Any) -> Any:
        return flattened_if_needed(estimator, self, flatten)

    def like(self, X: Any) -> Self:
        return type(self)(X, self.patches, fill=self.fill)

    def subset(self, rows: Rows) -> Self:
        names = self.names and [self.names[row] for row in rows]
        return type(self)(self.take(rows), self.patches, fill=self.fill, names=names)

    def content(self) -> Iterable[bytes]:
        yield np.array(self.X.shape, "<f8").tobytes()
        yield from (image.astype("<f8").tobytes() for image in self.X)

    def fit_encoder(self) -> Any:
        return FunctionTransformer(PixelEncoder.fitted_to(self._typical))

    def embedded_part(self, hidden: frozenset[str]) -> Callable[[Inputs], Inputs]:
        black, white = (0, 255) if self.X.dtype == np.uint8 else self.value_range
        return partial(as_bytes, black=black, white=white)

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


def patch_name(rows: slice, columns: slice) -> str:
    """Name a rectangle by the slice that cuts it out."""
    return f"pixels[{rows.start}:{rows.stop}, {columns.start}:{columns.stop}]"
