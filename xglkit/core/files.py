"""Writing results."""

import os
import re
from pathlib import Path

import numpy as np
import pandas as pd

from xglkit.core.errors import InputError

# What starts like a formula, unless it is only a number or a dash.
_FORMULA = re.compile(r"[=@\t\r]|[+-](?![-$€£]?[0-9., ]*(?:[eE][+-]?[0-9]+|[$€£%])?\Z)")


def write_whole(path: Path, content: str | bytes) -> None:
    """Write a file so that a crash leaves the old content or the new, never a part."""
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        draft.write_bytes(content.encode() if isinstance(content, str) else content)
        draft.replace(path)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Choose another place.") from error


def write_table(path: Path, table: pd.DataFrame) -> None:
    """Write a CSV file in which a spreadsheet will not take any text for a formula."""
    write_whole(path, as_csv(table))


def as_csv(table: pd.DataFrame, separator: str = ",") -> str:
    """Return a table as CSV, with an apostrophe before each text that looks like a formula."""

    def as_text(cell: object) -> object:
        return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell

    # As objects, or whole numbers with gaps would turn into floats.
    safe = pd.DataFrame(np.frompyfunc(as_text, 1, 1)(table.to_numpy(object)), dtype=object)
    header = [as_text(name) for name in table.columns]
    return safe.to_csv(sep=separator, header=header, index=False, lineterminator="\n")


def check_not_input(path: Path, *inputs: Path | None) -> None:
    """Refuse to write to a file that is one of the user's inputs."""
    if path.exists() and any(each and each.exists() and path.samefile(each) for each in inputs):
        raise InputError(f"Writing {path} would overwrite an input. Choose another place.")
