"""Images, as a person sees them."""

from collections.abc import Mapping

import numpy as np

from xglkit.data.display import Display
from xglkit.data.images import pictures
from xglkit.data.images.pool import ImagesPool


class ImagesDisplay(ImagesPool, Display):
    """The part of `Images` that draws them."""

    def picture(self, row: int, weights: Mapping[str, float] | None = None) -> np.ndarray:
        """Return an image as 8-bit RGB, tinted by the weights of an explanation."""
        saliency = np.zeros(self._grid.shape)
        for feature, weight in (weights or {}).items():
            saliency[self.mask([feature], row)] = weight
        return pictures.tinted(pictures.as_rgb(self.X[row], self.value_range), saliency)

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
