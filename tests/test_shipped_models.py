"""Models as engineers ship them, each against a refit made without xglkit."""

import pickle
import subprocess
import sys
from pathlib import Path

import lightgbm
import numpy as np
import pandas as pd
import pytest
from catboost import CatBoostClassifier
from imblearn.over_sampling import SMOTE
from imblearn.pipeline import make_pipeline as make_resampling_pipeline
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import (
    HistGradientBoostingClassifier,
    RandomForestClassifier,
    StackingClassifier,
)
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score, log_loss, recall_score, roc_auc_score
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import CategoricalNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, OrdinalEncoder
from xgboost import XGBClassifier

import xglkit as xk
from xglkit.cli import main

rng = np.random.default_rng(0)
X = pd.DataFrame(rng.normal(size=(400, 3)), columns=[*"abc"])
K = X.assign(
    k=pd.Categorical(rng.choice([*"pqr"], 400)), n=pd.Categorical(rng.choice(np.int32([3, 7]), 400))
)
Y = ((K.a + 2 * (K.k == "p") + rng.normal(size=400) / 2) > 1.5).to_numpy() * 1
RARE = (X.a + rng.normal(size=400) > 1.5).to_numpy() * 1
CAT = {"iterations": 20, "verbose": 0, "thread_count": 1, "allow_writing_files": False}
SMALL = {"n_estimators": 20, "n_jobs": 1}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def without_b(frame):
    return frame.assign(b=np.quantile(frame.b, 0.5, method="lower"))


def by_dtype():
    categories = (OneHotEncoder(), make_column_selector(dtype_include="category"))
    numbers = ("passthrough", make_column_selector(dtype_include="number"))
    return make_pipeline(make_column_transformer(categories, numbers), LogisticRegression())


TRAINERS = {
    "selector": lambda X: by_dtype().fit(X, Y),
    "histogram": lambda X: HistGradientBoostingClassifier(max_iter=20).fit(X, Y),
    "lightgbm": lambda X: lightgbm.LGBMClassifier(verbose=-1, **SMALL).fit(X, Y),
    "xgboost": lambda X: XGBClassifier(enable_categorical=True, **SMALL).fit(X, Y),
    "search": lambda X: GridSearchCV(
        XGBClassifier(enable_categorical=True, **SMALL), {"max_depth": [2]}, cv=2
    ).fit(X, Y),
    "calibrated": lambda X: CalibratedClassifierCV(
        lightgbm.LGBMClassifier(verbose=-1, **SMALL), cv=2
    ).fit(X, Y),
    "catboost": lambda X: CatBoostClassifier(cat_features=["k", "n"], **CAT).fit(X, Y),
    "catboost, in fit": lambda X: CatBoostClassifier(**CAT).fit(X, Y, cat_features=["k", "n"]),
}


@pytest.mark.parametrize("name", TRAINERS)
@pytest.mark.parametrize("on_file", [False, True])
def test_a_model_of_categories_is_refitted_as_its_owner_would(name, on_file):
    model = TRAINERS[name](K)
    Path("m.pkl").write_bytes(pickle.dumps(model))
    K.assign(y=Y).to_csv("k.csv", index=False)
    session = (
        xk.open("k.csv", "y", model="m.pkl", trust=True)
        if on_file
        else xk.Session(K, model, labels=Y)
    )
    session.explain("tree")
    session.tell(xk.Irrelevant("b"))
    expected = TRAINERS[name](without_b(K)).predict_proba(without_b(K))
    assert np.allclose(session.state.probabilities, expected, atol=1e-3)
    if on_file:
        xk.export(session, "out")
        K.drop(columns="b").to_csv("new.csv", index=False)
        assert main(["predict", "out/model.pkl", "new.csv", "--trust", "--out", "o.csv"]) == 0
        assert (pd.read_csv("o.csv").label == expected.argmax(axis=1)).all()
        assert main(["check", "k.csv.xglkit", "--model", "out/model.pkl", "--trust"]) == 0


