"""``xglkit export``."""

from pathlib import Path

from xglkit import exports
from xglkit.core.errors import XglkitError
from xglkit.core.files import check_not_input, write_whole
from xglkit.core.printing import printable
from xglkit.data.sources import DataFile
from xglkit.exports.folder import FEEDBACK, feedback_file
from xglkit.opening import resume, saved_history


def export(path: Path, out: Path | None, data: Path | None, trust: bool) -> None:
    """Write a session's labelled data, feedback and model to a folder."""
    history = saved_history(path)
    folder = out or path.with_name(f"{path.stem}-export")
    try:
        session = resume(path, DataFile(data) if data else None, trusted=trust)
    except XglkitError:
        # The answers need no data, and must never be out of reach.
        source = history.start.source
        check_not_input(folder / FEEDBACK, path, data, source.locate(path) if source else None)
        write_whole(folder / FEEDBACK, feedback_file(history, history.start.fingerprint))
        print(printable(f"Wrote only {folder / FEEDBACK}"))
        raise
    for written in exports.export(session, folder):
        print(printable(f"Wrote {written}"))
    if session.model is None:
        print("There is no model yet. Label rows of at least two classes first.")
