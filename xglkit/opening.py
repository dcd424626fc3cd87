"""Starting and resuming a session on a data file."""

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from xglkit.core.errors import InputError, SessionFileError
from xglkit.core.history import History, replay
from xglkit.core.journal import Journal
from xglkit.core.source import Source
from xglkit.data.kinds import Guess
from xglkit.data.sources import DataFile
from xglkit.session import Session


class Draft:
    """A session that awaits the kinds of its columns and the names of its classes.

    Parameters
    ----------
    file : DataFile
    path : Path
        Where the session will be saved.
    label : str, optional
        The column that holds starting labels.
    text : sequence of str
        Columns of free text. If there are any, the others start out ignored.
    ignore : sequence of str
    """

    def __init__(
        self,
        file: DataFile,
        path: Path,
        label: str | None = None,
        text: Sequence[str] = (),
        ignore: Sequence[str] = (),
    ):
        self.file, self.path = file, path
        given = file.named_kinds(label, text, ignore)
        self.guesses = file.guess()
        if text:
            self.guesses = dict.fromkeys(self.guesses, Guess("ignore"))
        self.guesses |= {name: Guess(kind) for name, kind in given.items()}

    def start(self, kinds: Mapping[str, str], classes: Iterable[str] = ()) -> Session:
        """Create the session. Columns that `kinds` leaves out are as guessed."""
        kinds = {name: guess.kind for name, guess in self.guesses.items()} | dict(kinds)
        return _session(
            self.file, kinds, self.path, labels=self.file.labels(kinds), classes=classes
        )


def saved_history(path: Path) -> History:
    """Read a session's history, which needs no data."""
    if not (events := Journal(path).read(0)):
        raise SessionFileError(f"There is no session at {path}. `xglkit teach` makes one.")
    return replay(events)


def resume(path: Path, file: DataFile | None = None) -> Session:
    """Open a session that was started on a data file, which is looked for if it is not given."""
    if (source := saved_history(path).start.source) is None:
        raise SessionFileError(
            f"The session {path} was made in Python, and does not record where its data and "
            "estimator came from. Open it with xglkit.Session, then call xglkit.serve or "
            "xglkit.export."
        )
    if file is None:
        if not (place := source.locate(path)).exists():
            raise InputError(f"The session's data is no longer at {place}. Name it with --data.")
        file = DataFile(place)
    return _session(file, source.columns, path)


def _session(
    file: DataFile,
    kinds: dict[str, str],
    path: Path,
    labels: dict[int, str] | None = None,
    classes: Iterable[str] = (),
) -> Session:
    data = file.data(kinds)
    place = os.path.relpath(file.path.resolve(), path.resolve().parent)
    data.source = Source(Path(place).as_posix(), kinds)
    return Session(data, labels=labels, classes=classes, path=path)