def test_early_stopping_keeps_its_number_of_trees():
    train, valid = (X[:300], RARE[:300]), [(X[300:], RARE[300:])]
    xgb = XGBClassifier(n_estimators=300, n_jobs=1, early_stopping_rounds=3)
    xgb.fit(*train, eval_set=valid, verbose=False)
    lgb = lightgbm.LGBMClassifier(n_estimators=300, n_jobs=1, verbose=-1)
    lgb.fit(
        *train,
        eval_X=valid[0][0],
        eval_y=valid[0][1],
        callbacks=[lightgbm.early_stopping(3, verbose=False)],
    )
    for model, n_trees in ((xgb, xgb.best_iteration + 1), (lgb, lgb.best_iteration_)):
        session = xk.Session(train[0], model, labels=train[1])
        session.tell(xk.Irrelevant("b"))
        assert session.model[-1].n_estimators == n_trees < 100


@pytest.mark.parametrize("classes", [(0, 2, 1), ("low", "top", "mid")])
def test_xgboost_takes_any_classes_in_any_order(classes):
    session = xk.Session(X, XGBClassifier(min_child_weight=0, **SMALL))
    for label, rows in zip(classes, (X.a < -1, X.a > 1, X.a.abs() < 0.3), strict=True):
        session.tell([xk.Label(row, label) for row in np.flatnonzero(rows)[:10]])
    assert all(session.state.predictions[row] == label for row, label in session.labels.items())


def test_catboost_with_three_classes_is_explained():
    y = np.digitize(X.a, [-0.5, 0.5])
    session = xk.Session(X, CatBoostClassifier(**CAT).fit(X, y), labels=y)
    assert {each.prediction for each in session.explain("tree")} == {0, 1, 2}
    for name in ("lime", "counterfactual"):
        assert "[" not in session.explain(name, [0])[0].heading


def test_sample_weights_are_used_if_given_and_else_the_behaviour_is_kept(caplog):
    weights = np.where(RARE, 6.0, 1)
    model = LogisticRegression().fit(X, RARE, weights)
    expected = LogisticRegression().fit(without_b(X), RARE, weights)
    given = xk.Session(X, model, labels=RARE, sample_weight=weights)
    given.tell(xk.Irrelevant("b"))
    assert np.allclose(given.state.probabilities, expected.predict_proba(without_b(X)), atol=1e-6)
    assert not caplog.text

    lost = xk.Session(X, model, labels=RARE)
    lost.tell(xk.Irrelevant("b"))
    recalls = [recall_score(RARE, each.state.predictions) for each in (given, lost)]
    assert recalls[1] == pytest.approx(recalls[0], abs=0.05)
    assert "does not reproduce the model" in caplog.text
    assert "does not reproduce the model" in str(xk.report(lost, X, RARE))


def test_a_function_and_a_column_say_on_the_command_line_how_to_train():
    Path("train.py").write_text("def fit(m, X, y, w):\n    return m.fit(X, y, w * (1 + 5 * y))\n")
    weights = np.arange(400) % 3 + 1.0
    Path("m.pkl").write_bytes(
        pickle.dumps(LogisticRegression().fit(X, RARE, weights * (1 + 5 * RARE)))
    )
    X.assign(y=RARE, w=weights).to_csv("x.csv", index=False)
    options = {"model": "m.pkl", "trust": True, "fit": "train.py:fit", "sample_weight": "w"}
    xk.open("x.csv", "y", **options).tell(xk.Irrelevant("b"))
    assert main(["export", "x.csv.xglkit", "--trust", "--out", "out"]) == 0
    expected = LogisticRegression().fit(without_b(X), RARE, weights * (1 + 5 * RARE))
    exported = pickle.loads(Path("out/model.pkl").read_bytes())
    assert np.allclose(exported.predict_proba(X), expected.predict_proba(without_b(X)), atol=1e-6)
    with pytest.raises(xk.InputError, match="--trust"):
        xk.open("x.csv")


