"""The files of an export, and writing them to a folder."""

from collections.abc import Callable
from os import PathLike
from pathlib import Path

import pandas as pd

from xglkit._utils.files import check_not_input, write_together
from xglkit._utils.records import encode
from xglkit.core.history import History
from xglkit.exports.labelled import labelled_table
from xglkit.exports.model import model_file, requirements_file
from xglkit.io.writing import json_lines, suffix_for, table_file
from xglkit.project.session import ProjectSession
from xglkit.session import Session

FEEDBACK, MODEL, REQUIREMENTS = "feedback.jsonl", "model.pkl", "requirements.txt"
HEADING = b"# What model.pkl needs. Written by xglkit.\n"


def export(session: Session, folder: str | PathLike[str]) -> list[Path]:
    """Write the labelled data, the feedback and the model to a folder.

    The data gets the columns ``label``, ``confidence`` and ``source`` (person, rule, model, or the
    source of a suggestion that the model agrees with). The
    model includes every answer so far, and loads with `pickle` or `joblib` without xglkit.
    ``requirements.txt`` lists the packages that it does need.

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
    files = {Path(folder, name): make for name, make in export_files(session).items()}
    own = Path(folder, REQUIREMENTS)
    if own in files and own.is_file() and not own.read_bytes().startswith(HEADING):
        files[own.with_stem("requirements-model")] = files.pop(own)  # that one is the user's
    for path in files:
        check_not_input(path, *session.files)
    write_together({path: make() for path, make in files.items()})
    return list(files)


def export_files(session: Session) -> dict[str, Callable[[], bytes]]:
    """Return the name of each file that can be exported now, and what makes its content."""
    state, suffix = session.state, suffix_for(session.data_path or Path())
    source = session.source if isinstance(session, ProjectSession) else None
    files = {
        f"labelled{suffix}": lambda: table_file(labelled_table(state, _rows(session)), suffix),
        FEEDBACK: lambda: feedback_file(state.history, state.data.fingerprint()),
    }
    if state.model is not None:
        files[MODEL] = lambda: model_file(state, source)
        files[REQUIREMENTS] = lambda: HEADING + requirements_file(state)
    return files


def feedback_file(history: History, fingerprint: str) -> bytes:
    """Return the feedback in force as JSON Lines, one item a line, with its turn and author."""
    return json_lines(
        {"turn": turn, "author": author, "data": fingerprint[:12]} | encode(item)
        for turn, author, item in history.entries
    )


def _rows(session: Session) -> pd.DataFrame:
    """Return the pool as the user's file has it, with the columns that the model does not use."""
    if not isinstance(session, ProjectSession):
        return session.state.data.frame()
    table = session.file.original
    # The new column of that name holds its labels, as corrected.
    return table.drop(columns="label") if session.source.columns.get("label") == "label" else table
