"""From a file or a folder of images to a pool and its starting labels."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from xglkit._utils.errors import InputError, unknown
from xglkit._utils.limits import MOST_CLASSES
from xglkit._utils.plugins import load
from xglkit.core.events import Source
from xglkit.data.base import Data
from xglkit.data.table.base import Table
from xglkit.data.text.base import Text
from xglkit.io.image_folder import read_images
from xglkit.io.parsing import Converter, as_labels, unified
from xglkit.io.pretrained import frame_as_pandas_reads
from xglkit.io.reading import as_cells, find_column, read_original
from xglkit.io.row_keys import RowKeys
from xglkit.io.schema import COLUMN_KINDS, Guess, columns_of, guess_kinds

#: The commonest levels of a category, whose spelling a session saves.
MOST_LEVELS_SAVED = 1000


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
    """

    def __init__(self, path: Path, image_shape: tuple[int, ...] | None = None, embed: bool = False):
        self.path = path
        self.images = read_images(path, image_shape, embed) if path.is_dir() else None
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

    def data(self, source: Source) -> Data:
        """Return the pool that the file makes when it is read as a source says."""
        self._check(source.columns)
        data = self.images or self._pool(source)
        # With the labels in, a search for "spam" would find all the rows labelled so.
        data.searchable = self.original.drop(columns=columns_of(source.columns, "label"))
        return data

    def completed(self, source: Source, sizes: Sequence[int] = ()) -> Source:
        """Add to a source the size of the images, and the commonest spelling of each new level.

        A session of format 1 or 2 saved no spellings. They are those that were commonest when the
        file had each of `sizes` rows.
        """
        self._check(source.columns)
        found = {}
        for name in [] if source.as_pandas_reads else columns_of(source.columns, "category"):
            cells, known = self.cells[name], source.levels.get(name, ())
            for size in [*(() if known else sizes), len(cells)]:
                spelt = unified(cells.head(size), known).value_counts().index.drop("", "ignore")
                known = tuple(dict.fromkeys([*known, *spelt[:MOST_LEVELS_SAVED]]))
            found[name] = known
        shape = self.images.X.shape[1:] if self.images else None
        return replace(source, levels=found, image_shape=shape)

    def keys(self, source: Source) -> RowKeys:
        """Return what tells each row from the others."""
        if self.images:
            return RowKeys.of([self.cells["file"]], [])
        unused = columns_of(source.columns, "label", "ignore")
        used = [
            self.converter.convert(name, kind)
            for name, kind in source.columns.items()
            if name not in unused
        ]
        return RowKeys.of(used, [self.cells[name] for name in unused if name in self.cells])

    def labels(self, kinds: Mapping[str, str]) -> dict[int, str]:
        """Return the labels that the file has already, by row."""
        name = next(iter(columns_of(kinds, "label")), None)
        if name is None:
            return {}
        labels = as_labels(self.cells[name].reset_index(drop=True))
        if (n_classes := labels.nunique()) > min(MOST_CLASSES, max(len(labels) / 2, 20)):
            raise InputError(
                f"The column {name!r} has {n_classes:,} different values in {len(labels):,} cells. "
                f"A column of labels has up to {MOST_CLASSES:,} classes that repeat."
            )
        return labels.to_dict()

    def _pool(self, source: Source) -> Data:
        used = {n: kind for n, kind in source.columns.items() if kind not in ("label", "ignore")}
        if not used:
            raise InputError("No column is left to learn from. Give at least one a type.")
        is_text = list(used.values()) == ["text"]
        if source.as_pandas_reads and not is_text:
            frame = frame_as_pandas_reads(self.original, used)
        else:
            frame = self.converter.frame(used, source.levels)
        if source.data_type:
            return load(source.data_type, Data).from_frame(frame.reset_index(drop=True))
        return Text.from_frame(frame) if is_text else Table(frame, text=columns_of(used, "text"))

    def _check(self, kinds: Mapping[str, str]) -> None:
        for name, kind in kinds.items():
            if kind not in COLUMN_KINDS:
                raise unknown("kind of column", kind, COLUMN_KINDS)
            if name not in self.cells.columns and kind != "ignore":
                raise InputError(f"{self.path} has no column {name!r}. Was it renamed or removed?")
        if len(labelled := columns_of(kinds, "label")) > 1:
            raise InputError(f"Only one column can be the label; got {' and '.join(labelled)}.")