def test_a_frozen_classifier_behind_a_calibrator_is_retrained():
    leaky = X.assign(leak=Y)
    leaky["a"] += 2 * (K.k == "p")
    model = CalibratedClassifierCV(FrozenEstimator(RandomForestClassifier(20).fit(leaky, Y))).fit(
        leaky, Y
    )
    session = xk.Session(leaky, model, labels=Y)
    session.tell(xk.Irrelevant("leak"))
    assert recall_score(Y, session.state.predictions) > 0.8


def test_a_pipeline_that_resamples_takes_marks_and_rules():
    model = make_resampling_pipeline(SMOTE(random_state=0), LogisticRegression()).fit(X, RARE)
    session = xk.Session(X, model, labels=dict(enumerate(RARE[:180])))
    session.tell(
        [xk.Irrelevant("b", row=0), xk.RuleLabel(xk.Rule([xk.Condition("a", ">", 1.5)]), 1)]
    )
    assert np.mean(session.state.predictions == model.predict(X)) > 0.85


def test_stacking_and_categorical_naive_bayes_learn():
    stack = StackingClassifier([("line", LogisticRegression())])
    assert xk.Session(X, stack, labels=dict(enumerate(X.a[:60] > 0))).model.score(X, X.a > 0) > 0.9
    table, bayes = K[["k"]].astype(str), make_pipeline(OrdinalEncoder(), CategoricalNB())
    labels = {int(np.argmax(table.k == level)): level for level in "pq"}
    session = xk.Session(table, bayes, labels=labels)
    assert (session.state.predictions == table.k)[table.k != "r"].all()


@pytest.mark.parametrize("name", ["histogram", "lightgbm", "xgboost", "catboost"])
def test_a_sign_constraint_makes_boosted_trees_monotone(name):
    session = xk.Session(K, TRAINERS[name](K), labels=Y)
    session.tell(xk.ConstrainSign("c", 0, -1))
    for row in range(5):
        line = K.iloc[[row] * 40].assign(c=np.linspace(-3, 3, 40))
        assert (np.diff(session.model.predict_proba(line)[:, 1]) >= -1e-7).all()


@pytest.mark.parametrize(
    "vectoriser",
    [CountVectorizer(token_pattern=r"\S+"), CountVectorizer(analyzer="char", ngram_range=(1, 2))],
)
@pytest.mark.parametrize(("token", "cited"), [(":(", {":("}), ("#fail", {"#", "fail"})])
def test_what_a_model_reads_can_be_explained_erased_and_checked(vectoriser, token, cited):
    chatter = np.random.default_rng(0).choice(["the", "box", "came", "on", "monday"], (200, 5))
    texts = [" ".join(each) + f" {token * (i % 2)}" for i, each in enumerate(chatter)]
    y, model = np.arange(200) % 2, make_pipeline(vectoriser, LogisticRegression())
    session = xk.Session(texts, model.fit(texts, y), labels=y)
    assert next(iter(session.explain("lime", [1])[0].weights)) in cited
    session.tell(xk.Irrelevant(token))
    stripped = [text.removesuffix(token) for text in texts]
    assert not xk.check(session, model, texts)
    assert xk.check(session, session.model, texts)
    assert np.mean(session.model.predict(texts) == session.model.predict(stripped)) > 0.9


