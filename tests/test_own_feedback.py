"""A user's own feedback, updates and explainers are treated as the built-in ones are."""

from dataclasses import dataclass

import numpy as np
import pytest
from conftest import make_task
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import RobustScaler
from sklearn.tree import DecisionTreeClassifier

import xglkit as xk
from xglkit.testing import check_feedback
from xglkit.updates import DEFAULT_UPDATES, Counterexamples

X, Y, _ = make_task("array")


@dataclass(frozen=True)
class Pair(xk.Feedback):
    """It declares nothing."""

    first: int
    second: int
    teaches = False


@dataclass(frozen=True)
class Link(Pair):
    row_fields = ("first", "second")


@dataclass(frozen=True)
class Hint(Pair):
    teaches = True


@dataclass(frozen=True)
class SameClass(Link):
    teaches = True

    def describe(self):
        return f"Rows {self.first} and {self.second} are alike"

    def claims(self, probe):
        yield xk.Claim(
            self.describe(), probe.predictions[self.first] != probe.predictions[self.second]
        )

    def conflicts(self, entry, context):
        for other in context.on_row(self.second):
            if set(other.item.named_classes) - {context.labels[self.first]}:
                yield other, "Both apply."


@dataclass(frozen=True)
class Confusable(xk.Feedback):
    classes: tuple
    column: str
    class_fields, feature_fields = ("classes",), ("column",)
    teaches = False

    @property
    def rejected_features(self):
        return (self.column,)


class Copy(xk.Update):
    kinds = (SameClass, Hint)

    def apply(self, recipe, feedback, state, rng):
        for item in feedback:
            copies = state.data.take([item.second])
            recipe = recipe.add(copies, state.labels[item.first], rows=item.second, weights=50)
        return recipe


def start(X=X, y=Y):
    labels, tree = dict(enumerate(y[:30])), DecisionTreeClassifier()
    return xk.Session(X, tree, labels=labels, updates=[*DEFAULT_UPDATES, Copy()])


OTHER = 30 + int(np.argmax(abs(Y[30:] - Y[0])))


@pytest.mark.parametrize("item", [Hint(0, 10), SameClass(0, 10)])
def test_it_never_lands_on_other_rows(item):
    old = start()
    old.tell([item, xk.Irrelevant("x3")])
    with pytest.raises(xk.InputError, match="wrong rows"):
        xk.replay(old, start(X[::-1], Y[::-1]))
    new = xk.replay(old, start(X[::-1], Y[::-1]), rows=False)
    assert new.state.feedback == (xk.Irrelevant("x3"),)
    assert xk.replay(old, start()).state.feedback == old.state.feedback


def test_it_is_checked_by_its_own_claims_and_does_not_pass_without_any():
    session = start()
    before = session.model
    session.tell(SameClass(0, OTHER))
    assert f"FAIL  Rows 0 and {OTHER} are alike" in str(xk.check(session, before, X))
    assert xk.check(session, session.model, X)
    session.tell(Hint(0, 1))
    result = xk.check(session, session.model, X)
    assert not result
    assert result.undeclared == ["Hint(first=0, second=1)"]


def test_it_says_what_conflicts_with_it():
    session = start()
    session.tell(SameClass(0, OTHER))
    [found] = session.tell(xk.Label(OTHER, Y[OTHER])).contradictions
    assert str(found).startswith(f"'Rows 0 and {OTHER} are alike' conflicts with 'Row {OTHER} is")


def test_its_declared_fields_are_validated_followed_and_reported():
    session = start()
    for item in (SameClass(0, 999), Confusable((0, 1), "x9"), Confusable((0, 0.5), "x3")):
        with pytest.raises(xk.InputError):
            session.tell(item)
    session.tell([Confusable((0, 1), 3), SameClass(0, 40)])
    assert xk.report(session, X, Y).feedback == ["Rows 0 and 40 are alike"]
    assert xk.report(session, X, Y).dependence.index.tolist() == ["x3"]
    session.tell([xk.RenameClass(0, 9), xk.RenameClass(1, 0), xk.RenameClass(9, 1)])
    assert session.state.feedback[0] == Confusable((1, 0), "x3")
    session.tell([xk.MergeClasses(0, into=2), xk.Unlabel(0)])
    assert session.state.feedback[0] == Confusable((1, 2), "x3")
    assert SameClass(0, 40) not in session.state.feedback


def test_the_contract_check_asks_for_rows_and_claims():
    @dataclass(frozen=True)
    class Silent(Hint):
        row_fields = ("first", "second")

    check_feedback(lambda state: [SameClass(0, 20)], Copy())
    for item, cause in ((Hint(0, 20), "row_fields"), (Silent(0, 20), "claims")):
        with pytest.raises(AssertionError, match=cause):
            check_feedback(lambda state: [item], Copy())  # noqa: B023


def test_an_empty_subclass_of_an_update_gives_the_same_model():
    class Mine(Counterexamples):
        pass

    sessions = [xk.Session(X, labels=Y, updates=[each()]) for each in (Counterexamples, Mine)]
    for session in sessions:
        session.tell(xk.Irrelevant("x0", row=0))
    assert np.array_equal(*(session.state.probabilities for session in sessions))


def test_a_users_step_is_not_taken_for_the_eraser_by_its_name():
    model = Pipeline([("disable_outliers", RobustScaler()), ("classify", LogisticRegression())])
    session = xk.Session(X, model, labels=Y, updates=[xk.updates.Penalty(1e-3)])
    session.tell(xk.Irrelevant("x0"))
    assert not session.state.unseen
    assert "x0" in session.explain("lime", [0])[0].weights


def test_an_explanation_keeps_its_kind():
    weighted = xk.Explanation([3, 7], 0, weights={"x0": 1.0})
    assert (weighted.kind, xk.Query([3, 7], [weighted]).oracle_picks) == ("local", False)

    class Singles(xk.Explainer):
        scope = "regions"

        def explain(self, state, rows, rng):
            return [xk.Explanation([row], 0, weights={"x0": 1.0}) for row in (40, 41)]

    session = start()
    session.strategy = xk.strategies.HumanInitiated(Singles())
    assert [each.kind for each in session.explain(Singles())] == ["region"] * 2
    assert (session.ask().kind, len(session.ask().regions)) == ("regions", 2)
