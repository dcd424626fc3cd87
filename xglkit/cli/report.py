"""``xglkit report``."""

from pathlib import Path

from xglkit.core.errors import InputError
from xglkit.core.files import check_not_input
from xglkit.core.labels import spelt_as
from xglkit.core.printing import printable
from xglkit.data.reading import find_column
from xglkit.data.sources import DataFile
from xglkit.exports.model import described_model, read_input
from xglkit.opening import resume
from xglkit.proof.report import report as fix_report


def report(
    path: Path, test: Path, label: str | None, out: Path | None, data: Path | None, trust: bool
) -> None:
    """Print what a session's feedback did on held-out rows, and write it as a page."""
    session = resume(path, DataFile(data) if data else None, trusted=trust)
    source, file = session.state.data.source, DataFile(test)
    assert source is not None
    label = label or next((name for name, kind in source.columns.items() if kind == "label"), None)
    if label is None:
        raise InputError(f"Name the column of {test} that holds the true labels, with --label.")
    labels = file.labels({find_column(file.cells, label): "label"})
    if not labels:
        raise InputError(f"The column {label!r} of {test} is empty. Held-out rows need labels.")
    classes = [*session.state.classes, *session.first_state.classes]
    _, X = read_input(test, **described_model(session.state).input_)
    truth = [spelt_as(classes, each) for each in labels.values()]
    result = fix_report(session, session.state.data.like(X).take(list(labels)), truth)
    print(printable(str(result)))
    if out:
        check_not_input(out, test)
        result.to_html(out)
        print(printable(f"Wrote {out}"))
