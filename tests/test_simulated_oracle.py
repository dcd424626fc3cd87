import numpy as np
import pytest
from conftest import TOPICS, make_people
from scipy.special import softmax

import xglkit as xk
from xglkit.data import as_data
from xglkit.oracles.relevance import relevant_features

RNG = np.random.default_rng
LINE = np.arange(20.0).reshape(-1, 1)
LOW, HIGH = [4, 5, 3, 6, 2, 7, 1, 8, 0, 9], [14, 15, 13, 16, 12, 17, 11, 18, 10, 19]


@pytest.fixture
def state():
    return xk.Session(LINE, labels={0: 0, 19: 1}).state


@pytest.fixture
def regions(state):
    return xk.Query(state.unlabelled, [xk.Explanation(LOW, 0), xk.Explanation(HIGH, 1)])


def truth(*flipped):
    return (np.arange(20) >= 10) ^ np.isin(np.arange(20), flipped) * 1


@pytest.mark.parametrize("theta", [0, 0.5, 100])
def test_a_region_is_drawn_by_softmax_and_its_mistake_nearest_the_prototype_labelled(
    state, regions, theta
):
    oracle, rng = xk.SimulatedOracle(truth(1, 3, 7, 17), theta=theta), RNG(0)
    answers = [oracle.answer(state, regions, rng)[0] for _ in range(600)]
    assert set(answers) <= {xk.Label(3, 1), xk.Label(17, 0)}
    share = np.mean([each.row == 3 for each in answers])
    assert share == pytest.approx(softmax([3 * theta, theta])[0], abs=0.05)
    assert oracle.rows_read == 18


def test_a_batch_takes_the_mistakes_and_then_random_rows(state, regions):
    oracle = xk.SimulatedOracle(truth(3, 17), batch_size=4)
    answers = [[each.row for each in oracle.answer(state, regions, RNG(s))] for s in range(10)]
    assert all(set(rows[:2]) == {3, 17} and len(set(rows)) == 4 for rows in answers)
    assert len({rows[2] for rows in answers}) > 3


def test_the_guided_user_takes_the_classes_in_turn():
    y = np.repeat(["a", "b", "c"], [14, 4, 2])
    session = xk.Session(LINE, strategy="guided")
    xk.run(session, xk.SimulatedOracle(y), 9)
    assert "".join(session.labels.values()) == "abcabcaba"


def test_the_caipi_user_corrects_only_right_predictions(state):
    query = xk.Query([3], [xk.Explanation([3], 0, weights={"x0": 1})])
    answer = {
        (flipped, relevant): xk.SimulatedOracle(truth(flipped), relevant=relevant).answer(
            state, query, RNG(0)
        )
        for flipped, relevant in [(9, ()), (3, ()), (9, ("x0",))]
    }
    assert answer[9, ()] == [xk.Label(3, 0), xk.Irrelevant(["x0"], row=3)]
    assert answer[3, ()] == [xk.Label(3, 1)]
    assert answer[9, ("x0",)] == [xk.Label(3, 0)]


def test_noise_and_incomplete_corrections_happen_at_their_rates(state):
    query = xk.Query([3], [xk.Explanation([3], 0, weights={"x0": 1})])
    oracle, rng = xk.SimulatedOracle(truth(), relevant=[], noise=0.2, completeness=0.5), RNG(0)
    answers = [oracle.answer(state, query, rng) for _ in range(1000)]
    assert np.mean([each[0].label for each in answers]) == pytest.approx(0.2, abs=0.04)
    assert np.mean([len(each) == 2 for each in answers]) == pytest.approx(0.4, abs=0.04)
    assert oracle.rows_read == 1


def test_a_misspelt_relevant_column_is_an_error(people):
    session = xk.Session(people.X, strategy="xal", labels=people.start())
    with pytest.raises(xk.InputError, match="Did you mean 'age'"):
        xk.run(session, xk.SimulatedOracle(people.y, relevant=["agee"]), 10)


def test_relevant_columns_are_derived_even_when_their_effect_is_not_linear():
    X = RNG(0).normal(size=(3000, 5))
    assert relevant_features(as_data(X), X[:, 1] * X[:, 3] > 0) == {"x1", "x3"}
    X, y = make_people(900)
    assert relevant_features(as_data(X), y) == {"age", "job"}


@pytest.mark.parametrize("kind", ["texts", "tickets"])
def test_relevant_words_are_derived(kind, request):
    task = request.getfixturevalue(kind)
    found = relevant_features(as_data(task.X), task.y)
    assert found >= {word for words in TOPICS.values() for word in words}
    assert len(found) <= 11
