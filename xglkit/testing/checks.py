"""One check for each kind of component."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import joblib
import numpy as np

from xglkit._utils.plugins import resolve
from xglkit._utils.records import dumps, loads
from xglkit.core.explanation import Explanation
from xglkit.core.interfaces import Explainer, Oracle, Strategy, Update
from xglkit.core.query import Query
from xglkit.core.recipe import Recipe
from xglkit.core.regions import run_explainer
from xglkit.core.state import State
from xglkit.data import Text
from xglkit.data.base import Data
from xglkit.data.rules import Rule
from xglkit.feedback.base import Feedback
from xglkit.feedback.examples import RateExample, SameMeaning
from xglkit.feedback.features import Irrelevant, Relevant
from xglkit.feedback.labels import Dismiss, Label, RuleLabel
from xglkit.feedback.suggestions import Suggestion
from xglkit.feedback.weights import ConstrainSign, ShiftWeight
from xglkit.session import Session
from xglkit.testing.purity import N_CALLS, call_purely, require
from xglkit.testing.scenarios import N_ROWS, Scenario, scenarios

DataTypes = Iterable[str | type[Data]] | None


def check_strategy(strategy: str | Strategy, *, data_types: DataTypes = None) -> None:
    """Check that a strategy offers distinct unlabelled rows, over two turns in a row.

    Parameters
    ----------
    strategy : str or Strategy
    data_types : iterable of str, optional
        Among "table", "array", "sparse", "text", "image" and any that a plugin adds. The default
        is the component's own ``data_types``, which is those five unless its class says otherwise.

    Examples
    --------
    >>> check_strategy("random", data_types=["text"])
    """
    checked, n_queries = resolve(strategy, Strategy), 0
    for scenario in scenarios(data_types or checked.data_types):
        session = scenario.session(strategy=checked)
        with scenario.checking(checked):
            for _ in range(min(2, len(session.state.unlabelled))):
                call_purely(partial(checked.propose, session.state), session.state)
                if (query := session.ask()) is None:  # `ask` refuses invalid rows
                    break
                _check_explanations(query.explanations, session.state)
                session.tell([Label(row, scenario.y[row]) for row in query.rows[:1]] or [Dismiss()])
                n_queries += 1
    require(n_queries, f"{type(checked).__name__} never asks anything.")


def check_explainer(
    explainer: str | Explainer, estimator: Any = None, *, data_types: DataTypes = None
) -> None:
    """Check that an explainer speaks of the rows asked for, their features and the model.

    Parameters
    ----------
    explainer : str or Explainer
    estimator : classifier, optional
        The model to explain, if the explainer does not suit the default one.
    data_types : iterable of str, optional
        As in `check_strategy`.
    """
    checked, n_runs = resolve(explainer, Explainer), 0
    for scenario in scenarios(data_types or checked.data_types):
        state = scenario.session(estimator=estimator).state
        if state.model is None or not checked.suits(state):
            continue
        with scenario.checking(checked):
            found = _explain(checked, state, np.array([30, 4, 17, 8]))
            _explain(checked, state, np.array([35]))
            if checked.scope in ("regions", "findings") or any(each.is_region for each in found):
                _explain(checked, state, None)
        n_runs += 1
    require(
        n_runs,
        f"{type(checked).__name__} never ran, since it suits none of these models and data. Pass "
        "an `estimator` and `data_types` that it suits.",
    )


def check_oracle(
    oracle: str | Oracle | Callable[[np.ndarray], Oracle],
    *,
    updates: Sequence[str | Update] | None = None,
    data_types: DataTypes = None,
) -> None:
    """Check that an oracle answers local, global and guided queries with feedback that is usable.

    Parameters
    ----------
    oracle : str, Oracle or callable
        For an oracle that needs the true labels, pass a function from them to the oracle, such as
        its class.
    updates : sequence of str or Update, optional
        The session's updates, if the oracle gives feedback that the default ones do not handle.
    data_types : iterable of str, optional
        As in `check_strategy`.
    """

    def build(y: np.ndarray) -> Oracle:
        return resolve(oracle(y) if callable(oracle) else oracle, Oracle)

    first, n_answers = build(next(scenarios("array")).y), 0
    for scenario in scenarios(data_types or first.data_types):
        for strategy in ("xal", "xgl-tree", "guided"):
            session, checked = (
                scenario.session(strategy=strategy, updates=updates),
                build(scenario.y),
            )
            with scenario.checking(checked):
                n_answers += _answer(checked, session)
    require(n_answers, f"{type(first).__name__} never answers anything.")


def check_update(
    update: str | Update,
    feedback: Callable[[State], list[Feedback]] | None = None,
    *,
    data_types: DataTypes = None,
) -> None:
    """Check that an update turns its feedback into a changed recipe that can be fitted.

    Parameters
    ----------
    update : str or Update
    feedback : callable, optional
        Makes example feedback for a state. It is needed for a kind that is not built in.
    data_types : iterable of str, optional
        As in `check_strategy`.
    """
    checked, n_applied = resolve(update, Update), 0
    for scenario in scenarios(data_types or checked.data_types):
        plain = scenario.session().state
        items = (feedback or _built_in_feedback)(plain)
        with scenario.checking(checked):
            unchanged = _apply(checked, plain, [], scenario)
            if handled := [item for item in items if checked.handles(item)]:
                require(
                    list(map(loads, map(dumps, handled))) == handled,
                    "its feedback changes when it is saved. Use tuples, not lists, in its fields.",
                )
                n_applied += _apply(checked, plain, handled, scenario) != unchanged
    require(
        n_applied or not (checked.kinds or feedback),
        f"{type(checked).__name__} never changes the recipe. If its kind of feedback is not built "
        "in, list it in `kinds` and pass `feedback=` to this check.",
    )


def _explain(explainer: Explainer, state: State, rows: np.ndarray | None) -> list[Explanation]:
    found = call_purely(partial(run_explainer, explainer, state, rows), state, rows)
    _check_explanations(found, state)
    require(found or explainer.scope == "findings", "it returns no explanation.")
    explained = {row for each in found for row in each.rows}
    require(rows is None or explained <= set(rows), "it explains rows that were not asked for.")
    return found


def _check_explanations(explanations: Any, state: State) -> None:
    listed = isinstance(explanations, list)
    require(
        listed and all(isinstance(each, Explanation) for each in explanations),
        f"it must give a list of Explanation; got {explanations!r}.",
    )
    for each in explanations:
        rows = [state.data.check_row(row) for row in each.rows]
        require(rows and len(set(rows)) == len(rows), "an explanation has no rows, or repeats one.")
        require(np.isfinite(list(each.weights.values())).all(), "a weight is NaN or infinite.")
        require(each.fidelity is None or each.fidelity <= 1, "a fidelity is NaN or above 1.")
        state.data.check_features(each.weights, None if _is_general(each) else each.prototype)
        state.data.select(each.rule or Rule())
        dumps(each)
        for item in each.choices.values():
            item.checked(state.data)
        if each.is_local and each.prediction is not None:
            require(
                each.prediction == state.predictions[each.prototype],
                f"it explains the class {each.prediction!r}, which the model does not predict.",
            )


def _is_general(explanation: Explanation) -> bool:
    """Tell whether it may cite features that its first row lacks."""
    return not explanation.is_local or explanation.counterfactual is not None


def _answer(oracle: Oracle, session: Session) -> bool:
    query = session.ask()
    assert isinstance(query, Query)
    state, n_calls = session.state, 1 if oracle.interactive else N_CALLS
    shown = [query.rows, [each.rows for each in query.explanations]]
    feedback = call_purely(partial(oracle.answer, state, query), state, shown, n_calls=n_calls)
    require(isinstance(feedback, list), f"it must return a list of feedback; got {feedback!r}.")
    rows = [item.row for item in feedback if isinstance(item, Label)]
    require(len(set(rows)) == len(rows), "it labels a row twice in one answer.")
    require(set(rows) <= set(query.rows), "it labels a row that is not on offer.")
    if feedback:
        session.tell(feedback)
    return bool(feedback)


def _apply(update: Update, plain: State, feedback: list[Feedback], scenario: Scenario) -> str:
    """Apply an update to the labels alone, and return a digest of the result."""

    def digest(recipe: Recipe) -> str:
        require(isinstance(recipe, Recipe), f"it must return a Recipe; got {recipe!r}.")
        return joblib.hash(vars(recipe) | {"edits": len(recipe.edits)})

    session = scenario.session(updates=[update])
    if feedback:
        session.tell(feedback)  # fits the result
    state, given = replace(session.state, model=None, recipe=None), plain.recipe
    assert given is not None
    call = partial(update.apply, given, feedback, state)
    recipe = call_purely(call, state, [vars(given), feedback], key=digest)
    sizes = {recipe.examples.shape[0], *map(len, (recipe.labels, recipe.weights, recipe.rows))}
    require(len(sizes) == 1, "its examples, labels, weights and rows differ in length.")
    require((np.isfinite(recipe.weights) & (recipe.weights >= 0)).all(), "a weight is invalid.")
    require(np.isin(recipe.rows, range(-1, len(state.data))).all(), "an example's row is invalid.")
    return digest(recipe)


def _built_in_feedback(state: State) -> list[Feedback]:
    feature = state.data.features_of(0)[0]
    feedback: list[Feedback] = [Irrelevant([feature]), RuleLabel(Rule(among=range(30, 36)), "ant")]
    feedback.append(Suggestion(N_ROWS - 1, "ant", "a script"))
    if 0 in state.labels:
        feedback.append(Irrelevant([feature], row=0))
        feedback.append(RateExample(35, 0, 5))
    if state.data.is_word(feature):
        feedback.append(Relevant([feature], "ant"))
    if isinstance(state.data, Text):
        feedback.append(SameMeaning(feature, "other"))
    if state.model is not None:
        feedback += [ShiftWeight(feature, "ant"), ConstrainSign(feature, "ant", -1)]
    return feedback
