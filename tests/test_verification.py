"""Bringing a model, and proving its fix with a report, a replay and a check."""

import os
import pickle

import joblib
import numpy as np
import pandas as pd
import pytest
import skops.io
from conftest import make_task, resume
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler

import xglkit as xk
from xglkit.cli import main


def loans(seed, strength):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(
        {
            "debt": rng.normal(size=300).round(3),
            "owner": rng.random(300) < 0.5,
            "town": rng.choice(["Ely", "ELY", "<b>Rye</b>"], 300),
        }
    )
    y = (X.debt - X.owner + (X.town == "ELY") + rng.normal(0, 0.3, 300) > 0).astype(int)
    return xk.bugs.decoy_column(X, y, strength=strength, seed=seed)[0], y.to_numpy()


def pipeline(final=None, categories=("owner", "town", "decoy")):
    columns = make_column_transformer(
        (StandardScaler(), ["debt"]), (OneHotEncoder(handle_unknown="ignore"), list(categories))
    )
    return make_pipeline(columns, LogisticRegression() if final is None else final)


TRAIN, TEST = loans(0, 1), loans(1, 0)


@pytest.fixture
def fixed():
    session = xk.Session(TRAIN[0], pipeline().fit(*TRAIN), labels=TRAIN[1])
    session.tell(xk.Irrelevant("decoy"), "ann")
    return session


def test_the_report_counts_what_the_two_models_do(fixed, tmp_path):
    report = xk.report(fixed, TEST[0].iloc[:, ::-1], TEST[1])
    was, now = (
        model.predict(TEST[0]) == TEST[1] for model in (pipeline().fit(*TRAIN), fixed.model)
    )
    assert report.scores.loc["accuracy"].tolist() == [was.mean(), now.mean()]
    assert report.fixed.tolist() == np.flatnonzero(now & ~was).tolist()
    assert report.broken.tolist() == np.flatnonzero(was & ~now).tolist()
    assert report.regions["rows"] @ report.regions["after"] == pytest.approx(now.sum())
    assert report.p_value < 1e-6
    assert report.dependence.loc["decoy", "before"] > 0.5
    assert report.dependence.loc["decoy", ["after", "moved_after"]].tolist() == [0, 0]
    never_saw_it = pipeline(categories=["owner", "town"]).fit(*TRAIN)
    assert now.mean() == pytest.approx(never_saw_it.score(*TEST), abs=0.01)

    page = report.to_html(tmp_path / "report.html")
    assert (tmp_path / "report.html").read_text() == page
    assert "decoy: irrelevant everywhere" in page
    assert "&lt;b&gt;Rye" in page
    assert "<b>Rye" not in page


def test_the_report_works_on_every_data_type_and_follows_a_renaming(task):
    session = xk.Session(task.X, labels=task.start())
    old = session.state.classes[0]
    session.tell(xk.RenameClass(old, "new" if isinstance(old, str) else 99))
    session.tell(xk.Irrelevant([task.noise]))
    report = xk.report(session, task.X, task.y)
    first = session.first_state.predictions == task.y
    assert report.scores.loc["accuracy", "before"] == first.mean()
    assert report.scores.loc["accuracy", "after"] > 0.6
    assert report.dependence["after"].tolist() == [0]


def test_a_report_needs_a_first_model_and_matching_labels(fixed, texts):
    with pytest.raises(xk.InputError, match="no model yet"):
        xk.report(xk.Session(texts.X), texts.X, texts.y)
    with pytest.raises(xk.InputError, match="Spell them"):
        xk.report(fixed, TEST[0], TEST[1].astype(str))


@pytest.mark.parametrize("saved_as", ["session", "file", "export"])
def test_feedback_replays_on_a_new_model_as_if_it_had_been_told(saved_as, tmp_path):
    old = xk.Session(TRAIN[0], labels=TRAIN[1], path=tmp_path / "old")
    turns = [[xk.Irrelevant("decoy")], [xk.Label(3, 1), xk.Irrelevant("town", row=3)]]
    direct, new = (xk.Session(TRAIN[0], pipeline().fit(*TRAIN)) for _ in range(2))
    for turn in turns:
        for session in (old, direct):
            session.tell(turn, "ann")
    xk.export(old, tmp_path)
    saved = {"session": old, "file": old.path, "export": tmp_path / "feedback.jsonl"}[saved_as]
    xk.replay(saved, new)
    assert np.array_equal(new.state.probabilities, direct.state.probabilities)
    assert [turn.author for turn in new.state.turns] == ["ann", "ann"]

    elsewhere = xk.Session(TEST[0], labels=TEST[1])
    with pytest.raises(xk.InputError, match="wrong rows"):
        xk.replay(saved, elsewhere)
    assert xk.replay(saved, elsewhere, rows=False).state.feedback == (xk.Irrelevant("decoy"),)


