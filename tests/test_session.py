import pickle
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

import xglkit as xk

LINE = np.arange(20.0).reshape(-1, 1)


def test_the_query_stays_until_feedback_arrives(task):
    session = xk.Session(task.X, labels=task.start())
    query = session.ask()
    assert session.ask() is query

    session.tell([xk.Label(query.rows[0], task.y[query.rows[0]])])

    assert query.rows[0] not in session.ask().rows


def test_the_model_takes_raw_input_and_learns(task):
    session = xk.Session(task.X, labels=task.start(15))
    assert np.mean(session.model.predict(task.X) == task.y) > 0.85
    assert session.model.predict(task.X).tolist() == session.state.predictions.tolist()


def test_a_session_starts_from_nothing_and_survives_one_class():
    session = xk.Session(LINE)
    for _ in range(5):
        query = session.ask()
        assert "no prediction yet" in str(query)
        assert session.model is None
        session.tell([xk.Label(query.rows[0], "low")])
    assert np.ptp(list(session.labels)) > 12

    session.tell([xk.Label(session.ask().rows[0], "high")])

    assert session.model.classes_.tolist() == ["high", "low"]
    assert len(session.labels) == 6


@pytest.mark.parametrize("strategy", ["xal", "committee", "xgl", "xgl-tree", "xgl-rules"])
def test_a_new_class_can_arrive_midway(strategy):
    session = xk.Session(LINE, strategy=strategy, labels={0: "cat", 10: "dog"})
    session.ask()

    session.tell([xk.Label(19, "bird")])

    assert session.model.predict([[0], [10], [19]]).tolist() == ["cat", "dog", "bird"]
    assert session.state.probabilities[19].argmax() == 0
    assert session.state.classes == ("bird", "cat", "dog")
    [explanation] = session.explain("lime", rows=[18])
    assert explanation.prediction == "bird"
    assert explanation.weights["x0"] > 0
    assert session.ask().rows


@pytest.mark.parametrize("pair", [("no", "yes"), (3, 7), (False, True), (1.0, 2.0), ("0", "1")])
def test_labels_keep_their_values_and_types(pair, tmp_path):
    xk.Session(LINE, labels={0: pair[0]}, path=tmp_path / "s").tell(xk.Label(19, pair[1]))

    session = xk.Session(LINE, path=tmp_path / "s", strategy="committee")

    for found in (
        list(session.labels.values()),
        session.model.predict([[0], [19]]).tolist(),
        [each.prediction for each in session.explain("lime", rows=[1, 18])],
    ):
        assert [(type(each), each) for each in found] == [(type(each), each) for each in pair]
    assert session.ask().rows


@pytest.mark.parametrize(
    "labels",
    [
        ["a", None, "b", np.nan],
        pd.Series(["a", None, "b", None], index=[9, 8, 7, 6]),
        pd.Series(["a", pd.NA, "b", pd.NA], dtype="category"),
        {np.int64(0): np.str_("a"), 2: "b", 3: None},
    ],
)
def test_starting_labels_go_by_position(labels):
    assert xk.Session(LINE[:4], labels=labels).labels == {0: "a", 2: "b"}


def test_the_callers_data_can_change_afterwards():
    X = LINE.copy()
    session = xk.Session(X, labels={0: 0, 19: 1})
    X[:] = 0
    assert session.state.data.take([5]).tolist() == [[5]]


def test_preview_tells_what_tell_would_change():
    session = xk.Session(LINE, labels={0: "a", 19: "b"})
    before = session.model.predict(LINE)

    preview = session.preview([xk.Label(6, "b")])
    change = session.tell([xk.Label(6, "b")])

    changed = np.flatnonzero(session.model.predict(LINE) != before).tolist()
    assert changed
    assert preview.rows.tolist() == change.rows.tolist() == changed
    assert session.state.turns[-1].change == len(changed) / 20


def test_undo_takes_back_a_label_with_its_counterexamples(people):
    session = xk.Session(people.X, labels=people.start())
    session.tell([xk.Label(50, "bad"), xk.Irrelevant(["size"], row=50)])
    assert len(session.state.recipe.labels) == 6 + 1 + 5

    session.undo()

    assert len(session.state.recipe.labels) == 6
    assert session.labels == people.start()


def test_an_earlier_turn_can_be_undone():
    session = xk.Session(LINE)
    for row in (0, 5, 19):
        session.tell([xk.Label(row, row > 9)])
    session.undo(1)
    assert session.labels == {0: False, 19: True}


