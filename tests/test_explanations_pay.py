"""XGL's anchors, hints that labels outvote, readable regions and truthful local explanations."""

import numpy as np
import pandas as pd
import pytest
from conftest import TOPICS
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS
from sklearn.linear_model import LogisticRegression

import xglkit as xk
from xglkit.data.text.words import erase_words
from xglkit.oracles.marks import Background, careless_marks
from xglkit.strategies import XAL, XGL


@pytest.fixture
def numbers():
    return pd.DataFrame(np.random.default_rng(0).normal(size=(1000, 6)), columns=[*"abcdef"])


def pick_fifth_row(session):
    """Contradict the fifth row of a region, and return the unlabelled rows before it."""
    region = max(session.ask().regions, key=lambda each: len(each.rows))
    state = session.state
    *before, picked = [row for row in region.rows if state.is_unlabelled[row]][:5]
    shown = dict(zip(before, state.predictions_at(before).tolist(), strict=True))
    other = next(c for c in state.classes if c != state.predictions_at([picked])[0])
    session.tell(xk.Label(picked, other))
    return shown


def inferred(session):
    recipe = session.state.recipe
    pairs = zip(recipe.rows.tolist(), recipe.labels.tolist(), strict=True)
    return {row: label for row, label in pairs if row not in session.labels}


def test_rows_before_a_picked_mistake_train_but_are_no_labels(people, tmp_path):
    options = {"strategy": "xgl", "labels": people.start(), "path": tmp_path / "s.xglkit"}
    session = xk.Session(people.X, **options)
    shown = pick_fifth_row(session)
    assert inferred(session) == shown == inferred(xk.Session(people.X, **options))
    assert len(session.labels) == 7
    exported = pd.read_csv(xk.export(session, tmp_path)[0])
    assert set(exported.source[list(shown)]) == {"model"}

    session.tell(xk.RenameClass("bad", "poor"))
    assert inferred(session) == {row: c.replace("bad", "poor") for row, c in shown.items()}
    session.undo(0)
    assert inferred(session) == {}


def test_the_papers_method_infers_nothing(people):
    session = xk.Session(people.X, strategy=XGL(plain=True), labels=people.start())
    pick_fifth_row(session)
    assert inferred(session) == {}


def test_labels_outvote_a_keyword_and_the_preview_counts_them(texts):
    session = xk.Session(texts.X, labels=dict(enumerate(texts.y[:60])))
    n_rows = sum("crash" in text.lower() for text in texts.X[:60])
    change = session.preview(xk.Relevant("crash", "billing"))
    assert f'Of {n_rows} labelled rows with "crash", 0 are billing' in str(change)
    assert change.share == 0


def test_labels_outvote_a_rule(numbers):
    y = np.where(numbers.a > 0, "up", "down")
    session = xk.Session(numbers, labels=dict(enumerate(y[:40])))
    change = session.tell(xk.RuleLabel(xk.Rule([xk.Condition("a", ">", 0)]), "down"))
    assert f"Of its {sum(y[:40] == 'up')} labelled rows, 0 are down" in str(change)
    assert change.share == 0


def test_the_terminal_asks_before_it_gives_a_mark_against_the_labels(texts, monkeypatch, capsys):
    session = xk.Session(texts.X, labels=dict(enumerate(texts.y[:60])))
    lines = iter(["word crash billing", "n", ""])
    monkeypatch.setattr("builtins.input", lambda prompt: next(lines))
    xk.run(session, xk.TerminalOracle(), 1)
    assert "They outvote the mark" in capsys.readouterr().out
    assert not any(isinstance(item, xk.Relevant) for item in session.state.feedback)


def test_a_phrase_stays_a_phrase_and_a_keyword_need_not_occur():
    X = ["Top-up failed", "top prize, speak up", "my top up", "hello"]
    session = xk.Session(X)
    session.tell([xk.Relevant("Top up", "money"), xk.Relevant("greetings", "talk")])
    assert [item.features for item in session.state.feedback] == [("top up",), ("greetings",)]
    assert session.state.data.having("top up").tolist() == [True, False, True, False]
    erased = erase_words([*X, "top top up up"], {"top up"})
    assert [text.split() for text in erased] == [["failed"], X[1].split(), ["my"], ["hello"], []]


