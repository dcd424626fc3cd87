"""The options of ``teach``, ``export`` and ``predict``."""

from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Callable
from pathlib import Path

_DATA = "a CSV, TSV, Excel, Parquet or JSON file, or a folder of images"
MOVED = "the session's data, if it has moved"
TRUST = "load a model file that is a pickle, which can run any code"


def add_commands(command: Callable[[str, str], ArgumentParser]) -> None:
    """Describe the three subcommands, given what makes one from its name and summary."""
    teach = command("teach", "teach a model in the browser, or resume doing so")
    add = teach.add_argument
    add("path", metavar="DATA", type=Path, help=_DATA)
    add_columns(teach)
    add("--id", metavar="COL", help="a column that tells rows apart, so that answers outlast edits")
    about = "a column's type, such as amount=decimal-comma or start=day-first"
    add("--type", dest="types", metavar="COL=TYPE", type=_pair, action="append", help=about)
    add_layout(teach)
    one = teach.add_mutually_exclusive_group().add_argument
    one("--model", metavar="FILE", type=Path, help="a trained model to debug: skops, or a pickle")
    one("--embed", metavar="NAME", nargs="?", const=True, help="embed photos, or by this model")
    one("--no-embed", dest="embed", action="store_const", const=False, help="use words alone")
    one("--network", action="store_true", help="train a small neural network")
    add_training(teach)
    add("--suggest", metavar="COL", help="a column of labels from a machine, to learn from lightly")
    add("--trust", action="store_true", help=TRUST)
    add("--strategy", metavar="NAME", default="auto", help="default: auto")
    add("--update", dest="updates", metavar="NAME", action="append", help="one more update")
    add("--data-type", metavar="NAME", help="a plugin's data type, to read the columns as")
    add("--session", metavar="FILE", type=Path, help="where answers go (default: DATA.xglkit)")
    add("--port", metavar="N", type=int, help="default: 8642, or a free one if that is taken")
    add("--host", metavar="NAME", default="127.0.0.1", help="the address on which to listen")
    add("--no-browser", dest="browser", action="store_false", help="only print the address")
    add("--terminal", action="store_true", help="answer at the prompt, not in a browser")

    add = command("export", "write a session's labelled data, feedback and model").add_argument
    add("path", metavar="SESSION", type=Path, help="a session file")
    add("--out", metavar="DIR", type=Path, help="default: a folder beside the session file")
    add("--data", metavar="DATA", type=Path, help=MOVED)
    add("--trust", action="store_true", help=TRUST)

    predict = command("predict", "label a new file with a model")
    add = predict.add_argument
    add_layout(predict)
    add("model", metavar="MODEL", type=Path, help="a session file, or an exported model.pkl")
    add("path", metavar="NEW", type=Path, help=_DATA)
    add("--out", metavar="FILE", type=Path, help="a file that does not exist (default: print CSV)")
    add("--min-confidence", metavar="P", type=float, default=0, help="leave less sure rows blank")
    add("--trust", action="store_true", help=TRUST)
    add("--data", metavar="DATA", type=Path, help=MOVED)


def add_columns(parser: ArgumentParser) -> None:
    """Describe the options that say what a file's columns are."""
    add = parser.add_argument
    add("--label", metavar="COL", help="a column with some labels; 'folder' for images by class")
    add("--text", metavar="COL", action="append", help="a column of free text; others are left out")
    add("--ignore", metavar="COL", action="append", help="a column to leave out")


def add_training(parser: ArgumentParser) -> None:
    """Describe the options that say how a model was trained."""
    add = parser.add_argument
    add(
        "--fit", metavar="FILE.py:NAME", help="a function (estimator, X, y, sample_weight) -> model"
    )
    add("--sample-weight", metavar="COL", help="a column with a weight for each row")


def add_layout(parser: ArgumentParser) -> None:
    """Describe the options that say where the table is in a file."""
    add = parser.add_argument
    add("--sheet", metavar="NAME", help="a workbook's sheet (default: the first with a table)")
    add("--encoding", metavar="NAME", help="such as cp1252, for a file that is not Unicode")
    add("--separator", metavar="CHAR", help="such as ';' or tab")
    add("--header", metavar="LINE", type=int, help="the line that names the columns, from 1")


def _pair(text: str) -> tuple[str, str]:
    name, equals, kind = text.rpartition("=")
    if not equals:
        raise ArgumentTypeError(f"expected COL=TYPE, as in zip=category; got {text!r}")
    return name, kind
