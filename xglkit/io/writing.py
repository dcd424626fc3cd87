"""Writing a table in the formats that are read."""

import io
import json
import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from xglkit._utils.errors import InputError, unknown
from xglkit._utils.files import write_whole
from xglkit.io.reading import format_of

#: The cells that are held as objects while a table is written.
CELLS_AT_ONCE = 2_000_000
# What starts like a formula, unless it is only a number or a dash.
_FORMULA = re.compile(r"[=@\t\r]|[+-](?![-$€£]?[0-9., ]*(?:[eE][+-]?[0-9]+|[$€£%])?\Z)")


def suffix_for(path: Path) -> str:
    """Return the suffix for a table that is to be in the format of this file."""
    return format_of(path) or ".csv"


def table_file(table: pd.DataFrame, suffix: str) -> bytes:
    """Return the content of a file with this suffix. Text stays text in a spreadsheet."""
    writers: dict[str, Callable[[], bytes]] = {
        ".csv": lambda: _delimited(table, table.attrs.get("separator", ",")),
        ".tsv": lambda: _delimited(table, "\t"),
        ".xlsx": lambda: _workbook(table),
        ".parquet": lambda: table.to_parquet(index=False),
        ".jsonl": lambda: json_lines(_records(table)),
    }
    if suffix.lower() not in writers:
        raise unknown("kind of file", suffix, writers)
    try:
        return writers[suffix.lower()]()
    except (TypeError, ValueError) as error:
        raise InputError(
            f"A {suffix} file cannot hold these values: {error}. Use .jsonl."
        ) from error


def write_table(path: Path, table: pd.DataFrame) -> None:
    """Write a CSV file in which a spreadsheet will not take any text for a formula."""
    write_whole(path, as_csv(table))


def as_csv(table: pd.DataFrame, separator: str = ",") -> str:
    """Return a table as CSV, with an apostrophe before each text that looks like a formula."""

    def as_text(cell: object) -> object:
        return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell

    def column(cells: pd.Series) -> pd.Series:
        if cells.dtype.kind in "biuf":
            return cells
        if cells.dtype == "str":  # Arrow rules out nearly all cells, and far faster
            is_suspect = cells.str.match(r"[=@\t\r]|[+-].*[^0-9.]").to_numpy()
            if not is_suspect.any():
                return cells
            written = cells.copy()
            written[is_suspect] = [as_text(cell) for cell in cells[is_suspect]]
            return written
        # As objects, or whole numbers with gaps would turn into floats.
        return pd.Series(np.frompyfunc(as_text, 1, 1)(cells.to_numpy(object)), cells.index, object)

    safe = pd.DataFrame({i: column(cells) for i, (_, cells) in enumerate(table.items())})
    header = [as_text(name) for name in table.columns]
    # pandas would write a wide table 50 rows at a time, and spend its time slicing the columns.
    n_rows = CELLS_AT_ONCE // (len(header) + 1)
    return safe.to_csv(
        sep=separator, header=header, index=False, lineterminator="\n", chunksize=n_rows
    )


def _delimited(table: pd.DataFrame, separator: str) -> bytes:
    cells = table.head(1000).select_dtypes("str").stack().astype("str")
    if separator == ";" and cells.str.fullmatch("-?[0-9.]+,[0-9]+").any():
        # A spreadsheet that expects decimal commas would misread a point.
        floats = table.select_dtypes(float).map(lambda x: str(x).replace(".", ","), "ignore")
        table = table.assign(**floats)
    mark = "\ufeff" if table.attrs.get("byte_order_mark") else ""
    return (mark + as_csv(table, separator)).encode()


def json_lines(items: Iterable[Any]) -> bytes:
    """Return a file of one JSON value a line. What JSON has no type for is written as text."""
    return "".join(f"{json.dumps(item, default=str)}\n" for item in items).encode()


def _records(table: pd.DataFrame) -> list[dict[str, Any]]:
    return table.astype(object).where(table.notna(), None).to_dict("records")


def _workbook(table: pd.DataFrame) -> bytes:
    from openpyxl import Workbook  # slow to import
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, WriteOnlyCell

    book, file = Workbook(write_only=True), io.BytesIO()
    sheet = book.create_sheet("labelled")

    def cell(value: Any) -> Any:
        if not isinstance(value, str):
            return None if pd.isna(value) is True else value
        text = WriteOnlyCell(sheet, ILLEGAL_CHARACTERS_RE.sub(" ", value))
        text.data_type = "s"  # or one that starts with "=" would be a formula
        return text

    for row in (table.columns, *table.itertuples(index=False)):
        sheet.append([cell(value) for value in row])
    book.save(file)
    return file.getvalue()
