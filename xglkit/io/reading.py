"""Reading a table as people save it."""

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from xglkit._utils.errors import InputError, check_count, unknown
from xglkit._utils.limits import MOST_BYTES, MOST_CHARACTERS, MOST_COLUMNS, check_limit
from xglkit.core.events import Layout
from xglkit.io import csv
from xglkit.io.formats import listed, parse_json, read_parquet
from xglkit.io.formulas import is_guarded, unguarded
from xglkit.io.header import table_of
from xglkit.io.parsing import Converter
from xglkit.io.values import spell
from xglkit.io.workbook import read_sheet

#: A letter may well have this many lines with one comma each.
FEW_LINES = 3
#: The format that a suffix stands for. A file with any other is read as delimited text.
FORMATS = {
    ".csv": ".csv",
    ".tsv": ".tsv",
    ".xlsx": ".xlsx",
    ".xlsm": ".xlsx",
    ".parquet": ".parquet",
    ".pq": ".parquet",
    ".jsonl": ".jsonl",
    ".ndjson": ".jsonl",
    ".json": ".jsonl",
}


@dataclass(frozen=True, eq=False)
class TableFile:
    """A table that has been read.

    Attributes
    ----------
    path : Path
    original : DataFrame
        The values as the file has them. The index is each row's line.
    layout : Layout
        As it was found.
    headings : dict of str to (int, str)
        Each column's position in a line, and its heading as the file has it.
    notes : list of str
        What was decided or left out, for a person to check.
    content : bytes
        The whole of a workbook, so that it can be given back.
    """

    path: Path
    original: pd.DataFrame
    layout: Layout
    headings: dict[str, tuple[int, str]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    content: bytes = field(default=b"", repr=False)

    @cached_property
    def cells(self) -> pd.DataFrame:
        """Each value as text, so that every format gets its types in the same way."""
        if self.layout.separator:
            return self._trimmed()

        def spelt(value: Any) -> str:
            labels = None if self.layout.first_release else listed(value)
            return spell(value if labels is None or labels[1:] else next(iter(labels), ""))

        columns = {name: list(map(spelt, each.tolist())) for name, each in self.original.items()}
        return pd.DataFrame(columns, index=self.original.index, dtype="str")

    @cached_property
    def converter(self) -> Converter:
        """What gives the cells their types."""
        layout, floats = self.layout, set()
        if not layout.separator and not layout.first_release:
            columns = self.original.items()
            floats = {n for n, each in columns if {float, Decimal} & set(map(type, each.tolist()))}
        return Converter(self.cells, floats, layout.separator or "", layout.first_release)

    @cached_property
    def own_columns(self) -> tuple[str, ...]:
        """The columns of labels, confidence and source, if xglkit wrote this file."""
        return _own_columns(self.original)

    def _trimmed(self) -> pd.DataFrame:
        columns = {name: pa.array(cells.array) for name, cells in self.original.items()}
        trimmed = {name: pc.utf8_trim_whitespace(each) for name, each in columns.items()}
        changed = {n: each for n, each in trimmed.items() if not each.equals(columns[n])}
        cells = self.original.copy(deep=False)
        for name, each in changed.items():
            cells[name] = pd.array(each, dtype="str")
        return cells


def read_cells(path: Path) -> pd.DataFrame:
    """Read a table as text."""
    return read_table(path, Layout()).cells


def read_table(path: Path, layout: Layout, wanted: Collection[str] = ()) -> TableFile:
    """Read a CSV, TSV, Excel, Parquet or JSON file. `wanted` columns help to choose a sheet."""
    if path.suffix.lower() in (".xls", ".xlsb", ".ods", ".numbers"):
        raise InputError(f"Cannot read {path.suffix} files. Save {path} as .xlsx or 'CSV UTF-8'.")
    typed = replace(layout, separator=None)
    match format_of(path):
        case ".xlsx":
            content = path.read_bytes() if path.is_file() else b""
            lines, typed, notes = read_sheet(content, path, typed, wanted)
            found = table_of(lines.items(), path, typed, "Give every column a name.", _objects)
            typed = replace(typed, header=found.header)
            file = TableFile(path, found.table, typed, found.headings, notes + found.notes, content)
        case ".parquet":
            file = TableFile(path, read_parquet(path), typed)
        case ".jsonl":
            # An array is often written on one line.
            longest = MOST_BYTES if ".json" in path.suffixes else csv.LONGEST_LINE
            with csv.opened(path, layout.encoding) as text:
                file = TableFile(path, parse_json(csv.lines(text, path, longest), path), typed)
        case _:
            file = _read_delimited(path, layout)
    table = file.original
    check_limit(table.shape[1], MOST_COLUMNS, path, "columns", "Leave some out.")
    if table.empty:
        raise InputError(f"{path} has no rows under its header.")
    if table.columns.has_duplicates:
        name = table.columns[table.columns.duplicated()][0]
        raise InputError(f"{path} has two columns named {name!r}. Rename one.")
    return file


def named_layout(layout: Layout, **named: Any) -> Layout:
    """Return a layout with the options that a person has given, which are those not None."""
    layout = replace(layout, **{name: each for name, each in named.items() if each is not None})
    if layout.separator in ("tab", r"\t"):
        layout = replace(layout, separator="\t")
    if layout.separator is not None and (len(layout.separator) != 1 or layout.separator in '"\r\n'):
        raise InputError(f"A separator is one character, or 'tab'; got {layout.separator!r}.")
    if layout.header is not None:
        check_count("header", layout.header)
    return layout


def format_of(path: Path) -> str | None:
    """Return the usual suffix of a file's format, if its own suffix names one."""
    return FORMATS.get(Path(path.name.lower().removesuffix(".gz")).suffix)


def find_column(table: pd.DataFrame, name: str) -> str:
    """Return the column that a person means, whatever its letter case."""
    if name in table.columns:
        return name
    matches = [each for each in table.columns if each.casefold() == name.strip().casefold()]
    if len(matches) != 1:
        raise unknown("column", name, table.columns)
    return matches[0]


def _read_delimited(path: Path, layout: Layout, quoted: bool = True) -> TableFile:
    notes = []

    def checked(records: Iterable[tuple[int, list[str]]]) -> Iterator[tuple[int, list[str]]]:
        for line, cells in records:
            if n_lines := csv.swallowed_rows(cells, separator):
                if separator == "\t":
                    raise csv.StrayQuoteError
                if n_lines > FEW_LINES:
                    notes.append(f"Quotes make one row of the {n_lines} lines from line {line}.")
            yield line, cells

    with csv.opened(path, layout.encoding) as file:
        head = file.read(MOST_CHARACTERS)
        file.seek(0)
        separator = layout.separator or csv.separator_of(head, layout.first_release)
        # Spaces are kept, unless they stand before an opening quote.
        padded = layout.first_release or bool(re.search(f'{re.escape(separator)} +"(?!")', head))
        records = csv.records(file, separator, path, quoted, padded)
        advice = f"Quote the values that hold {separator!r}, or name another --separator."
        try:
            records = records if layout.first_release else checked(records)
            found = table_of(records, path, layout, advice, _strings)
        except csv.StrayQuoteError:
            if separator != "\t":
                raise
            return _read_delimited(path, layout, quoted=False)  # most programs write TSV as it is
        encoding = file.encoding
    if not csv.is_unicode(encoding):
        notes.append(f"The encoding is {encoding}. If letters look wrong, name it with --encoding.")
    table = found.table
    if _own_columns(table) and not layout.first_release:
        table = table.apply(unguarded).rename(columns=lambda n: n[1:] if is_guarded(n) else n)
    separator = separator.replace(csv.NO_SEPARATOR, ",")
    layout = replace(layout, encoding=encoding, separator=separator, header=found.header)
    return TableFile(path, table, layout, found.headings, notes[:3] + found.notes)


def _own_columns(table: pd.DataFrame) -> tuple[str, ...]:
    for prefix in ("xglkit_xglkit_", "xglkit_", ""):
        names = tuple(prefix + name for name in ("label", "confidence", "source"))
        if set(names) <= set(table.columns) and table.columns.is_unique:
            sources, confidence = table[names[2]], table[names[1]].head(100).map(spell)
            is_share = confidence.astype("str").str.fullmatch("|[01]([.,][0-9]+)?").all()
            if is_share and (prefix or sources.isin(["person", "model", "rule"]).any()):
                return names
    return ()


def _objects(rows: list[list[Any]]) -> pd.DataFrame:
    return pd.DataFrame(rows, dtype=object)


def _strings(rows: list[list[Any]]) -> pd.DataFrame:
    """Pack cells into Arrow's strings, which take a fifth of the memory of Python's."""
    cells = pa.array(rows, pa.list_(pa.large_string())).flatten().fill_null("")
    width = len(rows[0])
    return pd.DataFrame({j: pd.array(cells[j::width], dtype="str") for j in range(width)})
