from functools import partial

import modAL.batch
import modAL.uncertainty
import numpy as np
import pytest
from conftest import make_task
from modAL import ActiveLearner
from modAL.batch import uncertainty_batch_sampling
from modAL.density import information_density
from modAL.disagreement import (
    consensus_entropy_sampling,
    max_disagreement_sampling,
    vote_entropy,
    vote_entropy_sampling,
)
from modAL.uncertainty import (
    classifier_entropy,
    classifier_uncertainty,
    entropy_sampling,
    margin_sampling,
)
from modAL.utils.combination import make_product, make_query_strategy
from modAL.utils.selection import multi_argmax
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

import xglkit as xk
from xglkit.strategies import (
    XAL,
    Density,
    MachineInitiated,
    Mixed,
    QueryByCommittee,
    Random,
    Uncertainty,
)

LINE = np.arange(21.0).reshape(-1, 1)
ENDS = {0: "a", 20: "b"}


@pytest.mark.parametrize("estimator", [None, SVC(kernel="linear")])
def test_uncertainty_asks_at_the_boundary(estimator):
    assert xk.Session(LINE, estimator, strategy="uncertainty", labels=ENDS).ask().rows == [10]


def test_a_cold_start_soon_finds_a_rare_class_at_the_edge():
    X = np.random.default_rng(0).normal(size=(400, 5))
    X[:4] += 3
    session = xk.Session(X)
    xk.run(session, xk.SimulatedOracle(np.arange(400) < 4), 3, progress=False)
    assert session.model is not None


def test_density_follows_its_formula():
    X = np.random.default_rng(0).normal(size=(200, 2))
    state = (session := xk.Session(X, strategy=Density(beta=4), labels={0: 0, 1: 1})).state
    utility = (1 - state.probabilities[2:].max(axis=1)) * information_density(
        state.data.vectors[2:]
    ) ** 4
    assert session.ask().rows == [2 + utility.argmax()]
    assert utility.argmax() != state.probabilities[2:].max(axis=1).argmin()


def test_a_committee_asks_where_its_members_differ():
    labels = {0: "a", 2: "a", 7: "a", 13: "b", 18: "b", 20: "b"}
    [row] = xk.Session(LINE, strategy="committee", labels=labels).ask().rows
    assert 6 <= row <= 14


def density(learner, X):
    return information_density(X)


def combined(*utilities):
    return make_query_strategy(make_product(*utilities), multi_argmax)


@pytest.mark.parametrize(
    ("strategy", "n_rows"),
    [
        (MachineInitiated(margin_sampling), 1),
        (MachineInitiated(partial(entropy_sampling, n_instances=2), "lime"), 2),
        (MachineInitiated(uncertainty_batch_sampling), 20),
        (MachineInitiated(lambda learner, X: np.array([4, 1])), 2),
        (MachineInitiated(vote_entropy_sampling), 1),
        (MachineInitiated(combined(classifier_uncertainty, classifier_entropy)), 1),
        (MachineInitiated(combined(classifier_uncertainty, density), on_transformed=True), 1),
        (MachineInitiated(uncertainty_batch_sampling, on_transformed=True), 20),
        (QueryByCommittee(combined(vote_entropy, density)), 1),
        (QueryByCommittee(max_disagreement_sampling), 1),
        (QueryByCommittee(consensus_entropy_sampling, batch_size=3), 3),
    ],
)
def test_modal_query_functions_work_unchanged(task, strategy, n_rows):
    query = xk.Session(task.X, strategy=strategy, labels=task.start()).ask()
    assert len(set(query.rows) - set(task.start())) == n_rows


def test_a_sampler_gets_a_modal_learner_and_raw_rows_and_returns_positions_among_them(people):
    def oldest(learner, X):
        assert isinstance(learner, ActiveLearner)
        assert np.allclose(learner.predict_proba(X), learner.predict_proba(X.copy()))
        return X["age"].argmax()

    session = xk.Session(people.X, strategy=MachineInitiated(oldest), labels=people.start(20))
    ages = people.X["age"].to_numpy()
    assert ages[session.ask().rows[0]] == ages[session.state.unlabelled].max()


