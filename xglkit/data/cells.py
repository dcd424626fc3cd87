"""From the text of cells to numbers, dates, categories and labels."""

import re
from collections.abc import Collection

import pandas as pd

from xglkit.core.errors import InputError

#: What stands for a gap in a column of numbers or dates. Among categories it is one more level.
GAPS = ["", "-", "--", "?", ".", "na", "n/a", "#n/a", "nan", "nat", "none", "null", "missing"]
SPREADSHEET_ERRORS = ["#div/0!", "#value!", "#ref!", "#num!"]
GROUPING = r"[ '\u00a0\u202f]"
DATE_FORMATS = [
    *(f"%Y{mark}%m{mark}%d" for mark in "/."),
    *(f"%d.%m.{year}" for year in ("%Y", "%y")),
    *(
        mark.join([*order, year])
        for order in (("%d", "%m"), ("%m", "%d"))
        for mark in "/-"
        for year in ("%Y", "%y")
    ),
    *("%d %b %Y", "%d %B %Y", "%d-%b-%Y", "%d-%b-%y", "%b %d, %Y", "%B %d, %Y"),
]
TIME_FORMATS = ["", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p"]


def typed(table: pd.DataFrame, text: Collection[str] = ()) -> pd.DataFrame:
    """Give each column of text cells its type. Those named in `text` stay as they are."""
    values = {
        name: cells[~cells.str.lower().isin(GAPS + SPREADSHEET_ERRORS)]
        for name, cells in table.items()
        if name not in text
    }
    numbers = {name: _number_readings(cells) for name, cells in values.items()}
    # Columns that can be read in one way only show which decimal mark the file uses.
    marks = {mark for readings in numbers.values() if len(readings) == 1 for mark in readings}
    columns = dict(table.items())
    for name, cells in values.items():
        if readings := numbers[name]:
            columns[name] = _choose_number(name, cells, readings, marks)
        elif (dates := _dates(name, cells)) is not None:
            columns[name] = dates
        else:
            _check_not_mistyped(name, cells)
            columns[name] = table[name].where(table[name] != "")
    return pd.DataFrame(columns, index=table.index)


def unified(cells: pd.Series) -> pd.Series:
    """Give values that differ only in letter case or spacing their most common spelling."""
    counts = cells.value_counts()
    commonest: dict[str, str] = {}
    spelling = {
        value: commonest.setdefault(" ".join(value.casefold().split()), value)
        for value in counts.index
    }
    return cells.map(spelling)


def is_identifier(cells: pd.Series) -> bool:
    """Tell whether a column is named like an id or a row number, and hardly repeats."""
    named = re.search(r"(?i:(^|[\W_])id$|^(#|index|no\.?|row|unnamed: 0)$)|[a-z]I[dD]$", cells.name)
    return bool(named) and cells.nunique() > 0.9 * len(cells)


def _number_readings(cells: pd.Series) -> dict[str, pd.Series]:
    """Return the column as numbers, for each decimal mark under which all its cells are numbers."""
    readings = {}
    for mark, grouping in ((".", ","), (",", ".")):
        between = rf"(?:\{grouping}|{GROUPING})"
        # No leading zeros: 01234 is a code.
        whole = rf"(?:0|[1-9][0-9]*|[1-9][0-9]{{0,2}}(?:{between}[0-9]{{3}})+)"
        number = rf"(?:{whole}(?:\{mark}[0-9]*)?|\{mark}[0-9]+)(?:[eE][+-]?[0-9]+)?"
        pattern = rf"[+\-\u2212]?[$€£]? ?(?:{number}|inf)\s?[$€£%]?"
        # The first cells settle most columns that are not numbers.
        if cells.head(20).str.fullmatch(pattern).all():
            codes, distinct = pd.factorize(cells)
            if distinct.str.fullmatch(pattern).all():
                plain = distinct.str.replace(rf"{between}|[$€£%]", "", regex=True)
                plain = plain.str.replace(mark, ".").str.replace("\u2212", "-")
                readings[mark] = pd.Series(pd.to_numeric(plain)[codes], index=cells.index)
    return readings


def _choose_number(
    name: str, cells: pd.Series, readings: dict[str, pd.Series], marks: set[str]
) -> pd.Series:
    if len(readings) == 1 or readings["."].equals(readings[","]):
        return next(iter(readings.values()))
    if len(marks) == 1:
        return readings[next(iter(marks))]
    if not (with_comma := cells[cells.str.contains(",")]).size:
        return readings["."]
    raise InputError(
        f"{with_comma.iloc[0]!r} on line {with_comma.index[0]}, column {name!r}, may have a "
        "decimal comma or a thousands separator. Save numbers with a decimal point and no grouping."
    )


def _check_not_mistyped(name: str, cells: pd.Series) -> None:
    """Refuse a column of many numbers and a few other things, which would become categories."""
    distinct = cells.drop_duplicates()
    odd = distinct[pd.to_numeric(distinct.str.replace(",", "."), errors="coerce").isna()]
    is_code = distinct.str.match("0[0-9]").any()
    if len(odd) and len(distinct) > 20 * len(odd) and not is_code:
        raise InputError(
            f"The column {name!r} holds numbers, but {odd.iloc[0]!r} on line {odd.index[0]} is not "
            "one. Correct or empty that cell, or ignore the column."
        )


def _dates(name: str, cells: pd.Series) -> pd.Series | None:
    head = cells.head(20)
    if not head.str.fullmatch(r"(?=.*[0-9].*[0-9]{2})(?=.*[-/. ].*[-/. ]).{6,35}").all():
        return None

    def parse(part: pd.Series, spelling: str) -> pd.Series:
        return pd.to_datetime(part, format=spelling, errors="coerce", utc=True).dt.tz_localize(None)

    spellings = ["ISO8601", *(date + time for date in DATE_FORMATS for time in TIME_FORMATS)]
    likely = (parse(cells, each) for each in spellings if parse(head, each).notna().all())
    first, *others = [dates for dates in likely if dates.notna().all()] or [None]
    for other in others:
        if (differing := cells[other != first]).size:
            raise InputError(
                f"{differing.iloc[0]!r} on line {differing.index[0]}, column {name!r}, may have "
                "the day or the month first. Save the dates as YYYY-MM-DD."
            )
    return first
