"""A session that knows the files that it was opened on."""

import logging
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from xglkit._utils.errors import SessionFileError
from xglkit._utils.files import relative_to
from xglkit._utils.labels import LabelValue, spelt_as
from xglkit._utils.printing import counted, printable
from xglkit.core.events import Event, Reread, Source, Started, Told
from xglkit.core.log import Log
from xglkit.data.base import Data
from xglkit.feedback.labels import Label
from xglkit.feedback.suggestions import Suggestion
from xglkit.io.data_file import DataFile
from xglkit.io.row_keys import RowKeys
from xglkit.project.following import Matching, in_words, set_aside
from xglkit.session import Session

EXCERPT_LENGTH, MOST_LISTED = 120, 10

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
        labels: dict[int, LabelValue],
        **options: Any,
    ):
        self.file, self._path, self._is_updating = file, path, updating
        self._keys = file.keys(source)
        self.source = replace(source, keys=self._keys.packed)
        self._has_new_suggestions = True
        self._typed: dict[int, LabelValue] = {}
        super().__init__(data, estimator, path=path, labels=labels, **options)
        self._tell_typed_labels(labels)
        if self._has_new_suggestions:
            self._tell_suggestions()
        self._say_what_is_set_aside()

    @property
    def set_aside(self) -> list[tuple[str, str]]:
        """The answers about rows, words or levels that are gone, each after its row's start."""
        return set_aside(self._history.log)

    @property
    def data_path(self) -> Path:
        return self.file.path.resolve()

    @property
    def files(self) -> list[Path]:
        model = [beside(self._path, self.source.model)] if self.source.model else []
        return [*super().files, self.data_path, *model]

    def _tell_typed_labels(self, labels: dict[int, LabelValue]) -> None:
        """Tell the labels that were typed or corrected in the file since it was last read."""
        log, now = self._history.log, cache(self._history.present_name)
        before = log.start.labels | log.cells
        by_machine = self.file.machine_labels(self.source.columns)
        name, labels = cache(self._class_called), dict(labels)
        # A machine's label that has changed while its source has not was corrected by a person.
        for item in (each for each in self.state.feedback if isinstance(each, Suggestion)):
            cell, source = by_machine.get(item.row, ("", None))
            if source == item.source:
                before.setdefault(item.row, item.label)
                labels[item.row] = name(cell)
        self._typed = {
            r: c for r, c in labels.items() if r not in before or now(before[r]) != now(c)
        }
        if self._typed:
            n_labels = counted(len(self._typed), "label")
            self.tell([Label(row, now(label)) for row, label in self._typed.items()])
            _say(f"Took {n_labels} typed or corrected in {self.file.path} as answers.")
        self._typed = {}

    def _tell_suggestions(self) -> None:
        """Tell what machines have put in the file, for the rows that have nothing from them yet."""
        found = list(self.file.machine_labels(self.source.columns).items())
        if (column := self.source.suggest) and column in self.file.cells:
            found += [(row, (label, column)) for row, label in self.file.column(column).items()]
        told = {(e.row, e.source) for e in self.state.feedback if isinstance(e, Suggestion)}
        name = cache(self._class_called)
        if new := [Suggestion(row, name(c), by) for row, (c, by) in found if (row, by) not in told]:
            self.tell(new)

    def _class_called(self, cell: str) -> LabelValue:
        known = [*self.state.classes, *self._history.log.names.by_id]
        return self._history.present_name(spelt_as(known, cell))

    def _say_what_is_set_aside(self) -> None:
        answers = self.set_aside
        if n_answers := len(answers) + len(self._history.log.absent_labels):
            listed = (f"\n  {answer}: {row}".rstrip(": ") for row, answer in answers[:MOST_LISTED])
            _say(
                f"{counted(n_answers, 'answer')} about rows, words or levels that are no longer in "
                f"{self.file.path} will count again when those are back.{''.join(listed)}"
            )

    def _as_saved(self, told: Told) -> Told:
        items = (item for item in told.feedback if not isinstance(item, Suggestion))
        rows = dict.fromkeys(row for item in items for row in item.subject_rows)
        return replace(told, excerpts={row: self._excerpt(row) for row in rows}, cells=self._typed)

    def _excerpt(self, row: int) -> str:
        key = f"{self.file.cells[self.source.id].iloc[row]}: " if self.source.id else ""
        return (
            (key + self.state.data.summary(row))[:EXCERPT_LENGTH].encode(errors="replace").decode()
        )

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
        for said in filter(None, (in_words(each, log.start.n_rows) for each in changes)):
            _say(f"{self.file.path} has changed: {said}. Answers have followed their rows.")
        self.source = replace(self.source, keys=keys.packed)
        saved, wanted = source_of(log), self.source
        self._has_new_suggestions = bool(changes) or wanted.suggest != saved.suggest
        if not self._is_updating:
            # A command that only reads leaves the file alone, unless the rows have changed.
            wanted = replace(wanted, path=saved.path, model=saved.model) if changes else saved
        return changes if wanted == saved else [*changes, Reread(wanted)]


def _say(text: str) -> None:
    logger.warning(printable(text))


def source_of(log: Log) -> Source:
    """Return where a saved session's data came from."""
    if (source := log.start.source) is None:
        raise SessionFileError(
            "The session was made in Python, and does not record where its data and estimator "
            "came from. Open it with xglkit.Session, then call xglkit.serve or xglkit.export. "
            "For `xglkit check` and `replay`, give that export's feedback.jsonl, and --data."
        )
    return source


def beside(session: Path, file: str) -> Path:
    """Return where a file is that a session names."""
    return (session.resolve().parent / file).resolve()


def relative(file: Path, session: Path) -> str:
    """Return the name by which a session finds a file."""
    return relative_to(file, session.resolve().parent)
