"""Global explainers that return findings, and the loop that reviews them."""

import numpy as np
import pandas as pd
import pytest
from conftest import TOPICS, make_texts
from sklearn.datasets import load_breast_cancer
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline

import xglkit as xk
from xglkit.explainers import AdversarialRules, Lime, Mistakes, SubmodularPick, Uncertain
from xglkit.oracles import SimulatedEngineer
from xglkit.strategies import Review


def run(session, oracle, rounds=20):
    return xk.run(session, oracle, rounds, progress=False)


def test_the_planted_shortcut_is_what_the_model_relies_on_most(people, texts):
    X, _ = xk.bugs.decoy_column(people.X, people.y)
    first = xk.Session(X, labels=people.y).explain("reliance")[0]
    assert list(first.choices.values()) == [xk.Irrelevant(["decoy"])]
    X, _ = xk.bugs.decoy_word(texts.X, texts.y)
    found = xk.Session(X, labels=texts.y).explain("reliance")[:2]
    assert {each.summary.partition(",")[0] for each in found} == {
        '"decoy0" speaks for billing',
        '"decoy1" speaks for technical',
    }


def test_reliance_leaves_out_what_the_model_does_not_use(task):
    session = xk.Session(task.X, labels=task.y)
    session.tell(xk.Irrelevant([task.noise]))
    found = session.explain(xk.explainers.Reliance(99))
    sizes = [size for each in found for size in each.weights.values()]
    assert sizes == sorted(sizes, reverse=True)
    assert sizes
    assert not any(task.noise in each.weights for each in found)


def test_a_review_of_a_fully_labelled_pool_removes_the_shortcut_and_ends(texts, tmp_path):
    X, _ = xk.bugs.decoy_word(texts.X, texts.y)
    model = make_pipeline(CountVectorizer(), MultinomialNB()).fit(X, texts.y)
    options = {"strategy": "review", "labels": texts.y, "path": tmp_path / "session"}
    session = xk.Session(X, model, **options)
    oracle = xk.SimulatedOracle(texts.y, relevant=[w for each in TOPICS.values() for w in each])
    run(session, oracle, 1)
    assert xk.Session(X, model, **options).ask() == session.ask()
    assert run(session, oracle).reason == "Nothing is left to ask."
    assert {"decoy0", "decoy1"} <= session.state.ignored
    assert not {"refund", "crash"} & session.state.ignored


@pytest.mark.parametrize("trained", [False, True])
def test_suspects_find_flipped_labels_even_for_a_model_that_knows_them_by_heart(trained):
    X, y = load_breast_cancer(return_X_y=True)
    noisy, forest = xk.bugs.flip_labels(y, 0.1), RandomForestClassifier(20, random_state=0)
    session = xk.Session(X, forest.fit(X, noisy) if trained else None, labels=noisy)
    rows = [each.prototype for each in session.explain("suspects")[:57]]
    assert (noisy != y)[rows].mean() > 0.7


def test_a_checked_label_is_not_suspected_again():
    X, y = load_breast_cancer(return_X_y=True)
    noisy = xk.bugs.flip_labels(y, 0.1)
    session = xk.Session(X, labels=noisy, strategy=Review("suspects", batch_size=30))
    run(session, xk.SimulatedOracle(y), 3)
    checked = [item.row for item in session.state.feedback if item.teaches]
    assert len(set(checked)) == len(checked)
    assert sum(session.labels[row] != y[row] for row in range(len(y))) <= 5


def test_the_worst_region_is_where_the_model_errs():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"size": rng.normal(size=400), "town": rng.choice(list("abcde"), 400)})
    y = (X["size"] > 0) ^ (X["town"] == "c")
    found = xk.Session(X, LogisticRegression(), labels=dict(y[:300])).explain("errors")
    assert "town is c" in str(found[0].rule)
    assert sorted(row for each in found for row in each.rows) == list(range(400))
    assert "wrong on 0 of" in found[-1].summary


def reviews():
    rng = np.random.default_rng(0)
    y = rng.choice(["good", "bad"], 200)
    # By chance, people who liked it called it a film, and the others a movie.
    nouns = np.where((y == "good") ^ (rng.random(200) < 0.03), "film", "movie")
    verdicts = {"good": ["fine", "lovely", "odd"], "bad": ["dull", "awful", "odd"]}
    return [f"the {n} was {rng.choice(verdicts[c])}" for n, c in zip(nouns, y, strict=True)], y


