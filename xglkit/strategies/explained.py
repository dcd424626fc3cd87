"""Strategies that explain the row that they ask about, so that the explanation can be corrected."""

from collections import defaultdict
from dataclasses import replace

from numpy.random import Generator

from xglkit.core.explanation import Explanation
from xglkit.core.interfaces import Explainer
from xglkit.core.query import Query
from xglkit.core.state import State
from xglkit.strategies.uncertainty import Uncertainty

#: A feature is questioned if it has this share of the weight in so many recent explanations.
LARGE_SHARE, N_RECENT = 0.25, 5


class CAIPI(Uncertainty):
    """Ask about the least certain row, and for corrections to all of its explanation.

    This is the method of Teso and Kersting (2019).

    Parameters
    ----------
    explainer : str or Explainer, default="lime"
    batch_size : int, default=1
    """

    def __init__(self, explainer: str | Explainer = "lime", *, batch_size: int = 1):
        super().__init__(explainer, batch_size=batch_size)


class XAL(CAIPI):
    """Do as `CAIPI`, but ask only about the features that the model keeps leaning on.

    A shortcut dominates one explanation after another, whereas correcting a minor feature costs an
    action and changes little. The features to look at are the explanation's ``questioned``. Any
    other can still be corrected. The parameters are those of `CAIPI`.
    """

    def propose(self, state: State, rng: Generator) -> Query | None:
        if (query := super().propose(state, rng)) is None:
            return None
        return replace(query, explanations=questioning(state, query.explanations, LARGE_SHARE))


def questioning(state: State, explanations: list[Explanation], share: float) -> list[Explanation]:
    """Mark in each explanation the features that have had this share of the weight of late."""
    queries = (turn.query for turn in state.turns[1 - N_RECENT :] if turn.query)
    recent = [each for query in queries for each in query.explanations if each.is_local]
    rejected = {name for item in state.feedback for name in item.rejected_features}
    return [_questioning(each, recent, rejected, share) for each in explanations]


def _questioning(
    explanation: Explanation, recent: list[Explanation], rejected: set[str], share: float
) -> Explanation:
    shares: defaultdict[str, float] = defaultdict(float)
    for each in (*recent, explanation):
        total = sum(map(abs, each.weights.values())) or 1
        for name, weight in each.weights.items():
            shares[name] += abs(weight) / total / max(len(recent) + 1, N_RECENT / 2)
    # One that was rejected before is questioned for as long as it leads.
    leading = rejected.intersection(list(explanation.weights)[:2])
    names = [name for name in explanation.weights if shares[name] >= share or name in leading]
    notes = [f"The model keeps leaning on {name}. Should it matter?" for name in names]
    return replace(explanation, questioned=names, notes=[*notes, *explanation.notes])
