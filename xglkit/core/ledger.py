"""A session's history, in step with its file if it has one."""

from contextlib import AbstractContextManager, nullcontext
from functools import reduce
from pathlib import Path

from xglkit.core.history import Event, Grown, History, Started, replay
from xglkit.core.journal import Journal


class Ledger:
    """Holds the history, and writes each event to the file before it counts.

    The history and its place in the file are replaced in one step. So after an interruption at
    any point, `catch_up` finds whatever reached the file.
    """

    def __init__(self, path: Path | None, start: Started):
        self._journal = None if path is None else Journal(path)
        events = self._journal.read(0) if self._journal else []
        self.path = self._journal.path if self._journal else None
        #: As it was saved, with any rows added since and the classes' first names. Or as given.
        self.start: Started = events[0] if events else start
        self.start = self.start_after([each for each in events if isinstance(each, Grown)])
        self._seen = (len(events), replay(events or [start]))

    @property
    def history(self) -> History:
        """All that has happened, as far as this process has read."""
        return self._seen[1]

    @property
    def is_new(self) -> bool:
        """Whether nothing was written yet, not even the start."""
        return not self._seen[0]

    def start_after(self, grown: list[Grown]) -> Started:
        """Return the start as it would have been with more rows."""
        return reduce(History.after, grown, History(self.start)).start

    def begin(self) -> None:
        """Write the start."""
        if self._journal:
            self._journal.append([self.start], 0)
        self._seen = (1, self.history)

    def locked(self) -> AbstractContextManager[None]:
        """Keep other processes from writing, until the next `record` or the end of the block."""
        return self._journal.locked() if self._journal else nullcontext()

    def catch_up(self) -> None:
        """Take in what others have written."""
        n_events, history = self._seen
        if self._journal and (events := self._journal.read(n_events)):
            self._seen = (n_events + len(events), replay(events, history))

    def record(self, *events: Event) -> None:
        """Add events, all or none."""
        n_events, history = self._seen
        history = reduce(History.after, events, history)
        if self._journal:
            self._journal.append(events, n_events)
        self._seen = (n_events + len(events), history)
