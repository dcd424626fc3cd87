"""``xglkit replay``."""

from pathlib import Path
from typing import Any

from xglkit._utils.errors import InputError
from xglkit._utils.printing import counted, printable
from xglkit.io.schema import columns_of
from xglkit.project.opening import Project, data_path_of
from xglkit.storage.journal import is_database, saved_history
from xglkit.verification import saved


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
    **options: Any,
) -> None:
    """Start a session on a new model, with all the feedback of an earlier one."""
    if session.exists():
        raise InputError(f"{session} exists already. Give --session a new name.")
    if path.is_file() and is_database(path) and (source := saved_history(path).start.source):
        updates = [*source.updates, *(updates or ())]
        if not data:
            layout = source.layout
            options["sample_weight"] = options["sample_weight"] or source.sample_weight
            options |= {"id": source.id, "sheet": layout.sheet, "encoding": layout.encoding}
            options |= {"separator": layout.separator, "header": layout.header}
        if not label and not data:
            label = next(iter(columns_of(source.columns, "label")), None)
    data = data or data_path_of(path)
    started = Project(
        data, label, text, ignore, model, trust, session=session, updates=updates, **options
    ).open()
    try:
        saved.replay(path, started, rows=rows)
    except BaseException:
        session.unlink()  # it holds no answer, and would be in the way of the next try
        raise
    turns = counted(len(started.state.turns), "turn")
    print(printable(f"Replayed {turns} into {session}. `xglkit export` writes its model."))
    for contradiction in started.contradictions:
        print(printable(str(contradiction)))
