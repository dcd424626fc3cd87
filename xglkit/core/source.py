"""Where a pool was read from."""

from dataclasses import dataclass
from pathlib import Path

from xglkit.core.records import Record

#: What a column of a file can be to a session.
KINDS = ("number", "date", "category", "text", "label", "ignore")


@dataclass(frozen=True)
class Source(Record):
    """A data file or a folder of images, and how to read it again in the same way.

    Attributes
    ----------
    path : str
        Relative to the folder of the session file, so that the two can move together.
    columns : dict of str to str
        The kind of each column, one of `KINDS`.
    model : str or None
        The file of the trained model that the session started from, relative in the same way.
    model_digest : str
        The SHA-256 of that file.
    as_pandas_reads : bool
        Whether categories are left as pandas reads them, for a model that was trained elsewhere.
    updates : tuple of str
        The names of the updates that the session has beside the default ones.
    embedder : str or None
        The transformer that embeds texts: its name on the hub, or a folder, relative as above.
    network : bool
        Whether the model is the ready-made neural network for the data.
    """

    path: str
    columns: dict[str, str]
    model: str | None = None
    model_digest: str = ""
    as_pandas_reads: bool = False
    updates: tuple[str, ...] = ()
    embedder: str | None = None
    network: bool = False

    def locate(self, session: Path, file: str | None = None) -> Path:
        """Return where the data is, or another file named here, given where the session is."""
        return (session.resolve().parent / (file or self.path)).resolve()
