"""Turn ids, repeated answers, and adding and renaming classes."""

import numpy as np
import pytest

import xglkit as xk


@pytest.fixture
def session(texts, tmp_path):
    return xk.Session(texts.X, labels=texts.start(), path=tmp_path / "s.xglkit")


def test_a_turn_is_undone_by_identity_after_another_session_shifts_it(session, texts):
    for row in (50, 51, 52):
        session.tell([xk.Label(row, "billing")])
    middle = session.state.turns[1]
    xk.Session(texts.X, path=session.path).undo(0)

    session.undo(middle)

    assert [turn.feedback[0].row for turn in session.state.turns] == [52]
    with pytest.raises(xk.InputError, match="undone already"):
        session.undo(middle)


def test_an_answer_with_a_key_counts_once_even_after_undo_and_resume(session, texts):
    for _ in range(2):
        session.tell([xk.Label(50, "billing")], key="a")
    assert len(session.state.turns) == 1
    session.undo()
    resumed = xk.Session(texts.X, path=session.path)
    resumed.tell([xk.Label(50, "billing")], key="a")
    assert not resumed.state.turns


def test_a_new_class_is_on_offer_before_any_row_has_it(session):
    change = session.tell([xk.AddClass("legal")])
    assert session.state.classes == ("billing", "legal", "technical")
    assert change.model.predict(["my lawyer will sue you in court"]) == ["legal"]


def test_renaming_reaches_the_model_and_all_feedback_and_can_be_undone(session, texts):
    rule = xk.Rule([xk.Condition("invoice", "has")])
    session.tell([xk.Relevant("refund", "billing"), xk.RuleLabel(rule, "billing")])
    before = session.state.predictions

    change = session.tell([xk.RenameClass("billing", "upkeep")])
    session.tell([xk.Label(60, "upkeep")])

    assert not len(change.rows)
    assert (change.model.predict(texts.X) == np.char.replace(before, "billing", "upkeep")).all()
    assert xk.Session(texts.X, path=session.path).state.classes == ("technical", "upkeep")
    session.undo(1)
    assert session.state.classes == ("billing", "technical")
    assert session.labels[60] == "billing"


def test_renaming_reaches_a_model_that_was_brought(session, texts):
    brought = xk.Session(texts.X, session.model)
    brought.tell([xk.RenameClass("billing", "money")])
    assert brought.model.classes_.tolist() == ["money", "technical"]


@pytest.mark.parametrize(
    ("feedback", "cause"),
    [
        ([xk.RenameClass("biling", "money")], "Did you mean 'billing'"),
        ([xk.RenameClass("billing", "technical")], "already"),
        ([xk.RenameClass("billing", 1)], "mix strings and numbers"),
        ([xk.RenameClass("billing", "money"), xk.Label(9, "billing")], "turn of their own"),
        ([xk.AddClass(" ")], "blank"),
        ([xk.AddClass("\ud83d")], "not text"),
    ],
)
def test_a_name_that_would_confuse_classes_is_refused(session, feedback, cause):
    with pytest.raises(xk.InputError, match=cause):
        session.tell(feedback)
    assert not session.state.turns


def test_undoing_a_renaming_never_merges_two_classes(session):
    session.tell([xk.RenameClass("billing", "money")])
    session.tell([xk.Label(60, "billing")])
    with pytest.raises(xk.InputError, match="another class has that name"):
        session.undo(0)


def test_skips_and_names_are_no_sign_that_the_model_has_settled(session):
    session.tell([xk.Skip(50)])
    session.tell([xk.AddClass("legal")])
    assert not session.state.is_stable(2, 0.01)
