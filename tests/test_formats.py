"""Session files of every released format still open. Never rewrite the files in formats/."""

import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import xglkit as xk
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


def opened(name, path):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript((Path(__file__).parent / "formats" / name).read_text("utf-8"))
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
