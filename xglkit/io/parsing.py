"""From the text of cells to numbers, dates, categories and labels."""

import re
from bisect import bisect_left
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from unicodedata import normalize

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from xglkit._utils.errors import InputError

#: What stands for a gap in a column of numbers or dates. Among categories it is one more level.
GAPS = ["", "-", "--", "?", ".", "na", "n/a", "#n/a", "nan", "nat", "none", "null", "missing"]
SPREADSHEET_ERRORS = ["#div/0!", "#value!", "#ref!", "#num!"]
GROUPING = "[ '\u00a0\u202f]"
FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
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


def typed(table: pd.DataFrame) -> pd.DataFrame:
    """Give each column of text cells its type."""
    converter = Converter(table)
    return pd.DataFrame({name: converter.infer(name) for name in table}, index=table.index)


class Converter:
    """Converts the columns of a table of text cells, whose index is the line of each row."""

    def __init__(self, cells: pd.DataFrame):
        self.cells = cells
        self._readings: dict[str, dict[str, pd.Series]] = {}
        self._dates = cache(lambda name: _dates(name, _without_gaps(cells[name])))

    def infer(self, name: str) -> pd.Series:
        """Return a column as numbers if it can be, or else as dates, or else as strings."""
        if self._numbers(name):
            return self.convert(name, "number")
        if (dates := self._dates(name)) is not None:
            return dates.reindex(self.cells.index)
        _check_not_mistyped(name, _without_gaps(self.cells[name]))
        return self.cells[name].where(self.cells[name] != "")

    def convert(self, name: str, kind: str, levels: Sequence[str] = ()) -> pd.Series:
        """Return a column as a number, date, category or text, or name a cell that is not."""
        cells = self.cells[name]
        if kind == "text":
            return cells
        if kind == "category":
            return unified(cells.where(cells != ""), levels)
        if kind == "number" and (readings := self._numbers(name)):
            return _choose_number(name, cells, readings, self._marks).reindex(cells.index)
        if kind == "date" and (dates := self._dates(name)) is not None:
            return dates.reindex(cells.index)
        raise _misfit(name, _without_gaps(cells), kind)

    def frame(
        self, kinds: Mapping[str, str], levels: Mapping[str, Sequence[str]] | None = None
    ) -> pd.DataFrame:
        """Return these columns, with categories spelt as the known levels are."""
        known = levels or {}
        return pd.DataFrame(
            {name: self.convert(name, kind, known.get(name, ())) for name, kind in kinds.items()}
        )

    def _numbers(self, name: str) -> dict[str, pd.Series]:
        if name not in self._readings:
            self._readings[name] = _number_readings(_without_gaps(self.cells[name]))
        return self._readings[name]

    def _marks(self) -> set[str]:
        """Return the decimal marks of the columns that can be read in one way only."""
        readings = map(self._numbers, self.cells.columns)
        return {mark for each in readings if len(each) == 1 for mark in each}


def folded(level: str) -> str:
    """Return what all the spellings of a level have in common."""
    return " ".join(normalize("NFKC", level).casefold().split())


def unified(cells: pd.Series, known: Sequence[str] = ()) -> pd.Series:
    """Give values that differ only in letter case or spacing a known spelling, or the commonest."""
    preferred: dict[str, str] = {}
    spelling = {
        value: preferred.setdefault(folded(value), value)
        for value in [*known, *cells.value_counts().index]
    }
    return cells if all(a == b for a, b in spelling.items()) else cells.map(spelling)


def as_labels(cells: pd.Series) -> pd.Series:
    """Return the cells that hold a label, with one spelling for each class, 1 and 1.0 included."""
    return unified(cells[cells != ""].str.replace(r"^(-?[0-9]+)[.,]0+$", r"\1", regex=True))


def as_numbers_if_any(cells: pd.Series) -> list[pd.Series]:
    """Return a column's cells that are not gaps as numbers, in each way that they can be read."""
    return list(_number_readings(_without_gaps(cells)).values())


def is_identifier(cells: pd.Series) -> bool:
    """Tell whether a column is named like an id or a row number, and hardly repeats."""
    named = re.search(r"(?i:(^|[\W_])id$|^(#|index|no\.?|row|unnamed: 0)$)|[a-z]I[dD]$", cells.name)
    return bool(named) and cells.nunique() > 0.9 * len(cells)


