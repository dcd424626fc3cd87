"""``xglkit report``."""

from pathlib import Path

from xglkit._utils.errors import InputError
from xglkit._utils.files import check_not_input
from xglkit._utils.labels import spelt_as
from xglkit._utils.printing import printable
from xglkit.exports.model import input_of
from xglkit.exports.predicting import model_input, read_for
from xglkit.io.reading import find_column
from xglkit.io.schema import columns_of
from xglkit.project.opening import Project
from xglkit.verification.report import report as fix_report


def report(
    path: Path,
    test: Path,
    label: str | None,
    out: Path | None,
    data: Path | None,
    trust: bool,
    scoring: list[str] | None,
) -> None:
    """Print what a session's feedback did on held-out rows, and write it as HTML."""
    session = Project.of_session(path, data, trust).open(update_file=False)
    source = session.source
    described = input_of(session.state.data, source, frozenset())
    file = read_for(test, described)
    label = label or next(iter(columns_of(source.columns, "label")), None)
    if label is None:
        raise InputError(f"Name the column of {test} that holds the true labels, with --label.")
    labels = file.column(find_column(file.cells, label))
    if not labels:
        raise InputError(f"The column {label!r} of {test} is empty. Held-out rows need labels.")
    classes = [*session.state.classes, *session.first_state.classes]
    X = model_input(file, described)
    truth = {row: spelt_as(classes, each) for row, each in labels.items()}
    result = fix_report(session, X, truth, scoring=scoring)
    result.notes.insert(0, f"The test rows are from {test.name}.")
    print(printable(str(result)))
    if out:
        check_not_input(out, test)
        result.to_html(out)
        print(printable(f"Wrote {out}"))
