"""Each mistake raises an xglkit error that names its cause, and changes nothing."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.cluster import KMeans
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.multiclass import OutputCodeClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import xglkit as xk
from xglkit import Condition, Rule

LINE = np.arange(20.0).reshape(-1, 1)


@dataclass(frozen=True)
class Shrug(xk.Feedback):
    pass


@pytest.mark.parametrize(
    ("X", "cause"),
    [
        ([], "empty"),
        (pd.DataFrame({"a": []}), "empty"),
        (pd.DataFrame(index=range(3)), "empty"),
        ("data.csv", "Read a file first"),
        (None, "got NoneType"),
        (np.arange(5), r"reshape\(-1, 1\)"),
        ([[1, 2], [3]], "equal length"),
        (pd.DataFrame([[1, 2]], columns=["a", "a"]), "two columns named 'a'"),
        (pd.DataFrame({"tags": [["a"], ["b"]]}), "'tags' holds lists"),
        (sparse.csr_matrix([[np.nan]]), "NaN"),
        (["...", "", None], "no words"),
    ],
)
def test_unusable_data(X, cause):
    with pytest.raises(xk.InputError, match=cause):
        xk.Session(X)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"labels": [0, 1]}, "length of labels is 2, but X has 20 rows"),
        ({"labels": np.zeros((20, 2))}, "one-dimensional"),
        ({"labels": {20: 1}}, "Unknown row 20"),
        ({"labels": {0: 1, 1: "1"}}, "mix strings and numbers"),
        ({"labels": {0: 0.5}}, "whole number"),
        ({"strategy": "uncertainity"}, "Did you mean 'uncertainty'"),
        ({"strategy": xk.strategies.Random}, "instance of xglkit.Strategy"),
        ({"strategy": lambda learner, X: [0]}, r"MachineInitiated\(f\)"),
        ({"updates": ["counterexample"]}, "Did you mean 'counterexamples'"),
        ({"seed": -1}, "seed must be"),
        ({"estimator": LinearRegression()}, "LinearRegression, a regressor"),
        ({"estimator": KMeans()}, "KMeans, a clusterer"),
        ({"estimator": make_pipeline(StandardScaler())}, "got StandardScaler"),
        ({"estimator": LogisticRegression}, r"write LogisticRegression\(\)"),
        ({"estimator": "forest"}, "got str"),
        ({"estimator": OutputCodeClassifier(LogisticRegression())}, "neither predict_proba"),
    ],
)
def test_unusable_options(options, cause, tmp_path):
    with pytest.raises(xk.InputError, match=cause):
        xk.Session(LINE, path=tmp_path / "s", **options)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("feedback", "cause"),
    [
        (xk.Label(120, "bad"), "Unknown row 120.*0 to 119"),
        (xk.Label(-1, "bad"), "Unknown row -1"),
        (xk.Label(1.5, "bad"), "Unknown row 1.5"),
        (xk.Label(True, "bad"), "Unknown row True"),
        (xk.Label(9, None), "got None"),
        (xk.Label(9, np.nan), "got nan"),
        (xk.Label(9, " "), "blank"),
        (xk.Label(9, 1), "mix strings and numbers"),
        (xk.Irrelevant(["Agee"]), "Unknown column 'Agee'. Did you mean 'age'"),
        (xk.Irrelevant(["age"], row=99), "Row 99 .* no label"),
        (xk.Relevant(["age"], "bad"), "RuleLabel"),
        (xk.RuleLabel("age > 40", "bad"), "takes the `rule` of an explanation"),
        (xk.RuleLabel(Rule([Condition("age", ">", 400)]), "bad"), "selects no row"),
        (xk.RuleLabel(Rule([Condition("age", ">", "old")]), "bad"), "column 'age'"),
        (xk.RuleLabel(Rule([Condition("job", ">", 3)]), "bad"), "column 'job'"),
        (xk.RuleLabel(Rule([Condition("job", "is", "studnet")]), "bad"), "mean 'student'"),
        (xk.RuleLabel(Rule([Condition("joined", ">", 5)]), "bad"), "column 'joined'"),
        (Shrug(), "No update handles Shrug"),
        ((9, "bad"), r"such as Label\(row, label\)"),
    ],
)
def test_unusable_feedback_fails_the_whole_turn(people, feedback, cause, tmp_path):
    session = xk.Session(people.X, labels=people.start(), path=tmp_path / "s")
    query = session.ask()

    with pytest.raises(xk.InputError, match=cause):
        session.tell([xk.Label(60, "bad"), feedback])

    assert session.ask() is query
    assert session.labels == xk.Session(people.X, path=tmp_path / "s").labels == people.start()


def test_an_unknown_feature_of_any_data_type(task):
    with pytest.raises(xk.InputError, match=r"Unknown .*'zebra'"):
        xk.Session(task.X).tell([xk.Irrelevant(["zebra"])])


def test_a_word_that_is_not_in_the_row():
    with pytest.raises(xk.InputError, match="word in row 0: 'two'"):
        xk.Session(["one", "two"]).tell([xk.Label(0, 1), xk.Irrelevant(["two"], row=0)])


def test_feedback_needs_an_update_that_handles_it(people):
    session = xk.Session(people.X, updates=["counterexamples"])
    with pytest.raises(xk.InputError, match="No update handles Irrelevant"):
        session.tell([xk.Irrelevant(["age"])])


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda session: session.tell([]), "no feedback"),
        (lambda session: session.tell([xk.Label(3, 0)], author=5), "author"),
        (lambda session: session.undo(), "nothing to undo"),
        (lambda session: session.explain("lime"), r"rows=\[3\]"),
        (lambda session: session.explain("lime", rows=[77]), "Unknown row 77"),
        (lambda session: session.explain("tree", rows=[]), "no rows"),
        (lambda session: session.explain("trees"), "Did you mean 'tree'"),
        (lambda session: session.accuracy(), "No row is audited"),
        (lambda session: xk.Session(LINE).explain("tree"), "no model yet"),
        (lambda session: xk.run(session, xk.SimulatedOracle([0, 1])), "length of y is 2"),
        (lambda session: xk.run(session, "terminal", rounds=-1), "rounds must be"),
        (lambda session: xk.SimulatedOracle([0, None]), "no label for row 1"),
        (lambda session: xk.SimulatedOracle([0, 1], noise=2), "noise must be"),
        (lambda session: xk.explainers.Tree(n_regions=0), "n_regions must be"),
        (lambda session: xk.Irrelevant([]), "at least one feature"),
        (lambda session: Condition("age", ">=", 3), "Unknown operator"),
    ],
)
def test_unusable_calls(call, cause):
    with pytest.raises(xk.InputError, match=cause):
        call(xk.Session(LINE, labels={0: 0, 19: 1}))


class Allergic(LogisticRegression):
    def fit(self, X, y):
        if "nuts" in y:
            raise ValueError("no nuts")
        return super().fit(X, y)


def test_a_fit_that_fails_records_nothing_and_leaves_the_session_usable(tmp_path):
    session = xk.Session(LINE, Allergic(), labels={0: "a", 19: "b"}, path=tmp_path / "s")
    model, query = session.model, session.ask()

    with pytest.raises(xk.FitError, match=r"Allergic failed.*no nuts"):
        session.tell([xk.Label(5, "nuts")])

    assert session.model is model
    assert session.ask() is query
    session.tell([xk.Label(5, "a")])
    assert xk.Session(LINE, Allergic(), path=tmp_path / "s").labels == {0: "a", 5: "a", 19: "b"}


def test_an_estimator_that_cannot_take_the_data(people):
    with pytest.raises(xk.FitError, match=r"LogisticRegression failed(?s:.*)pipeline"):
        xk.Session(
            people.X, make_pipeline(StandardScaler(), LogisticRegression()), labels=people.start()
        )


@pytest.mark.parametrize(
    ("result", "cause"),
    [
        (xk.Query(rows=[0]), "row 0, which is not in state.unlabelled"),
        (xk.Query(rows=[-1]), "row -1"),
        (xk.Query(rows=[10**12]), "row 1000000000000"),
        (xk.Query(rows=[4, 4]), "row 4 twice"),
        ([4], "must return a Query"),
    ],
)
def test_a_broken_strategy_is_named(result, cause):
    class Broken(xk.Strategy):
        def propose(self, state, rng):
            return result

    with pytest.raises(xk.PluginError, match=f"Broken.*{cause}"):
        xk.Session(LINE, strategy=Broken(), labels={0: 0}).ask()
