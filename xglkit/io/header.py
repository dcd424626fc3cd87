"""Finding the table among the rows of a sheet: under any title, and above any totals."""

from collections.abc import Callable, Iterable
from itertools import chain, dropwhile, islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from xglkit._utils.errors import InputError
from xglkit._utils.limits import MOST_CELLS, SAMPLE, check_limit
from xglkit.io.formats import spell
from xglkit.io.parsing import as_numbers_if_any

#: The rows from which the header is found, and the cells that are held as objects at one time.
N_FIRST, CELLS_AT_ONCE = 200, 1_000_000
TOTAL = r"(?i)(grand |sub)?(totals?|sum|summe|gesamt):?"


def table_of(
    records: Iterable[tuple[int, list[Any]]],
    path: Path,
    advice: str,
    frame: Callable[[list[list[Any]]], pd.DataFrame],
) -> pd.DataFrame:
    """Return the rows under the header, by their line. `frame` makes a frame of some rows."""
    records = iter(records)
    if not (first := dict(islice(records, N_FIRST))):
        return pd.DataFrame()
    header_line = _header_line(first, path)
    header = list(map(spell, first[header_line]))
    # Exports that are joined end to end repeat their header.
    rest = (
        (line, cells)
        for line, cells in chain(first.items(), records)
        if line > header_line and cells != first[header_line]
    )

    def fitted(line: int, cells: list[Any]) -> list[Any]:
        if any(map(spell, cells[len(header) :])):
            raise InputError(
                f"Line {line} of {path} has {len(cells)} cells, but the header on line "
                f"{header_line} has {len(header)}. {advice}"
            )
        return (cells + [None] * len(header))[: len(header)]

    parts, n_cells = [], 0
    while batch := dict(islice(rest, CELLS_AT_ONCE // len(header))):
        n_cells += len(batch) * len(header)
        check_limit(n_cells, MOST_CELLS, path, "cells", SAMPLE)
        rows = [row if len(row) == len(header) else fitted(n, row) for n, row in batch.items()]
        parts.append(frame(rows).set_axis(list(batch)))
    if not parts:
        return pd.DataFrame()
    table = pd.concat(parts).set_axis(header, axis=1)
    # A column without a name is empty padding, or the index that pandas writes by default.
    return _without_totals(table, path).loc[:, table.columns != ""]


def is_one_column(widths: list[int]) -> bool:
    """Tell whether a first row of one cell is the header, and not a title above it."""
    n_later = list(dropwhile(lambda width: width == 1, widths)).count(1)
    is_common = widths.count(1) > len(widths) / 2 or n_later > max(len(widths) / 10, 2)
    return widths[:1] == [1] and is_common


def _header_line(first: dict[int, list[Any]], path: Path) -> int:
    lines = list(first)
    if is_one_column(list(map(len, first.values()))):
        if len(lines) > 3 and lines[1] - lines[0] > 1 == lines[2] - lines[1]:
            raise InputError(
                f"Line {lines[0]} of {path} may be a title, or the name of its one column. Remove "
                "the title, or the empty line under the name."
            )
        return lines[0]
    filled = {line: sum(bool(spell(cell)) for cell in first[line]) for line in lines[:50]}
    return next(line for line, n in filled.items() if n > max(filled.values()) / 2)


def _without_totals(table: pd.DataFrame, path: Path) -> pd.DataFrame:
    """Leave out a last row that is called a total and is one."""
    last = table.iloc[-1].map(spell).astype("str")
    is_word = last.str.fullmatch(TOTAL).to_numpy()
    has_digits = last.str.fullmatch(r"\W*[0-9][\W0-9]*").to_numpy()
    if len(table) < 3 or not is_word.any() or not has_digits.any():
        return table
    for i in np.flatnonzero(has_digits):
        for numbers in as_numbers_if_any(table.iloc[:, i].map(spell).astype("str")):
            if np.isclose(numbers.iloc[:-1].sum(), numbers.iloc[-1], rtol=1e-3):
                return table.iloc[:-1]
    is_usual = (table.iloc[:-1, is_word.argmax()] == last.iloc[is_word.argmax()]).any()
    if not is_usual and (last == "").any() and (is_word | has_digits | (last == "")).all():
        raise InputError(f"Line {table.index[-1]} of {path} looks like a row of totals. Remove it.")
    return table
