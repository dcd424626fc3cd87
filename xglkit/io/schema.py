"""Guessing what each column of a file is, for a person to check."""

from collections.abc import Mapping
from dataclasses import dataclass

import pandas as pd

from xglkit._utils.errors import InputError
from xglkit.data.table.columns import as_column
from xglkit.data.table.pool import is_prose
from xglkit.io.parsing import Converter, is_identifier

#: What a column of a file can be to a session.
COLUMN_KINDS = ("number", "date", "category", "text", "label", "ignore")
#: With fewer rows, values may all differ by chance.
ENOUGH_ROWS = 20
LABEL_NAMES = {"class", "label", "labels", "target"}


@dataclass(frozen=True)
class Guess:
    """The kind of a column, and anything about it that a person should look at."""

    kind: str
    note: str = ""


def guess_kinds(converter: Converter) -> dict[str, Guess]:
    """Guess the kind of each column. One that would mislead a model is ignored, with a note."""
    return {name: _guess(name, converter) for name in converter.cells.columns}


def columns_of(kinds: Mapping[str, str], *wanted: str) -> list[str]:
    """Return the columns that are of some kinds."""
    return [name for name, kind in kinds.items() if kind in wanted]


def kind_of(values: pd.Series) -> str:
    """Tell whether a column that has its type holds numbers, dates, categories or text."""
    # Addresses and codes are made of several words too.
    is_text = is_prose(values) and not values.dropna().str.fullmatch("[!-~]*").all()
    return "text" if is_text else as_column(str(values.name), values).kind


def _guess(name: str, converter: Converter) -> Guess:
    cells = converter.cells[name]
    if name.casefold() in LABEL_NAMES:
        return Guess("ignore", "Named like the answer. If it holds labels, use it as the label.")
    if cells.nunique() == 1:
        return Guess("ignore", "The same in every row." if cells.iloc[0] else "Empty.")
    identifier = Guess("ignore", "Looks like an id: nearly every value differs.")
    if is_identifier(cells):
        return identifier
    try:
        values = converter.infer(name)
    except InputError as error:
        return Guess("ignore", str(error))
    kind = kind_of(values)
    return identifier if len(values) >= ENOUGH_ROWS and _names_rows(values, kind) else Guess(kind)


def _names_rows(values: pd.Series, kind: str) -> bool:
    if kind == "number":
        return bool((values.diff().iloc[1:] == 1).all())
    return kind == "category" and values.nunique() > 0.9 * len(values)
