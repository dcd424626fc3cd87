"""The interface of a data type."""

from typing import ClassVar, Self

import numpy as np
from numpy.random import Generator

from xglkit.data.display import Display
from xglkit.data.features import Features
from xglkit.data.pool import optional


class Data(Features, Display):
    """A pool of rows, and all that depends on their type.

    It is made of three parts. `Pool` holds the rows and encodes them as numbers, `Features` varies,
    erases and selects by their features, and `Display` writes them out for a person.

    A new data type must implement `fit_encoder` and `content`, which is enough to label rows and
    train a model. Each further method opens up the explainers and updates that use it. See
    `supports`.

    Parameters
    ----------
    X : DataFrame, ndarray or CSR matrix
        The rows as models receive them.
    """

    #: The entry-point group in which data types are registered.
    group: ClassVar[str] = "xglkit.data_types"

    @classmethod
    @optional
    def example(cls, classes: np.ndarray, rng: Generator) -> Self:
        """Make up a small pool for `xglkit.testing`, with a row for each of some class numbers."""
        raise NotImplementedError