def test_a_model_that_only_its_own_script_could_load_is_refused():
    code = """
import numpy as np, xglkit as xk
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
def double(X): return 2 * X
model = make_pipeline(FunctionTransformer(double), LogisticRegression())
xk.export(xk.Session(np.eye(2), model, labels=[0, 1]), "out")
"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert "double is defined in the running script" in done.stderr


def test_check_passes_the_fixed_model_on_any_rows_and_fails_a_constant():
    leaky = X.assign(leak=RARE)
    session = xk.Session(
        leaky[:300], LogisticRegression().fit(leaky[:300], RARE[:300]), labels=RARE[:300]
    )
    session.tell(xk.Irrelevant("leak"))
    suspects = session.explain("suspects")[:10]
    session.tell([xk.Label(each.prototype, RARE[each.prototype]) for each in suspects])
    assert xk.check(session, session.model, leaky[300:])
    assert xk.check(xk.export(session, "out")[1], session.model, leaky[:300])
    assert xk.check(session, LogisticRegression().fit(X, RARE), leaky[300:])
    assert not xk.check(session, DummyClassifier().fit(leaky, RARE), leaky[300:])


def test_the_report_scores_as_scikit_learn_does_and_says_what_is_amiss():
    session = xk.Session(X[:200])
    session.tell([xk.Label(row, RARE[row]) for row in range(200)])
    y = [None, *RARE[201:]]
    result = xk.report(session, X[200:], y, scoring="balanced_accuracy")
    chances, predicted = session.model.predict_proba(X[201:])[:, 1], session.model.predict(X[201:])
    expected = [
        roc_auc_score(y[1:], chances),
        log_loss(y[1:], chances),
        balanced_accuracy_score(y[1:], predicted),
    ]
    assert result.scores["after"][
        ["AUC", "log loss", "balanced_accuracy"]
    ].tolist() == pytest.approx(expected)
    assert result.fixed.tolist() == (1 + np.flatnonzero(predicted & RARE[201:])).tolist()
    assert "not held out" not in str(result)
    said = str(xk.report(session, X[:200], [2, *RARE[1:200]]))
    assert "not held out: 100%" in said
    assert "the class 2, which the model lacks" in said


def test_mistakes_are_mistakes_and_known_errors_do_not_jump():
    session = xk.Session(
        X, RandomForestClassifier(30, bootstrap=False, random_state=0).fit(X, RARE), labels=RARE
    )
    assert not session.explain("mistakes")
    before = [each.summary for each in session.explain("errors")]
    session.tell(xk.Label(0, RARE[0]))
    assert [each.summary for each in session.explain("errors")] == before
    assert "under cross-validation" in before[0]


def test_an_audits_estimates_agree_with_each_other():
    session = xk.Session(X, LogisticRegression(), labels=dict(enumerate(RARE[:40])))
    session.tell([xk.AuditLabel(row, RARE[row]) for row in session.audit(60)])
    estimate, counts = session.accuracy(), session.state.predict().counts
    hits = sum(each.precision.estimate * counts[label] for label, each in estimate.classes.items())
    assert hits / len(X) == pytest.approx(estimate.accuracy)
    assert len(repr(estimate)) < 1000


def test_a_series_is_matched_by_its_index_or_refused():
    shuffled, y = X.sample(frac=1, random_state=0), pd.Series(RARE)
    labels = xk.Session(shuffled, labels=y[::10]).labels
    assert {shuffled.index[row]: label for row, label in labels.items()} == y[::10].to_dict()
    with pytest.raises(xk.InputError, match=r"labels.loc\[X.index\]"):
        xk.Session(shuffled, labels=y)
    with pytest.raises(xk.InputError, match="Row 1 is given two labels"):
        xk.Session(X).tell([xk.Label(1, 0), xk.Label(1, 1)])


def test_what_a_fit_call_was_given_is_kept():
    codes, weights = (
        K.assign(k=K.k.cat.codes * 5 % 7).drop(columns="n"),
        np.linspace(0.01, 0.1, 400),
    )

    def booster(X):
        return lightgbm.LGBMClassifier(verbose=-1, **SMALL).fit(X, Y, categorical_feature=["k"])

    def search(X):
        return GridSearchCV(LogisticRegression(), {"C": [1]}).fit(X, Y, sample_weight=weights)

    for train, given in ((booster, None), (search, weights)):
        session = xk.Session(codes, train(codes), labels=Y, sample_weight=given)
        session.tell(xk.Irrelevant("b"))
        expected = train(without_b(codes)).predict_proba(without_b(codes))
        assert np.allclose(session.model.predict_proba(codes.iloc[:, ::-1]), expected, atol=1e-4)
