"""The files of an export, and writing them to a folder."""

import json
from collections.abc import Callable, Iterable
from os import PathLike
from pathlib import Path
from typing import Any

from xglkit.core.files import check_not_input, write_together
from xglkit.core.history import History
from xglkit.core.records import encode
from xglkit.core.state import State
from xglkit.data.writing import suffix_for, table_file
from xglkit.exports.labelled import labelled_table
from xglkit.exports.model import model_file
from xglkit.session import Session

FEEDBACK, MODEL = "feedback.jsonl", "model.pkl"


def export(session: Session, folder: str | PathLike[str]) -> list[Path]:
    """Write the labelled data, the feedback and the model to a folder.

    The data gets the columns ``label``, ``confidence`` and ``source`` (person, rule or model). The
    model includes every answer so far, and loads with `pickle` or `joblib` without xglkit.

    Parameters
    ----------
    session : Session
    folder : str or path
        The files of an earlier export are replaced.

    Returns
    -------
    list of Path
        The files written. There is no model among them until two classes are known.
    """
    session.refresh()
    files = {Path(folder, name): make for name, make in export_files(session.state).items()}
    for path in files:
        check_not_input(path, *session.files)
    write_together({path: make() for path, make in files.items()})
    return list(files)


def export_files(state: State) -> dict[str, Callable[[], bytes]]:
    """Return the name of each file that can be exported now, and what makes its content."""
    suffix = suffix_for(Path(state.data.source.path if state.data.source else ""))
    files = {
        f"labelled{suffix}": lambda: table_file(labelled_table(state), suffix),
        FEEDBACK: lambda: feedback_file(state.history, state.data.fingerprint()),
    }
    return files if state.model is None else files | {MODEL: lambda: model_file(state)}


def feedback_file(history: History, fingerprint: str) -> bytes:
    """Return the feedback in force as JSON Lines, one item a line, with its turn and author."""
    return json_lines(
        {"turn": turn.id, "author": turn.author, "data": fingerprint[:12]} | encode(item)
        for turn in history.turns
        for item in turn.feedback
    )


def json_lines(items: Iterable[Any]) -> bytes:
    """Return a file of one JSON value a line."""
    return "".join(f"{json.dumps(item)}\n" for item in items).encode()
