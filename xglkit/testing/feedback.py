"""The check for a kind of feedback."""

from collections.abc import Callable, Iterable
from typing import Any

from xglkit._utils.plugins import resolve
from xglkit._utils.records import dumps, loads
from xglkit.core.interfaces import Update
from xglkit.core.state import State
from xglkit.data.base import Data
from xglkit.feedback.base import Feedback
from xglkit.feedback.probe import Probe
from xglkit.testing.purity import require
from xglkit.testing.scenarios import STAGES, Scenario, scenarios
from xglkit.updates import DEFAULT_UPDATES


def check_feedback(
    feedback: Callable[[State], list[Feedback]],
    update: str | Update | None = None,
    *,
    data_types: Iterable[str | type[Data]] | None = None,
) -> None:
    """Check that a kind of feedback can be saved, undone, moved, replayed and checked.

    Parameters
    ----------
    feedback : callable
        Makes example feedback for a state, in which rows 0 to 11 have the labels "ant", "bee" and
        "cod" in turn.
    update : str or Update, optional
        The update that handles it, if the default ones do not.
    data_types : iterable of str, optional
        As in `check_strategy`. The default is the update's.

    Examples
    --------
    >>> import xglkit as xk
    >>> check_feedback(lambda state: [xk.Label(20, "ant")], data_types=["text"])
    """
    more = [] if update is None else [resolve(update, Update)]
    usual = more[0].data_types if more else Update.data_types
    for scenario in scenarios(data_types or usual):
        if STAGES[scenario.stage] == 12:
            items = feedback(scenario.session().state)
            require(items, "`feedback` must return at least one item.")
            for item in items:
                with scenario.checking(item):
                    _check(item, scenario, [*DEFAULT_UPDATES, *more])


def _check(item: Feedback, scenario: Scenario, updates: list[Any]) -> None:
    session = scenario.session(updates=updates)
    before, item = session.state.probabilities, item.checked(session.state.data)
    require(
        loads(dumps(item)) == item,
        "it changes when it is saved. Use tuples, not lists, in its fields.",
    )
    declared = [*(item.row_fields or ()), *item.feature_fields]
    require(all(hasattr(item, name) for name in declared), "it declares a field that it lacks.")
    require(
        not item.has_undeclared_rows,
        "it holds whole numbers. Say which are rows in `row_fields`, or set that to ().",
    )
    require(isinstance(item.describe(), str), "`describe` must return a string.")
    session.tell(item)
    require(all(str(each) for each in session.contradictions), "a conflict has no wording.")
    state = session.state
    claims = item.claims(Probe(state.data, state.model, 1, state.labels, state.classes))
    require(
        claims is not None or not item.teaches,
        "no model can pass `check` against it. Give it `claims`, which may return ().",
    )
    require(all(0 <= each.against <= 1 for each in claims or ()), "a claim's share is not 0 to 1.")
    session.undo()
    require((session.state.probabilities == before).all(), "undoing it leaves another model.")