def test_careless_marks_are_of_the_measured_quality():
    rng = np.random.default_rng(0)
    y = np.arange(2000) % 2
    rates = {"aaa": (0.5, 0.01), "bbb": (0.5, 0.05), "ccc": (0.6, 0.2), "ddd": (0.6, 0.4)}
    rates["eee"] = (0.4, 0.6)
    X = [" ".join(w for w, rate in rates.items() if rng.random() < rate[c]) for c in y]
    state = xk.Session(X, embed=False).state
    known, page = Background(state.data, y), dict.fromkeys(range(0, 20, 2), 0)
    marked = [careless_marks(state, known, page, rng)[0].features[0] for _ in range(600)]
    shares = [marked.count(word) / len(marked) for word in rates]
    assert shares == pytest.approx([0.03, 0.15, 0.25, 0.33, 0.24], abs=0.05)


def test_the_fair_person_accepts_a_tenth_of_wrong_predictions(numbers):
    y = (numbers.a > 0).to_numpy()
    backwards = dict(enumerate(~y[:30]))
    session = xk.Session(numbers, strategy=xk.strategies.Auto(600), labels=backwards)
    page = session.ask().page
    xk.run(session, xk.FairOracle(y, most_rows=600, completeness=0), 1, progress=False)
    accepted = [session.labels[row] != y[row] for row in page if page[row] != y[row]]
    assert np.mean(accepted) == pytest.approx(0.1, abs=0.04)


def test_xal_questions_a_shortcut_and_little_else(numbers):
    y = (numbers.a + numbers.b + numbers.c > 0).to_numpy()

    def marks(X):
        session = xk.Session(
            X, strategy=XAL(xk.explainers.Lime(5, 500)), labels=dict(enumerate(y[:8]))
        )
        xk.run(session, xk.SimulatedOracle(y, relevant=[*"abc"]), 20, progress=False)
        return [name for item in session.state.feedback for name in item.rejected_features]

    assert len(marks(numbers)) <= 6
    assert marks(numbers.assign(leak=y)).count("leak") >= 3


@pytest.mark.parametrize("explainer", ["medoids", "tree", "rules"])
def test_a_region_of_texts_is_a_topic(texts, explainer):
    X = [f"I will {text} It is the one" for text in texts.X]
    regions = xk.Session(X, labels=texts.start(8)).explain(explainer)
    assert "lacks" not in str(regions)
    keywords = {word for each in regions for phrase in each.keywords for word in phrase.split()}
    assert keywords & {*TOPICS["billing"]}
    assert not keywords & ENGLISH_STOP_WORDS
    for region in (each for each in regions if each.keywords):
        assert all("*" in line for line in str(region).splitlines() if line.startswith("  row"))


def test_many_classes_get_a_region_each_with_their_rival():
    y = np.arange(450) % 15
    centres = np.random.default_rng(0).normal(size=(15, 8)) * 3
    centres[1] = centres[0] + 0.1
    X = centres[y] + np.random.default_rng(1).normal(size=(450, 8))
    regions = xk.Session(X, labels=dict(enumerate(y[:150]))).explain("medoids")
    assert sorted(each.prediction for each in regions) == list(range(15))
    assert {regions[0].prediction, regions[1].prediction} == {0, 1}
    assert f"Most confused with {regions[1].prediction}" in str(regions[0])
    assert regions[0].notes[0].startswith("Likely to hold mistakes")


def test_a_part_of_a_cluster_states_its_scope(people):
    session = xk.Session(people.X, labels=people.start(10))
    cluster = max(session.explain("medoids"), key=lambda each: len(each.rows))
    for part in session.explain("medoids", cluster):
        assert f"Only within the {len(cluster.rows)} rows like row {cluster.prototype}" in str(part)


def test_steady_rules_do_not_lose_a_small_class(numbers):
    y = (numbers.a > 1.7).to_numpy()
    session = xk.Session(numbers, LogisticRegression(C=100), labels=(numbers.a > 2.5).to_numpy())
    session.explain("rules")
    session.tell([xk.Label(row, y[row]) for row in range(len(y))])
    shown = sum(len(each.rows) for each in session.explain("rules") if each.prediction)
    assert shown >= 0.8 * session.state.predictions.sum()