def test_a_sampler_that_returns_nonsense_is_refused():
    session = xk.Session(LINE, strategy=MachineInitiated(lambda learner, X: [19]), labels=ENDS)
    with pytest.raises(xk.PluginError, match="positions among the 19 rows"):
        session.ask()


def test_the_learner_can_be_taught_frames_row_by_row(people):
    learner = xk.Session(people.X, labels=people.start()).state.learner
    for row in (50, 51):
        learner.teach(people.X.iloc[[row]], people.y[[row]])
    assert len(learner.X_training) == len(learner.y_training) == 8
    assert "Learner(" in repr(learner)


@pytest.mark.parametrize("kind", [Random, Uncertainty, XAL, Density, QueryByCommittee])
def test_ten_rows_three_at_a_time(people, kind):
    session = xk.Session(people.X[:10], strategy=kind(batch_size=3))
    xk.run(session, xk.SimulatedOracle(people.y[:10]), progress=False)
    batches = [turn.query.rows for turn in session.state.turns]
    assert [len(rows) for rows in batches] == [3, 3, 3, 1]
    assert session.labels == dict(enumerate(people.y[:10]))


@pytest.mark.parametrize(
    "estimator", [None, make_pipeline(TfidfVectorizer(), LogisticRegression())]
)
@pytest.mark.parametrize("labels", [None, {55: "good", 56: "bad"}])
def test_a_batch_is_not_made_of_near_copies(estimator, labels):
    copies = [f"the parcel came on day {i} as it was said to" for i in range(50)]
    others = ["great phone", "awful soup", "lost match", "sad song", "long book"]
    X = [*copies, *others, "great fun", "awful mess"]
    query = xk.Session(X, estimator, strategy=XAL(batch_size=5), labels=labels, embed=False).ask()
    assert len(query.rows) == 5
    assert sum(row < 50 for row in query.rows) <= 2


@pytest.mark.parametrize("strategy", ["xgl", "xgl-tree", "xgl-rules"])
def test_a_global_query_offers_the_whole_pool_prototypes_first(people, strategy):
    session = xk.Session(people.X, strategy=strategy, labels=people.start())
    query = session.ask()
    assert query.oracle_picks
    assert sorted(query.rows) == session.state.unlabelled.tolist()
    prototypes = {region.prototype for region in query.regions} - set(session.labels)
    assert set(query.rows[: len(prototypes)]) == prototypes


def test_mixed_hands_over_when_answers_change_nothing_and_back_when_they_do():
    session = xk.Session(LINE, strategy=Mixed(patience=2), labels={0: "a", 19: "b"})
    session.tell([xk.Label(1, "a"), xk.Label(18, "b")])
    assert not session.ask().oracle_picks

    session.tell([xk.Label(2, "a"), xk.Label(17, "b")])
    assert session.ask().regions
    assert "hardly changed" in session.ask().reason

    session.tell([xk.Label(row, "a") for row in (10, 11, 12)])
    assert session.ask().explanations[0].weights


def test_xgl_finds_the_clusters_that_uncertainty_sampling_misses():
    X, y = xk.datasets.make_grid()
    methods = ["uncertainty", "xgl"]
    train = np.arange(len(y)) % 5 > 0
    cv = [(np.flatnonzero(train), np.flatnonzero(~train))]
    summary = xk.compare(X, y, SVC(gamma=100, C=100), methods=methods, cv=cv).summary()
    assert summary.f1_macro["xgl"] > 0.8 > 0.7 > summary.f1_macro["uncertainty"]
    assert summary.narrative_bias["xgl"] < 0


@pytest.mark.parametrize(
    ("name", "sampler"),
    [
        ("uncertainty", modAL.uncertainty.uncertainty_sampling),
        ("margin", modAL.uncertainty.margin_sampling),
        ("entropy", modAL.uncertainty.entropy_sampling),
        ("ranked-batch", partial(modAL.batch.uncertainty_batch_sampling, n_instances=5)),
    ],
)
def test_it_picks_what_modal_picks(name, sampler):
    task = make_task("array")
    state = (session := xk.Session(task.X, labels=task.start(), strategy=name)).state
    positions, _ = sampler(state.learner, task.X[state.unlabelled])
    assert session.ask().rows == state.unlabelled[positions].tolist()
