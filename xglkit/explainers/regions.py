"""What the global explainers share: turning groups of rows into explanations."""

from abc import abstractmethod
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from xglkit._utils.errors import check_count
from xglkit._utils.randomness import at_most, generator
from xglkit.core.explanation import Explanation
from xglkit.core.interfaces import Explainer
from xglkit.core.state import State
from xglkit.data.rules import Rule
from xglkit.explainers.topics import keywords, typical_rows

#: The texts in which keywords are counted.
MOST_TEXTS_READ = 2000
#: A region is called doubtful if the model expects this many times the usual rate of mistakes.
DOUBTFUL = 1.25
FEW_ROWS = 5


@dataclass(frozen=True)
class Region:
    """Rows of the pool, most typical first, and the rule that goes with them."""

    rows: np.ndarray
    rule: Rule | None
    notes: tuple[str, ...] = ()
    #: How many rows of the whole pool it holds, if that is known and `rows` may be a sample.
    size: int | None = None


class GlobalExplainer(Explainer):
    """Splits rows into regions, and lists first those that are likeliest to hold mistakes."""

    scope = "regions"

    def __init__(self, n_regions: int = 10):
        self.n_regions = check_count("n_regions", n_regions)

    def explain(self, state: State, rows: np.ndarray | None, rng: Generator) -> list[Explanation]:
        data = state.data
        n_rows, rows = (len(data), data.sample) if rows is None else (len(rows), np.sort(rows))
        rows = at_most(data.n_sampled, rows, rng)
        regions, classes = self.regions(state, rows, rng), state.model.classes_
        predicted = np.empty(len(data), dtype=np.int32)
        predicted[rows] = state.predict(rows).columns
        counts = np.array(
            [np.bincount(predicted[region.rows], minlength=len(classes)) for region in regions]
        )
        constant = counts.sum(axis=0).argmax()
        useless = counts.max(axis=1).sum() <= counts[:, constant].sum() < counts.sum()
        warning = ["Together these regions match the model no better than a constant guess."]
        topics = keywords(state, steady_sample(MOST_TEXTS_READ, rows), [e.rows for e in regions])
        usual = _doubt(state, rows)
        doubts = [_doubt(state, each.rows) for each in regions]
        # A region of two or three rows is not worth the first look.
        sizes = np.array([state.is_unlabelled[each.rows].sum() for each in regions])
        ranks = (np.array(doubts) - usual) * sizes / (sizes + FEW_ROWS) - (sizes == 0)
        found = [
            Explanation(
                rows=region.rows.tolist(),
                prediction=classes[count.argmax()],
                rule=region.rule,
                fidelity=float(count.max() / count.sum()),
                baseline=float(count[constant] / count.sum()),
                coverage=(region.size or len(region.rows) * n_rows / len(rows)) / len(data),
                notes=[*_why_doubtful(doubt, usual), *region.notes, *(warning if useless else [])],
                keywords=topic,
                typical=typical_rows(data, region.rows, topic),
            )
            for region, count, topic, doubt in zip(regions, counts, topics, doubts, strict=True)
        ]
        return [found[at] for at in np.argsort(-ranks.round(4), kind="stable")]

    @abstractmethod
    def regions(self, state: State, rows: np.ndarray, rng: Generator) -> list[Region]:
        """Return regions that between them hold each of these rows once."""


def _doubt(state: State, rows: np.ndarray) -> float:
    """Return the share of the unlabelled rows that the model itself expects to get wrong."""
    doubts = (1 - state.predict(rows).confidence)[state.is_unlabelled[rows]]
    return float(doubts.mean()) if len(doubts) else 0.0


def _why_doubtful(doubt: float, usual: float) -> list[str]:
    if doubt < max(DOUBTFUL * usual, usual + 0.02):
        return []
    return [
        f"Likely to hold mistakes: the model is {1 - doubt:.0%} sure here, {1 - usual:.0%} overall."
    ]


def steady_sample(n_rows: int, rows: np.ndarray) -> np.ndarray:
    """Return a sample that is the same whenever the rows are."""
    return at_most(n_rows, rows, generator(0, "medoids"))
