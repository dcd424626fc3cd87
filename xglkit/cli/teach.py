"""``xglkit teach``."""

import os
from pathlib import Path

from xglkit.core.errors import InputError
from xglkit.core.files import check_not_input
from xglkit.core.interfaces import Strategy, Update
from xglkit.core.journal import Journal
from xglkit.core.labels import spelt_as
from xglkit.core.plugins import resolve
from xglkit.core.printing import counted, printable
from xglkit.data.sources import DataFile
from xglkit.loop import run
from xglkit.opening import Draft, resume, start_with_model
from xglkit.oracles import TerminalOracle
from xglkit.session import Session
from xglkit.web.server import serve


def teach(
    path: Path,
    label: str | None,
    text: list[str] | None,
    ignore: list[str] | None,
    session: Path | None,
    port: int | None,
    host: str,
    browser: bool,
    terminal: bool,
    model: Path | None,
    trust: bool,
    strategy: str | None,
    updates: list[str] | None,
    embed: str | None,
    network: bool,
) -> None:
    """Start or resume a session on a file, and let a person teach it."""
    chosen, file = resolve(strategy or "auto", Strategy), DataFile(path)
    for name in updates or []:
        resolve(name, Update)  # so that a typo fails before the first screen, not after it
    saved = session or Path(f"{path.resolve()}.xglkit")
    check_not_input(saved, path, model)
    if not os.access(saved.absolute().parent, os.W_OK):
        raise InputError(
            f"Cannot save answers in {saved}: its folder is missing or read-only. "
            "Name another place with --session."
        )
    work: Session | Draft
    if Journal(saved).read(0):
        work = _announced(resume(saved, file, trusted=trust, model=model), file)
        source = work.state.history.start.source
        if source and ((embed and not source.embedder) or (network and not source.network)):
            raise InputError(f"{saved} began with another model. Name a new file with --session.")
    elif model:
        named = file.named_kinds(label, text or [], ignore or [])
        work = start_with_model(file, saved, named, model, updates or [], trusted=trust)
    else:
        work = Draft(file, saved, label, text or [], ignore or [], updates or [], embed, network)
    work.strategy = chosen
    if terminal:
        started = _start(work) if isinstance(work, Draft) else work
        print(run(started, TerminalOracle(), rounds=None).reason)
    else:
        serve(work, port=port, host=host, browser=browser, block=True)
    if saved.exists():
        _say(f"Your answers are in {saved}. The same command resumes.")


def _announced(session: Session, file: DataFile) -> Session:
    saved, history = session.path, session.state.history
    labelled = counted(len(history.labels), "row")
    _say(f"Resuming {saved} with its own column types: {labelled} labelled.")
    in_file = file.labels(history.start.source.columns if history.start.source else {})
    named = {row: history.present_name(each) for row, each in in_file.items()}
    classes = set(history.start.labels.values())
    if {row: spelt_as(classes, each) for row, each in named.items()} != history.start.labels:
        _say(
            f"The labels in {file.path} have changed since the session began. It keeps those that "
            "it began with. To start from the new ones, name another file with --session."
        )
    return session


def _start(draft: Draft) -> Session:
    for name, guess in draft.guesses.items():
        _say(f"{name}: {guess.kind}{guess.note and f' ({guess.note})'}")
    return draft.start({})


def _say(text: str) -> None:
    print(printable(text), flush=True)
