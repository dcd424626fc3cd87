"""Transformers for images. They go into fitted models, so they hold no image of the pool."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

#: The default model sees images at no more than this many pixels across.
ENCODED_ACROSS = 32
PIXELS_AT_ONCE = 5_000_000


def flatten(X: Any) -> np.ndarray:
    """Return each image as one row."""
    return np.reshape(X, (len(X), -1))


def as_bytes(X: Any, black: float, white: float) -> np.ndarray:
    """Return images with values from 0 to 255."""
    if (X := np.asarray(X)).dtype == np.uint8:
        return X
    return ((X - black) * (255 / (white - black or 1))).clip(0, 255).round().astype(np.uint8)


def erase_pixels(X: Any, mask: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Return images with the masked pixels set to the same values in all of them."""
    X = np.array(X)
    X[:, mask] = values
    return X


@dataclass(frozen=True, eq=False, repr=False)
class PixelEncoder:
    """Shrinks images, and centres and scales them so that a typical one has unit length."""

    shape: tuple[int, ...]
    step: int
    mean: np.ndarray | float = 0.0
    length: float = 1.0

    @classmethod
    def fitted_to(cls, X: np.ndarray) -> Self:
        """Return the encoder for images like these."""
        step = -(-max(X.shape[1:3]) // ENCODED_ACROSS)
        small = cls(X.shape[1:], step)(X)
        length = float(np.sqrt(small.var(axis=0).sum())) or 1.0
        return cls(X.shape[1:], step, small.mean(axis=0), length)

    def __call__(self, X: Any) -> np.ndarray:
        """Encode a stack of images."""
        X = np.asarray(X)
        if X.shape[1:] != self.shape:
            raise ValueError(f"The model takes images of shape {self.shape}; got {X.shape[1:]}.")
        chunks = np.array_split(X, min(X.size // PIXELS_AT_ONCE + 1, len(X)))
        return np.vstack([(self._shrink(chunk) - self.mean) / self.length for chunk in chunks])

    def _shrink(self, X: np.ndarray) -> np.ndarray:
        for axis in (1, 2) if self.step > 1 else ():
            X = np.add.reduceat(X, np.arange(0, X.shape[axis], self.step), axis, dtype=np.float32)
        return flatten(X).astype(np.float32)