def test_replay_says_what_does_not_apply():
    old = xk.Session(["ann says yes", "bob says no"], labels=[1, 0])
    old.tell(xk.Irrelevant(["ann", "bob"]))
    with pytest.warns(UserWarning, match="bob: irrelevant everywhere"):
        new = xk.replay(old, xk.Session(["ann says yes", "no"], labels=[1, 0]))
    assert new.state.ignored == {"ann"}


def has(word):
    return xk.Rule([xk.Condition(word, "has")])


@pytest.mark.parametrize(
    "item",
    [
        xk.Irrelevant("refund"),
        xk.ScaleWeight("refund", 0),
        xk.Relevant("zebra", "billing"),
        xk.ShiftWeight("refund", "technical", 20),
        xk.ConstrainSign("refund", "technical"),
        xk.SameMeaning("crash", "zebra"),
        xk.RuleLabel(has("zebra"), "billing"),
        xk.Label(4, "billing"),
    ],
)
def test_a_check_fails_the_old_model_and_passes_the_taught_one(item):
    X = ["refund", "crash", "refund refund", "crash crash", "zebra", "other", "other zebra"]
    model = make_pipeline(CountVectorizer(), LogisticRegression(C=100))
    if isinstance(item, xk.SameMeaning):
        labels = {0: "billing", 1: "technical", 2: "billing", 5: "billing"}
    else:
        labels = {0: "billing", 1: "technical", 3: "technical", 5: "technical"}
    session = xk.Session(X, model, labels=labels)
    before = session.model
    session.tell(item)
    failed = xk.check(session, before, X)
    assert not failed
    assert "FAIL" in str(failed)
    assert xk.check(session, session.model, X)


def test_a_check_of_a_sign_on_a_column_works_on_any_model(fixed):
    fixed.tell(xk.ConstrainSign("debt", 1))
    fixed.undo(0)
    assert xk.check(fixed, fixed.model, TEST[0])
    backwards = pipeline(RandomForestClassifier(5)).fit(TEST[0], 1 - TEST[1])
    assert not xk.check(fixed, backwards, TEST[0])


def test_a_check_that_cannot_fail_is_refused(fixed):
    with pytest.raises(xk.InputError, match="not trained"):
        xk.check(fixed, pipeline(), TEST[0])
    fixed.undo()
    with pytest.raises(xk.InputError, match="nothing to check"):
        xk.check(fixed, fixed.model, TEST[0])


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, (X, y) in {"train": TRAIN, "test": TEST}.items():
        X.assign(id=range(len(X)), default=y).iloc[:, ::-1].to_csv(f"{name}.csv", index=False)
    skops.io.dump(pipeline().fit(*TRAIN), "model.skops")
    return tmp_path


def teach(monkeypatch, *arguments, typed=()):
    answers = iter([*typed, "/quit"])
    monkeypatch.setattr("builtins.input", lambda question: next(answers))
    return main(["teach", *arguments, "--terminal", "--strategy", "review"])


