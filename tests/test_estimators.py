import pickle

import numpy as np
import pandas as pd
import pytest
import sklearn
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression, RidgeClassifier, SGDClassifier
from sklearn.model_selection import FixedThresholdClassifier, GridSearchCV
from sklearn.multiclass import OneVsOneClassifier
from sklearn.naive_bayes import GaussianNB, MultinomialNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, OrdinalEncoder, StandardScaler
from sklearn.svm import SVC, LinearSVC
from sklearn.tree import DecisionTreeClassifier

import xglkit as xk
from xglkit import models
from xglkit.models.defaults import HalfBalancedLogistic

X = np.random.default_rng(0).normal(size=(80, 3))


@pytest.mark.filterwarnings("ignore::UserWarning", "ignore::RuntimeWarning")  # about tiny samples
@pytest.mark.parametrize("n_classes", [2, 3])
@pytest.mark.parametrize(
    "estimator",
    [
        CalibratedClassifierCV(LinearSVC()),
        DecisionTreeClassifier(),
        DummyClassifier(),
        GaussianNB(),
        GridSearchCV(SVC(), {"C": [1, 10]}),
        HistGradientBoostingClassifier(max_iter=3),
        KNeighborsClassifier(),
        LinearDiscriminantAnalysis(solver="lsqr", shrinkage=0.5),
        LinearSVC(),
        OneVsOneClassifier(LogisticRegression()),
        RandomForestClassifier(5),
        RidgeClassifier(),
        SGDClassifier(),
        SVC(decision_function_shape="ovo"),
        make_pipeline(StandardScaler(), "passthrough", make_pipeline(SVC())),
    ],
    ids=lambda estimator: type(estimator).__name__,
)
def test_any_classifier_goes_from_zero_labels_through_every_kind_of_query(estimator, n_classes):
    y = np.array(["a", "b", "c"])[np.digitize(X[:, 0], [-0.4, 0.4][: n_classes - 1])]
    before = pickle.dumps(estimator)
    session = xk.Session(X, estimator)

    for strategy in ("uncertainty", "guided", "xal", "committee", "xgl", "xgl-rules"):
        session.strategy = strategy
        xk.run(session, xk.SimulatedOracle(y, relevant=["x0"]), 2, progress=False)
    session.tell([xk.Irrelevant(["x2"]), xk.RuleLabel(xk.Rule([xk.Condition(0, "<=", -1)]), "a")])

    assert len(session.labels) == 12
    assert session.explain("lime", rows=[0])[0].prediction == session.model.predict(X[:1])[0]
    assert session.state.probabilities.shape == (80, n_classes)
    assert pickle.dumps(estimator) == before


@pytest.mark.parametrize("estimator", [RandomForestClassifier(20), SVC()], ids=["forest", "svm"])
def test_a_bare_classifier_works_on_every_data_type(task, estimator):
    session = xk.Session(task.X, estimator, strategy="xal", labels=task.start(15))
    session.tell([xk.Irrelevant([task.noise])])
    assert type(session.model[-1]) is type(estimator)
    assert session.model.score(task.X, task.y) > 0.7
    assert session.ask().explanations[0].weights


def test_a_bare_classifier_gets_raw_rows_if_it_can_take_them_and_dense_ones_if_it_must():
    gappy = np.where(np.arange(80)[:, None] == 70, np.nan, X)
    labels = (X[:, 0] > 0).tolist()
    assert (
        type(xk.Session(gappy, DecisionTreeClassifier(), labels=labels).model)
        is DecisionTreeClassifier
    )
    assert (
        xk.Session(gappy, GaussianNB(), labels=labels[:40] + [None] * 40).model.score(gappy, labels)
        > 0.8
    )


def test_a_column_that_a_pipeline_drops_is_not_taken_for_text(people):
    columns = make_column_transformer(("drop", "income"), (StandardScaler(), ["age"]))
    session = xk.Session(people.X, make_pipeline(columns, LogisticRegression()))
    assert session.state.data.text_columns == []


def test_the_model_is_a_clone_of_the_estimator():
    estimator = LogisticRegression(C=7, class_weight={"a": 2, "b": 1})
    model = xk.Session(X, estimator, labels={0: "a", 1: "b"}).model
    assert (type(model), model.C) == (LogisticRegression, 7)


def test_the_prediction_explained_is_the_models_own():
    estimator = FixedThresholdClassifier(LogisticRegression(), threshold=0.95)
    session = xk.Session(X, estimator, labels=(X[:, 0] > 0).tolist())
    row = np.flatnonzero(session.state.probabilities.argmax(axis=1) != session.state.predictions)[0]
    [explanation] = session.explain("lime", rows=[row])
    assert explanation.prediction is False


