"""What the global explainers share: rule learners' input, and regions made from rules."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from sklearn.utils.extmath import row_norms, safe_sparse_dot

from xglkit.core.errors import check_count, check_number
from xglkit.core.interfaces import Explainer
from xglkit.core.query import Explanation
from xglkit.core.randomness import at_most
from xglkit.core.regions import tidier
from xglkit.core.rules import Condition, Rule
from xglkit.core.state import State
from xglkit.explainers.partition import Group, Partition

#: Rows that a rule learner sees. More take longer and give the same fidelity.
SAMPLE_SIZE = 5000
#: Of a very wide table, it sees only the directions that best separate the classes.
MOST_AXES = 300
#: The search ends at rules that are worth as much as fresh ones with this share of wording kept.
GOOD_ENOUGH = 2 / 3

Conditions = tuple[Condition, ...]
#: A rule in the making, and the positions in the sample that it selects.
Leaf = tuple[Conditions, np.ndarray]


@dataclass(frozen=True)
class Region:
    """Rows of the pool, most typical first, and the rule that goes with them."""

    rows: np.ndarray
    rule: Rule
    notes: tuple[str, ...] = ()


class Sample:
    """Rows of the pool and a target, as the matrix of whole numbers that rule learners take."""

    def __init__(self, state: State, rows: np.ndarray, target: np.ndarray):
        self.rows, self.target = rows, np.unique(target, return_inverse=True)[1]
        self._axes = [
            axis
            for axis in state.data.axes(rows, self.target)
            if axis.feature not in state.unseen and axis.values.min() < axis.values.max()
        ]
        if len(self._axes) > MOST_AXES:
            separation = [_separation(axis.values, self.target) for axis in self._axes]
            self._axes = [self._axes[i] for i in np.sort(np.argsort(separation)[-MOST_AXES:])]
        columns = np.array([axis.values for axis in self._axes], dtype=np.float32)
        self.matrix = columns.reshape(len(self._axes), len(rows)).T

    def cut(
        self, members: np.ndarray, column: int, threshold: float
    ) -> list[tuple[Condition, np.ndarray]]:
        """Return the condition and the members of each side of a cut, the lower side first."""
        values = self.matrix[members, column]
        low = values <= threshold
        conditions = self._axes[column].cut(int(values[low].max()), int(values[~low].min()))
        return list(zip(conditions, (members[low], members[~low]), strict=True))

    def fit_of(self, leaves: Sequence[Leaf]) -> tuple[float, set[int]]:
        """Return the fidelity of some rules, and the classes that they show."""
        counts = [np.bincount(self.target[members]) for _, members in leaves if len(members)]
        return sum(map(max, counts)) / len(self.target), {int(each.argmax()) for each in counts}


class GlobalExplainer(Explainer):
    """Splits rows into regions, and reports how well each stands for the model."""

    def __init__(self, n_regions: int = 10):
        self.n_regions = check_count("n_regions", n_regions)

    def explain(self, state: State, rows: np.ndarray | None, rng: Generator) -> list[Explanation]:
        rows = np.arange(len(state.data)) if rows is None else np.sort(rows)
        regions = self.regions(state, rows, rng)
        classes, predicted = state.model.classes_, state.predicted_columns
        counts = np.array(
            [np.bincount(predicted[region.rows], minlength=len(classes)) for region in regions]
        )
        constant = counts.sum(axis=0).argmax()
        useless = counts.max(axis=1).sum() <= counts[:, constant].sum() < counts.sum()
        warning = ["Together these regions match the model no better than a constant guess."]
        return [
            Explanation(
                rows=region.rows.tolist(),
                prediction=classes[count.argmax()],
                rule=region.rule,
                fidelity=float(count.max() / count.sum()),
                baseline=float(count[constant] / count.sum()),
                coverage=len(region.rows) / len(state.data),
                notes=[*region.notes, *(warning if useless else [])],
            )
            for region, count in zip(regions, counts, strict=True)
        ]

    @abstractmethod
    def regions(self, state: State, rows: np.ndarray, rng: Generator) -> list[Region]:
        """Return regions that between them hold each of these rows once."""


class RuleExplainer(GlobalExplainer):
    """Learns rules that mimic the model's predictions. Each region is what one rule selects."""

    def __init__(self, n_regions: int = 10, *, steadiness: float = 0.06):
        super().__init__(n_regions)
        self.steadiness = check_number("steadiness", steadiness)

    def regions(self, state: State, rows: np.ndarray, rng: Generator) -> list[Region]:
        sampled = at_most(SAMPLE_SIZE, rows, rng)
        sample = Sample(state, sampled, state.predicted_columns[sampled])
        leaves = self.learn(sample, rng)
        builds_on_last = self.steadiness > 0 and len(rows) == len(state.data)
        last = Partition.shown_last(state) if builds_on_last else None
        if last:
            leaves = self._steadiest(last, sample, leaves, rng)
        kept, tidy = (
            {rule.conditions: rule for rule in (last.rules if last else ())},
            tidier(state.data),
        )
        rules = [kept.get(conditions) or tidy(conditions) for conditions, _ in leaves]
        members = [rows[state.data.select(rule)[rows]] for rule in rules]
        return list(map(Region, _most_typical_first(state, members), rules))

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
        known, (fidelity, classes) = {rule.conditions for rule in last.rules}, sample.fit_of(fresh)

        def worth(leaves: list[Leaf]) -> float:
            own_fidelity, own_classes = sample.fit_of(leaves)
            # A rare class hardly counts for fidelity, and must not vanish for that.
            if len(leaves) > self.n_regions or not own_classes >= classes:
                return -np.inf
            kept = sum(conditions in known for conditions, _ in leaves) / len(leaves)
            return own_fidelity + self.steadiness * kept

        best = fresh
        for leaves in self.revisions(last, sample, rng):
            best = max(best, leaves, key=worth)
            if worth(best) >= fidelity + GOOD_ENOUGH * self.steadiness:
                break
        return best


def merged_leaf(last: Partition, group: Group, sample: Sample) -> Leaf | None:
    """Return some of the last rules as one, or None if no rule selects just their rows."""
    conditions = last.conditions_of(group)
    members = np.flatnonzero(np.isin(last.owner[sample.rows], sorted(group)))
    return None if conditions is None else (conditions, members)


def _separation(values: np.ndarray, target: np.ndarray) -> float:
    """Return the share of the variance that lies between the classes."""
    standardised = (values - values.mean()) / values.std()
    return float((np.bincount(target, standardised) ** 2 / np.bincount(target)).sum() / len(target))


def _most_typical_first(state: State, groups: Sequence[np.ndarray]) -> Iterator[np.ndarray]:
    """Order each group by distance from its prototype, the row nearest its mean."""
    for rows in groups:
        vectors = state.data.vectors[rows]
        lengths = row_norms(vectors, squared=True)
        centre = np.asarray(vectors.mean(axis=0)).ravel()
        prototype = np.argmin(lengths - 2 * (vectors @ centre))
        point = safe_sparse_dot(np.ones(1), vectors[[prototype]], dense_output=True)
        distances = lengths - 2 * (vectors @ point)
        distances[prototype] = -np.inf  # ahead of its copies
        yield rows[np.argsort(distances)]
