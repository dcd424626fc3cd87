"""Session files of every released format still open. Never rewrite the files in formats/."""

import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import xglkit as xk
from xglkit.cli import main
from xglkit.data import Table, as_data

TICKETS = pd.DataFrame(
    {
        "body": ["Refund please", "Crash at login", "Refund now", "Café crash", None, "Login"],
        "age": [3, 1.5, None, 8, 2, 9],
        "queue": ["a", "b", None, "a", "b", "b"],
        "paid": [True, False, True, True, False, False],
        "opened": pd.to_datetime(["2024-01-01", None, *["2024-03-04"] * 4]),
    }
)
OLD = xk.Rule([xk.Condition("age", ">", 5, or_missing=True)], among=[2, 3, 5])


def restore(name, path):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript((Path(__file__).parent / "formats" / name).read_text("utf-8"))


def opened(name, path):
    restore(name, path)
    return xk.Session(Table(TICKETS, text=["body"]), path=path)


def test_format_1(tmp_path):
    session = opened("1.sql", tmp_path / "s")

    assert session.labels == {0: "billing", 1: "fault"}
    assert session.state.classes == ("billing", "fault", "other", "spam")
    assert [turn.author for turn in session.state.turns] == ["ann", "bob", None, None]
    assert session.state.feedback == (
        *(xk.Label(1, "fault"), xk.Irrelevant(["queue", "at"], row=1)),
        *(xk.Irrelevant(["paid"]), xk.Relevant(["refund"], "billing"), xk.RuleLabel(OLD, "fault")),
        *(xk.Skip(4), xk.AuditLabel(2, "billing"), xk.AddClass("spam")),
        xk.RenameClass("technical", "fault"),
    )
    assert session.state.turns[1].query.explanations[0].weights
    assert session.state.turns[2].query.regions[0].rule.conditions
    assert session.ask().rows


def test_format_2(tmp_path):
    session = opened("2.sql", tmp_path / "s")

    assert session.labels == {0: "billing", 1: "technical", 2: "billing", 3: "technical"}
    assert session.state.feedback == (
        *xk.confirm_page({2: "billing"}, {}),
        xk.Label(3, "technical"),
        *(xk.ShiftWeight("queue", "billing", 0.5, "a"), xk.ScaleWeight("age", 0)),
        *(xk.ConstrainSign("refund", "billing", 1), xk.SameMeaning("crash", "login", False)),
        *(xk.RateExample(4, 0, 5), xk.Dismiss(), xk.AuditLabel(5, "technical")),
    )
    assert set(session.state.turns[0].query.page) == {2, 3, 4}
    assert session.state.history.log.earlier_sizes == (5,)
    assert session.state.history.log.audit_odds == {4: 1, 5: 1}
    assert session.ask().rows == [4]


# The probabilities are those that the last release of format 2 gave.
@pytest.mark.parametrize(
    ("name", "probabilities"),
    [("1-renames.sql", [0.1417, 0.3909, 0.4674]), ("2-renames.sql", [0.1736, 0.479, 0.3473])],
)
def test_renamings_undone_out_of_order_and_weight_edits_open_as_they_were_left(
    name, probabilities, tmp_path
):
    session = opened(name, tmp_path / "s")
    labels = {0: "money", 1: "fault", 2: "money", 3: "billing", 4: "money"}
    assert session.labels == labels
    assert session.state.probabilities[5] == pytest.approx(probabilities, abs=2e-3)

    session.tell(xk.MergeClasses("billing", into="money"))
    resumed = xk.Session(session.state.data, path=session.path)
    assert resumed.labels == labels | {3: "money"}
    resumed.undo()
    assert resumed.labels == labels


def test_a_format_2_session_on_a_file_gets_keys_and_keeps_its_spellings(tmp_path):
    restore("2-file.sql", tmp_path / "t.csv.xglkit")
    header, *lines = "colour,size,y red,1,a blue,2,b red,3, RED,4, RED,5, RED,6,b".split()  # noqa: SIM905
    (file := tmp_path / "t.csv").write_text("\n".join([header, *lines]))
    before = (tmp_path / "t.csv.xglkit").read_bytes()
    assert main(["export", f"{file}.xglkit"]) == 0
    assert (tmp_path / "t.csv.xglkit").read_bytes() == before

    # As release 0.1.0 gave them. Its rule now weighs a little less, for a label against it.
    expected = [0.8614, 0.3219, 0.6765, 0.5481, 0.413, 0.2899]
    assert xk.open(file).state.probabilities[:, 0] == pytest.approx(expected, abs=0.03)
    file.write_text("\n".join([header, *reversed(lines)]))
    session = xk.open(file)
    assert session.labels == {5: "a", 4: "b", 3: "a", 0: "b"}
    assert session.state.probabilities[::-1, 0] == pytest.approx(expected, abs=0.03)


def test_format_3(tmp_path):
    restore("3.sql", tmp_path / "t.csv.xglkit")
    lines = [
        "green,8,2024-01-05,w,d",
        "red,4,,z,c",
        "blue,2.5,2024-01-03,y,b",
        "red,1,2024-01-02,x,a",
    ]
    (file := tmp_path / "t.csv").write_text("\n".join(["colour,size,day,note,y", *lines]))
    session = xk.open(file)
    assert session.labels == {1: "c", 2: "b"}
    assert session.state.descriptions == {"c": "The first", "b": "The second"}

    # Its keys still find the rows, and one that was deleted gets its label back.
    lines = ["blue,9,2024-01-06,v,", *reversed(lines)]
    file.write_text("\n".join(["colour,size,day,note,y", *lines]))
    assert xk.open(file).labels == {0: "b", 2: "b", 3: "c"}


@pytest.mark.parametrize(
    ("old", "new"), [('"row":5', '"row":"5"'), ('"turn":3', '"turn":3.5'), ('"seed":4', '"sed":4')]
)
def test_a_saved_field_of_the_wrong_type_is_named(old, new, tmp_path):
    restore("1.sql", tmp_path / "s")  # which has no checksums
    with closing(sqlite3.connect(tmp_path / "s")) as connection, connection:
        connection.execute("UPDATE events SET event = replace(event, ?, ?)", [old, new])
    with pytest.raises(xk.SessionFileError, match=r"damaged: (Label.row|Undone.turn|Started.seed)"):
        xk.Session(Table(TICKETS, text=["body"]), path=tmp_path / "s")


@pytest.mark.parametrize(
    ("X", "fingerprint"),
    [
        (["a", "é"], "5a2242ccd2700ae8"),
        (np.array([[1, 2.5], [np.nan, 0]]), "3828c47b5da60025"),
        (sparse.csr_matrix([[0, 2], [1, 0]]), "f70a2c9bb038122d"),
        (np.arange(8).reshape(2, 2, 2), "29c02fe205a8b7e7"),
    ],
)
def test_the_other_data_types_keep_their_fingerprints(X, fingerprint):
    assert as_data(X).fingerprint().startswith(fingerprint)