def _without_gaps(cells: pd.Series) -> pd.Series:
    return cells[~cells.str.lower().isin(GAPS + SPREADSHEET_ERRORS)]


def _misfit(name: str, cells: pd.Series, kind: str) -> InputError:
    """Make the error that names the first cell which stops a column from being of a kind."""

    def fits(n_cells: int) -> bool:
        head = cells.head(n_cells)
        return bool(_number_readings(head) if kind == "number" else _date_readings(head))

    first = bisect_left(range(1, len(cells)), True, key=lambda n_cells: not fits(n_cells))
    return InputError(
        f"{cells.iloc[first]!r} on line {cells.index[first]}, column {name!r}, is not a {kind} in "
        "the form of the others. Correct or empty that cell, or give the column another type."
    )


def _number_readings(cells: pd.Series) -> dict[str, pd.Series]:
    """Return the column as numbers, for each decimal mark under which all its cells are numbers."""
    readings: dict[str, pd.Series] = {}
    # In Arrow, as pandas would take longer over each pattern than over a short column.
    texts = pa.array(cells if cells.str.isascii().all() else cells.str.translate(FULL_WIDTH))
    for mark, grouping in ((".", ","), (",", ".")):
        between = rf"(?:\{grouping}|{GROUPING})"
        # No leading zeros: 01234 is a code.
        whole = rf"(?:0|[1-9][0-9]*|[1-9][0-9]{{0,2}}(?:{between}[0-9]{{3}})+)"
        number = rf"(?:{whole}(?:\{mark}[0-9]*)?|\{mark}[0-9]+)(?:[eE][+-]?[0-9]+)?"
        pattern = f"[-+\u2212]?[$€£]? ?(?:{number}|inf)[ \u00a0\u202f]?[$€£%]?"
        # The first cells settle most columns that are not numbers.
        if _all_match(texts[:20], pattern) and _all_match(texts, pattern):
            if readings and _all_match(texts, "[^.,]*"):
                return readings | {mark: readings["."]}
            plain = pc.replace_substring_regex(texts, f"{between}|[$€£%+]", "")
            plain = pc.replace_substring(pc.replace_substring(plain, mark, "."), "\u2212", "-")
            kind = pa.int64() if _all_match(plain, "-?[0-9]{1,18}") else pa.float64()
            readings[mark] = pd.Series(np.asarray(plain.cast(kind)), index=cells.index)
    return readings


def _all_match(texts: pa.Array, pattern: str) -> bool:
    return pc.all(pc.match_substring_regex(texts, f"^(?:{pattern})$"), min_count=0).as_py()


def _choose_number(
    name: str,
    cells: pd.Series,
    readings: dict[str, pd.Series],
    marks_in_use: Callable[[], set[str]],
) -> pd.Series:
    if len(readings) == 1 or readings["."].equals(readings[","]):
        return next(iter(readings.values()))
    if len(marks := marks_in_use()) == 1:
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


def _date_readings(cells: pd.Series) -> list[pd.Series]:
    """Return the column as dates, for each spelling in which all its cells are dates."""
    head = cells.head(20)
    if not head.str.fullmatch(r"(?=.*[0-9].*[0-9]{2})(?=.*[-/. ].*[-/. ]).{6,35}").all():
        return []

    def parse(part: pd.Series, spelling: str) -> pd.Series:
        return pd.to_datetime(part, format=spelling, errors="coerce", utc=True).dt.tz_localize(None)

    spellings = ["ISO8601", *(date + time for date in DATE_FORMATS for time in TIME_FORMATS)]
    likely = (parse(cells, each) for each in spellings if parse(head, each).notna().all())
    return [dates for dates in likely if dates.notna().all()]


def _dates(name: str, cells: pd.Series) -> pd.Series | None:
    first, *others = _date_readings(cells) or [None]
    for other in others:
        if (differing := cells[other != first]).size:
            raise InputError(
                f"{differing.iloc[0]!r} on line {differing.index[0]}, column {name!r}, may have "
                "the day or the month first. Save the dates as YYYY-MM-DD."
            )
    return first