def test_an_accepted_adversarial_rule_stops_flipping_predictions():
    X, y = reviews()
    model = make_pipeline(CountVectorizer(), LogisticRegression()).fit(X, y)
    session = xk.Session(X, model, labels=y, strategy=Review("adversarial", batch_size=20))
    first = session.ask().explanations[0]
    rule = first.choices["They mean the same"]
    assert {rule.word, rule.replacement} == {"film", "movie"}
    swapped = [X[row].replace(rule.word, rule.replacement) for row in first.rows]
    assert (model.predict(swapped) != session.state.predictions[first.rows]).all()

    run(session, xk.SimulatedOracle(y, synonyms=[("film", "movie")]), 1)
    assert rule in session.state.feedback
    probes = ["the movie was lovely", "the film was awful"]
    assert session.model.predict(probes).tolist() == ["good", "bad"]
    assert not set(session.state.feedback) & {
        item for each in session.explain("adversarial") for item in each.choices.values()
    }


def test_a_rule_reaches_a_model_that_came_without_labels_and_a_word_outside_the_pool():
    X, y = reviews()
    session = xk.Session(X, make_pipeline(CountVectorizer(), LogisticRegression()).fit(X, y))
    [found] = session.explain(AdversarialRules(synonyms={"Film": "movie", "no": ["such"]}))
    session.tell([found.choices["They mean the same"], xk.SameMeaning("awful", "Ghastly")])
    assert "ghastly" in session.model[0].vocabulary_
    assert session.model.predict(["the movie was lovely"]).tolist() == ["good"]


def test_rules_need_text(people, tickets):
    session = xk.Session(people.X, labels=people.start())
    with pytest.raises(xk.InputError, match="no raw text"):
        session.explain("adversarial")
    with pytest.raises(xk.InputError, match="is a column"):
        session.tell(xk.SameMeaning("job", "work"))
    session = xk.Session(tickets.X, labels=tickets.y)
    session.tell(xk.SameMeaning("refund", "rebate"))
    assert session.state.recipe.examples["body"].str.contains("rebate").any()


def test_a_pick_is_not_made_of_copies():
    X = ["refund please"] * 30 + ["invoice please", "crash today", "error today"]
    session = xk.Session(X, labels=["billing"] * 31 + ["technical"] * 2)
    picked = session.explain(SubmodularPick("weights", n_rows=5))
    assert sorted(X[each.prototype] for each in picked) == sorted(set(X))


def test_rows_can_be_picked_by_mistakes_and_by_doubt():
    X, y = make_texts()
    noisy = xk.bugs.flip_labels(y, 0.05)
    session = xk.Session(X, make_pipeline(CountVectorizer(), MultinomialNB()), labels=noisy)
    wrong = [each.prototype for each in session.explain(Mistakes(Lime(3, 200)))]
    assert wrong
    assert (noisy != y)[wrong].all()
    unsure = [each.prototype for each in session.explain(Uncertain("weights", n_candidates=8))]
    confidence = session.state.probabilities.max(axis=1)
    assert confidence[unsure].max() <= np.sort(confidence)[7]


@pytest.mark.parametrize(
    ("means", "kind"),
    [
        ("everywhere", xk.Irrelevant),
        ("keywords", xk.Relevant),
        ("weights", xk.ShiftWeight),
        ("signs", xk.ConstrainSign),
    ],
)
def test_a_simulated_engineer_gives_true_feedback_of_each_kind(texts, means, kind):
    session = xk.Session(
        texts.X, labels=texts.start(), strategy=xk.strategies.CAIPI("weights"), embed=False
    )
    telling = [word for each in TOPICS.values() for word in each]
    run(session, SimulatedEngineer(texts.y, means, relevant=telling), 5)
    given = [item for item in session.state.feedback if isinstance(item, kind)]
    assert given
    for item in given:
        named = set(getattr(item, "features", None) or [item.feature])
        assert named <= set(TOPICS[item.label]) if means != "everywhere" else named - set(telling)


def test_a_simulated_engineer_rates_and_corrects_influential_examples(texts):
    noisy = xk.bugs.flip_labels(texts.y, 0.1)
    session = xk.Session(texts.X, labels=noisy, strategy=Review("influence", batch_size=3))
    run(session, SimulatedEngineer(texts.y), 3)
    assert any(isinstance(item, xk.RateExample) for item in session.state.feedback)
    assert np.mean(list(session.labels.values()) == texts.y) > np.mean(noisy == texts.y)


def test_a_person_at_a_prompt_answers_findings(texts, monkeypatch, capsys):
    X, _ = xk.bugs.decoy_word(texts.X, texts.y)
    typed = iter(["7", "1", "", "", ""])
    monkeypatch.setattr("builtins.input", lambda question: next(typed))
    session = xk.Session(X, labels=texts.y, strategy=Review(batch_size=2))
    run(session, xk.TerminalOracle(), 2)
    [removed, _], [dismissed] = (turn.feedback for turn in session.state.turns)
    assert removed.features[0].startswith("decoy")
    assert dismissed == xk.Dismiss()
    assert "Give a number from 1 to 1" in capsys.readouterr().out
