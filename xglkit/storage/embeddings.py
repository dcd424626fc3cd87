"""Embeddings, kept on disk so that no run repeats another's work."""

import hashlib
import os
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import numpy as np
from platformdirs import user_cache_path

#: About 800 MB for the default embedding of texts. Beyond it, the oldest go.
MOST_STORED = 1_000_000


class EmbeddingStore:
    """One model's vectors, each under the hash of what was embedded.

    It only saves time, so a file that cannot be read or written counts as an empty one.

    Parameters
    ----------
    model : str
        Whatever tells the model from others, such as its name and revision.
    """

    def __init__(self, model: str):
        self._name = f"{hashlib.sha256(model.encode()).hexdigest()[:16]}.sqlite"

    def read(self, keys: Iterable[bytes]) -> dict[bytes, np.ndarray]:
        """Return the vectors that there are for these keys."""
        with suppress(sqlite3.Error, OSError), self._connection() as connection:
            query = "SELECT key, vector FROM vectors WHERE key = ?"
            found = (row for key in keys for row in connection.execute(query, [key]))
            return {key: np.frombuffer(vector, "<f2") for key, vector in found}
        return {}

    def write(self, vectors: Mapping[bytes, np.ndarray]) -> None:
        """Keep some vectors."""
        rows = ((key, vector.astype("<f2").tobytes()) for key, vector in vectors.items())
        with suppress(sqlite3.Error, OSError), self._connection() as connection:
            connection.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", rows)
            connection.execute(
                "DELETE FROM vectors WHERE rowid <= (SELECT max(rowid) FROM vectors) - ?",
                [MOST_STORED],
            )

    @contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        folder = Path(os.environ.get("XGLKIT_CACHE") or user_cache_path("xglkit")) / "embeddings"
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)  # a vector gives much of a text away
        with closing(sqlite3.connect(folder / self._name)) as connection, connection:
            connection.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB UNIQUE, vector BLOB)")
            yield connection
