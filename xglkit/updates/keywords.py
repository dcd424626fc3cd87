"""Words as evidence for a class."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from numpy.random import Generator

from xglkit._utils.errors import check_count, check_number
from xglkit._utils.labels import LabelValue
from xglkit.core.interfaces import Update
from xglkit.core.recipe import Recipe
from xglkit.core.state import State
from xglkit.feedback.features import Relevant

#: The most that a text weighs for holding a keyword, where a labelled row weighs 1.
MATCH_WEIGHT = 0.1


class Keywords(Update):
    """Train on each word marked `Relevant`, and lightly on the unlabelled texts that hold it.

    The word alone becomes an example of its class. Through the texts, the model also learns the
    words that go with it. A text with keywords of several classes is left out, and a class's texts
    never outweigh its other examples.

    Parameters
    ----------
    weight : float, default=1
        The weight of a one-word example, where a labelled row weighs 1.
    most_rows : int, default=500
        The most texts to add, shared equally between the classes that have keywords.
    """

    kinds = (Relevant,)

    def __init__(self, weight: float = 1.0, *, most_rows: int = 500):
        self.weight = check_number("weight", weight, 1e-6, np.inf)
        self.most_rows = check_count("most_rows", most_rows, minimum=0)

    def apply(self, recipe: Recipe, feedback: list[Any], state: State, rng: Generator) -> Recipe:
        evidence = dict.fromkeys((word, item.label) for item in feedback for word in item.features)
        if not evidence:
            return recipe
        words, labels = zip(*evidence, strict=True)
        recipe = recipe.add(state.data.isolate(words), labels, weights=self.weight)

        # One order for all turns, so that the sample stays the same as rows get labelled.
        order = rng.permutation(state.data.sample)
        order = order[~np.isin(order, [*recipe.rows, *state.history.audit])]
        for label, holds in _holders(state, evidence):
            rows = np.sort(order[holds[order]][: self.most_rows // len(set(labels))])
            if len(rows):
                weight = min(MATCH_WEIGHT, recipe.weights[recipe.labels == label].sum() / len(rows))
                recipe = recipe.add(state.data.take(rows), label, rows=rows, weights=weight)
        return recipe


def _holders(
    state: State, evidence: Iterable[tuple[str, LabelValue]]
) -> Iterator[tuple[LabelValue, np.ndarray]]:
    """Yield each class with the mask of the rows that hold its keywords and no others."""
    by_class: dict[LabelValue, list[str]] = {}
    for word, label in evidence:
        if word not in state.unseen:
            by_class.setdefault(label, []).append(word)
    data = state.data
    holds = np.array([data.having_any(words) for words in by_class.values()])
    is_of_one_class = holds.sum(axis=0) == 1
    for label, mask in zip(by_class, holds, strict=True):
        yield label, mask & is_of_one_class
