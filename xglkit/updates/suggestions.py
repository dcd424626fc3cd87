"""Labels from a machine, as weak examples."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.random import Generator

from xglkit._utils.errors import check_count, check_number
from xglkit._utils.labels import LabelValue
from xglkit.core.interfaces import Update
from xglkit.core.recipe import Recipe
from xglkit.core.state import State
from xglkit.feedback.suggestions import Suggestion

#: Before any label, a source is taken to have this kappa on this many rows.
PRIOR_AGREEMENT, N_IMAGINED = 0.6, 5


class Suggestions(Update):
    """Train lightly on each `Suggestion` for a row that no person has answered.

    A source weighs more, the better it agrees with people's labels by Cohen's kappa. One that does
    no better than chance is left out.

    Parameters
    ----------
    weight : float, default=0.2
        The weight of a suggestion from a source that always agrees, where a label weighs 1.
    most_rows : int, default=2000
        More suggestions are stood for by a random sample.
    """

    kinds = (Suggestion,)

    def __init__(self, weight: float = 0.2, *, most_rows: int = 2000):
        self.weight = check_number("weight", weight, 1e-6, np.inf)
        self.most_rows = check_count("most_rows", most_rows)

    def apply(self, recipe: Recipe, feedback: list[Any], state: State, rng: Generator) -> Recipe:
        if not feedback:
            return recipe
        trusted = best_suggestions(feedback, state.labels)
        rows = np.setdiff1d(np.array(list(trusted), dtype=int), state.history.settled)
        # One order for all turns, so that the sample stays the same as rows get labelled. Rows of
        # the pool's own sample come first, since they are encoded already.
        rank = rng.random(len(state.data))
        rank[state.data.sample] -= 1
        rows = np.sort(rows[np.argsort(rank[rows])[: self.most_rows]])
        if not len(rows):
            return recipe
        items, agreements = zip(*map(trusted.__getitem__, rows.tolist()), strict=True)
        labels, weights = [item.label for item in items], self.weight * np.array(agreements)
        recipe = recipe.without(np.isin(recipe.rows, rows))
        return recipe.add(state.data.take(rows), labels, rows=rows, weights=weights)


def best_suggestions(
    feedback: Iterable[Any], labels: Mapping[int, LabelValue]
) -> dict[int, tuple[Suggestion, float]]:
    """Return each row's suggestion from the source that agrees best, and that agreement."""
    by_source: dict[str, dict[int, Suggestion]] = {}
    for item in feedback:
        if isinstance(item, Suggestion):
            by_source.setdefault(item.source, {})[item.row] = item
    rated = [(_agreement(items, labels), items) for items in by_source.values()]
    return {
        row: (item, agreement)
        for agreement, items in sorted(rated, key=lambda each: each[0])
        for row, item in items.items()
        if agreement > 0
    }


def _agreement(items: Mapping[int, Suggestion], labels: Mapping[int, LabelValue]) -> float:
    pairs = [(items[row].label, label) for row, label in labels.items() if row in items]
    suggested, given = Counter(a for a, _ in pairs), Counter(b for _, b in pairs)
    by_chance = sum(n * given[label] for label, n in suggested.items()) / max(len(pairs), 1)
    excess = sum(a == b for a, b in pairs) - by_chance
    return (excess + N_IMAGINED * PRIOR_AGREEMENT) / (len(pairs) - by_chance + N_IMAGINED)
