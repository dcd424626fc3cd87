import numpy as np
import pandas as pd
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

import xglkit as xk
from xglkit.data.text.words import words
from xglkit.updates import Counterexamples

OVER_40 = xk.Rule([xk.Condition("age", ">", 40)])


@pytest.mark.parametrize("c", [1, 2, 7])
def test_counterexamples_vary_the_marked_columns_only_and_keep_the_label(people, c):
    session = xk.Session(people.X, labels={0: "good"}, updates=[Counterexamples(c)])

    session.tell([xk.Label(5, "bad"), xk.Irrelevant(["size", "age"], row=5)])

    recipe = session.state.recipe
    copies, original = recipe.examples.iloc[2:], people.X.iloc[[5] * c]
    assert (recipe.labels[2:].tolist(), recipe.rows[2:].tolist()) == (["bad"] * c, [5] * c)
    others = people.X.columns.drop(["size", "age"])
    assert copies[others].reset_index(drop=True).equals(original[others].reset_index(drop=True))
    assert copies["size"].isin(["S", "M", "L"]).all()
    assert recipe.examples.iloc[1:]["size"].nunique() == min(c + 1, 3)
    assert copies["age"].iloc[0] != original["age"].iloc[0]
    assert session.labels == {0: "good", 5: "bad"}


@pytest.mark.parametrize("weight", [0.25, 1])
def test_a_corrected_row_and_its_counterexamples_weigh_alike(people, weight):
    update = Counterexamples(3, weight=weight)
    session = xk.Session(people.X, labels={0: "good", 5: "bad"}, updates=[update])
    session.tell([xk.Irrelevant(["size"], row=5)])
    assert session.state.recipe.weights.tolist() == [1, *[weight] * 4]


def test_a_counterexample_of_a_text_lacks_the_words():
    session = xk.Session(["Zip: a ZIP code, zipped.", "other"], labels=[0, 1])
    session.tell([xk.Irrelevant(["Zip", "code"], row=0)])
    assert words(session.state.recipe.examples[-1]) == ["a", "zipped"]


def test_counterexamples_stay_the_same_and_follow_a_changed_label(people):
    session = xk.Session(people.X, labels=people.start())
    session.tell([xk.Label(50, "bad"), xk.Irrelevant(["income"], row=50)])
    before = session.state.recipe.examples["income"].iloc[-5:].to_numpy()

    session.tell([xk.Label(50, "good"), xk.Label(40, "bad"), xk.Irrelevant(["income"], row=40)])

    recipe = session.state.recipe
    copies = np.flatnonzero(recipe.rows == 50)[1:]
    assert np.array_equal(recipe.examples["income"].iloc[copies], before, equal_nan=True)
    assert set(recipe.labels[copies]) == {"good"}


def test_caipi_unlearns_a_shortcut_that_labels_alone_keep():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(600, 2)), columns=["a", "b"])
    y = (X["a"] + X["b"] > 0).to_numpy()
    X["shortcut"] = np.where(np.arange(600) < 300, y, rng.random(600) < 0.5)
    accuracy = {}
    for strategy in ("uncertainty", "caipi"):
        session = xk.Session(X[:300], strategy=strategy)
        xk.run(session, xk.SimulatedOracle(y[:300], relevant=["a", "b"]), 30, progress=False)
        accuracy[strategy] = session.model.score(X[300:], y[300:])
    assert accuracy["uncertainty"] < 0.7
    assert accuracy["caipi"] > 0.9


def test_a_feature_irrelevant_everywhere_changes_no_prediction_and_is_never_shown(task):
    session = xk.Session(task.X, labels=task.start(8))
    data = session.state.data
    feature = next(iter(session.explain("lime", rows=[0])[0].weights))
    varied = data.vary({0: [feature]}, 3, seed=0)
    assert not np.allclose(session.model.predict_proba(varied), session.state.probabilities[0])

    session.tell([xk.Irrelevant([feature])])

    assert np.allclose(session.model.predict_proba(varied), session.state.probabilities[0])
    assert np.allclose(session.model.predict_proba(task.X), session.state.probabilities)
    assert feature not in session.explain("lime", rows=[0])[0].weights
    for explainer in ("tree", "rules", "medoids"):
        rules = [region.rule for region in session.explain(explainer)]
        assert feature not in {each.feature for rule in rules for each in rule.conditions}


def test_a_disabled_word_never_reaches_a_users_vectoriser(texts):
    estimator = make_pipeline(TfidfVectorizer(), LogisticRegression())
    session = xk.Session(texts.X, estimator, labels=texts.y)
    session.tell([xk.Irrelevant(["refund"])])
    assert "refund" not in session.model["tfidfvectorizer"].vocabulary_
    assert np.array_equal(*session.model.predict_proba(["REFUND crash", "crash"]))


def test_a_whole_text_column_can_be_disabled(tickets):
    session = xk.Session(tickets.X, labels=tickets.y)
    session.tell([xk.Irrelevant(["body"])])
    blank = tickets.X.assign(body="crash")
    assert np.allclose(session.model.predict_proba(blank), session.state.probabilities, atol=1e-6)
    assert set(session.explain("lime", rows=[0])[0].weights) <= {"queue", "age"}
    assert not any("has" in str(region.rule) for region in session.explain("tree"))


def test_a_repaired_model_can_be_repaired_further(people):
    first = xk.Session(people.X, labels=people.y)
    first.tell([xk.Irrelevant(["job"])])
    second = xk.Session(people.X, first.model)
    second.tell([xk.Irrelevant(["size"])])
    other = people.X.assign(job="student", size="S")
    assert np.allclose(second.model.predict_proba(other), second.state.probabilities, atol=1e-9)


def test_a_rule_labels_many_rows_in_one_turn_and_overwrites_no_label():
    X = pd.DataFrame({"age": np.linspace(0, 80, 600)})
    session = xk.Session(X, labels={0: "young", 599: "young"})

    session.tell([xk.RuleLabel(OVER_40, "old")])

    recipe = session.state.recipe
    assert recipe.rows[recipe.labels == "old"].tolist() == list(range(300, 599))
    assert set(recipe.weights[recipe.labels == "old"]) == {0.1}  # halved by the label against it
    assert session.labels == {0: "young", 599: "young"}
    session.undo()
    assert session.model is None


def test_the_later_rule_wins_and_audited_rows_stay_out(people):
    session = xk.Session(people.X)
    audited = int(np.argmax(people.X["age"]))
    session.tell([xk.AuditLabel(audited, "bad"), xk.RuleLabel(xk.Rule(), "good")])
    session.tell([xk.RuleLabel(OVER_40, "bad")])
    recipe = session.state.recipe
    assert sorted(recipe.rows) == [row for row in range(120) if row != audited]
    assert (recipe.labels == "bad").tolist() == (recipe.examples["age"] > 40).tolist()


@pytest.mark.parametrize("kind", ["texts", "tickets"])
def test_keywords_alone_train_a_model(kind, request):
    task = request.getfixturevalue(kind)
    session = xk.Session(task.X)
    session.tell([xk.Relevant(["refund", "invoice", "charge"], "billing")])
    session.tell([xk.Relevant(["crash", "error", "freeze"], "technical")])
    assert np.mean(session.state.predictions == task.y) > 0.9
    assert session.labels == {}
