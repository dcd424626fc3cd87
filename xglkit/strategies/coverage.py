"""Choosing rows that cover a pool."""

from collections import Counter

import numpy as np
from numpy.random import Generator

from xglkit._utils.distances import squared_distances
from xglkit._utils.randomness import at_most
from xglkit.core.state import State

#: The rows that are compared with each other. Time and memory grow with their square.
N_COMPARED = 1500
#: An answer speaks for about this many of them. The distance to the last is measured at a few.
REACH, N_PROBES = 20, 100
#: The least width of the kernel, as a share of the largest squared distance.
LEAST_WIDTH = 0.15
#: What it is worth to cover a row that the model is sure of, where a toss-up adds 1.
LEAST_WORTH = 0.15
#: Rows more similar than this share a page only if no others are left.
NEAR_COPY = 0.2
#: The labels for each class at which a row's own uncertainty begins to count, and counts in full.
LABELS_A_CLASS = (5, 9)


def covering_rows(state: State, n_rows: int, rng: Generator) -> list[int]:
    """Pick the rows of an embedded pool that are nearest to the most uncertain rows.

    Typical rows teach most while labels are few, and uncertain ones later (Hacohen et al. 2022).
    """
    rows = rng.permutation(at_most(N_COMPARED, state.candidates, rng))
    answered = at_most(N_COMPARED, np.flatnonzero(~state.is_unlabelled), rng)
    points = state.data.points(rows)
    apart, last = squared_distances(points), min(REACH, len(rows) - 1)
    reach = np.median(np.partition(apart[:N_PROBES], last, axis=1)[:, last])
    # Where most rows are near copies, the reach alone would make each seem worth a label.
    width = max(reach / 2, LEAST_WIDTH * apart[:N_PROBES].max()) or 1
    alike, covered = kernel(apart, width), np.zeros(len(rows), np.float32)
    if len(answered):
        covered = kernel(squared_distances(points, state.data.points(answered)).min(axis=1), width)

    probabilities, counts = state.predict(rows).probabilities, label_counts(state)
    second, best = np.sort(probabilities, axis=1)[:, -2:].T
    # Each class counts the same in the end, so a row of one with few labels is worth more.
    worth = (1 - best + second + LEAST_WORTH) * (probabilities @ (1 / (counts + 1)))
    cost = np.sqrt(1 - best + 1 / n_rows)
    own = worth ** np.interp(counts.mean(), LABELS_A_CLASS, (0, 1))
    return rows[greedy_cover(alike, covered, worth, own / cost, n_rows, NEAR_COPY)].tolist()


def greedy_cover(
    alike: np.ndarray,
    covered: np.ndarray,
    worth: np.ndarray,
    factors: np.ndarray,
    n_rows: int,
    near_copy: float = 1,
) -> list[int]:
    """Pick, one by one, the row with the most gain in weighted coverage times its own factor."""
    picked: list[int] = []
    worth = worth.astype(alike.dtype)
    for _ in range(min(n_rows, len(alike))):
        gains = (np.maximum(alike, covered) @ worth - covered @ worth) * factors
        gains[picked] = -np.inf
        picked.append(int(gains.argmax()))
        covered = np.maximum(covered, alike[picked[-1]])
        factors = np.where(alike[picked[-1]] > near_copy, factors / 1000, factors)
    return picked


def kernel(squared: np.ndarray, scale: float) -> np.ndarray:
    """Turn squared distances into similarities."""
    # Clipped, because numbers that underflow are many times slower to work with.
    return np.exp(-np.minimum(squared / scale, 30))


def label_counts(state: State) -> np.ndarray:
    """Return the number of labels of each of the model's classes."""
    counts = Counter(state.labels.values())
    return np.array([counts[label] for label in np.asarray(state.model.classes_).tolist()])
