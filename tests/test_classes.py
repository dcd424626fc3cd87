"""A class keeps its identity when it is renamed, and can be merged, removed and described."""

import pickle
from itertools import pairwise, permutations

import numpy as np
import pytest
from conftest import make_task
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import get_scorer
from sklearn.model_selection import FixedThresholdClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.svm import SVC

import xglkit as xk

X, CODES, _ = make_task("array")
TWO, THREE = np.where(CODES, "good", "bad"), np.array(["ant", "bee", "cod"])[CODES]


@pytest.mark.parametrize("pretrained", [False, True])
@pytest.mark.parametrize(
    "estimator",
    [
        FixedThresholdClassifier(LogisticRegression(), threshold=0.2),
        FixedThresholdClassifier(LogisticRegression(), threshold=0.2, pos_label="bad"),
        LogisticRegression(class_weight={"bad": 5, "good": 1}),
        GaussianNB(priors=[0.9, 0.1]),
        RandomForestClassifier(4),
        SVC(),
    ],
)
def test_a_renaming_changes_no_prediction_now_or_later(estimator, pretrained):
    estimator = clone(estimator).fit(X, TWO) if pretrained else estimator
    plain, renamed = (xk.Session(X, estimator, labels=dict(enumerate(TWO[:40]))) for _ in range(2))
    assert not len(renamed.tell(xk.RenameClass("bad", "risky")).rows)
    for _ in range(2):
        expected = np.where(plain.model.predict(X) == "bad", "risky", "good")
        assert renamed.model.predict(X).tolist() == expected.tolist()
        assert renamed.model.classes_.tolist() == ["good", "risky"]
        assert np.allclose(renamed.state.probabilities, plain.state.probabilities[:, ::-1])
        plain.tell(xk.Label(50, "bad"))
        renamed.tell(xk.Label(50, "risky"))


def test_a_renamed_model_is_scored_cloned_edited_and_exported_as_any_other(tmp_path):
    session = xk.Session(X, LogisticRegression(class_weight={"bad": 5, "good": 1}), labels=TWO)
    first, y = session.model, np.where(CODES, "good", "risky")
    session.tell(xk.RenameClass("bad", "risky"))
    model, auc = session.model, get_scorer("roc_auc")
    assert auc(model, X, y) == pytest.approx(auc(first, X, TWO))
    assert np.array_equal(model.coef_, -first.coef_)
    assert np.allclose(clone(model).fit(X, y).predict_proba(X), model.predict_proba(X))

    edit = xk.ShiftWeight("x3", "risky", 2)
    on_the_model = xk.Session(X, model, labels=y).tell(edit).model
    assert np.allclose(on_the_model.coef_, session.tell(edit).model.coef_)
    assert session.model.coef_[0, 3] - model.coef_[0, 3] == pytest.approx(2 / X[:, 3].std())
    exported = pickle.loads(xk.export(session, tmp_path)[2].read_bytes())
    assert exported.predict(X).tolist() == session.state.predictions.tolist()


@pytest.mark.parametrize("estimator", [None, GaussianNB()])
@pytest.mark.parametrize("name", ["weights", "influence", "suspects"])
def test_a_renaming_changes_only_the_names_in_an_explanation(name, estimator):
    session = xk.Session(X, estimator, labels=xk.bugs.flip_labels(THREE))
    session.tell(
        xk.ShiftWeight("x3", "ant") if name == "suspects" and not estimator else xk.Skip(0)
    )
    rows = None if name == "suspects" else [0, 1, 2]
    before = session.explain(name, rows)
    session.tell(xk.RenameClass("ant", "zebu"))
    for old, new in zip(before, session.explain(name, rows), strict=True):
        assert (new.rows, new.prediction) == (old.rows, old.prediction.replace("ant", "zebu"))
        assert new.weights == pytest.approx(old.weights)
        assert new.examples == pytest.approx(old.examples)


