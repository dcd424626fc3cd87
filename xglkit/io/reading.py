"""Reading a table as people save it."""

from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from xglkit._utils.errors import InputError, unknown
from xglkit._utils.limits import MOST_COLUMNS, check_limit
from xglkit.io import csv
from xglkit.io.formats import parse_json_lines, read_parquet, spell
from xglkit.io.header import table_of
from xglkit.io.workbook import read_sheet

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


def read_cells(path: Path) -> pd.DataFrame:
    """Read a table as text, so that every format gets its types in the same way."""
    return as_cells(read_original(path))


def read_original(path: Path) -> pd.DataFrame:
    """Read a CSV, TSV, Excel, Parquet or JSON Lines file. The index is each row's line number.

    Text may be gzipped, and its separator is found from the file. A title above the header, empty
    rows, unnamed columns and a last row of totals are left out.
    """
    if path.suffix.lower() in (".xls", ".xlsb", ".ods", ".numbers"):
        raise InputError(f"Cannot read {path.suffix} files. Save {path} as .xlsx or 'CSV UTF-8'.")
    match format_of(path):
        case ".xlsx":
            table = table_of(read_sheet(path).items(), path, "Give every column a name.", _objects)
        case ".parquet":
            table = read_parquet(path)
        case ".jsonl":
            with csv.opened(path) as file:
                table = parse_json_lines(csv.lines(file, path), path)
        case _:
            table = _read_delimited(path)
    check_limit(table.shape[1], MOST_COLUMNS, path, "columns", "Leave some out.")
    if table.empty:
        raise InputError(f"{path} has no rows under its header.")
    if table.columns.has_duplicates:
        name = table.columns[table.columns.duplicated()][0]
        raise InputError(f"{path} has two columns named {name!r}. Rename one.")
    return table


def as_cells(table: pd.DataFrame) -> pd.DataFrame:
    """Return a table with each value as a CSV file would hold it."""
    if "separator" in table.attrs:
        return table
    spelt = {name: list(map(spell, values.tolist())) for name, values in table.items()}
    return pd.DataFrame(spelt, index=table.index, dtype="str")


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


def _read_delimited(path: Path, quoted: bool = True) -> pd.DataFrame:
    with csv.opened(path) as file:
        separator = csv.separator_of(file)
        records = csv.records(file, separator, path, quoted)
        try:
            table = table_of(records, path, f"Quote the values that hold {separator!r}.", _strings)
        except csv.StrayQuoteError:
            if separator != "\t":
                raise
            return _read_delimited(path, quoted=False)  # most programs write TSV as it is
        # So that a copy can be written which opens in the same way.
        table.attrs = {"separator": separator, "byte_order_mark": file.encoding != "utf-8"}
    return table


def _objects(rows: list[list[Any]]) -> pd.DataFrame:
    return pd.DataFrame(rows, dtype=object)


def _strings(rows: list[list[Any]]) -> pd.DataFrame:
    """Pack cells into Arrow's strings, which take a fifth of the memory of Python's."""
    cells = pa.array(rows, pa.list_(pa.large_string())).flatten().fill_null("")
    cells, width = pc.utf8_trim_whitespace(cells), len(rows[0])
    return pd.DataFrame({j: pd.array(cells[j::width], dtype="str") for j in range(width)})
