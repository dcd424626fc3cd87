import sys

import numpy as np
import pytest
from skactiveml import pool
from skactiveml.classifier import SklearnClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.svm import SVC

import xglkit as xk
from xglkit.strategies import ActiveML
from xglkit.testing import check_strategy

X = np.random.default_rng(0).normal(size=(40, 3))
Y = np.digitize(X[:, 0], [-0.5, 0.5])


@pytest.mark.parametrize(
    "strategy", [pool.UncertaintySampling(method="margin_sampling"), pool.MonteCarloEER()]
)
def test_it_picks_what_scikit_activeml_picks_on_its_own(strategy):
    known = np.where(np.arange(40) < 25, Y, np.nan)
    classifier = SklearnClassifier(LogisticRegression(), classes=[0, 1, 2])
    labels = {row: "abc"[label] for row, label in enumerate(Y[:25])}
    session = xk.Session(X, LogisticRegression(), strategy=ActiveML(strategy), labels=labels)
    assert session.ask().rows == strategy.query(X, known, classifier).tolist()


@pytest.mark.parametrize(
    "name", ["Badge", "Falcun", "MaxHerding", "CoreSet", "QueryByCommittee", "BatchBALD", "Clue"]
)
def test_strategies_make_their_own_batches_on_every_data_type(task, name):
    strategy = ActiveML(getattr(pool, name)(), "lime", batch_size=3)
    query = xk.Session(task.X, strategy=strategy, labels=task.start()).ask()
    assert len(query.rows) == len(query.explanations) == 3


def test_a_model_with_decision_scores_only():
    session = xk.Session(X, SVC(), strategy=ActiveML(pool.Badge()))
    assert xk.run(session, xk.SimulatedOracle(Y), 8).rounds == 8


def test_the_adapter_keeps_the_contract():
    check_strategy(ActiveML(pool.Falcun(), batch_size=2))


@pytest.mark.parametrize(
    ("strategy", "cause"), [("badge", "pool strategy"), (pool.GreedySamplingTarget(), "regression")]
)
def test_an_unsuitable_strategy(strategy, cause):
    with pytest.raises(xk.InputError, match=cause):
        ActiveML(strategy)


def test_a_missing_extra_names_its_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "skactiveml", None)
    with pytest.raises(xk.PluginError, match="pip install scikit-activeml"):
        ActiveML(None)
