"""Reading Excel workbooks."""

import zipfile
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError

from xglkit._utils.errors import InputError
from xglkit._utils.limits import MOST_BYTES, SAMPLE, check_limit
from xglkit.io.formats import spell


def read_sheet(path: Path) -> dict[int, list[Any]]:
    """Return the rows that are not empty in the largest visible sheet, by their number."""
    from openpyxl import load_workbook  # slow to import

    try:
        with path.open("rb") as file:
            size = sum(member.file_size for member in zipfile.ZipFile(file).infolist())
            check_limit(size, MOST_BYTES, path, "bytes once unpacked", SAMPLE)
            sheets = load_workbook(file, read_only=True, data_only=True).worksheets
            visible = (_rows(sheet) for sheet in sheets if sheet.sheet_state == "visible")
            return max(visible, key=len, default={})
    except InputError:
        raise
    except (OSError, KeyError, ValueError, ParseError, zipfile.BadZipFile) as error:
        raise InputError(
            f"Cannot read {path} as an Excel workbook: {error}. Save it as .xlsx, with no password."
        ) from error


def _rows(sheet: Any) -> dict[int, list[Any]]:
    sheet.reset_dimensions()  # some programs save wrong ones
    rows = enumerate(sheet.iter_rows(values_only=True), 1)
    return {line: list(row) for line, row in rows if any(map(spell, row))}
