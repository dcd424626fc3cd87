"""The XML inside a workbook, for what calamine does not do: number formats, and adding cells."""

import io
import posixpath
import re
import zipfile
from collections.abc import Iterator, Mapping
from typing import Any
from xml.etree import ElementTree
from xml.sax.saxutils import escape

_ROW = re.compile(r"<((?:\w+:)?)row\b([^>]*?)(?:/>|>(.*?)</\1row>)", re.DOTALL)
_CELL = re.compile(r"<((?:\w+:)?)c\b([^>]*?)(?:/>|>.*?</\1c>)", re.DOTALL)
_BUILT_IN_FORMATS = {"9": "0%", "10": "0.00%"}
#: What XML cannot hold.
ILLEGAL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def sheet_part(archive: zipfile.ZipFile, sheet: str) -> str:
    """Return the name of the file in a workbook that holds a sheet."""
    sheets = ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
    found = next(each for each in sheets if each.get("name") == sheet)
    key = next(value for name, value in found.items() if name.endswith("}id"))
    relations = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    target = next(each.attrib["Target"] for each in relations if each.get("Id") == key)
    return posixpath.normpath(posixpath.join("/xl", target)).lstrip("/")


def extent(xml: str) -> tuple[int, int]:
    """Return the lines and columns of the rectangle that holds all of a sheet's values."""
    found = re.findall(r"""<(?:\w+:)?c [^>]*?\br=["']([A-Z]+)([0-9]+)["'][^>/]*>""", xml)
    if not found:  # a cell need not say where it is
        places = [(line, column) for line, row in _rows(xml) for column, _ in _cells(row)]
        return places[-1][0] if places else 0, max((j + 1 for _, j in places), default=0)
    return int(found[-1][1]), max(map(_position, {letters for letters, _ in found})) + 1


def width(content: bytes, sheet: str) -> int:
    """Return the first column of a sheet from which all are empty."""
    archive = zipfile.ZipFile(io.BytesIO(content))
    return extent(archive.read(sheet_part(archive, sheet)).decode())[1]


def telling_formats(archive: zipfile.ZipFile, xml: str) -> Iterator[tuple[int, int, str]]:
    """Yield the line, column and format of each percentage, and each code with leading zeros."""
    if "xl/styles.xml" not in archive.namelist():
        return
    styles = ElementTree.fromstring(archive.read("xl/styles.xml"))
    own = {each.get("numFmtId"): each.get("formatCode") for each in styles.iterfind(".//{*}numFmt")}
    codes = (
        (own | _BUILT_IN_FORMATS).get(each.get("numFmtId")) or ""
        for each in styles.iterfind("{*}cellXfs/{*}xf")
    )
    telling = {
        str(style): code
        for style, code in enumerate(codes)
        if re.fullmatch("00+", code) or "%" in re.sub(r'"[^"]*"|\\.', "", code)
    }
    for line, row in _rows(xml) if telling else ():
        for column, cell in _cells(row):
            if code := telling.get(_attribute("s", cell[2]) or "0"):
                yield line, column, code


def with_cells(content: bytes, sheet: str, values: Mapping[int, Mapping[int, Any]]) -> bytes:
    """Return a workbook with some cells set, by line and column, and all else as it was.

    openpyxl would lose charts and the values of formulas.
    """
    source, file = zipfile.ZipFile(io.BytesIO(content)), io.BytesIO()
    part = sheet_part(source, sheet)
    xml, pieces, done = source.read(part).decode(), [], 0
    for line, row in (each for each in _rows(xml) if each[0] in values):
        cells, prefix = {column: cell[0] for column, cell in _cells(row)}, row[1]
        cells |= {j: _cell(prefix, line, j, value) for j, value in values[line].items()}
        attributes = re.sub(r"""\sspans=["'][^"']*["']""", "", row[2])
        body = "".join(cells[column] for column in sorted(cells))
        pieces += [xml[done : row.start()], f"<{prefix}row{attributes}>{body}</{prefix}row>"]
        done = row.end()
    xml = re.sub(r"<(\w+:)?dimension\b[^>]*/>", "", "".join([*pieces, xml[done:]]), count=1)
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as copy:
        for name in source.namelist():
            copy.writestr(name, xml if name == part else source.read(name))
    return file.getvalue()


def _rows(xml: str) -> Iterator[tuple[int, re.Match[str]]]:
    line = 0
    for row in _ROW.finditer(xml):
        yield (line := int(_attribute("r", row[2]) or line + 1)), row


def _cells(row: re.Match[str]) -> Iterator[tuple[int, re.Match[str]]]:
    column = -1
    for cell in _CELL.finditer(row[3] or ""):
        name = _attribute("r", cell[2])
        yield (column := _position(name.rstrip("0123456789")) if name else column + 1), cell


def _attribute(name: str, attributes: str) -> str | None:
    found = re.search(rf"""\s{name}=["'](\w+)""", attributes)
    return found[1] if found else None


def _position(letters: str) -> int:
    return sum(26**i * (ord(letter) - 64) for i, letter in enumerate(reversed(letters))) - 1


def _letters(column: int) -> str:
    return (_letters(column // 26 - 1) if column >= 26 else "") + chr(65 + column % 26)


def _cell(prefix: str, line: int, column: int, value: Any) -> str:
    if value is None:
        return ""
    if isinstance(value, str):
        text = f'<{prefix}t xml:space="preserve">{escape(ILLEGAL.sub(" ", value))}</{prefix}t>'
        kind, body = "inlineStr", f"<{prefix}is>{text}</{prefix}is>"
    else:
        kind, body = "b" if isinstance(value, bool) else "n", f"<{prefix}v>{value + 0}</{prefix}v>"
    return f'<{prefix}c r="{_letters(column)}{line}" t="{kind}">{body}</{prefix}c>'