def test_from_a_model_file_to_a_report_and_a_check_in_ci(files, monkeypatch, capsys):
    options = ["train.csv", "--model", "model.skops", "--label", "default"]
    assert teach(monkeypatch, *options, typed=["1"]) == 0
    session = resume(files / "train.csv.xglkit")
    brought = pipeline().fit(*TRAIN).predict_proba(TRAIN[0])
    assert session.first_state.probabilities == pytest.approx(brought)
    assert session.labels == dict(enumerate(TRAIN[1]))
    assert session.state.ignored == {"decoy"}

    assert main(["report", "train.csv.xglkit", "test.csv", "--out", "report.html"]) == 0
    assert f"to {session.model.score(*TEST):.1%} on 300" in capsys.readouterr().out
    assert main(["report", "train.csv.xglkit", "test.csv", "--out", "model.skops"]) == 2

    session.tell(xk.Label(TRAIN[0].debt.argmax(), 1))
    assert main(["export", "train.csv.xglkit", "--out", "fixed"]) == 0
    assert main(["predict", "fixed/model.pkl", "test.csv", "--trust", "--out", "new.csv"]) == 0
    assert pd.read_csv("new.csv")["label"].tolist() == session.model.predict(TEST[0]).tolist()

    rebuilt = pipeline(categories=["owner", "town"]).fit(TRAIN[0].drop(columns="decoy"), TRAIN[1])
    skops.io.dump(rebuilt, "rebuilt.skops")
    check = ["check", "train.csv.xglkit", "--model"]
    assert main([*check, "model.skops"]) == 1
    assert "FAIL  decoy: irrelevant everywhere" in capsys.readouterr().out
    assert main([*check, "rebuilt.skops"]) == 0
    assert main([*check, "fixed/model.pkl", "--trust"]) == 0
    saved = ["check", "fixed/feedback.jsonl", "--model", "model.skops", "--data", "test.csv"]
    assert (main(saved), main([*saved, "--no-rows"])) == (2, 1)

    skops.io.dump(pipeline(LogisticRegression(C=9)).fit(*TRAIN), "model.skops")
    assert teach(monkeypatch, *options) == 2
    assert "xglkit replay" in capsys.readouterr().err
    assert main(["replay", "train.csv.xglkit", "--model", "model.skops", "--session", "2"]) == 0
    again = resume(files / "2")
    assert (again.model[-1].C, again.state.ignored) == (9, {"decoy"})
    assert len(again.labels) == len(TRAIN[1])


class Trap:
    def __reduce__(self):
        return os.mkdir, ("ran",)


def test_no_code_runs_without_consent(files, monkeypatch, capsys):
    (files / "trap.pkl").write_bytes(pickle.dumps(Trap()))
    model = make_pipeline(FunctionTransformer(make_task), pipeline().fit(*TRAIN))
    skops.io.dump(model, "custom.skops")
    for name in ("trap.pkl", "custom.skops"):
        assert teach(monkeypatch, "train.csv", "--model", name) == 2
        assert "add --trust" in capsys.readouterr().err
    # A pickle with an archive at its end passes for one.
    (files / "both").write_bytes(pickle.dumps(Trap()) + (files / "model.skops").read_bytes()[:-1])
    assert teach(monkeypatch, "train.csv", "--model", "both") == 2
    assert not (files / "ran").exists()

    joblib.dump(pipeline().fit(*TRAIN), "model.joblib", compress=3)
    assert teach(monkeypatch, "train.csv", "--model", "model.joblib", "--trust") == 0
    assert main(["export", "train.csv.xglkit"]) == 2
    assert teach(monkeypatch, "train.csv") == 2
    assert teach(monkeypatch, "train.csv", "--trust") == 0


def test_models_of_texts_and_of_arrays_find_their_columns(files, texts, monkeypatch, capsys):
    pd.DataFrame({"n": range(120), "body": texts.X}).to_csv("texts.csv", index=False)
    of_texts = make_pipeline(CountVectorizer(), MultinomialNB()).fit(texts.X, texts.y)
    X, y, _ = make_task("array")
    pd.DataFrame(X, columns=list("abcd")).assign(y=y).to_csv("numbers.csv", index=False)
    of_arrays = LogisticRegression().fit(X, y)
    skops.io.dump(of_texts, "texts.skops")
    skops.io.dump(of_arrays, "numbers.skops")

    assert teach(monkeypatch, "texts.csv", "--model", "texts.skops") == 0
    state = resume(files / "texts.csv.xglkit").state
    assert state.probabilities == pytest.approx(of_texts.predict_proba(texts.X))
    assert teach(monkeypatch, "numbers.csv", "--model", "numbers.skops") == 2
    assert "takes 4 unnamed columns, and the file has 5" in capsys.readouterr().err
    assert teach(monkeypatch, "numbers.csv", "--model", "numbers.skops", "--ignore", "y") == 0
    state = resume(files / "numbers.csv.xglkit").state
    assert state.probabilities == pytest.approx(of_arrays.predict_proba(X))
    assert teach(monkeypatch, "texts.csv", "--model", "model.skops", "--session", "s") == 2
    assert "lacks columns that the model takes: debt" in capsys.readouterr().err