@pytest.mark.parametrize("order", list(permutations(range(3))))
def test_renamings_are_undone_in_any_order(order):
    session, names = xk.Session(X, labels={0: "a", 1: "z"}), "abcd"
    for old, new in pairwise(names):
        session.tell(xk.RenameClass(old, new))
    turns, left = session.state.turns, {0, 1, 2}
    for position in order:
        session.undo(turns[position])
        left.remove(position)
        assert session.labels[0] == names[max(left, default=-1) + 1]


def test_numbered_classes_take_names_and_then_a_new_class():
    session = xk.Session(X, LogisticRegression().fit(X, CODES > 0))
    session.tell([xk.RenameClass(False, "no"), xk.RenameClass(True, "yes")])
    session.tell(xk.Label(0, "maybe"))
    assert session.model.classes_.tolist() == ["maybe", "no", "yes"]


def test_a_first_name_can_be_used_again_for_another_class():
    session = xk.Session(X, labels={0: "a", 1: "z"})
    session.tell(xk.RenameClass("a", "b"))
    session.tell(xk.Label(2, "a"))
    assert session.labels == {0: "b", 1: "z", 2: "a"}
    assert session.model.classes_.tolist() == ["a", "b", "z"]


def test_a_merge_gives_the_model_of_the_merged_labels_and_feedback():
    rule = xk.Rule([xk.Condition("x0", ">", 1)])
    merged, direct = (
        xk.Session(X, labels=dict(enumerate(y[:40])))
        for y in (THREE, np.char.replace(THREE, "cod", "bee"))
    )
    for session, name in ((merged, "cod"), (direct, "bee")):
        session.tell([xk.Label(50, name), xk.RuleLabel(rule, name), xk.AuditLabel(60, name)])
        session.tell(xk.ShiftWeight("x3", name))
    merged.tell(xk.MergeClasses("cod", into="bee"))
    assert merged.state.classes == ("ant", "bee")
    assert merged.state.feedback[:-1] == direct.state.feedback
    assert np.array_equal(merged.state.probabilities, direct.state.probabilities)


def test_a_merge_settles_a_dispute_and_frees_the_name():
    session = xk.Session(X, labels={0: "ham", 1: "Spam"})
    session.tell(xk.Label(2, "spam"), "ann")
    session.tell(xk.Label(2, "Spam"), "bob")
    session.tell(xk.MergeClasses("spam", into="Spam"))
    assert not session.conflicts
    session.tell(xk.RenameClass("Spam", "spam"))
    assert session.labels == {0: "ham", 1: "spam", 2: "spam"}
    with pytest.raises(xk.InputError, match="another class has that name"):
        session.undo(-2)
    session.undo()
    session.undo()
    assert session.conflicts == {2: {"ann": "spam", "bob": "Spam"}}


@pytest.mark.parametrize("item", [xk.MergeClasses("cod", into="bee"), xk.RemoveClass("cod")])
def test_a_pretrained_model_loses_a_class_and_a_check_tells(item):
    model = LogisticRegression().fit(X, THREE)
    session = xk.Session(X, model)
    session.tell(item)
    assert session.state.classes == ("ant", "bee")
    assert not xk.check(session, model, X)
    assert xk.check(session, session.model, X)
    assert xk.replay(session, xk.Session(X, labels=THREE)).state.classes == ("ant", "bee")
    assert xk.replay(session, xk.Session(X, labels=TWO)).state.classes == ("bad", "good")


@pytest.mark.parametrize("saved_as", ["session", "jsonl"])
def test_replay_and_check_rename_the_classes_of_another_model(saved_as, tmp_path):
    model = LogisticRegression().fit(X, THREE)
    saved = session = xk.Session(X, model, labels=THREE)
    session.tell(xk.Label(0, THREE[0]))
    for old, new in [("ant", "zz"), ("zz", "mm"), ("bee", "ant")]:
        session.tell(xk.RenameClass(old, new))
    if saved_as == "jsonl":
        saved = xk.export(session, tmp_path)[1]
    assert xk.replay(saved, xk.Session(X, model, labels=THREE)).labels == session.labels
    assert xk.replay(saved, xk.Session(X, labels=session.labels)).labels == session.labels
    assert xk.check(saved, model, X)
    logs = session.model.predict_log_proba(X)
    assert np.allclose(np.exp(logs), session.model.predict_proba(X))


