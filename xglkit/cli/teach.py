"""``xglkit teach``."""

import os
from pathlib import Path
from typing import Any

from xglkit._utils.errors import InputError
from xglkit._utils.labels import spelt_as
from xglkit._utils.printing import counted, printable
from xglkit.loop import run
from xglkit.oracles import TerminalOracle
from xglkit.project.opening import Project
from xglkit.project.session import ProjectSession
from xglkit.web.server import serve


def teach(
    path: Path, port: int | None, host: str, browser: bool, terminal: bool, **options: Any
) -> None:
    """Start or resume a session on a file, and let a person teach it."""
    project = Project(path, **options)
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
        if project.needs_setup and project.advice:
            _say(project.advice)
        for name, guess in guesses.items():
            _say(f"{name}: {guess.kind}{guess.note and f' ({guess.note})'}")
        session = project.open()
        if is_resumed:
            _announce(session)
        if terminal:
            print(run(session, TerminalOracle(), rounds=None).reason)
        else:
            serve(session, port=port, host=host, browser=browser, block=True)
    if saved.exists():
        _say(f"Your answers are in {saved}. The same command resumes.")


def _announce(session: ProjectSession) -> None:
    file, log = session.file, session.state.history.log
    labelled = counted(len(session.labels), "row")
    _say(f"Resuming {session.path} with its own column types: {labelled} labelled.")
    began_with = {row: log.names.name(each) for row, each in log.start.labels.items()}
    classes, in_file = set(began_with.values()), file.labels(session.source.columns)
    if {row: spelt_as(classes, log.name_now(c)) for row, c in in_file.items()} != began_with:
        _say(
            f"The labels in {file.path} have changed since the session began. It keeps those that "
            "it began with. To start from the new ones, name another file with --session."
        )


def _say(text: str) -> None:
    print(printable(text), flush=True)
