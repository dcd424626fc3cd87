"""What a simulated user says about the words and columns that a page shows."""

from collections.abc import Collection, Iterable
from functools import cached_property

import numpy as np
from scipy import sparse

from xglkit._utils.labels import LabelValue
from xglkit.core.state import State
from xglkit.data.base import Data
from xglkit.feedback.features import Relevant

WORDS_A_PAGE = 2
#: A word is telling if it is in this many texts of a class, at this many times any other's rate.
LEAST_TEXTS, LEAST_RATIO = 5, 20
#: A column goes with the class if the class explains this share of its variance.
LEAST_SEPARATION = 0.05
#: A smaller pool is no grounds for calling any column useless.
LEAST_ROWS = 500


class Background:
    """What a simulated user knows of a pool's features beforehand, derived from its labels."""

    def __init__(self, data: Data, y: np.ndarray):
        self.data, self._y = data, y

    @cached_property
    def telling_words(self) -> dict[str, LabelValue]:
        """The class that each telling word points to, the most useful word first."""
        return _telling_words(self.data, self._y)

    @cached_property
    def related_columns(self) -> set[str]:
        """The columns that may go with the class. Nobody strikes one out, even if it is spare."""
        if len(self.data) < LEAST_ROWS:
            return set(self.data.columns)
        return _related_columns(self.data, self._y)


def _telling_words(data: Data, y: np.ndarray) -> dict[str, LabelValue]:
    classes, codes, sizes = np.unique(y, return_inverse=True, return_counts=True)
    if len(classes) < 2:
        return {}
    present = (sparse.csr_array(data.vectors, copy=True) != 0).astype(float)
    counts = present.T @ np.eye(len(classes))[codes]
    rates = (counts + 0.5) / (sizes + 1)
    best = rates.argmax(axis=1)
    second, first = np.sort(rates, axis=1)[:, -2:].T
    telling = (first >= LEAST_RATIO * second) & (counts[np.arange(len(best)), best] >= LEAST_TEXTS)
    order = np.argsort(second - first, kind="stable")
    order = order[telling[order]]
    return dict(zip(data.vector_features()[order], classes[best[order]].tolist(), strict=True))


def _related_columns(data: Data, y: np.ndarray) -> set[str]:
    features = data.vector_features()
    is_column = np.isin(features, data.columns)
    X = sparse.csr_array(data.vectors)[:, is_column]
    _, codes, sizes = np.unique(y, return_inverse=True, return_counts=True)
    mean, class_means = X.mean(axis=0), X.T @ np.eye(len(sizes))[codes] / sizes
    between = (class_means - mean[:, None]) ** 2 @ sizes / len(y)
    variance = X.power(2).mean(axis=0) - mean**2
    return set(features[is_column][between > LEAST_SEPARATION * variance + 1e-12])


def words_on_screen(data: Data, rows: Iterable[int]) -> set[str]:
    """Return the words that can be clicked in these rows."""
    passages = (pieces for row in rows for pieces in data.passages(row).values())
    return {word for pieces in passages for _, word in pieces if word}


def words_to_mark(state: State, telling: Iterable[str], shown: Collection[str]) -> list[str]:
    """Return the first few telling words that are shown and have no mark yet."""
    marks = (item for item in state.feedback if isinstance(item, Relevant))
    done = state.ignored.union(*(item.features for item in marks))
    return [word for word in telling if word in shown and word not in done][:WORDS_A_PAGE]
