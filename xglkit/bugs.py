"""Simulated bugs to plant in data, for testing whether a method finds them.

No function changes its input.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.random import Generator
from sklearn.cluster import KMeans
from sklearn.utils.extmath import randomized_svd

from xglkit._utils.distances import distances
from xglkit._utils.errors import InputError, check_count, check_number, unknown
from xglkit._utils.labels import true_labels
from xglkit._utils.randomness import generator
from xglkit.data import Images, Text, as_data
from xglkit.data.table.encoding import as_frame

__all__ = [
    "biased_start",
    "decoy_column",
    "decoy_patch",
    "decoy_word",
    "flip_labels",
    "shifted_split",
    "unknown_unknowns",
]


def decoy_column(
    X: Any, y: Any, *, name: str = "decoy", strength: float = 1.0, seed: int = 0
) -> tuple[Any, list[str]]:
    """Add a column that gives the class away.

    Parameters
    ----------
    X : frame or 2-D array
    y : sequence
    name : str, default="decoy"
        The new column of a frame. An array gets one more column of numbers.
    strength : float, default=1
        The share of rows whose decoy follows the label. The rest get that of a random class, so
        0 makes a test set on which the decoy is useless.
    seed : int, default=0

    Returns
    -------
    X : pandas frame or array
    decoys : list of str
        The feature that is the decoy in each row.

    Examples
    --------
    >>> X, decoys = decoy_column(pd.DataFrame({"age": [30, 60]}), ["no", "yes"])
    >>> X["decoy"].tolist(), decoys
    (['d0', 'd1'], ['decoy', 'decoy'])
    """
    codes, _ = _decoy_classes(y, len(X), strength, generator(seed, "decoy"))
    if not hasattr(X, "columns"):
        return np.column_stack([X, codes]), [f"x{np.shape(X)[1]}"] * len(X)
    if name in X.columns:
        raise InputError(f"X already has a column {name!r}. Pass another `name`.")
    return as_frame(X).assign(**{name: [f"d{code}" for code in codes]}), [name] * len(X)


def decoy_word(
    texts: Sequence[str], y: Any, *, stem: str = "decoy", strength: float = 1.0, seed: int = 0
) -> tuple[list[str], list[str]]:
    """End each text with a word that gives the class away.

    Parameters
    ----------
    texts : sequence of str
    y : sequence
    stem : str, default="decoy"
        The word is this, followed by the number of the class.
    strength : float, default=1
        As in `decoy_column`.
    seed : int, default=0

    Returns
    -------
    texts : list of str
    decoys : list of str
        The word in each text.

    Examples
    --------
    >>> decoy_word(["Great.", "Awful."], [1, 0])[0]
    ['Great. decoy1', 'Awful. decoy0']
    """
    codes, _ = _decoy_classes(y, len(texts), strength, generator(seed, "decoy"))
    words = [f"{stem}{code}" for code in codes]
    return [f"{text} {word}" for text, word in zip(Text(texts).X, words, strict=True)], words


def decoy_patch(
    images: Any, y: Any, *, size: int = 4, strength: float = 1.0, seed: int = 0
) -> tuple[np.ndarray, list[str]]:
    """Paint a square in a random corner of each image, in a shade that gives the class away.

    The shades step down evenly from the brightest value. For 8-bit images of ten classes they are
    255 - 25 * class, as in Ross et al. (2017).

    Parameters
    ----------
    images : array of shape (n, height, width) or (n, height, width, channels)
    y : sequence
    size : int, default=4
        The side of the square.
    strength : float, default=1
        As in `decoy_column`.
    seed : int, default=0

    Returns
    -------
    images : ndarray
    decoys : list of str
        The rectangle painted in each image, such as ``pixels[0:4, 24:28]``.
    """
    data, rng = Images(images), generator(seed, "decoy")
    check_number("size", check_count("size", size), 1, min(data.X.shape[1:3]))
    codes, n_classes = _decoy_classes(y, len(data), strength, rng)
    low, high = data.value_range
    shades = high - (high - low) * codes * (255 // n_classes or 255 / n_classes) / 255
    ends = (f":{size}", f"-{size}:")
    names = [data.check_features([f"pixels[{a}, {b}]"])[0] for a in ends for b in ends]
    masks, corners = [data.mask([name]) for name in names], rng.integers(4, size=len(data))
    X = data.X
    for image, corner, shade in zip(X, corners, shades, strict=True):
        image[masks[corner]] = shade if X.dtype.kind == "f" else round(shade)
    return X, [names[corner] for corner in corners]


def flip_labels(y: Any, share: float = 0.1, *, seed: int = 0) -> np.ndarray:
    """Give a random share of the rows another class.

    Parameters
    ----------
    y : sequence
    share : float, default=0.1
    seed : int, default=0

    Returns
    -------
    ndarray

    Examples
    --------
    >>> int(flip_labels([0] * 5 + [1] * 5, share=1).sum())
    5
    """
    labels, rng = true_labels(y), generator(seed, "flip")
    rows = rng.choice(len(labels), round(check_number("share", share) * len(labels)), replace=False)
    return _shifted(labels, rows, rng.random(len(rows)))


def unknown_unknowns(
    X: Any, y: Any, *, n_clusters: int = 100, n_flipped: int = 10, seed: int = 0
) -> tuple[np.ndarray, np.ndarray]:
    """Flip the labels of whole k-means clusters, which nothing around them foretells.

    Parameters
    ----------
    X : any input of a session
    y : sequence
    n_clusters : int, default=100
    n_flipped : int, default=10
    seed : int, default=0

    Returns
    -------
    y : ndarray
    regions : ndarray of int
        Which flipped cluster each row is in, from 0, or -1 for none.
    """
    data, rng = as_data(X), generator(seed, "unknown unknowns")
    labels = true_labels(y, len(data))
    check_number("n_clusters", check_count("n_clusters", n_clusters), 1, len(data))
    check_number("n_flipped", check_count("n_flipped", n_flipped), 1, n_clusters)
    clusters = KMeans(n_clusters, random_state=seed).fit_predict(data.vectors)
    regions = rng.permutation(n_clusters)[clusters]
    regions[regions >= n_flipped] = -1
    rows = np.flatnonzero(regions >= 0)
    return _shifted(labels, rows, rng.random(n_flipped)[regions[rows]]), regions


def biased_start(X: Any, y: Any, rng: Generator | int = 0, *, n_each: int = 5) -> np.ndarray:
    """Choose starting rows that show one corner of each class: a random row and its neighbours.

    It can be passed as the ``start`` of `compare`.

    Parameters
    ----------
    X : any input of a session
    y : sequence
    rng : Generator or int, default=0
    n_each : int, default=5

    Returns
    -------
    ndarray of int
    """
    data, rng = as_data(X), np.random.default_rng(rng)
    labels, chosen = true_labels(y, len(data)), []
    for label in np.unique(labels):
        rows = np.flatnonzero(labels == label)
        apart = distances(data.vectors[[rng.choice(rows)]], data.vectors[rows])[0]
        chosen.append(rows[np.argsort(apart, kind="stable")[: check_count("n_each", n_each)]])
    return np.concatenate(chosen)


def shifted_split(
    X: Any, *, by: str | None = None, test_size: float = 0.3, overlap: float = 0.2, seed: int = 0
) -> tuple[np.ndarray, np.ndarray]:
    """Split rows so that the test set lies mostly at one end of the data.

    A list of such splits can be passed as the ``cv`` of `compare`.

    Parameters
    ----------
    X : any input of a session
    by : str, optional
        The column whose high values go to the test set. The default is the direction in which the
        data varies most.
    test_size : float, default=0.3
    overlap : float, default=0.2
        How far the two sets reach into each other: the standard deviation of the noise added to
        each row's quantile. At 0 they do not overlap.
    seed : int, default=0

    Returns
    -------
    train, test : ndarray of int
    """
    data = as_data(X)
    if by is None:
        # Uncentred, to keep sparse input sparse. The first direction may then be only the mean.
        scores, scales, _ = randomized_svd(data.vectors, 2, random_state=0)
        position = pd.Series(scores[:, np.argmax(scores.std(axis=0) * scales)])
    elif by in getattr(data.X, "columns", ()):
        position = data.X[by]
    else:
        raise unknown("column", by, getattr(data.X, "columns", ()))
    noise = generator(seed, "shift").normal(0, check_number("overlap", overlap, 0, 100), len(data))
    order = np.argsort(position.rank(pct=True).fillna(0.5).to_numpy() + noise, kind="stable")
    n_train = len(data) - round(check_number("test_size", test_size) * len(data))
    return np.sort(order[:n_train]), np.sort(order[n_train:])


def _decoy_classes(y: Any, n_rows: int, strength: float, rng: Generator) -> tuple[np.ndarray, int]:
    classes, codes = np.unique(true_labels(y, n_rows), return_inverse=True)
    follows = rng.random(n_rows) < check_number("strength", strength)
    return np.where(follows, codes, rng.integers(len(classes), size=n_rows)), len(classes)


def _shifted(labels: np.ndarray, rows: np.ndarray, draws: np.ndarray) -> np.ndarray:
    """Move these rows to other classes, each chosen by a draw from 0 to 1."""
    classes, codes = np.unique(labels, return_inverse=True)
    if len(classes) < 2:
        raise InputError("Labels can be flipped only if there are at least two classes.")
    codes[rows] += 1 + (draws * (len(classes) - 1)).astype(int)
    return classes[codes % len(classes)]
