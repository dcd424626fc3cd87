"""Rules that mimic the model: the input of rule learners, and the regions of their rules."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np
from numpy.random import Generator
from sklearn.utils.extmath import row_norms

from xglkit._utils.errors import check_number
from xglkit._utils.inputs import dense
from xglkit._utils.lru import LRUCache
from xglkit.core.regions import tidy
from xglkit.core.state import State
from xglkit.data.base import Data
from xglkit.data.rules import Condition, Rule
from xglkit.explainers.partition import Group, Partition
from xglkit.explainers.regions import GlobalExplainer, Region, steady_sample

#: Rows that a rule learner sees. More take longer and give the same fidelity.
MOST_SURROGATE_ROWS = 5000
#: Of a very wide table, it sees only the directions that best separate the classes.
MOST_AXES, MOST_CUTS = 300, 5000
#: The search ends at rules that are worth as much as fresh ones with this share of wording kept.
GOOD_ENOUGH = 2 / 3
#: One class may lose this many times the fidelity that all together may.
CLASS_TOLERANCE = 3

Conditions = tuple[Condition, ...]
#: A rule in the making, and the positions in the sample that it selects.
Leaf = tuple[Conditions, np.ndarray]
#: The condition and the positions on either side of a cut.
Sides = list[tuple[Condition, np.ndarray]]


class Sample:
    """Rows of the pool and a target, as the matrix of whole numbers that rule learners take."""

    def __init__(self, state: State, rows: np.ndarray, target: np.ndarray):
        self.rows, self.target = rows, np.unique(target, return_inverse=True)[1]
        self._majorities: dict[Conditions, tuple[int, int]] = {}
        self._axes = [
            axis
            for axis in (state.data.axes(rows, self.target) if len(rows) else ())
            if axis.feature not in state.unseen and axis.values.min() < axis.values.max()
        ]
        best = _most_separating([axis.values for axis in self._axes], self.target, MOST_AXES)
        self._axes = [self._axes[i] for i in best]
        self.features = [axis.feature for axis in self._axes]
        columns = np.array([axis.values for axis in self._axes], dtype=np.float32)
        self.matrix = columns.reshape(len(self._axes), len(rows)).T

    @cached_property
    def cuts(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The column and threshold of evenly spaced cuts, and 1 for each row below each cut."""
        matrix = self.matrix
        n_each = np.clip(MOST_CUTS // max(matrix.shape[1], 1), 4, 50)
        grid = np.linspace(matrix.min(axis=0), matrix.max(axis=0) - 1, n_each).round().T
        is_new = np.diff(grid, axis=1, prepend=-1) > 0
        columns, thresholds = np.nonzero(is_new)[0], grid[is_new].astype(np.float32)
        return columns, thresholds, (matrix[:, columns] <= thresholds).astype(np.float32, order="C")

    def cut(self, members: np.ndarray, column: int, threshold: float) -> Sides:
        """Return the condition and the members of each side of a cut, the lower side first."""
        values = self.matrix[members, column]
        low = values <= threshold
        conditions = self._axes[column].cut(int(values[low].max()), int(values[~low].min()))
        return list(zip(conditions, (members[low], members[~low]), strict=True))

    def most_separating(self, n_columns: int) -> np.ndarray:
        """Return the columns of `matrix` that best separate the classes."""
        return _most_separating(list(self.matrix.T), self.target, n_columns)

    def purity(self, members: np.ndarray) -> float:
        """Return the number of some rows, less their Gini impurity."""
        return float(_purity(np.bincount(self.target[members])))

    def best_cut(self, members: np.ndarray, target: np.ndarray) -> tuple[float, Sides]:
        """Return how far the best of `cuts` lowers some rows' Gini impurity, and its sides if any.

        One product counts the classes below every cut, where a stump would have to sort again.
        """
        columns, thresholds, below = self.cuts
        classes = np.eye(int(target.max(initial=0)) + 1, dtype=np.float32)[:, target.astype(int)]
        lower, whole = classes @ below[members], classes.sum(axis=1, keepdims=True)
        gains = _purity(lower) + _purity(whole - lower) - _purity(whole)
        if not gains.size or gains.max() < 1e-6:
            return -1, []
        return gains.max(), self.cut(members, columns[gains.argmax()], thresholds[gains.argmax()])

    def hits(self, leaves: Sequence[Leaf]) -> np.ndarray:
        """Return how many rows of each class some rules show under that class."""
        found = np.zeros(self.target.max() + 1)
        for conditions, members in leaves:
            if conditions not in self._majorities:
                counts = np.bincount(self.target[members], minlength=1)
                self._majorities[conditions] = (int(counts.max()), int(counts.argmax()))
            n_rows, label = self._majorities[conditions]
            found[label] += n_rows
        return found


class RuleExplainer(GlobalExplainer):
    """Learns rules that mimic the model's predictions. Each region is what one rule selects."""

    def __init__(self, n_regions: int = 10, *, steadiness: float = 0.06):
        super().__init__(n_regions)
        self.steadiness = check_number("steadiness", steadiness)

    def regions(self, state: State, rows: np.ndarray, rng: Generator) -> list[Region]:
        data = state.data
        # The same rows at every turn, so that their axes are worked out once.
        sampled = steady_sample(MOST_SURROGATE_ROWS, rows)
        sample = Sample(state, sampled, state.predict(sampled).columns)
        leaves, is_whole = self.learn(sample, rng), rows is data.sample
        last = Partition.shown_last(state) if self.steadiness > 0 and is_whole else None
        if last:
            leaves = self._steadiest(last, sample, leaves, rng)
        kept = {rule.conditions: rule for rule in (last.rules if last else ())}
        rules = [kept.get(conditions) or tidy(data, conditions) for conditions, _ in leaves]
        return [_region(data, rule, rows) for rule in rules]

    @abstractmethod
    def learn(self, sample: Sample, rng: Generator) -> list[Leaf]:
        """Return rules such that every row meets exactly one."""

    @abstractmethod
    def revisions(self, last: Partition, sample: Sample, rng: Generator) -> Iterator[list[Leaf]]:
        """Yield ways to bring the last rules up to date, those that reword the fewest first."""

    def _steadiest(
        self, last: Partition, sample: Sample, fresh: list[Leaf], rng: Generator
    ) -> list[Leaf]:
        """Return the rules that best trade fidelity against keeping their wording."""
        known, sizes = {rule.conditions for rule in last.rules}, np.bincount(sample.target)
        fidelity = (fresh_hits := sample.hits(fresh)).sum() / sizes.sum()
        # A rare class hardly counts for fidelity, and must not fade for that.
        least = np.maximum(fresh_hits - CLASS_TOLERANCE * self.steadiness * sizes, fresh_hits > 0)

        def worth(leaves: list[Leaf]) -> float:
            if len(leaves) > self.n_regions or ((hits := sample.hits(leaves)) < least).any():
                return -np.inf
            kept = sum(conditions in known for conditions, _ in leaves) / len(leaves)
            return hits.sum() / sizes.sum() + self.steadiness * kept

        best = fresh
        for leaves in self.revisions(last, sample, rng):
            best = max(best, leaves, key=worth)
            if worth(best) >= fidelity + GOOD_ENOUGH * self.steadiness:
                break
        return best


def merged_leaf(last: Partition, group: Group, sample: Sample) -> Leaf | None:
    """Return some of the last rules as one, or None if no rule selects just their rows."""
    conditions = last.conditions_of(group)
    members = np.flatnonzero(last.selects(group, sample.rows))
    return None if conditions is None else (conditions, members)


def _purity(counts: np.ndarray) -> np.ndarray:
    """Return the number of rows less their Gini impurity, from the counts of each class."""
    return (counts.astype(float) ** 2).sum(axis=0) / counts.sum(axis=0).clip(1)


def _most_separating(columns: list[np.ndarray], target: np.ndarray, most: int) -> np.ndarray:
    if len(columns) <= most:
        return np.arange(len(columns))
    return np.sort(np.argsort([_separation(values, target) for values in columns])[-most:])


def _separation(values: np.ndarray, target: np.ndarray) -> float:
    """Return the share of the variance that lies between the classes."""
    standardised = (values - values.mean()) / values.std()
    return float((np.bincount(target, standardised) ** 2 / np.bincount(target)).sum() / len(target))


def _region(data: Data, rule: Rule, rows: np.ndarray) -> Region:
    def make() -> Region:
        mask = data.select(rule)
        size = int(np.count_nonzero(mask)) if rows is data.sample else None
        return Region(most_typical_first(data, rows[mask[rows]]), rule, size=size)

    # Most rules are those of the last turn.
    kept = data.cache.get("regions", lambda: LRUCache(64))
    return kept.get(repr(rule), make) if rows is data.sample else make()


def most_typical_first(data: Data, rows: np.ndarray) -> np.ndarray:
    """Order rows by their distance from the one nearest their mean."""
    vectors = data.points(rows)
    lengths = row_norms(vectors, squared=True)
    prototype = np.argmin(lengths - 2 * (vectors @ (np.ones(len(rows)) @ vectors)) / len(rows))
    distances = lengths - 2 * (vectors @ dense(vectors[[prototype]])[0])
    distances[prototype] = -np.inf  # ahead of its copies
    return rows[np.argsort(distances)]
