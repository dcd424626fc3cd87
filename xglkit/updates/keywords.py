"""Words as evidence for a class."""

from typing import Any

import numpy as np
from numpy.random import Generator

from xglkit._utils.errors import check_count, check_number
from xglkit._utils.inputs import take
from xglkit.core.interfaces import Update
from xglkit.core.recipe import Recipe
from xglkit.core.state import State
from xglkit.data.base import Data
from xglkit.feedback.evidence import Votes, keyword_trust
from xglkit.feedback.features import Relevant
from xglkit.models.pipelines import split

#: The most that a text weighs for holding a keyword, where a labelled row weighs 1.
MATCH_WEIGHT = 0.1
#: The most that a text without keywords weighs, which keeps the prediction that it had.
ANCHOR_WEIGHT = 0.05
#: A word weighs its trust to this power, since even a light example moves a flexible model.
POWER, LEAST_WEIGHT = 4, 0.002
#: The trust at which the texts that hold a word are added.
ENOUGH_TRUST = 0.8
FEW_LABELS = 6


class Keywords(Update):
    """Train on each word marked `Relevant`, and lightly on the unlabelled texts that hold it.

    The word alone becomes an example of its class. Through the texts, the model also learns the
    words that go with it. A text with keywords of several classes is left out, and a class's texts
    never outweigh its other examples. As far as those texts are unequally shared between the
    classes, texts without keywords keep their predictions.

    People often mark words that say little, so each weighs by how well the labels bear it out.

    Parameters
    ----------
    weight : float, default=1
        The weight of a one-word example that is trusted in full, where a labelled row weighs 1.
    most_rows : int, default=500
        The most texts to add, shared equally between the classes that have keywords.
    """

    kinds = (Relevant,)

    def __init__(self, weight: float = 1.0, *, most_rows: int = 500):
        self.weight = check_number("weight", weight, 1e-6, np.inf)
        self.most_rows = check_count("most_rows", most_rows, minimum=0)

    def apply(self, recipe: Recipe, feedback: list[Any], state: State, rng: Generator) -> Recipe:
        marks = list(dict.fromkeys((w, item.label) for item in feedback for w in item.features))
        if not marks:
            return recipe
        data, (words, labels) = state.data, map(np.array, zip(*marks, strict=True))
        examples, holds = data.isolate(words.tolist()), np.array([data.having(w) for w, _ in marks])
        votes = [Votes.on(mask, c, state.labels) for mask, (_, c) in zip(holds, marks, strict=True)]
        # With hardly a label to go by, the marks are all that there is.
        trust = np.maximum(keyword_trust(votes), 0.5 ** (len(state.labels) / FEW_LABELS) ** 2)
        # The pool's own encoder would turn a word that no row has into an empty text.
        is_closed = any(step is vars(data).get("encoder") for step in split(recipe.estimator)[0])
        kept = np.flatnonzero(
            [not e.outvote_keyword and (e.coverage or not is_closed) for e in votes]
        )
        weights = self.weight * np.maximum(trust[kept] ** POWER, LEAST_WEIGHT)
        marked = recipe.add(take(examples, kept), labels[kept], weights=weights)

        # One order for all turns, so that the sample stays the same as rows get labelled.
        order = rng.permutation(data.sample)
        order = order[~np.isin(order, [*recipe.rows, *state.history.audit])]
        trust = np.where((trust >= ENOUGH_TRUST) & ~np.isin(words, list(state.unseen)), trust, 0)
        extended = self._with_holders(marked, data, order, holds[:, order] * trust[:, None], labels)
        # Texts of one class alone would draw all the others to it too.
        rows = order[~holds[trust > 0][:, order].any(axis=0)]
        added = extended.labels[len(marked.rows) :]
        counts = [np.count_nonzero(added == label) for label in state.classes]
        rows = rows[: len(added)]
        if not len(rows) or min(counts) == max(counts) or (model := recipe.fit()) is None:
            return extended
        predicted = State(data, state.history, model).predictions_at(rows)
        weight = ANCHOR_WEIGHT * (1 - min(counts) / max(counts))
        return extended.add(data.take(rows), predicted, rows=rows, weights=weight)

    def _with_holders(
        self, recipe: Recipe, data: Data, rows: np.ndarray, support: np.ndarray, labels: np.ndarray
    ) -> Recipe:
        """Add the rows that have keywords of one class. `support` has a line for each keyword."""
        classes = np.unique(labels)
        by_class = np.array([support[labels == label].max(axis=0) for label in classes])
        by_class *= np.count_nonzero(by_class, axis=0) == 1
        for label, trust in zip(classes.tolist(), by_class, strict=True):
            if len(at := np.flatnonzero(trust)[: self.most_rows // len(classes)]):
                most = min(MATCH_WEIGHT, recipe.weights[recipe.labels == label].sum() / len(at))
                recipe = recipe.add(
                    data.take(rows[at]), label, rows=rows[at], weights=most * trust[at]
                )
        return recipe