@pytest.mark.parametrize("encoder", [OneHotEncoder(), OrdinalEncoder()])
def test_a_pipeline_copes_with_categories_that_no_label_has_yet(encoder):
    frame = pd.DataFrame({"colour": ["red", "blue", "green"] * 5, "weight": np.arange(15.0)})
    columns = make_column_transformer((encoder, ["colour"]), remainder="passthrough")
    session = xk.Session(frame, make_pipeline(columns, LogisticRegression()), strategy="xal")

    session.tell([xk.Label(0, "ripe"), xk.Label(1, "raw")])

    assert "colour is red" in str(session.explain("lime", rows=[3])[0])
    assert encoder.handle_unknown == "error"


def test_a_pipeline_over_text_category_and_number(tickets):
    columns = make_column_transformer(
        (TfidfVectorizer(), "body"), (OneHotEncoder(), ["queue"]), (StandardScaler(), ["age"])
    )
    X = tickets.X.assign(body=tickets.X["body"].mask(np.arange(120) == 100))
    session = xk.Session(X, make_pipeline(columns, LogisticRegression()), labels=tickets.y)
    row = int(np.argmax(X["body"].str.contains("refund")))

    [explanation] = session.explain(xk.explainers.Lime(n_features=20), rows=[row])

    assert explanation.weights["refund"] > 0
    assert {"queue", "age"} < set(explanation.weights)


def test_eight_strings_and_a_pipeline(texts):
    estimator = make_pipeline(TfidfVectorizer(), MultinomialNB())
    session = xk.Session(texts.X[:8], estimator, strategy="xal", labels={0: "a", 1: "b"})
    [explanation] = session.ask().explanations
    word = next(iter(explanation.weights))

    session.tell([xk.Label(explanation.rows[0], "a"), xk.Irrelevant([word], explanation.rows[0])])

    assert session.model[-1].class_count_ == pytest.approx([4, 1])
    assert word not in session.state.recipe.examples[-1].lower()


@pytest.mark.parametrize("routing", [False, True])
def test_weights_reach_the_last_step_of_a_pipeline(routing):
    y, weights = X[:, 0] > 0, np.linspace(0.1, 3, 80)
    scaled = StandardScaler().fit_transform(X)
    with sklearn.config_context(enable_metadata_routing=routing):
        model = models.fit(make_pipeline(StandardScaler(), LogisticRegression()), X, y, weights)
    assert np.allclose(model[-1].coef_, LogisticRegression().fit(scaled, y, weights).coef_)


def test_weights_become_repeats_for_a_model_that_takes_none():
    model = models.fit(KNeighborsClassifier(1), X[:3], np.array([0, 1, 1]), np.array([1, 0.2, 0]))
    assert model.n_samples_fit_ == 6


class TestTrainedModel:
    y = np.where(X[:, 0] + X[:, 1] > 0, "up", "down")

    @pytest.fixture
    def trained(self):
        return make_pipeline(StandardScaler(), LogisticRegression()).fit(X, self.y)

    @pytest.mark.parametrize("strategy", ["xal", "committee", "density", "xgl"])
    def test_the_first_query_describes_that_very_model(self, trained, strategy):
        session = xk.Session(X, trained, strategy=strategy)
        assert np.array_equal(session.state.probabilities, trained.predict_proba(X))
        assert "no prediction" not in str(session.ask())

    @pytest.mark.parametrize("labels", [None, {5: "up", 6: "down"}])
    def test_two_answers_do_not_replace_what_it_knew(self, trained, labels):
        before = pickle.dumps(trained)
        session = xk.Session(X, trained, labels=labels)

        session.tell([xk.Label(0, self.y[0]), xk.Label(3, self.y[3])])

        assert np.mean(session.model.predict(X) == self.y) > 0.85
        assert len(session.labels) == 2 + len(labels or ())
        assert pickle.dumps(trained) == before
        session.undo()
        assert np.array_equal(session.state.probabilities, trained.predict_proba(X))

    def test_refits_use_its_training_labels_when_they_are_given(self, trained):
        pool = np.vstack([X, X + 0.1])
        session = xk.Session(pool, trained, labels=dict(enumerate(self.y)))
        session.tell([xk.Label(80, "up")])
        expected = clone(trained).fit(pool[:81], [*self.y, "up"])
        assert np.allclose(session.model[-1].coef_, expected[-1].coef_)

    def test_a_feature_can_be_disabled_without_any_label(self, trained):
        session = xk.Session(X, trained)
        session.tell([xk.Irrelevant(["x1"])])
        assert np.mean(session.model.predict(X) == np.where(X[:, 0] > 0, "up", "down")) > 0.85


def test_the_default_logistic_regression_balances_its_classes_halfway():
    # With nothing to tell rows apart, the odds are those of the classes' total weights.
    model = HalfBalancedLogistic().fit(np.zeros((34, 1)), ["common"] * 32 + ["rare"] * 2)
    np.testing.assert_allclose(model.predict_proba([[0]])[0], [0.8, 0.2], atol=1e-3)
