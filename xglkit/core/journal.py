"""The session file: an append-only table of JSON events in SQLite."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from xglkit.core.errors import InputError, SessionFileError
from xglkit.core.history import Event, Started
from xglkit.core.records import Record, dumps, loads

APPLICATION_ID = int.from_bytes(b"XGLK")
FORMAT_VERSION = 1


class Journal:
    """Append events to a session file, and read them back.

    Each call opens its own connection, so there is nothing to close and any thread may call.
    """

    def __init__(self, path: Path):
        self.path = path.expanduser().absolute()

    def read(self, n_seen: int) -> list[Any]:
        """Return the events after the first `n_seen`."""
        if not n_seen and not self.path.exists():
            return []
        with self._connect("rw") as connection:
            if not n_seen and not self._check_format(connection):
                return []
            rows = connection.execute(
                "SELECT id, event FROM events WHERE id > ? ORDER BY id", [n_seen]
            ).fetchall()
        try:
            events = [loads(text) for _, text in rows]
            for number, ((given, _), event) in enumerate(
                zip(rows, events, strict=True), n_seen + 1
            ):
                if given != number or not isinstance(event, Started if number == 1 else Event):
                    raise ValueError(f"event {number} is missing")
            return events
        except InputError as error:
            raise SessionFileError(f"Cannot open the session {self.path}. {error}") from error
        except (TypeError, ValueError, AttributeError) as error:
            raise SessionFileError(
                f"The session file {self.path} is damaged: {error}. Restore a copy."
            ) from error

    def append(self, events: Sequence[Record], n_seen: int) -> None:
        """Write the events that follow the first `n_seen`. All are on disk when this returns."""
        rows = list(enumerate(map(dumps, events), n_seen + 1))
        with self._connect("rw" if n_seen else "rwc") as connection:
            connection.execute("BEGIN IMMEDIATE")
            if not n_seen:
                connection.execute(f"PRAGMA application_id = {APPLICATION_ID}")
                connection.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
                connection.execute(
                    "CREATE TABLE IF NOT EXISTS events (id INTEGER PRIMARY KEY, "
                    "time TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP, event TEXT NOT NULL)"
                )
            # Naming the id makes the insert fail if another process has written meanwhile.
            connection.executemany("INSERT INTO events (id, event) VALUES (?, ?)", rows)

    def _check_format(self, connection: sqlite3.Connection) -> bool:
        """Return False for an empty file and True for a session that this release can read."""
        [(application, version, n_tables)] = connection.execute(
            "SELECT *, (SELECT count(*) FROM sqlite_master) "
            "FROM pragma_application_id, pragma_user_version"
        )
        if not n_tables:
            return False
        if application != APPLICATION_ID:
            raise SessionFileError(f"{self.path} is not an xglkit session. Choose another path.")
        if version > FORMAT_VERSION:
            raise SessionFileError(
                f"{self.path} has format version {version}, and this xglkit reads up to "
                f"{FORMAT_VERSION}. Upgrade xglkit to open it."
            )
        return True

    @contextmanager
    def _connect(self, mode: str) -> Iterator[sqlite3.Connection]:
        try:
            connection = sqlite3.connect(f"{self.path.as_uri()}?mode={mode}", uri=True)
            with closing(connection), connection:
                yield connection
        except sqlite3.IntegrityError as error:
            raise SessionFileError(
                f"Another process has just written to {self.path}. Nothing was recorded: try again."
            ) from error
        except sqlite3.Error as error:
            raise SessionFileError(
                f"Cannot use {self.path} as a session file: {error}. Nothing was recorded. Check "
                "that its folder exists and is writable, and that it is a session or a new name."
            ) from error


def is_database(path: Path) -> bool:
    """Tell whether a file starts as every session file does."""
    with path.open("rb") as file:
        return file.read(16) == b"SQLite format 3\0"