def test_disagreement_is_listed_and_settled_by_majority_then_latest():
    session = xk.Session(LINE)
    session.tell([xk.Label(3, "a")], author="ann")
    session.tell([xk.Label(3, "b")], author="bob")
    assert session.conflicts == {3: {"ann": "a", "bob": "b"}}
    assert session.labels == {3: "b"}

    session.tell([xk.Label(3, "b")], author="bob")
    session.tell([xk.Label(3, "a")], author="cat")
    session.tell([xk.Label(3, "c")], author="dan")
    assert session.labels == {3: "a"}


def test_an_author_can_correct_themselves():
    session = xk.Session(LINE, labels={3: "a"})
    session.tell([xk.Label(3, "b")])
    session.tell([xk.Label(3, "c")])
    assert (session.labels, session.conflicts) == ({3: "c"}, {})


def test_a_skipped_row_is_not_offered_again():
    session = xk.Session(LINE[:2])
    [row] = session.ask().rows
    session.tell([xk.Skip(row)])
    assert (session.ask().rows, session.labels) == ([1 - row], {})


def test_the_model_always_holds_every_answer():
    session = xk.Session(LINE, LogisticRegression())
    rows = np.arange(0, 20, 2)
    for row in rows:
        session.tell([xk.Label(row, row > 9)])
    expected = LogisticRegression().fit(LINE[rows], rows > 9)
    assert session.model.coef_.tolist() == expected.coef_.tolist()


def test_audit_labels_score_the_model_and_never_train_it(people):
    session = xk.Session(people.X, strategy="xal")
    xk.run(session, xk.SimulatedOracle(people.y), 40, progress=False)
    before = session.state.probabilities
    rows = session.audit(20)

    session.tell([xk.AuditLabel(row, people.y[row]) for row in rows])

    estimate = session.accuracy()
    assert estimate.low <= session.model.score(people.X, people.y) <= estimate.high
    assert estimate.low < estimate.accuracy <= estimate.high
    assert (estimate.n_rows, len(session.labels)) == (20, 40)
    assert np.array_equal(session.state.probabilities, before)
    assert not set(rows) & set(session.state.unlabelled)


def test_the_state_is_read_only():
    session = xk.Session(LINE, labels={0: 0, 19: 1})
    state = session.state
    with pytest.raises(TypeError):
        state.labels[5] = 1
    with pytest.raises(ValueError, match="read-only"):
        state.unlabelled[0] = 0
    with pytest.raises(AttributeError):
        state.model = None

    before = session.model[-1].coef_
    state.learner.teach(LINE[3:4], [1])
    session.labels.clear()
    assert session.model[-1].coef_ is before
    assert len(session.labels) == 2


def test_a_model_pickles_without_the_rows_of_the_pool(people):
    small, large = (
        xk.Session(pd.concat([people.X] * copies), labels=people.start()) for copies in (1, 50)
    )
    for session in (small, large):
        session.tell([xk.Irrelevant(["size"])])
    saved = pickle.dumps(large.model)
    assert len(saved) < 1.1 * len(pickle.dumps(small.model))
    assert pickle.loads(saved).predict(people.X).tolist() == large.state.predictions[:120].tolist()


def test_history_does_not_grow_with_the_pool():
    X = np.random.default_rng(0).normal(size=(3000, 2))
    session = xk.Session(X, strategy="xgl-tree", labels={0: 0, 1: 1})
    query = session.ask()
    session.tell([xk.Label(2, 0)])
    kept = session.state.turns[0].query
    assert kept.rows == query.rows[:20]
    assert [each.rule for each in kept.regions] == [each.rule for each in query.regions]


@dataclass(frozen=True)
class Stress(xk.Feedback):
    rows: tuple


class Stresses(xk.Update):
    kinds = (Stress,)

    def apply(self, recipe, feedback, state, rng):
        stressed = [row for item in feedback for row in item.rows]
        return recipe.replace(weights=np.where(np.isin(recipe.rows, stressed), 50, recipe.weights))


def test_a_new_kind_of_feedback_is_applied_saved_and_resumed(tmp_path):
    options = {"labels": {0: 0, 19: 1}, "updates": [Stresses()], "path": tmp_path / "s"}
    xk.Session(LINE, **options).tell([Stress((19,))])

    session = xk.Session(LINE, **options)

    assert session.state.feedback == (Stress((19,)),)
    assert session.state.recipe.weights.tolist() == [1, 50]
