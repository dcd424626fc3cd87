"""Keeping a spreadsheet from running a text of a CSV file as a formula."""

import re

import numpy as np
import pandas as pd

# What starts like a formula, unless it is only a number or a dash. A text that has apostrophes
# before one is guarded too, so that the guard can always be undone.
_FORMULA = re.compile(r"'* *(?:[=@\t\r]|[+-](?![-$€£]?[0-9., ]*(?:[eE][+-]?[0-9]+|[$€£%])?\Z))")


def guarded_text(cell: object) -> object:
    """Put an apostrophe before a text that looks like a formula."""
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def is_guarded(text: str) -> bool:
    """Tell whether `guarded_text` gives such a text."""
    return text.startswith("'") and _FORMULA.match(text) is not None


def guarded(cells: pd.Series) -> pd.Series:
    """Do as `guarded_text` to a column."""
    if cells.dtype.kind in "biuf":
        return cells
    if cells.dtype != "str":
        # As objects, or whole numbers with gaps would turn into floats.
        texts = np.frompyfunc(guarded_text, 1, 1)(cells.to_numpy(object))
        return pd.Series(texts, cells.index, object)
    # Arrow rules out nearly all cells, and far faster.
    is_suspect = cells.str.match(r"'* *(?:[=@\t\r]|[+-].*[^0-9.])")
    return (
        cells.mask(is_suspect, cells[is_suspect].map(guarded_text)) if is_suspect.any() else cells
    )


def unguarded(cells: pd.Series) -> pd.Series:
    """Undo `guarded` on a column of text."""
    suspects = cells[cells.str.startswith("'")]
    texts = suspects[np.array(list(map(is_guarded, suspects)), dtype=bool)].str[1:]
    return cells.mask(cells.index.isin(texts.index), texts) if len(texts) else cells
