"""A session that knows the files that it was opened on."""

import logging
import os
from dataclasses import replace
from pathlib import Path
from typing import Any

from xglkit._utils.errors import SessionFileError
from xglkit._utils.labels import spelt_as
from xglkit._utils.printing import counted, printable
from xglkit.core.events import Event, Reread, Source, Started
from xglkit.core.log import Log
from xglkit.data.base import Data
from xglkit.feedback.suggestions import Suggestion
from xglkit.io.data_file import DataFile
from xglkit.io.row_keys import RowKeys
from xglkit.project.following import Matching, n_set_aside
from xglkit.session import Session

logger = logging.getLogger("xglkit")


class ProjectSession(Session):
    """The session that a `Project` opens.

    Attributes
    ----------
    file : DataFile
    source : Source
        How that file is read.
    """

    def __init__(
        self,
        file: DataFile,
        source: Source,
        data: Data,
        estimator: Any,
        *,
        path: Path,
        updating: bool,
        **options: Any,
    ):
        self.file, self._path, self._is_updating = file, path, updating
        self._keys = file.keys(source)
        self.source = replace(source, keys=self._keys.packed)
        self._has_new_suggestions = True
        super().__init__(data, estimator, path=path, **options)
        if source.suggest and self._has_new_suggestions:
            self._tell_suggestions(source.suggest)
        if n_answers := n_set_aside(self._history.log):
            logger.warning(
                printable(
                    f"{counted(n_answers, 'answer')} about rows, words or levels that are no "
                    f"longer in {file.path} will count again when those are back."
                )
            )

    @property
    def data_path(self) -> Path:
        return self.file.path.resolve()

    @property
    def files(self) -> list[Path]:
        model = [beside(self._path, self.source.model)] if self.source.model else []
        return [*super().files, self.data_path, *model]

    def _tell_suggestions(self, column: str) -> None:
        """Tell what a column suggests for the rows that have nothing from it yet."""
        state = self.state
        told = {e.row for e in state.feedback if isinstance(e, Suggestion) and e.source == column}
        cells = self.file.labels({column: "label"}) if column in self.file.cells else {}
        known = [*state.classes, *state.history.log.names.by_id]
        names = {c: state.history.present_name(spelt_as(known, c)) for c in set(cells.values())}
        if new := [
            Suggestion(row, names[c], column) for row, c in cells.items() if row not in told
        ]:
            self.tell(new)

    def _start(self, given: Started) -> Started:
        return replace(given, source=self.source)

    def _changes_to_the_pool(self, given: Started, data: Data) -> list[Event]:
        log = self._history.log
        if matching := Matching.of(log, self._keys, given.fingerprint):
            changes = matching.events(data, given.fingerprint, given.labels)
            keys = matching.keys
        else:
            added = {row: c for row, c in given.labels.items() if row >= log.start.n_rows}
            changes = super()._changes_to_the_pool(replace(given, labels=added), data)
            keys = replace(self._keys, absent=RowKeys.unpack(source_of(log).keys).absent)
        self.source = replace(self.source, keys=keys.packed)
        saved, wanted = source_of(log), self.source
        self._has_new_suggestions = bool(changes) or wanted.suggest != saved.suggest
        if not self._is_updating:
            # A command that only reads leaves the file alone, unless the rows have changed.
            wanted = replace(wanted, path=saved.path, model=saved.model) if changes else saved
        return changes if wanted == saved else [*changes, Reread(wanted)]


def source_of(log: Log) -> Source:
    """Return where a saved session's data came from."""
    if (source := log.start.source) is None:
        raise SessionFileError(
            "The session was made in Python, and does not record where its data and estimator "
            "came from. Open it with xglkit.Session, then call xglkit.serve or xglkit.export."
        )
    return source


def beside(session: Path, file: str) -> Path:
    """Return where a file is that a session names."""
    return (session.resolve().parent / file).resolve()


def relative(file: Path, session: Path) -> str:
    """Return the name by which a session finds a file."""
    return Path(os.path.relpath(file.resolve(), session.resolve().parent)).as_posix()