@pytest.mark.parametrize("zeros", [False, True])
def test_an_anchor_reaches_into_a_tail(numbers, zeros):
    X = numbers.assign(a=numbers.a.where(numbers.a > 1.3, 0)) if zeros else numbers
    session = xk.Session(X, LogisticRegression(C=1000).fit(X, X.a > 2))
    [found] = session.explain("anchor", [int(X.a.argmax())])
    assert found.fidelity >= 0.95
    assert found.rule.conditions[0].value == pytest.approx(2, abs=0.15)


def test_an_anchor_that_falls_short_says_so(numbers):
    session = xk.Session(numbers, LogisticRegression().fit(numbers, numbers.sum(axis=1) > 3))
    row = int(np.abs(numbers.sum(axis=1) - 4).argmin())
    [found] = session.explain(xk.explainers.Anchor(1), [row])
    assert found.fidelity < 0.95
    assert "No short rule reaches" in found.notes[0]


@pytest.mark.parametrize("drop_first", [False, True])
def test_dummy_columns_vary_together(numbers, drop_first):
    colour = np.array(["red", "green", "blue", "pink"] * 250)
    X = pd.get_dummies(numbers.assign(colour=colour), dtype=int, drop_first=drop_first)
    session = xk.Session(X, LogisticRegression().fit(X, colour == "red"))
    found = [each.counterfactual for each in session.explain("counterfactual", range(8))]
    for row, each in enumerate(session.explain("counterfactual", range(4))):
        assert all(each.counterfactual[name].iloc[0] != X[name][row] for name in each.weights)
    neighbours = session.state.data.neighbours(0, 50, np.random.default_rng(0))
    counts = pd.concat([*found, neighbours.inputs(slice(None))]).filter(like="colour").sum(axis=1)
    assert set(counts) <= ({0, 1} if drop_first else {1})


def test_named_columns_vary_together(numbers):
    table = xk.data.Table(numbers.assign(b=numbers.a * 2), groups=[["a", "b"]])
    varied = table.vary({0: ["a"]}, 5, 0)
    assert varied.a.nunique() > 1
    assert (varied.b == varied.a * 2).all()


def test_compare_scores_each_methods_own_explanations(numbers):
    class Fixed(xk.LocalExplainer):
        def explain_row(self, state, row, rng):
            return xk.Explanation([row], state.predictions_at([row])[0], {"f": 1.0})

    methods = {"fixed": XAL(Fixed()), "lime": XAL(xk.explainers.Lime(1, 200))}
    options = {"cv": 2, "rounds": 1, "start": 10, "relevant": ["a"], "progress": False}
    curves = xk.compare(numbers[:200], numbers.a[:200] > 0, methods=methods, **options).curves
    precision = curves.groupby("method").explanation_precision.last()
    assert precision["fixed"] == 0 < precision["lime"]


def test_a_page_questions_a_column_only_if_it_dominates(numbers):
    y = (numbers.sum(axis=1) > 0).to_numpy()

    def questioned(X):
        session = xk.Session(X, labels=dict(enumerate(y[:20])))
        xk.run(session, xk.FairOracle(y, completeness=0, ideal=True), 4, progress=False)
        return session.ask().explanations[0].questioned

    assert questioned(numbers) == []
    assert questioned(numbers.assign(leak=y)) == ["leak"]


def test_a_mark_on_a_word_of_every_text_leaves_the_others_their_effect(texts):
    session = xk.Session(texts.X, labels=dict(enumerate(texts.y[:30])))
    session.tell([xk.Relevant("refund", "billing"), xk.Relevant("regards", "billing")])
    recipe = session.state.recipe
    assert "technical" in recipe.labels[recipe.rows >= 30]


def test_a_keyword_that_words_alone_cannot_know_changes_nothing():
    X = ["cheap pills", "lunch at noon", "cheap watches", "see you at lunch"]
    session = xk.Session(X, labels={0: "spam", 1: "ham"}, embed=False)
    before = session.model.predict_proba([""])
    assert np.allclose(
        session.tell(xk.Relevant("viagra", "spam")).model.predict_proba([""]), before
    )


def test_a_raised_weight_holds_against_the_trees(numbers):
    session = xk.Session(numbers[:300], labels=(numbers.a * numbers.b > 0)[:300])
    session.tell(xk.ShiftWeight("a", True, by=1))
    low, high = session.model.predict_proba(numbers[:2].assign(a=[-1, 1], b=-1))[:, 1]
    assert low < high
