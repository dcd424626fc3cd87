"""Writing results."""

import os
from pathlib import Path

import pandas as pd

from xglkit.core.errors import InputError


def write_whole(path: Path, text: str) -> None:
    """Write a file so that a crash leaves the old content or the new, never a part."""
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        draft.write_text(text, encoding="utf-8", newline="")
        draft.replace(path)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Choose another place.") from error


def write_table(path: Path, table: pd.DataFrame) -> None:
    """Write a CSV file in which a spreadsheet will not take any text for a formula."""

    def as_text(cell: object) -> object:
        return f"'{cell}" if isinstance(cell, str) and cell.startswith(tuple("=+-@\t\r")) else cell

    write_whole(path, table.map(as_text).rename(columns=as_text).to_csv(index=False))
