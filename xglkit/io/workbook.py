"""Reading a sheet of an Excel workbook as a person sees it."""

import io
import zipfile
from collections.abc import Collection
from dataclasses import replace
from decimal import Decimal
from itertools import islice
from math import prod
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from xglkit._utils.errors import InputError, unknown
from xglkit._utils.limits import MOST_BYTES, MOST_CELLS, SAMPLE, check_limit
from xglkit.core.events import Layout
from xglkit.data.table.encoding import folded
from xglkit.io import xlsx
from xglkit.io.header import N_FIRST, header_of
from xglkit.io.values import spell

Lines = dict[int, list[Any]]

#: A sheet with fewer lines is taken for a cover, if another has more.
LEAST_LINES = 10


def read_sheet(
    content: bytes, path: Path, layout: Layout, wanted: Collection[str]
) -> tuple[Lines, Layout, list[str]]:
    """Return a sheet's lines that are not empty, the layout with its name, and notes.

    Unless the layout names it, it is the first sheet that has a table with the `wanted` columns.
    """
    try:
        archive = zipfile.ZipFile(io.BytesIO(content))
        size = sum(member.file_size for member in archive.infolist())
        check_limit(size, MOST_BYTES, path, "bytes once unpacked", SAMPLE)
        if layout.first_release:
            name, lines = _largest_sheet(content)
            return lines, replace(layout, sheet=name), []
        book = _Book(archive, CalamineWorkbook.from_filelike(io.BytesIO(content)), path)
        name = book.choose(layout.sheet, wanted)
        others = ", ".join(repr(each) for each in book.visible if each != name)
        notes = [f"The sheet is {name!r}. --sheet chooses another: {others}."] if others else []
        return book.as_shown(name, layout), replace(layout, sheet=name), notes
    except InputError:
        raise
    except (KeyError, ValueError, StopIteration, ParseError, CalamineError, zipfile.error) as error:
        raise InputError(
            f"Cannot read {path} as an Excel workbook: {error}. Save it as .xlsx, with no password."
        ) from error


class _Book:
    """A workbook whose sheets are read when they are needed."""

    def __init__(self, archive: zipfile.ZipFile, book: Any, path: Path):
        self._archive, self._book, self._path = archive, book, path
        sheets = [each for each in book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
        self._names = [each.name for each in sheets]
        self.visible = [each.name for each in sheets if each.visible == SheetVisibleEnum.Visible]
        self._read: dict[str, tuple[Lines, Any, str]] = {}

    def choose(self, name: str | None, wanted: Collection[str]) -> str:
        if found := [each for each in self._names if name and folded(each) == folded(name)]:
            return found[0]
        if name is not None and not wanted:
            raise unknown("sheet", name, self._names)

        def suitability(sheet: str) -> tuple[int, int]:
            lines = self._sheet(sheet)[0]
            top = {folded(spell(cell)) for row in islice(lines.values(), 50) for cell in row}
            return sum(folded(each) in top for each in wanted), min(len(lines), LEAST_LINES)

        best = (len(wanted), LEAST_LINES)
        first = next((each for each in self.visible if suitability(each) == best), None)
        return first or max(self.visible, key=suitability)

    def as_shown(self, name: str, layout: Layout) -> Lines:
        """Return lines with percentages and codes as text, and merged cells filled in."""
        lines, merged, xml = self._sheet(name)
        for line, column, code in xlsx.telling_formats(self._archive, xml):
            row = lines.get(line, [])
            if column < len(row) and type(value := row[column]) in (int, float):
                percent = f"{(Decimal(repr(value)) * 100).normalize():f}%"
                row[column] = percent if "%" in code else spell(value).zfill(len(code))
        if merged and lines:
            header = header_of(dict(islice(lines.items(), N_FIRST)), self._path, layout)
            for (top, left), (bottom, right) in merged:
                _fill(lines, header, range(top + 1, bottom + 2), range(left, right + 1))
        return lines

    def _sheet(self, name: str) -> tuple[Lines, Any, str]:
        if name not in self._read:
            xml = self._archive.read(xlsx.sheet_part(self._archive, name)).decode()
            way_out = "Clear any stray cell far from the table."
            check_limit(prod(xlsx.extent(xml)), MOST_CELLS, f"The sheet {name!r}", "cells", way_out)
            sheet = self._book.get_sheet_by_name(name, load_merged_cells=True)
            rows = enumerate(sheet.to_python(skip_empty_area=False), 1)
            lines = {line: list(map(_value, row)) for line, row in rows if any(map(spell, row))}
            self._read[name] = lines, sheet.merged_cell_ranges, xml
        return self._read[name]


def _value(cell: Any) -> Any:
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < 1e21:
        return int(cell)
    return None if cell == "" else cell


def _fill(lines: Lines, header: int, rows: range, columns: range) -> None:
    """Copy the value of a merged cell to all that it covers. Each name in the header differs."""
    if rows[0] not in lines or columns[0] >= len(lines[rows[0]]):
        return
    value = lines[rows[0]][columns[0]]
    for line in (each for each in rows if each >= header and each in lines):
        for nth, column in enumerate(range(columns[0], min(columns[-1] + 1, len(lines[line]))), 1):
            lines[line][column] = f"{value} {nth}" if line == header and nth > 1 else value


def _largest_sheet(content: bytes) -> tuple[str, Lines]:
    from openpyxl import load_workbook  # slow to import

    def lines(sheet: Any) -> tuple[str, Lines]:
        sheet.reset_dimensions()  # some programs save wrong ones
        rows = enumerate(sheet.iter_rows(values_only=True), 1)
        return sheet.title, {line: list(row) for line, row in rows if any(map(spell, row))}

    sheets = load_workbook(io.BytesIO(content), read_only=True, data_only=True).worksheets
    visible = (lines(sheet) for sheet in sheets if sheet.sheet_state == "visible")
    return max(visible, key=lambda each: len(each[1]))
