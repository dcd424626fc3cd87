"""Saved feedback, replayed on a new model."""

import json
import warnings
from itertools import groupby
from os import PathLike
from pathlib import Path
from typing import Any

from xglkit._utils.errors import InputError
from xglkit._utils.labels import LabelValue, spelt_as
from xglkit._utils.records import decode
from xglkit.core.history import History
from xglkit.core.state import State
from xglkit.feedback.base import Feedback, applies, translated
from xglkit.feedback.classes import AddClass
from xglkit.feedback.tally import Entry
from xglkit.io.data_file import DataFile
from xglkit.project.following import Matching
from xglkit.project.session import ProjectSession, beside, source_of
from xglkit.session import Session
from xglkit.storage.journal import is_database, saved_history

Saved = Session | str | PathLike[str]


class OtherDataError(InputError):
    """Feedback names rows, and they are not those of the pool at hand."""


def replay(saved: Saved, session: Session, *, rows: bool = True) -> Session:
    """Tell a session all the feedback in force in another, turn by turn, with one fit.

    Parameters
    ----------
    saved : Session, str or path
        A session, a session file, or the ``feedback.jsonl`` of an export.
    session : Session
        On the new model. If its classes have the names that the saved session began with, they
        are renamed as they were there.
    rows : bool, default=True
        Whether to include feedback that names rows, which needs the very same pool. Without it,
        the feedback on features and rules applies to any pool. A warning lists what names a
        feature that the pool lacks, and is left out. A kind of feedback that holds whole numbers
        and declares no `Feedback.row_fields` is taken to name rows.

    Returns
    -------
    Session
        The one that was given.

    Examples
    --------
    >>> import xglkit as xk
    >>> old = xk.Session(["good, by ann", "bad, by bob"], labels=["yes", "no"])
    >>> _ = old.tell(xk.Irrelevant(["ann", "bob"]))
    >>> new = xk.Session(["fine, by bob", "poor, by ann"], labels=["yes", "no"])
    >>> sorted(replay(old, new).state.ignored)
    ['ann', 'bob']
    """
    left_out = []
    file = session.file if isinstance(session, ProjectSession) else None
    state = session.state
    renamings, feedback = saved_feedback(saved, state, rows, file)
    turns: list[tuple[list[Feedback], str | None]] = [([e.item], e.author) for e in renamings]
    classes = set(state.classes)
    for each in renamings:
        classes = each.item.classes_after(classes)
    for turn, entries in groupby(feedback, lambda each: each[:2]):
        kept: list[Feedback] = []
        for part in (part for entry in entries for part in entry.item.parts()):
            if not applies(part, state.data):
                left_out.append(part.describe())
            elif classes.issuperset(part.retired_classes):
                if part.retired_classes:  # the class to merge into may be new here
                    kept += [AddClass(c) for c in part.named_classes if c not in classes]
                kept.append(part)
                classes = part.classes_after(classes)
        if kept:
            turns.append((kept, turn[1]))
    session.tell_all(turns)
    if left_out:
        listed = "; ".join(left_out)
        warnings.warn(f"This feedback names what is not in the pool: {listed}.", stacklevel=2)
    return session


def saved_feedback(
    saved: Saved, state: State, rows: bool, file: DataFile | None, *, is_same: bool = False
) -> tuple[list[Entry], list[Entry]]:
    """Return saved feedback for another model, if any rows that it names are the same.

    First come the renamings that the model lacks, and then the rest, in the classes' last names.
    `file` is the one that the state's pool was read from, if any was.
    """
    entries, fingerprints, history = _read(saved)
    if not rows:
        entries = [each for each in entries if not _may_name_rows(each.item)]
    elif not is_same and any(_may_name_rows(each.item) for each in entries):
        if file and history and history.start.source:
            entries = _on_rows_of(file, history, Path(str(saved))).entries
        elif not all(map(state.data.fingerprint().startswith, fingerprints)):
            raise _other_data()

    def respelt(item: Feedback) -> Feedback:
        return translated(item, {c: spelt_as(state.classes, c) for c in item.named_classes})

    entries = [each._replace(item=respelt(each.item)) for each in entries]
    renamings = _missing([each for each in entries if each.item.new_names], set(state.classes))
    return renamings, [each for each in entries if not each.item.new_names]


def confirmed_rows(saved: Saved) -> set[int]:
    """Return the rows whose label is still their starting one."""
    if isinstance(saved, Session):
        return saved.state.history.confirmed
    if is_database(Path(saved)):
        return saved_history(Path(saved)).confirmed
    lines = (json.loads(line) for line in Path(saved).read_bytes().splitlines() if line.strip())
    return {line["row"] for line in lines if line.get("confirms")}


def _missing(renamings: list[Entry], classes: set[LabelValue]) -> list[Entry]:
    """Return the renamings that apply to these classes, unless they have their last names."""
    first_names: dict[LabelValue, LabelValue] = {}
    missing = []
    for each in renamings:
        for old, new in each.item.new_names.items():
            first_names[new] = first_names.pop(old, old)
            missing += [each] * (first_names[new] in classes)
    first, last = set(first_names.values()), set(first_names)
    return missing if classes & (first - last) and not classes & (last - first) else []


def _on_rows_of(file: DataFile, history: History, path: Path) -> History:
    """Return a saved history with its answers on their rows in a file, as the session read it."""
    log = history.log
    source = file.completed(source_of(log), log.sizes)
    data = file.data(source)
    if (matching := Matching.of(log, file.keys(source), fingerprint := data.fingerprint())) is None:
        head = data.subset(range(min(log.start.n_rows, len(data))))
        if head.fingerprint() != log.start.fingerprint:
            raise _other_data()
        return history
    is_own = file.path.resolve() == beside(path, source.path)
    if not is_own and any(row >= 0 for row in matching.absent):
        raise _other_data()
    return history.after(*matching.events(data, fingerprint, {}))


def _other_data() -> InputError:
    return OtherDataError(
        "The feedback names rows of other data, and would land on the wrong rows here. Give the "
        "data that it was made on, with the same columns, or "
        "leave such feedback out with rows=False or --no-rows."
    )


def _may_name_rows(item: Feedback) -> bool:
    return bool(item.named_rows) or item.has_undeclared_rows


def _read(saved: Saved) -> tuple[list[Entry], set[str], History | None]:
    if isinstance(saved, Session):
        saved.refresh()
        return saved.state.history.entries, {saved.state.data.fingerprint()}, None
    if not (path := Path(saved)).is_file():
        raise InputError(f"There is no file {path}. Give a session file or a feedback.jsonl.")
    if is_database(path):
        history = saved_history(path)
        return history.entries, {history.start.fingerprint}, history
    try:
        lines = [json.loads(line) for line in path.read_bytes().splitlines() if line.strip()]
        fingerprints = {line.pop("data") for line in lines if "data" in line}
        lines = [{name: e for name, e in line.items() if name != "confirms"} for line in lines]
        entries = [Entry(e.pop("turn", 0), e.pop("author", None), _item(e)) for e in lines]
    except (ValueError, TypeError, AttributeError) as error:
        raise InputError(f"{path} is not a session file or a feedback.jsonl: {error}") from error
    return entries, fingerprints, None


def _item(line: Any) -> Feedback:
    if not isinstance(item := decode(line), Feedback):
        raise TypeError(f"{line} is not feedback")
    return item
