"""From a file or a folder of images to a pool and its starting labels."""

from collections.abc import Mapping, Sequence
from itertools import product
from pathlib import Path

import pandas as pd

from xglkit.core.data import Data
from xglkit.core.errors import InputError, unknown
from xglkit.core.limits import MOST_CLASSES
from xglkit.core.source import KINDS
from xglkit.data.brought import frame_as_pandas_reads
from xglkit.data.cells import Converter, as_labels, unified
from xglkit.data.folders import read_images
from xglkit.data.kinds import Guess, guess_kinds
from xglkit.data.reading import as_cells, find_column, read_original
from xglkit.data.table import Table
from xglkit.data.text import Text


class DataFile:
    """A table, or a folder of images, that has been read but whose columns have no kinds yet.

    A folder is a table of each image's ``file`` and the ``folder`` that it lies in.

    Attributes
    ----------
    original : DataFrame
        The values as the file has them.
    cells : DataFrame
        The same as text.
    images : Images or None
    sizes : tuple of int
        How many rows it had each time that a session took it in. The spellings chosen then stay.
    """

    def __init__(self, path: Path):
        self.path = path
        self.sizes: tuple[int, ...] = ()
        self.images = read_images(path) if path.is_dir() else None
        if self.images is None:
            self.original = read_original(path)
        else:
            files = pd.Series(self.images.names)
            folders = files.str.extract("^(.*?)/", expand=False).fillna("")
            self.original = pd.DataFrame({"file": files, "folder": folders})
        self.cells = as_cells(self.original)
        self.converter = Converter(self.cells)

    def guess(self) -> dict[str, Guess]:
        """Guess the kind of each column."""
        if self.images is None:
            return guess_kinds(self.converter)
        note = "If each subfolder is a class, use it as the label."
        return {"folder": Guess("ignore", note)} if any(self.cells["folder"]) else {}

    def named_kinds(
        self, label: str | None, text: Sequence[str], ignore: Sequence[str]
    ) -> dict[str, str]:
        """Return the kinds of the columns that a person has named on the command line."""
        named: dict[str, str] = {}
        by_kind = {"label": [label] if label else [], "text": text, "ignore": ignore}
        for kind, names in by_kind.items():
            for name in (find_column(self.cells, name) for name in names):
                if named.setdefault(name, kind) != kind:
                    raise InputError(f"{name!r} is given as --{named[name]} and as --{kind} too.")
        return named

    def data(self, kinds: Mapping[str, str], as_pandas_reads: bool = False) -> Data:
        """Return the pool that columns of these kinds make."""
        self._check(kinds)
        data = self.images or pool_of(
            self.original, kinds, as_pandas_reads, self.sizes, self.converter
        )
        data.original = self.original
        return data

    def labels(self, kinds: Mapping[str, str]) -> dict[int, str]:
        """Return the labels that the file has already, by row."""
        name = next((name for name, kind in kinds.items() if kind == "label"), None)
        if name is None:
            return {}
        labels = as_labels(self.cells[name].reset_index(drop=True))
        if (n_classes := labels.nunique()) > min(MOST_CLASSES, max(len(labels) / 2, 20)):
            raise InputError(
                f"The column {name!r} has {n_classes:,} different values in {len(labels):,} cells. "
                f"A column of labels has up to {MOST_CLASSES:,} classes that repeat."
            )
        return labels.to_dict()

    def _check(self, kinds: Mapping[str, str]) -> None:
        for name, kind in kinds.items():
            if kind not in KINDS:
                raise unknown("kind of column", kind, KINDS)
            if name not in self.cells.columns and kind != "ignore":
                raise InputError(f"{self.path} has no column {name!r}. Was it renamed or removed?")
        if len(labelled := [name for name, kind in kinds.items() if kind == "label"]) > 1:
            raise InputError(f"Only one column can be the label; got {' and '.join(labelled)}.")


def pool_of(
    original: pd.DataFrame,
    kinds: Mapping[str, str],
    as_pandas_reads: bool,
    sizes: Sequence[int] = (),
    converter: Converter | None = None,
) -> Data:
    """Return the pool that a table's columns make, given their kinds.

    A converter of the same table saves reading its numbers again.
    """
    used = {name: kind for name, kind in kinds.items() if kind not in ("label", "ignore")}
    if not used:
        raise InputError("No column is left to learn from. Give at least one a type.")
    if missing := [name for name in used if name not in original]:
        raise InputError(f"The data has no column {missing[0]!r}. Was it renamed or removed?")
    if list(used.values()) == ["text"]:
        [name] = used
        return Text(as_cells(original[[name]])[name].to_numpy(), name)
    texts = [name for name, kind in used.items() if kind == "text"]
    if as_pandas_reads:
        return Table(frame_as_pandas_reads(original, used), text=texts)
    converter = converter or Converter(as_cells(original))
    cells = converter.cells
    levels: dict[str, list[str]] = {name: [] for name in used if used[name] == "category"}
    for size, name in product((size for size in sizes if size < len(cells)), levels):
        levels[name] = unified(cells[name].head(size), levels[name]).unique().tolist()
    return Table(converter.frame(used, levels), text=texts)
