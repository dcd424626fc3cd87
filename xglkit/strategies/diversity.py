"""Spreading questions over the pool: before there is a model, and within a batch."""

import numpy as np
from numpy.random import Generator

from xglkit._utils.distances import distances
from xglkit._utils.kmedoids import build
from xglkit._utils.randomness import at_most
from xglkit.core.query import Query
from xglkit.core.state import State

MOST_ROWS_COMPARED = 500


def cold_start(state: State, n_rows: int, rng: Generator) -> Query:
    """Offer rows unlike those answered so far: typical ones and outlying ones in turn."""
    answered = np.flatnonzero(~state.is_unlabelled)
    # Typical rows are mostly of the largest class. A rare one is more often found at the edges.
    outlying = len(answered) > 1 and len(state.turns) % 2 == 0
    rows = _spread(state, n_rows, at_most(MOST_ROWS_COMPARED, answered, rng), rng, outlying)
    reason = "There is no prediction yet. Varied rows are offered until two classes have a label."
    return Query(rows.tolist(), reason=reason)


def split_pool(state: State, n_groups: int, rng: Generator) -> list[np.ndarray]:
    """Split the unlabelled rows into groups of similar ones."""
    rows, points = state.candidates, state.data.points
    if n_groups == 1:
        return [rows]
    centres = _spread(state, n_groups, np.array([], dtype=int), rng)
    group = distances(points(rows), points(centres)).argmin(axis=1)
    group[np.searchsorted(rows, centres)] = np.arange(len(centres))  # so that none is empty
    return [rows[group == k] for k in range(len(centres))]


def _spread(
    state: State, n_rows: int, avoided: np.ndarray, rng: Generator, outlying: bool = False
) -> np.ndarray:
    """Return the unlabelled rows that, with the avoided ones, best cover the pool."""
    sample = rng.permutation(at_most(max(MOST_ROWS_COMPARED, n_rows), state.candidates, rng))
    if n_rows >= len(sample):
        return sample
    vectors = state.data.points(sample)
    D, nearest, chosen = distances(vectors), None, []
    if len(avoided):
        nearest = distances(vectors, state.data.points(avoided)).min(axis=1)
        if outlying:
            chosen = [int(nearest.argmax())]
            nearest = np.minimum(nearest, D[chosen[0]])
    chosen += build(D, n_rows - len(chosen), nearest)
    # When only copies are left, any of them will do.
    rest = np.setdiff1d(np.arange(len(sample)), chosen)[: n_rows - len(chosen)]
    return sample[[*chosen, *rest]]
