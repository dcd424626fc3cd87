"""``xglkit replay``."""

from pathlib import Path

from xglkit.core.errors import InputError
from xglkit.core.printing import counted, printable
from xglkit.data.sources import DataFile
from xglkit.opening import data_file_of, start_with_model
from xglkit.proof import saved


def replay(
    path: Path,
    model: Path,
    session: Path,
    data: Path | None,
    label: str | None,
    text: list[str] | None,
    ignore: list[str] | None,
    trust: bool,
    rows: bool,
    updates: list[str] | None,
) -> None:
    """Start a session on a new model, with all the feedback of an earlier one."""
    if session.exists():
        raise InputError(f"{session} exists already. Give --session a new name.")
    file = DataFile(data) if data else data_file_of(path)
    named = file.named_kinds(label, text or [], ignore or [])
    started = start_with_model(file, session, named, model, updates or [], trusted=trust)
    try:
        saved.replay(path, started, rows=rows)
    except BaseException:
        session.unlink()  # it holds no answer, and would be in the way of the next try
        raise
    turns = counted(len(started.state.turns), "turn")
    print(printable(f"Replayed {turns} into {session}. `xglkit export` writes its model."))
    for contradiction in started.contradictions:
        print(printable(str(contradiction)))
