"""The update for reasoning rules. PyTorch is imported only when there is a rule."""

from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator

from xglkit import neural
from xglkit._utils.errors import InputError, check_count, check_number
from xglkit.core.interfaces import Update
from xglkit.core.recipe import Recipe
from xglkit.core.state import State
from xglkit.data import Text
from xglkit.neural.feedback import ReasoningRule
from xglkit.neural.guidance import guided
from xglkit.neural.matching import Binding, matches, similar_words
from xglkit.neural.suitability import require_neural, require_text
from xglkit.updates.editing import refuse_if_new


class ReasoningRules(Update):
    """Match each `ReasoningRule` to the pool, and train on what it says (Yao et al. 2021).

    Unlabelled texts that match get the rule's label at a low weight. In every text that matches,
    a loss draws the attributions and interactions to their targets, unless the text's own label
    contradicts the rule. Where rules overlap, the later one's label wins.

    It departs from the paper in that nearness is counted in words, not in dependency steps, and a
    rule is built from its parts, not parsed from a sentence. Scores are changes in log-odds when
    words are removed, from the text itself and from copies that lack other words at random. A
    decreased score is drawn to 0, and an increased one to at least 2.

    Parameters
    ----------
    strength : float, default=1
        The weight of the attribution and interaction losses, beside the cross-entropy.
    weight : float, default=0.2
        Of a weak label, where a person's weighs 1. At 0 there are none.
    most_rows : int, default=500
        A rule that matches more texts is stood for by a random sample.
    similarity : float, default=0.7
        The least cosine between words that count as similar.
    embedder : transformer, optional
        Turns a list of words into vectors, for rules with ``similar=True``. The default is
        ``SentenceEmbedder()``.
    """

    kinds = (ReasoningRule,)
    data_types = ("text",)

    def __init__(
        self,
        strength: float = 1.0,
        *,
        weight: float = 0.2,
        most_rows: int = 500,
        similarity: float = 0.7,
        embedder: Any = None,
    ):
        self.strength = check_number("strength", strength, 0, np.inf)
        self.weight = check_number("weight", weight, 0, np.inf)
        self.most_rows = check_count("most_rows", most_rows)
        self.similarity = check_number("similarity", similarity)
        self.embedder = embedder

    def apply(self, recipe: Recipe, feedback: list[Any], state: State, rng: Generator) -> Recipe:
        if not feedback:
            return recipe
        require_neural(recipe.estimator, "A reasoning rule", "Use Relevant and Irrelevant.")
        from xglkit.neural.rule_loss import rule_loss

        data = require_text(state, "A reasoning rule")
        # One order for all turns, so that a rule's sample stays the same as rows get labelled.
        rank = rng.permutation(len(data))
        taken = set(state.labels)
        for rule in reversed(feedback):
            found = self.match(rule, data)
            usable = (row for row in found if not _is_excluded(row, rule, state))
            rows = sorted(sorted(usable, key=rank.__getitem__)[: self.most_rows])
            if not rows:
                problem = f"{rule}. Every text that it matches has another label."
                refuse_if_new(rule, state, InputError(problem))
                continue
            weak = [row for row in rows if row not in taken]
            if weak and rule.label is not None and self.weight:
                recipe = recipe.add(data.take(weak), rule.label, rows=weak, weights=self.weight)
                taken.update(weak)
            if rule.label in (None, *np.unique(recipe.labels).tolist()):
                texts = [(data.X[row], found[row]) for row in rows]
                recipe = guided(recipe, partial(rule_loss, rule, texts, self.strength))
        return recipe

    def match(self, rule: ReasoningRule, data: Text) -> dict[int, Binding]:
        """Return the rows that a rule matches, each with the words that stand for the rule's."""
        accepted = {word: {word} for word in rule.words}
        if rule.similar:
            embedder = neural.SentenceEmbedder() if self.embedder is None else self.embedder
            accepted = similar_words(data, rule.words, embedder, self.similarity)
        found = dict(matches(data, accepted, rule.within)) if all(accepted.values()) else {}
        if not found:
            raise InputError(
                f"{rule}. That matches no text. Name fewer words, allow more between them, "
                "or let similar words match."
            )
        return found


def _is_excluded(row: int, rule: ReasoningRule, state: State) -> bool:
    contradicted = rule.label is not None and state.labels.get(row, rule.label) != rule.label
    return contradicted or row in state.history.audit
