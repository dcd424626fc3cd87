"""Synthetic tasks from the papers."""

from itertools import product

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.datasets import make_blobs

__all__ = ["make_grid"]


def make_grid(seed: int = 0) -> tuple[np.ndarray, np.ndarray]:
    """Make the task of the XGL paper: 25 small red clusters on a grid, in a sea of blue.

    A model knows nothing of a cluster until one of its points is labelled, so each cluster is an
    unknown unknown (Popordanoska, Kumar and Teso 2020).

    Parameters
    ----------
    seed : int, default=0
        The default gives the paper's 100 red and 941 blue points.

    Returns
    -------
    X : ndarray of shape (n_points, 2)
        Coordinates in [0, 1].
    y : ndarray of shape (n_points,)
        1 for red and 0 for blue.

    Examples
    --------
    >>> X, y = make_grid()
    >>> np.bincount(y).tolist()
    [941, 100]
    """
    rng = np.random.RandomState(seed)  # the paper's points come from the legacy generator
    centres = np.array(list(product(range(10, 100, 20), repeat=2)), dtype=float)
    red = np.vstack([centres, make_blobs(75, centers=centres, random_state=rng)[0]])
    blue = rng.uniform(0, 100, size=(1000, 2))
    blue = blue[cdist(blue, centres).min(axis=1) > 3]
    return np.vstack([red, blue]) / 100, np.repeat([1, 0], [len(red), len(blue)])
