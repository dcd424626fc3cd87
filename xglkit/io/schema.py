"""Guessing what each column of a file is, for a person to check."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from xglkit._utils.errors import InputError
from xglkit.data.table.columns import as_column
from xglkit.data.table.pool import is_prose
from xglkit.io.header import UNNAMED
from xglkit.io.parsing import Converter, as_labels, is_identifier, stray_stops
from xglkit.io.values import Format

#: What a column of a file can be to a session.
COLUMN_KINDS = ("number", "date", "category", "text", "label", "ignore")
#: Types that also say how to read a column that could be read in two ways.
READINGS = {
    "decimal-point": ("number", {"decimal": "."}),
    "decimal-comma": ("number", {"decimal": ","}),
    "day-first": ("date", {"order": "day"}),
    "month-first": ("date", {"order": "month"}),
}
#: With fewer rows, values may all differ by chance.
ENOUGH_ROWS = 20
NAMED_LIKE_THE_ANSWER = r"(?i:^(class|target)$|(^|[\W_])label(s|l?ed)?($|[\W_0-9]))|[a-z]Label$"
NAMED_LIKE_A_DATE = r"(?i:date|datum|fecha|birth|(^|[\W_])(day|dob|at|on)$)"
#: Excel's serial numbers for the years 1927 to 2064, and for 2000 to 2036.
SERIALS, RECENT_SERIALS = (10_000, 60_000), (36_526, 50_000)
#: The labelled rows in which a column is compared with the label, and the fewest outside one class.
MOST_COMPARED, LEAST_RARE = 5000, 5


@dataclass(frozen=True)
class Guess:
    """The kind of a column, anything about it that a person should look at, and how it is read."""

    kind: str
    note: str = ""
    reading: str = ""

    def __str__(self) -> str:
        details = " ".join(filter(None, [self.reading, self.note]))
        return f"{self.kind} ({details})" if details else self.kind


def guess_kinds(converter: Converter) -> dict[str, Guess]:
    """Guess the kind of each column. One that would mislead a model is ignored, with a note."""
    return {name: _guess(name, converter) for name in converter.cells.columns}


def leaks(cells: pd.DataFrame, label: str) -> dict[str, Guess]:
    """Return the columns that give the answer away, by their name or by their values."""
    is_labelled = cells[label] != ""
    labels = as_labels(cells[label].reset_index(drop=True))
    labels = labels.iloc[:: len(labels) // MOST_COMPARED + 1]
    codes, classes = pd.factorize(labels)
    names = {_plain(f"{prefix} {each}") for each in classes for prefix in ("", "is", label)}
    is_varied = len(labels) >= ENOUGH_ROWS and len(codes) - np.bincount(codes).max() >= LEAST_RARE

    def fault(name: str, values: np.ndarray) -> str:
        if _plain(name) in names and (len(set(values)) <= 3 or not _plain(name).isdecimal()):
            return "Named after a class."
        if not is_varied:
            return ""
        own = pd.factorize(values)[0]
        is_few = own.max() < min(3 * len(classes), len(own) / 4)
        if is_few and len(np.unique(own * len(classes) + codes)) == own.max() + 1:
            return f"Its value gives {label!r} away in every labelled row."
        if not is_labelled.all() and values.all() and (cells[name] != "").equals(is_labelled):
            return "Filled in only where there is a label."
        return ""

    columns = zip(cells.columns, cells.iloc[labels.index].to_numpy(object).T, strict=True)
    found = {name: fault(name, values) for name, values in columns if name != label}
    return {name: Guess("ignore", note) for name, note in found.items() if note}


def columns_of(kinds: Mapping[str, str], *wanted: str) -> list[str]:
    """Return the columns that are of some kinds."""
    return [name for name, kind in kinds.items() if kind in wanted]


def kind_of(values: pd.Series) -> str:
    """Tell whether a column that has its type holds numbers, dates, categories or text."""
    if values.dtype.kind in "iuf":
        return "number"
    # Addresses and codes are made of several words too.
    is_text = is_prose(values) and not values.dropna().str.fullmatch("[!-~]*").all()
    return "text" if is_text else as_column(str(values.name), values).kind


def _guess(name: str, converter: Converter) -> Guess:
    cells = converter.cells[name]
    if re.search(NAMED_LIKE_THE_ANSWER, name):
        return Guess("ignore", "Named like the answer. If it holds labels, use it as the label.")
    if name.startswith(UNNAMED):
        return Guess("ignore", "It has no name.")
    if cells.iloc[0] == cells.iloc[-1] and cells.nunique() == 1:
        return Guess("ignore", "The same in every row." if cells.iloc[0] else "Empty.")
    if cells.iloc[0].startswith(("{'", "[{'")):
        return Guess("ignore", "It holds nested values.")
    identifier = Guess("ignore", "Looks like an id: nearly every value differs.")
    if is_identifier(cells):
        return identifier
    try:
        values = converter.infer(name)
    except InputError as error:
        return Guess("ignore", str(error))
    kind = kind_of(values)
    if kind == "number" and _are_within(values, SERIALS) and re.search(NAMED_LIKE_A_DATE, name):
        return Guess("date", "Read as Excel's serial numbers of days.")
    if len(values) >= ENOUGH_ROWS and _names_rows(values, kind):
        return identifier
    return Guess(kind, _doubt(values, kind), _in_words(converter.formats.get(name, {})))


def _doubt(values: pd.Series, kind: str) -> str:
    if kind == "number" and _are_within(values, RECENT_SERIALS):
        return "These may be Excel's serial numbers of days. If so, make it a date."
    twins = stray_stops(values) if kind == "category" else {}
    return next((f"{a!r} and {b!r} count as two values." for a, b in twins.items()), "")


def _in_words(known: Format) -> str:
    said = {
        "With a decimal comma.": known.get("decimal") == ",",
        "In percent.": known.get("percent") == "sign",
        f"With the {known.get('order')} first.": "order" in known,
        f"Years run to {known.get('last_year')}.": "%y" in known.get("date", ""),
    }
    return " ".join(text for text, holds in said.items() if holds)


def _are_within(values: pd.Series, bounds: tuple[int, int]) -> bool:
    numbers = values.to_numpy()
    return not ((numbers < bounds[0]) | (numbers > bounds[1])).any() and values.notna().any()


def _names_rows(values: pd.Series, kind: str) -> bool:
    if kind == "number":
        with np.errstate(invalid="ignore"):
            return bool((np.diff(values.to_numpy()) == 1).all())
    return kind == "category" and values.nunique() > 0.9 * len(values)


def _plain(name: str) -> str:
    return " ".join(name.casefold().replace("_", " ").split())
