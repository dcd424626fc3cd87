"""The options of ``report``, ``check`` and ``replay``."""

from argparse import ArgumentParser
from collections.abc import Callable
from pathlib import Path

from xglkit.cli.teaching_options import MOVED, TRUST, add_columns, add_training


def add_commands(command: Callable[[str, str], ArgumentParser]) -> None:
    """Describe the three subcommands, given what makes one from its name and summary."""
    add = command("report", "compare a session's model with its first, on test rows").add_argument
    add("path", metavar="SESSION", type=Path, help="a session file")
    add("test", metavar="TEST", type=Path, help="labelled rows that neither model has seen")
    add("--label", metavar="COL", help="default: the session's own column of labels")
    add("--metric", dest="scoring", metavar="NAME", action="append", help="a scikit-learn scorer")
    add("--out", metavar="FILE", type=Path, help="also write the report here, as HTML")
    add("--data", metavar="DATA", type=Path, help=MOVED)
    add("--trust", action="store_true", help=TRUST)

    check = command("check", "test a model against saved feedback; exit with 1 if it fails")
    replay = command("replay", "apply saved feedback to a new model")
    for parser in (check, replay):
        add = parser.add_argument
        add("path", metavar="FEEDBACK", type=Path, help="a session file, or a feedback.jsonl")
        add("--model", metavar="FILE", type=Path, required=True, help="a trained model")
        add("--data", metavar="DATA", type=Path, help="the rows to use (default: the session's)")
        add_columns(parser)
        add("--trust", action="store_true", help=TRUST)
        add("--no-rows", dest="rows", action="store_false", help="leave out feedback on rows")

    add = check.add_argument
    about = "the share of rows that may go against"
    add("--tolerance", metavar="X", type=float, default=0.01, help=f"{about} a feature's feedback")
    add("--row-tolerance", metavar="X", type=float, default=0.2, help=f"{about} labels and rules")

    add_training(replay)
    add = replay.add_argument
    add("--session", metavar="FILE", type=Path, required=True, help="the new session file")
    add("--update", dest="updates", metavar="NAME", action="append", help="one more update")