def test_a_removed_class_takes_its_labels_and_what_builds_on_them():
    session = xk.Session(X, labels={0: "ant", 1: "bee", 2: "cod", 3: "ant"})
    session.tell([xk.Label(3, "cod"), xk.Irrelevant("x3", row=3), xk.RateExample(9, 2, 5)])
    session.tell([xk.Label(4, "bee"), xk.ShiftWeight("x0", "cod")], "ann")
    session.tell(xk.Label(4, "cod"), "bob")
    session.tell(xk.RemoveClass("cod"))
    assert session.labels == {0: "ant", 1: "bee", 4: "bee"}
    assert session.state.is_unlabelled[[2, 3]].all()
    assert session.state.feedback == (xk.Label(4, "bee"), xk.RemoveClass("cod"))


def test_a_row_is_made_unlabelled_and_can_be_labelled_again(tmp_path):
    session = xk.Session(X, labels={0: "ant", 1: "bee", 2: "bee"})
    session.tell([xk.Label(2, "ant"), xk.Irrelevant("x3", row=2), xk.Skip(5)], "ann")
    session.tell([xk.Unlabel(2), xk.Unlabel(5)], "bob")
    assert session.state.unlabelled[0] == 2
    assert len(session.state.unlabelled) == len(X) - 2
    assert np.array_equal(
        session.state.probabilities, xk.Session(X, labels=session.labels).state.probabilities
    )
    session.tell(xk.Label(2, "bee"), "bob")
    assert (session.labels[2], session.conflicts) == ("bee", {})


def test_a_description_follows_its_class():
    session = xk.Session(X, classes={"a": "First", "b": "Second"})
    session.tell(xk.DescribeClass("b", " Other "))
    session.tell(xk.RenameClass("a", "c"))
    assert session.state.descriptions == {"c": "First", "b": "Other"}
    session.tell(xk.MergeClasses("b", into="c"))
    assert session.state.descriptions == {"c": "First"}


@pytest.mark.parametrize(
    ("feedback", "cause"),
    [
        (xk.MergeClasses("ant", into="ant"), "itself"),
        (xk.MergeClasses("ant", into="be"), "Did you mean 'bee'"),
        (xk.RemoveClass("Cod"), "Did you mean 'cod'"),
        ([xk.RemoveClass("cod"), xk.MergeClasses("ant", into="cod")], "Unknown class 'cod'"),
        (xk.DescribeClass("ant", None), "must be a string"),
        (xk.Unlabel(-1), "Unknown row"),
    ],
)
def test_feedback_on_what_is_not_there_is_refused(feedback, cause):
    session = xk.Session(X, labels=THREE)
    with pytest.raises(xk.InputError, match=cause):
        session.tell(feedback)
    assert not session.state.turns


@settings(max_examples=60)
@given(data=st.data())
def test_labels_are_those_of_a_plain_dict_under_any_edits(data):
    labels, names = dict(enumerate("aabbcc")), st.sampled_from("abcd")
    session, earlier = xk.Session(X[:8], labels=labels), []
    for _ in range(8):
        row, old, new = data.draw(st.tuples(st.integers(0, 7), names, names))
        moved = {at: new if label == old else label for at, label in labels.items()}
        options = [(xk.Label(row, new), labels | {row: new})]
        options.append((xk.Unlabel(row), {at: c for at, c in labels.items() if at != row}))
        if old in (classes := session.state.classes) and old != new:
            options.append((xk.RemoveClass(old), {at: c for at, c in labels.items() if c != old}))
            options += [
                ((xk.MergeClasses if new in classes else xk.RenameClass)(old, new), moved)
            ] * 2
        earlier.append(labels)
        item, labels = data.draw(st.sampled_from(options))
        session.tell(item)
        assert session.labels == labels
        if session.model is not None:
            assert session.model.classes_.tolist() == sorted(set(labels.values()))
    for labels in reversed(earlier):
        session.undo()
        assert session.labels == labels
