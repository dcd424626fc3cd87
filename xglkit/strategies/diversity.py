"""Spreading questions over the pool: before there is a model, and within a batch."""

import numpy as np
from numpy.random import Generator

from xglkit.core.clustering import build, distances
from xglkit.core.query import Query
from xglkit.core.randomness import at_most
from xglkit.core.state import State

SAMPLE_SIZE = 500


def cold_start(state: State, n_rows: int, rng: Generator) -> Query:
    """Offer typical rows from the parts of the pool that are farthest from any answer."""
    answered = at_most(SAMPLE_SIZE, np.flatnonzero(~state.is_unlabelled), rng)
    return Query(
        rows=_spread(state, n_rows, answered, rng).tolist(),
        reason="There is no prediction yet. These rows are varied, to find two classes.",
    )


def split_pool(state: State, n_groups: int, rng: Generator) -> list[np.ndarray]:
    """Split the unlabelled rows into groups of similar ones."""
    rows, vectors = state.unlabelled, state.data.vectors
    if n_groups == 1:
        return [rows]
    centres = _spread(state, n_groups, np.array([], dtype=int), rng)
    group = distances(vectors[rows], vectors[centres]).argmin(axis=1)
    group[np.searchsorted(rows, centres)] = np.arange(len(centres))  # so that none is empty
    return [rows[group == k] for k in range(len(centres))]


def _spread(state: State, n_rows: int, avoided: np.ndarray, rng: Generator) -> np.ndarray:
    """Return the unlabelled rows that, with the avoided ones, best cover the pool."""
    sample = rng.permutation(at_most(max(SAMPLE_SIZE, n_rows), state.unlabelled, rng))
    vectors = state.data.vectors[sample]
    nearest = distances(vectors, state.data.vectors[avoided]).min(axis=1) if len(avoided) else None
    # Past the size of the sample, covering it would take every row anyway.
    chosen = build(distances(vectors), n_rows, nearest) if n_rows < len(sample) else []
    # When only copies are left, any of them will do.
    rest = np.setdiff1d(np.arange(len(sample)), chosen)[: n_rows - len(chosen)]
    return sample[[*chosen, *rest]]
