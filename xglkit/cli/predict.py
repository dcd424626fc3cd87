"""``xglkit predict``."""

import sys
from pathlib import Path
from typing import Any

from xglkit._utils.errors import InputError, check_number
from xglkit._utils.files import mode_like, write_whole
from xglkit._utils.printing import printable
from xglkit.exports.model import described_model, exported_model, input_of
from xglkit.exports.predicting import predicted_table, read_for
from xglkit.io.writing import as_csv, table_file
from xglkit.project.opening import Project
from xglkit.storage.journal import is_database


def predict(
    model: Path,
    path: Path,
    out: Path | None,
    trust: bool,
    data: Path | None,
    min_confidence: float,
    **layout: Any,
) -> None:
    """Label a file with a session's model or an exported one."""
    check_number("--min-confidence", min_confidence)
    if out and out.exists():
        raise InputError(f"{out} exists already. Remove it, or give --out another name.")
    if not model.is_file():
        raise InputError(f"There is no file {model}. Give a session file or an exported model.")
    if is_database(model):
        session = Project.of_session(model, data, trust).open(update_file=False)
        fitted = described_model(session.state, session.source)
        fitted.input_["levels"] = input_of(session.state.data, session.source, frozenset())[
            "levels"
        ]
    else:
        fitted = exported_model(model, trusted=trust)
    file = read_for(path, fitted.input_, **layout)
    table = predicted_table(fitted, file, min_confidence)
    for note in file.table.notes:
        print(printable(note), file=sys.stderr)
    if out:
        write_whole(out, table_file(table, out.suffix, file.table), mode_like([path]))
        n_blank = int(table.iloc[:, -1].isna().sum())
        blank = f", and {n_blank:,} without a label," * bool(n_blank)
        print(printable(f"Wrote {len(table) - n_blank:,} labelled rows{blank} to {out}"))
    elif sys.stdout.isatty():
        print(printable(as_csv(table, like=file.table)), end="")
    else:  # as UTF-8, since the system's own code page may lack some letters
        sys.stdout.buffer.write(as_csv(table, like=file.table).encode())
