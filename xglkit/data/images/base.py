"""The data type of images."""

from typing import Self

import numpy as np
from numpy.random import Generator

from xglkit.data.base import Data
from xglkit.data.images.display import ImagesDisplay
from xglkit.data.images.features import ImagesFeatures


class Images(ImagesFeatures, ImagesDisplay, Data):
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

    @classmethod
    def example(cls, classes: np.ndarray, rng: Generator) -> Self:
        stripes = np.eye(3)[classes].repeat(2, axis=1)[:, None]
        return cls(rng.random((len(classes), 6, 6)) + stripes)
