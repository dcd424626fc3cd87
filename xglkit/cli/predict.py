"""``xglkit predict``."""

import sys
from pathlib import Path

from xglkit.core.errors import InputError
from xglkit.core.files import as_csv, write_whole
from xglkit.core.journal import is_database
from xglkit.core.printing import printable
from xglkit.data.sources import DataFile
from xglkit.data.writing import table_file
from xglkit.exports.model import described_model, exported_model, predicted_table
from xglkit.opening import resume


def predict(model: Path, path: Path, out: Path | None, trust: bool, data: Path | None) -> None:
    """Label a file with a session's model or an exported one."""
    if out and out.exists():
        raise InputError(f"{out} exists already. Remove it, or give --out another name.")
    if not model.is_file():
        raise InputError(f"There is no file {model}. Give a session file or an exported model.")
    if is_database(model):
        fitted = described_model(
            resume(model, DataFile(data) if data else None, trusted=trust).state
        )
    else:
        fitted = exported_model(model, trusted=trust)
    table = predicted_table(fitted, path)
    if out:
        write_whole(out, table_file(table, out.suffix))
        print(printable(f"Wrote {len(table):,} labelled rows to {out}"))
    else:
        text = as_csv(table)
        print(printable(text) if sys.stdout.isatty() else text, end="")
