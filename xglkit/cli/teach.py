"""``xglkit teach``."""

import os
from pathlib import Path
from typing import Any

from xglkit._utils.errors import InputError
from xglkit._utils.printing import counted, printable
from xglkit.loop import run
from xglkit.oracles import TerminalOracle
from xglkit.project.opening import Project
from xglkit.web.server import serve


def teach(
    path: Path,
    port: int | None,
    host: str,
    browser: bool,
    terminal: bool,
    types: list[tuple[str, str]] | None,
    **options: Any,
) -> None:
    """Start or resume a session on a file, and let a person teach it."""
    project = Project(path, types=dict(types or ()), **options)
    saved, is_resumed = project.session_path, not project.is_new
    guesses = project.guesses if project.needs_setup else {}
    if not os.access(saved.absolute().parent, os.W_OK):
        raise InputError(
            f"Cannot save answers in {saved}: its folder is missing or read-only. "
            "Name another place with --session."
        )
    if project.needs_setup and not terminal:
        serve(project, port=port, host=host, browser=browser, block=True)
    else:
        for note in project.notes if project.is_new else project.file.table.notes:
            _say(note)
        for name, guess in guesses.items():
            _say(f"{name}: {guess}")
        session = project.open()
        if is_resumed:
            labelled = counted(len(session.labels), "row")
            _say(f"Resuming {session.path} with its own column types: {labelled} labelled.")
        if terminal:
            print(run(session, TerminalOracle(), rounds=None).reason)
        else:
            serve(session, port=port, host=host, browser=browser, block=True)
    if saved.exists():
        _say(f"Your answers are in {saved}. The same command resumes.")


def _say(text: str) -> None:
    print(printable(text), flush=True)
