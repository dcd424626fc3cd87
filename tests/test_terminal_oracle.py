import io

import pandas as pd
import pytest

import xglkit as xk
from xglkit.strategies import Random


@pytest.fixture
def typing(monkeypatch, capsys):
    """Run a session against typed lines, and return what was printed."""

    def run(session, *lines):
        monkeypatch.setattr("sys.stdin", io.StringIO("\n".join(lines) + "\n"))
        xk.run(session, "terminal")
        printed = capsys.readouterr()
        assert not printed.err
        return printed.out

    return run


@pytest.fixture
def ages():
    X = pd.DataFrame({"age": range(20, 60), "job": ["cook", "vet"] * 20})
    return xk.Session(X, strategy="xgl-tree", labels={0: "young", 38: "very old"})


def test_xal_at_the_prompt(people, typing):
    session = xk.Session(people.X, strategy="xal", labels=people.start())
    [shown] = session.ask().explanations
    row, features = shown.rows[0], list(shown.weights)

    printed = typing(session, "", "9", "1, 3!", "BAD", "", "/skip", "/quit")

    first, second, third = (turn.feedback for turn in session.state.turns)
    assert first == (
        xk.Label(row, shown.prediction),
        xk.Irrelevant([features[0]], row=row),
        xk.Irrelevant([features[2]]),
    )
    assert (second[0].label, type(third[0])) == ("bad", xk.Skip)
    assert f"[1] {shown.weights[features[0]]:+.3f}  {shown.descriptions[features[0]]}" in printed
    assert "Give numbers from 1 to 5" in printed


def test_a_new_class_must_be_confirmed(typing):
    session = xk.Session(["one", "two"], classes=["cat"], embed=False)
    typing(session, "", "dgo", "n", "dog", "y", "cat")
    assert list(session.labels.values()) == ["dog", "cat"]


def test_typed_labels_take_the_type_of_the_classes(typing):
    session = xk.Session(["one", "two"], classes=[0, 1])
    typing(session, "yes", "1", "2", "y")
    assert list(session.labels.values()) == [1, 2]


def test_quitting_within_a_batch_keeps_its_answers(typing):
    session = xk.Session(list("abcdef"), strategy=Random(batch_size=3), classes=["x"])
    typing(session, "x", "x", "/quit", "x")
    assert len(session.labels) == 2


def test_xgl_at_the_prompt(ages, typing):
    first = ages.ask().regions[0]
    printed = typing(
        ages,
        "open 2",
        "more",
        "open 1",
        "more",
        "open 7",
        "label 99 young",
        "label 5 7 very old",
        "quit",
    )
    assert f"[1] {first}" in printed
    assert "row 5 [young] age: 25, job: vet" in printed
    assert "no region 7" in printed
    assert "Unknown row 99" in printed
    assert ages.state.feedback == (xk.Label(5, "very old"), xk.Label(7, "very old"))


def test_a_rule_is_labelled_after_confirming_its_size(ages, typing):
    region = ages.ask().regions[0]
    printed = typing(ages, "drill 1", "back", "rule 1 young", "n", "rule 1 young", "y", "y")
    assert ages.state.feedback == (xk.RuleLabel(region.rule, "young"),)
    assert f"Label the {len(region.rows)} rows" in printed


def test_searching_in_guided_learning(typing):
    session = xk.Session([*["plain"] * 30, "a RARE one"], strategy="guided", classes=["odd"])
    assert "row 30 a RARE one" in typing(session, "find rare", "label 30 odd")
    assert session.labels == {30: "odd"}


def test_control_characters_in_the_data_stay_text(typing):
    printed = typing(xk.Session(["hello \x1b[2J there"]), "/quit")
    assert "hello \\x1b[2J there" in printed


def test_the_regions_that_come_with_a_page_can_be_looked_through(ages, typing):
    ages.strategy = "auto"
    ages.tell(xk.confirm_page(ages.ask().page))
    page = ages.ask().page
    inside = next(iter(page))
    outside = next(row for row in ages.state.unlabelled.tolist() if row not in page)

    printed = typing(ages, "regions", "", "regions", f"label {inside} {outside} baby", "y", "")

    assert "[1] " in printed
    given = [item for item in ages.state.turns[1].feedback if isinstance(item, xk.Label)]
    assert len(given) == 11
    assert {item.row for item in given if item.label == "baby"} == {inside, outside}
