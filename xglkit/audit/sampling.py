"""Drawing an audit: a sample of the pool in which every row's chance is known."""

from collections.abc import Iterable

import numpy as np
from numpy.random import Generator
from scipy.stats import rankdata

from xglkit._utils import html
from xglkit.core.state import State
from xglkit.data.base import Data

#: The shares of an audit that go to all rows alike, to each predicted class alike, and by
#: uncertainty. The first bounds a row's weight, which keeps the audit of use to any later model.
EVENLY, BY_CLASS, BY_UNCERTAINTY = 0.4, 0.2, 0.4
N_LEVELS = 5


class AuditRows(list[int]):
    """The rows drawn for an audit. A notebook shows each, without the model's prediction."""

    def __init__(self, rows: Iterable[int], data: Data):
        super().__init__(rows)
        self._data = data

    def _repr_html_(self) -> str:
        return html.table(["Row", ""], ([str(row), self._data.html(row, {})] for row in self))


def draw_audit(state: State, n_rows: int, rng: Generator) -> dict[int, float]:
    """Draw unlabelled rows, more of them where mistakes and rare classes are likely.

    Returns
    -------
    dict of int to float
        The rows in random order, so that any first few are a sample too. Each comes with its
        chance of being drawn, as a multiple of its chance in a simple random sample.
    """
    rows = rng.permutation(state.unlabelled.copy())  # NumPy would shuffle an empty one in place
    n_rows = min(n_rows, len(rows))
    if state.model is None or n_rows == len(rows):
        return dict.fromkeys(rows[:n_rows].tolist(), 1.0)
    predicted = state.predicted_columns[rows]
    # By rank, since a model fitted to a few chosen rows is far from calibrated.
    ranks = rankdata(-state.probabilities[rows].max(axis=1)) / len(rows)
    parts = (np.ones(len(rows)), 1 / np.bincount(predicted)[predicted], ranks**3)
    shares = (EVENLY, BY_CLASS, BY_UNCERTAINTY)
    mixed = sum(share * part / part.sum() for share, part in zip(shares, parts, strict=True))
    chances = _capped(n_rows * np.asarray(mixed))
    # Even steps through sorted rows spread the sample over all classes and levels of uncertainty.
    # Within a level the order stays random, or only a handful of samples could ever be drawn.
    order = np.lexsort([np.ceil(ranks * N_LEVELS), predicted])
    steps = np.searchsorted(chances[order].cumsum(), rng.random() + np.arange(n_rows), "right")
    drawn = rng.permutation(order[steps.clip(max=len(rows) - 1)])
    odds = chances[drawn] * len(rows) / n_rows
    return dict(zip(rows[drawn].tolist(), odds.tolist(), strict=True))


def _capped(chances: np.ndarray) -> np.ndarray:
    """Bring chances down to 1 at most, and share what is over among the others."""
    total = chances.sum()
    while chances.max() > 1:
        is_sure = chances >= 1
        rest = (total - is_sure.sum()) / chances[~is_sure].sum()
        chances = np.where(is_sure, 1, chances * rest)
    return chances
