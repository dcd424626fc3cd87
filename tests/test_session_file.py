import sqlite3
import subprocess
import sys
from contextlib import closing

import numpy as np
import pandas as pd
import pytest

import xglkit as xk


@pytest.fixture
def path(tmp_path):
    return tmp_path / "a session? #1.db"


def execute(path, statement):
    with closing(sqlite3.connect(path)) as connection, connection:
        return connection.execute(statement).fetchall()


def test_a_new_process_gets_the_same_question_labels_and_corrections(people, path, tmp_path):
    people.X.to_pickle(tmp_path / "X.pkl")
    session = xk.Session(people.X, strategy="xal", path=path, labels=people.start(), seed=7)
    xk.run(session, xk.SimulatedOracle(people.y, relevant=["age", "job"]), 5, progress=False)
    assert any(isinstance(item, xk.Irrelevant) for item in session.state.feedback)
    expected = repr((str(session.ask()), session.labels, session.state.feedback))

    program = (
        "import sys, pandas, xglkit\n"
        "s = xglkit.Session(pandas.read_pickle(sys.argv[1]), strategy='xal', path=sys.argv[2])\n"
        "print((str(s.ask()), s.labels, s.state.feedback))"
    )
    command = [sys.executable, "-c", program, tmp_path / "X.pkl", path]

    assert subprocess.check_output(command, text=True).strip() == expected


def test_events_are_only_ever_appended(texts, path):
    session = xk.Session(texts.X, path=path)
    session.tell([xk.Label(session.ask().rows[0], "billing")])
    session.undo()
    session.ask()
    kinds = execute(path, "SELECT json_extract(event, '$.type') FROM events ORDER BY id")
    assert [kind for (kind,) in kinds] == ["Started", "Asked", "Told", "Undone"]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda X: X.iloc[:-1], "120 rows and X has 119"),
        (lambda X: X.iloc[::-1], "order of the rows"),
        (lambda X: X.assign(age=X["age"].where(X.index != X.index[77], 99)), "a value"),
        (lambda X: X.assign(job=X["job"].replace("student", "pupil")), "a value"),
        (lambda X: X.rename(columns={"age": "years"}), "a column"),
    ],
)
def test_a_file_made_for_other_data_is_refused_and_left_alone(people, path, change, cause):
    xk.Session(people.X, path=path).tell([xk.Label(0, "bad")])
    before = path.read_bytes()
    with pytest.raises(xk.SessionFileError, match=f"other data: .*{cause}"):
        xk.Session(change(people.X), path=path)
    assert path.read_bytes() == before


def test_every_data_type_notices_swapped_rows(task, path):
    data = xk.data.as_data(task.X)
    xk.Session(data, path=path)
    with pytest.raises(xk.SessionFileError, match="other data"):
        xk.Session(data.subset([1, 0, *range(2, len(data))]), path=path)


def test_the_same_values_in_other_dtypes_resume(people, path):
    xk.Session(people.X, path=path).tell([xk.Label(0, "bad")])
    types = {"age": "Float64", "job": "category", "size": object, "joined": "datetime64[ns]"}
    X = people.X.astype(types).reset_index(drop=True)
    assert xk.Session(X, path=path).labels == {0: "bad"}


def test_other_starting_labels_are_refused(people, path):
    xk.Session(people.X, path=path, labels={0: "bad"})
    with pytest.raises(xk.SessionFileError, match="started from other labels"):
        xk.Session(people.X, path=path, labels={0: "good"})


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        ("PRAGMA user_version = 99", "format version 99"),
        ("PRAGMA application_id = 5", "not an xglkit session"),
        ("UPDATE events SET event = '{\"a\":' WHERE id = 2", "damaged"),
        ("UPDATE events SET event = '7' WHERE id = 2", "damaged"),
        ("DELETE FROM events WHERE id = 1", "damaged"),
        (
            "UPDATE events SET event = json_remove(replace(event, 'Label', 'os.x'), '$.crc32')",
            "unknown kind",
        ),
    ],
)
def test_a_file_that_cannot_be_read_says_why(people, path, damage, cause):
    xk.Session(people.X, path=path).tell([xk.Label(0, "bad")])
    execute(path, damage)
    with pytest.raises(xk.SessionFileError, match=cause):
        xk.Session(people.X, path=path)


def test_some_other_file_is_never_overwritten(people, path):
    path.write_text("age,job\n40,student\n")
    with pytest.raises(xk.SessionFileError, match="not a database"):
        xk.Session(people.X, path=path)
    assert path.read_text() == "age,job\n40,student\n"


def test_a_missing_folder_is_named(people, tmp_path):
    with pytest.raises(xk.SessionFileError, match=r"nowhere.*folder exists"):
        xk.Session(people.X, path=tmp_path / "nowhere" / "s.db")


def test_a_failed_write_leaves_the_session_as_it_was(people, path):
    session = xk.Session(people.X, path=path)
    execute(path, "CREATE TRIGGER no BEFORE INSERT ON events BEGIN SELECT missing(); END")
    with pytest.raises(xk.SessionFileError, match="Nothing was recorded"):
        session.tell([xk.Label(0, "bad")])

    execute(path, "DROP TRIGGER no")
    session.tell([xk.Label(1, "bad")])

    assert session.labels == xk.Session(people.X, path=path).labels == {1: "bad"}


def test_two_sessions_on_one_file_keep_each_others_answers(path):
    X = pd.DataFrame({"x": np.arange(10)})
    first, second = xk.Session(X, path=path), xk.Session(X, path=path)
    first.tell([xk.Label(0, "a")])
    second.tell([xk.Label(9, "b")])
    first.tell([xk.Label(1, "a")])
    assert first.labels == xk.Session(X, path=path).labels == {0: "a", 1: "a", 9: "b"}
