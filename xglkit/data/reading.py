"""Reading a delimited file as people save it."""

import csv
import gzip
import io
import zlib
from collections import Counter
from itertools import islice
from pathlib import Path

import pandas as pd

from xglkit.core.errors import InputError, unknown

MOST_CHARACTERS = 2**31 - 1


def read_cells(path: Path) -> pd.DataFrame:
    """Read a CSV or TSV file, gzipped or not, as text. The index is each row's line number.

    The separator is found from the file. A title above the header, empty rows and empty unnamed
    columns are left out.
    """
    text = _read_text(path)
    csv.field_size_limit(max(csv.field_size_limit(), MOST_CHARACTERS))
    separator = max(",;\t|", key=lambda each: _evenness(text, each))
    records = _records(text, separator, path)
    if len(records) < 2:
        raise InputError(f"{path} has no rows under its header.")

    filled = {line: sum(map(bool, cells)) for line, cells in islice(records.items(), 50)}
    header_line = next(line for line, n in filled.items() if n > max(filled.values()) / 2)
    header = records[header_line]
    # Exports that are joined end to end repeat their header.
    rows = {
        line: cells for line, cells in records.items() if line > header_line and cells != header
    }
    for line, cells in rows.items():
        if any(cells[len(header) :]):
            raise InputError(
                f"Line {line} of {path} has {len(cells)} cells, but the header on line "
                f"{header_line} has {len(header)}. Quote the values that hold {separator!r}."
            )
    padded = [(cells + [""] * len(header))[: len(header)] for cells in rows.values()]
    table = pd.DataFrame(padded, index=list(rows), columns=header, dtype="str")
    # A column without a name is empty padding, or the index that pandas writes by default.
    table = table.loc[:, table.columns != ""]
    if table.columns.has_duplicates:
        name = table.columns[table.columns.duplicated()][0]
        raise InputError(f"{path} has two columns named {name!r}. Rename one.")
    return table


def find_column(table: pd.DataFrame, name: str) -> str:
    """Return the column that a person means, whatever its letter case."""
    if name in table.columns:
        return name
    matches = [each for each in table.columns if each.casefold() == name.strip().casefold()]
    if len(matches) != 1:
        raise unknown("column", name, table.columns)
    return matches[0]


def _read_text(path: Path) -> str:
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        with opener(path, "rt", encoding="utf-8-sig") as file:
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
    widths = Counter(len(cells) for cells in islice(reader, 200) if len(cells) > 1)
    return max(((times, width) for width, times in widths.items()), default=(0, 0))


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
