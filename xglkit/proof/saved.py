"""Saved feedback, replayed on a new model."""

import json
import warnings
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from os import PathLike
from pathlib import Path
from typing import Any

from xglkit.core.errors import InputError
from xglkit.core.feedback import Feedback, Irrelevant, Relevant, RenameClass
from xglkit.core.history import Turn
from xglkit.core.journal import is_database
from xglkit.core.labels import spelt_as
from xglkit.core.records import decode
from xglkit.core.source import Source
from xglkit.core.state import State
from xglkit.core.wording import in_words
from xglkit.data import Images
from xglkit.data.sources import pool_of
from xglkit.opening import saved_history
from xglkit.session import Session

Saved = Session | str | PathLike[str]


def replay(saved: Saved, session: Session, *, rows: bool = True) -> Session:
    """Tell a session all the feedback in force in another, turn by turn, with one fit.

    Parameters
    ----------
    saved : Session, str or path
        A session, a session file, or the ``feedback.jsonl`` of an export.
    session : Session
        On the new model. Its classes must have the names that the saved session ended with.
    rows : bool, default=True
        Whether to include feedback that names rows, which needs the very same pool. Without it,
        the feedback on features and rules applies to any pool. A warning lists what names a
        feature that the pool lacks, and is left out.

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
    state, turns, left_out = session.state, [], []
    for turn in saved_turns(saved, state, rows):
        parts = [(part, _applies(part, state)) for item in turn.feedback for part in _parts(item)]
        left_out += [in_words(part) for part, applies in parts if not applies]
        if kept := [part for part, applies in parts if applies]:
            turns.append((kept, turn.author))
    session.tell_all(turns)
    if left_out:
        listed = "; ".join(left_out)
        warnings.warn(f"This feedback names what is not in the pool: {listed}.", stacklevel=2)
    return session


def saved_turns(saved: Saved, state: State, rows: bool) -> list[Turn]:
    """Return the saved turns for another model, if any rows that they name are the same."""
    turns, fingerprints, source = _read(saved)

    def wanted(turn: Turn) -> Iterator[Feedback]:
        for item in turn.feedback:
            # The feedback is in the classes' last names already.
            if not isinstance(item, RenameClass) and (rows or not _names_rows(item)):
                label = getattr(item, "label", None)
                yield item if label is None else item.renamed(label, spelt_as(state.classes, label))

    turns = [replace(turn, feedback=kept) for turn in turns if (kept := tuple(wanted(turn)))]
    if any(_names_rows(item) for turn in turns for item in turn.feedback):
        data = state.data
        if source and data.original is not None and not isinstance(data, Images):
            data = pool_of(data.original, source.columns, source.as_pandas_reads)  # as it was read
        if not all(map(data.fingerprint().startswith, fingerprints)):
            raise InputError(
                "The feedback names rows of other data, and would land on the wrong rows here. "
                "Give the data that it was made on, or leave such feedback out with rows=False "
                "or --no-rows."
            )
    return turns


def _parts(item: Feedback) -> list[Feedback]:
    if isinstance(item, Irrelevant | Relevant):
        return [replace(item, features=(name,)) for name in item.features]
    return [item]


def _applies(item: Feedback, state: State) -> bool:
    try:
        item.checked(state.data)
    except InputError:
        return False
    return True


def _read(saved: Saved) -> tuple[list[Turn], set[str], Source | None]:
    if isinstance(saved, Session):
        saved.refresh()
        return list(saved.state.turns), {saved.state.data.fingerprint()}, None
    if not (path := Path(saved)).is_file():
        raise InputError(f"There is no file {path}. Give a session file or a feedback.jsonl.")
    if is_database(path):
        history = saved_history(path)
        return list(history.turns), {history.start.fingerprint}, history.start.source
    try:
        lines = [json.loads(line) for line in path.read_bytes().splitlines() if line.strip()]
        fingerprints = {line.pop("data") for line in lines if "data" in line}
        keyed = [((line.pop("turn", 0), line.pop("author", None)), _item(line)) for line in lines]
    except (ValueError, TypeError, AttributeError) as error:
        raise InputError(f"{path} is not a session file or a feedback.jsonl: {error}") from error
    turns = [
        Turn(None, tuple(item for _, item in pairs), author, None, turn)
        for (turn, author), pairs in groupby(keyed, key=lambda pair: pair[0])
    ]
    return turns, fingerprints, None


def _item(line: Any) -> Feedback:
    if not isinstance(item := decode(line), Feedback):
        raise TypeError(f"{line} is not feedback")
    return item


def _names_rows(item: Feedback) -> bool:
    among = getattr(getattr(item, "rule", None), "among", None)
    return getattr(item, "row", None) is not None or among is not None
