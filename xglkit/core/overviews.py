"""Keeping global explanations steady when they are looked at outside a query."""

from numpy.random import Generator

from xglkit.core.explanation import Explanation
from xglkit.core.interfaces import Explainer
from xglkit.core.query import Query
from xglkit.core.regions import run_explainer
from xglkit.core.state import State


class Overviews:
    """Lets an explainer build on what it showed after an earlier turn, as if that had been asked.

    Looking is not feedback, so this is not saved, and no query or model depends on it.
    """

    def __init__(self) -> None:
        self._shown: dict[tuple[str, int], Query] = {}

    def explain(self, explainer: Explainer, state: State, rng: Generator) -> list[Explanation]:
        """Explain the whole pool."""
        # By turn, so that looking twice gives the same regions, and so does looking after an undo.
        ids = [0, *(turn.id for turn in state.turns)]
        *earlier, now = [(repr(explainer), each) for each in ids]
        if last := next(filter(None, map(self._shown.get, reversed(earlier))), None):
            state = state.with_history(state.history.with_last_query(last))
        found = run_explainer(explainer, state, None, rng)
        self._shown[now] = Query([], found).abridged()
        return found
