"""Writing results."""

import os
import re
import secrets
import shutil
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd

from xglkit.core.errors import InputError

#: The cells that are held as objects while a table is written.
CELLS_AT_ONCE = 2_000_000
# What starts like a formula, unless it is only a number or a dash.
_FORMULA = re.compile(r"[=@\t\r]|[+-](?![-$€£]?[0-9., ]*(?:[eE][+-]?[0-9]+|[$€£%])?\Z)")


def write_whole(path: Path, content: str | bytes) -> None:
    """Write a file so that a crash leaves the old content or the new, never a part."""
    write_together({path: content})


def write_together(files: Mapping[Path, str | bytes]) -> None:
    """Write files as `write_whole` does, and replace none until all are safely on disk."""
    drafts = {path: path.with_name(f".{secrets.token_hex(8)}.part") for path in files}
    try:
        for path, content in files.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            with drafts[path].open("xb") as file:
                file.write(content.encode() if isinstance(content, str) else content)
                file.flush()
                os.fsync(file.fileno())
            if path.is_file():
                shutil.copymode(path, drafts[path])  # a private file stays private
        for path in files:
            drafts[path].replace(path)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Choose another place.") from error
    finally:
        for draft in drafts.values():
            with suppress(OSError):
                draft.unlink()


def write_table(path: Path, table: pd.DataFrame) -> None:
    """Write a CSV file in which a spreadsheet will not take any text for a formula."""
    write_whole(path, as_csv(table))


def as_csv(table: pd.DataFrame, separator: str = ",") -> str:
    """Return a table as CSV, with an apostrophe before each text that looks like a formula."""

    def as_text(cell: object) -> object:
        return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell

    def column(cells: pd.Series) -> pd.Series:
        if cells.dtype.kind in "biuf":
            return cells
        if cells.dtype == "str":  # Arrow rules out nearly all cells, and far faster
            is_suspect = cells.str.match(r"[=@\t\r]|[+-].*[^0-9.]").to_numpy()
            if not is_suspect.any():
                return cells
            written = cells.copy()
            written[is_suspect] = [as_text(cell) for cell in cells[is_suspect]]
            return written
        # As objects, or whole numbers with gaps would turn into floats.
        return pd.Series(np.frompyfunc(as_text, 1, 1)(cells.to_numpy(object)), cells.index, object)

    safe = pd.DataFrame({i: column(cells) for i, (_, cells) in enumerate(table.items())})
    header = [as_text(name) for name in table.columns]
    # pandas would write a wide table 50 rows at a time, and spend its time slicing the columns.
    n_rows = CELLS_AT_ONCE // (len(header) + 1)
    return safe.to_csv(
        sep=separator, header=header, index=False, lineterminator="\n", chunksize=n_rows
    )


def check_not_input(path: Path, *inputs: Path | None) -> None:
    """Refuse to write to a file that is one of the user's inputs."""
    if path.exists() and any(each and each.exists() and path.samefile(each) for each in inputs):
        raise InputError(f"Writing {path} would overwrite an input. Choose another place.")
