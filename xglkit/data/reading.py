"""Reading a table as people save it."""

import csv
import gzip
import io
import zlib
from collections import Counter
from itertools import dropwhile, islice
from pathlib import Path
from typing import Any

import pandas as pd

from xglkit.core.errors import InputError, unknown
from xglkit.data.formats import parse_json_lines, read_parquet, read_sheet, spell

MOST_CHARACTERS = 2**31 - 1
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
    rows and unnamed columns are left out.
    """
    if path.suffix.lower() in (".xls", ".xlsb", ".ods", ".numbers"):
        raise InputError(f"Cannot read {path.suffix} files. Save {path} as .xlsx or 'CSV UTF-8'.")
    match format_of(path):
        case ".xlsx":
            table = _under_header(read_sheet(path), path, "Give every column a name.")
        case ".parquet":
            table = read_parquet(path)
        case ".jsonl":
            table = parse_json_lines(_read_text(path), path)
        case _:
            table = _parse_delimited(_read_text(path), path)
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


def _parse_delimited(text: str, path: Path) -> pd.DataFrame:
    csv.field_size_limit(max(csv.field_size_limit(), MOST_CHARACTERS))
    plain = text.removeprefix("\ufeff")
    separator = max(",;\t|", key=lambda each: _evenness(plain, each))
    advice = f"Quote the values that hold {separator!r}."
    table = _under_header(_records(plain, separator, path), path, advice).astype("str").fillna("")
    # So that a copy can be written which opens in the same way.
    table.attrs = {"separator": separator, "byte_order_mark": len(plain) < len(text)}
    return table


def _under_header(records: dict[int, list[Any]], path: Path, advice: str) -> pd.DataFrame:
    if not records:
        return pd.DataFrame()
    first = islice(records.items(), 50)
    filled = {line: sum(bool(spell(cell)) for cell in cells) for line, cells in first}
    header_line = next(line for line, n in filled.items() if n > max(filled.values()) / 2)
    if _is_one_column(list(map(len, records.values()))):
        header_line = min(records)
    header = list(map(spell, records[header_line]))
    # Exports that are joined end to end repeat their header.
    rows = {
        line: cells for line, cells in records.items() if line > header_line and cells != header
    }
    for line, cells in rows.items():
        if any(map(spell, cells[len(header) :])):
            raise InputError(
                f"Line {line} of {path} has {len(cells)} cells, but the header on line "
                f"{header_line} has {len(header)}. {advice}"
            )
    padded = [(cells + [None] * len(header))[: len(header)] for cells in rows.values()]
    table = pd.DataFrame(padded, index=list(rows), columns=header, dtype=object)
    # A column without a name is empty padding, or the index that pandas writes by default.
    return table.loc[:, table.columns != ""]


def _read_text(path: Path) -> str:
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        with opener(path, "rt", encoding="utf-8") as file:
            text: str = file.read(MOST_CHARACTERS)
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text. Save it as 'CSV UTF-8'.") from error
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(
            f"Cannot read {path}: {getattr(error, 'strerror', None) or error}."
        ) from error
    if len(text) == MOST_CHARACTERS:
        raise InputError(f"{path} is larger than the limit of 2 GB. Use a sample of its rows.")
    return text


def _evenness(text: str, separator: str) -> tuple[int, int]:
    """Score a separator by how many of the first rows it cuts to one width, and by that width."""
    reader = csv.reader(io.StringIO(text[:1_000_000]), delimiter=separator, skipinitialspace=True)
    widths = [len(cells) for cells in islice(reader, 200) if cells]
    if _is_one_column(widths):  # its texts hold this mark now and then
        return 0, 0
    return max(
        ((times, width) for width, times in Counter(widths).items() if width > 1), default=(0, 0)
    )


def _is_one_column(widths: list[int]) -> bool:
    """Tell whether a first row of one cell is the header, and not a title above it."""
    n_later = list(dropwhile(lambda width: width == 1, widths)).count(1)
    is_common = widths.count(1) > len(widths) / 2 or n_later > max(len(widths) / 10, 2)
    return widths[:1] == [1] and is_common


def _records(text: str, separator: str, path: Path, quoted: bool = True) -> dict[int, list[str]]:
    """Return the rows that are not empty, by the line on which they start."""
    reader = csv.reader(
        io.StringIO(text),
        delimiter=separator,
        skipinitialspace=True,
        strict=True,
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
    )
    records, line = {}, 1
    try:
        for cells in reader:
            if any(stripped := [cell.strip() for cell in cells]):
                records[line] = stripped
            line = reader.line_num + 1
    except csv.Error as error:
        if separator == "\t" and quoted:  # most programs write tab-separated text as it is
            return _records(text, separator, path, quoted=False)
        raise InputError(
            f"Line {line} of {path} has a stray quote ({error}). Remove it, or double it."
        ) from error
    return records
