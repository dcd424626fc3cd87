"""Writing a table in the formats that are read."""

import io
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pandas as pd

from xglkit.core.errors import InputError, unknown
from xglkit.core.files import as_csv
from xglkit.data.reading import format_of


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
        ".jsonl": lambda: _json_lines(table),
    }
    if suffix.lower() not in writers:
        raise unknown("kind of file", suffix, writers)
    try:
        return writers[suffix.lower()]()
    except (TypeError, ValueError) as error:
        raise InputError(
            f"A {suffix} file cannot hold these values: {error}. Use .jsonl."
        ) from error


def _delimited(table: pd.DataFrame, separator: str) -> bytes:
    cells = table.head(1000).select_dtypes("str").stack().astype("str")
    if separator == ";" and cells.str.fullmatch("-?[0-9.]+,[0-9]+").any():
        # A spreadsheet that expects decimal commas would misread a point.
        floats = table.select_dtypes(float).map(lambda x: str(x).replace(".", ","), "ignore")
        table = table.assign(**floats)
    mark = "\ufeff" if table.attrs.get("byte_order_mark") else ""
    return (mark + as_csv(table, separator)).encode()


def _json_lines(table: pd.DataFrame) -> bytes:
    records = table.astype(object).where(table.notna(), None).to_dict("records")
    return "".join(f"{json.dumps(each, default=str)}\n" for each in records).encode()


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
