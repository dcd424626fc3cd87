"""The rows of a page where there is no embedding: uncertain ones, and those that explore."""

import numpy as np
from numpy.random import Generator

from xglkit._utils.distances import squared_distances
from xglkit._utils.randomness import at_most, generator
from xglkit.core.state import State
from xglkit.data.base import Data
from xglkit.strategies.coverage import N_PROBES, REACH, greedy_cover, kernel, label_counts

#: The rows that are compared with each other. Time and memory grow with their square.
N_COMPARED, N_UNCERTAIN = 1000, 60
#: A larger pool is seen through a sample, and through the remotest few of a far larger one.
N_SEARCHED, N_REMOTE, LEAST_IN_A_CLUMP = 20_000, 30, 5
MOST_ANSWERS = 500


class PageCandidates:
    """A bounded view of the pool, and of how well the answers so far cover it."""

    def __init__(self, state: State, rng: Generator):
        self._state, self._rng = state, rng
        self._answered = at_most(MOST_ANSWERS, np.flatnonzero(~state.is_unlabelled), rng).tolist()
        rows, remote = at_most(N_COMPARED, state.candidates, rng), None
        if len(rows) < len(state.candidates) and self._answered:
            # A rare region has a row or two in a sample. Its remote rows show it as a clump.
            remote = self._remotest()
            rows = np.union1d(rows, remote[0])
        self._rows = rng.permutation(rows)  # so that ties are not broken in the file's order
        self._clump = self._remote_clump(*remote) if remote else []
        self._apart = self._squared_distances(self._rows, self._rows)
        self._spacing, self._reach = _scales(self._apart[:N_PROBES])

    def exploratory(self, n_rows: int) -> list[int]:
        """Pick rows in tight clumps that no answer is near, whatever the model thinks of them."""
        density = kernel(self._apart, self._spacing).sum(axis=1)
        density[self._clump] = density.max() * N_COMPARED  # the crowd would always outweigh it
        covered = self._coverage(self._rows)
        picked: list[int] = []
        for _ in range(min(n_rows, len(self._rows))):
            gains = density * (1 - covered)
            gains[picked] = -np.inf
            best = int(gains.argmax())
            covered = np.maximum(covered, kernel(self._apart[best], self._reach))
            picked.append(best)
        return self._claim(self._rows[picked])

    def uncertain(self, n_rows: int, page_size: int) -> list[int]:
        """Pick uncertain rows that differ from each other, and that should cost few actions."""
        candidates = self._state.candidates
        rows = self._rng.permutation(candidates[~np.isin(candidates, self._answered)])
        if not n_rows or not len(rows):
            return []
        utility, cost = _utility_and_cost(self._state, rows, page_size)
        shortlist = np.argsort(-utility / cost, kind="stable")[: max(N_UNCERTAIN, n_rows)]
        rows, utility, cost = rows[shortlist], utility[shortlist], cost[shortlist]
        alike = kernel(self._squared_distances(rows, rows), self._reach)
        picked = greedy_cover(alike, self._coverage(rows), utility, utility / cost, n_rows)
        return self._claim(rows[picked])

    def _claim(self, rows: np.ndarray) -> list[int]:
        self._answered += rows.tolist()
        return rows.tolist()

    def _remotest(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the rows farthest from any answer, and their squared distances from one."""
        rows = at_most(N_SEARCHED, self._state.candidates, self._rng)
        n_remote = N_REMOTE * len(rows) // N_SEARCHED
        # A few answers rule out most rows, which need then not be compared with all.
        for answers, n_kept in ((self._answered[:50], 2000), (self._answered, n_remote)):
            remoteness = self._squared_distances(rows, answers).min(axis=1)
            kept = np.argsort(-remoteness)[:n_kept]
            rows, remoteness = rows[kept], remoteness[kept]
        return rows, remoteness

    def _remote_clump(self, rows: np.ndarray, remoteness: np.ndarray) -> list[int]:
        """Return the position of a row that is far nearer to several others than to any answer."""
        if len(rows) <= LEAST_IN_A_CLUMP:
            return []
        company = (self._squared_distances(rows, rows) < remoteness[:, None] / 2).sum(axis=1)
        is_it = self._rows == rows[company.argmax()]
        return np.flatnonzero(is_it).tolist() if company.max() >= LEAST_IN_A_CLUMP else []

    def _coverage(self, rows: np.ndarray) -> np.ndarray:
        if not self._answered:
            return np.zeros(len(rows), dtype=np.float32)
        return kernel(self._squared_distances(rows, self._answered).min(axis=1), self._reach)

    def _squared_distances(self, rows: np.ndarray, others: np.ndarray | list[int]) -> np.ndarray:
        return _squared_distances(self._state.data, rows, others)


def flatness(data: Data) -> float:
    """Return about 1 if the pool spreads in two dimensions, and near 0 if it spreads in many.

    In many dimensions a row's twentieth neighbour is hardly farther than its first. No few labels
    cover such a pool, and being far from them says little.
    """
    return data.cache.get("flatness", lambda: _flatness(data))


def _flatness(data: Data) -> float:
    rng = generator(0, "flatness")
    rows = rng.permutation(at_most(N_COMPARED, data.sample, rng))
    spacing, reach = _scales(_squared_distances(data, rows[:N_PROBES], rows))
    # On a plane the ratio is REACH for means, and that over ln 2 for these medians.
    return reach / spacing * np.log(2) / REACH


def _squared_distances(data: Data, rows: np.ndarray, others: np.ndarray | list[int]) -> np.ndarray:
    return squared_distances(data.points(rows), data.points(others))


def _utility_and_cost(state: State, rows: np.ndarray, page_size: int) -> tuple[np.ndarray, ...]:
    """Return how much each row's label is worth knowing, and the actions that it should take."""
    probabilities, counts = state.probabilities_at(rows), label_counts(state).clip(1)
    # Each class counts the same in the end, so uncertainty about one with few labels is worth more.
    utility = (1 - probabilities.max(axis=1)) * (probabilities @ (1 / counts))
    # Where the model wavers, the class that most labels have is usually the right one.
    odds = probabilities * counts
    right = odds[np.arange(len(rows)), state.predict(rows).columns] / odds.sum(axis=1)
    return utility, 1 - right + 1 / page_size


def _scales(apart: np.ndarray) -> tuple[float, float]:
    """Return the typical squared distance to the nearest row, and to the last within reach."""
    # Rounding leaves copies a hair apart. They would shrink both scales to nothing.
    ranked = np.sort(np.where(apart > 1e-6 * apart.max(), apart, apart.max() or 1), axis=1)
    spacing, reach = np.median(ranked[:, [0, min(REACH, ranked.shape[1]) - 1]], axis=0)
    return float(spacing), float(reach)
