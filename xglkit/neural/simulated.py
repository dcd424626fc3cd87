"""A simulated user for FIND and for reasoning rules."""

from collections.abc import Collection
from typing import Any

from numpy.random import Generator

from xglkit._utils.labels import check_length, true_labels
from xglkit.core.explanation import Explanation
from xglkit.core.interfaces import Oracle
from xglkit.core.query import Query
from xglkit.core.state import State
from xglkit.data.text.words import words
from xglkit.feedback.base import Feedback
from xglkit.feedback.labels import Dismiss, Label
from xglkit.neural.drawings import HeatMap, WordCloud
from xglkit.neural.feedback import ReasoningRule


class SimulatedReviewer(Oracle):
    """A simulated user who knows a spurious word on sight, and acts only on what is shown.

    It disables a hidden feature if such a word is in its cloud. If a heat map cites one among its
    weights, it gives a rule that decreases it. It labels the rows on offer.

    Parameters
    ----------
    y : sequence
        The true label of every row.
    spurious : collection of str
        The words that should not matter.
    """

    data_types = ("text",)

    def __init__(self, y: Any, spurious: Collection[str]):
        self._y = true_labels(y)
        self.spurious = set(words(spurious if isinstance(spurious, str) else " ".join(spurious)))

    def answer(self, state: State, query: Query, rng: Generator) -> list[Feedback]:
        check_length(self._y, len(state.data))
        rows = query.rows[:1] if query.oracle_picks else query.rows
        advice = dict.fromkeys(item for each in query.explanations for item in self._advice(each))
        new = [item for item in advice if item not in state.feedback]
        return [*(Label(row, self._y[row]) for row in rows), *new] or [Dismiss()]

    def _advice(self, explanation: Explanation) -> list[Feedback]:
        match explanation.drawing:
            case WordCloud(phrases) if any(self.spurious & {*p.split()} for p, _ in phrases):
                return list(explanation.choices.values())
            case HeatMap():
                cited = [word for word in explanation.weights if word in self.spurious]
                return [ReasoningRule(decrease=word) for word in cited]
        return []
