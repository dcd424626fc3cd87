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
    """

    path: str
    columns: dict[str, str]

    def locate(self, session: Path) -> Path:
        """Return where the data is, given where the session file is."""
        return (session.resolve().parent / self.path).resolve()
