"""``xglkit simulate``."""

from pathlib import Path
from typing import Any

import pandas as pd

from xglkit.core.data import Data
from xglkit.core.errors import InputError, check_number
from xglkit.core.interfaces import Explainer
from xglkit.core.plugins import resolve
from xglkit.core.printing import printable
from xglkit.data import Images, Table, Text
from xglkit.data.cells import is_identifier, typed, unified
from xglkit.data.folders import read_images
from xglkit.data.reading import find_column, read_cells
from xglkit.experiments import Method, compare
from xglkit.experiments.methods import named_methods
from xglkit.experiments.report import report_on
from xglkit.updates import DEFAULT_UPDATES

DEFAULT_METHODS = ["random", "uncertainty", "xal", "xgl", "passive"]
MOST_CLASSES = 1000


def simulate(
    path: Path,
    label: str | None,
    text: list[str] | None,
    with_columns: bool,
    ignore: list[str] | None,
    methods: list[str] | None,
    explainer: str | None,
    oracle: str,
    updates: list[str] | None,
    relevant: list[str] | None,
    rounds: int,
    folds: int,
    target: float | None,
    seed: int,
    jobs: int,
    out: Path | None,
) -> None:
    """Compare methods on a labelled file, print the summary and write the curves."""
    named = _methods(methods or DEFAULT_METHODS, explainer, oracle, updates or [])
    check_number("--target", target or 0)
    if out and path.resolve() in {(out / name).resolve() for name in ("curves.csv", "summary.csv")}:
        raise InputError(f"The results would overwrite {path}. Choose another folder for --out.")
    if path.is_dir():
        data, y = _load_folder(path)
    else:
        data, y = _load_file(path, label, text or [], with_columns, ignore or [])
    if relevant:
        relevant = list(data.check_features(relevant))
    print(f"{len(data):,} rows, {y.nunique()} classes, {_features(data)}", flush=True)

    result = compare(
        data,
        y,
        methods=named,
        cv=folds,
        rounds=rounds,
        seed=seed,
        n_jobs=jobs,
        relevant=relevant,
        checkpoint=out and out / "runs",
    )
    report = report_on(result, f"Methods compared on {path.name}", target)
    print(printable(f"\n{report}"))
    if out:
        print(printable(f"\nWrote {', '.join(report.write(out))} to {out}"))


def _methods(
    names: list[str], explainer: str | None, oracle: str, updates: list[str]
) -> dict[str, Method]:
    all_updates = list(dict.fromkeys([*DEFAULT_UPDATES, *updates]))
    methods = named_methods({name: Method(name, oracle, all_updates) for name in names})
    if explainer is not None:
        strategies: list[Any] = [method.strategy for method in methods.values()]
        if not (showing := [each for each in strategies if getattr(each, "explainer", None)]):
            raise InputError("--explainer needs a method that shows one, such as xal or xgl.")
        for strategy in showing:
            strategy.explainer = resolve(explainer, Explainer)
    return methods


def _load_folder(folder: Path) -> tuple[Data, pd.Series]:
    images = read_images(folder)
    names = pd.Series(images.names)
    if loose := names[~names.str.contains("/")].tolist():
        raise InputError(
            f"{folder / loose[0]} has no class. Put each class in a folder of its own."
        )
    return images, _labels(names.str.partition("/")[0].to_frame("folder"))


def _load_file(
    path: Path, label: str | None, text: list[str], with_columns: bool, ignore: list[str]
) -> tuple[Data, pd.Series]:
    table = read_cells(path)
    if label is None:
        raise InputError(f"Name the column of labels with --label: {', '.join(table.columns)}.")
    label = find_column(table, label)
    text = [find_column(table, name) for name in dict.fromkeys(text)]
    unused = [label, *(find_column(table, name) for name in ignore)]
    if both := set(text) & set(unused):
        raise InputError(f"{both.pop()!r} is given as --text, and as --label or --ignore too.")

    if n_unlabelled := int((table[label] == "").sum()):
        print(f"Leaving out {n_unlabelled:,} rows that have no label.")
        table = table[table[label] != ""]
    y = _labels(table[[label]])
    table = table.drop(columns=unused)
    others = [name for name in table.columns if name not in text]
    if text and others and not with_columns:
        print(printable(f"Leaving out {', '.join(others)}. To use them, add --with-columns."))
        table = table[text]
    # Files are often sorted by class, and then a running number gives the label away.
    if ids := [name for name in table.columns if name not in text and is_identifier(table[name])]:
        print(printable(f"Leaving out {', '.join(ids)}, which only tells the rows apart."))
        table = table.drop(columns=ids)
    if table.columns.empty:
        raise InputError(f"{path} has no column left to learn from.")
    if text == list(table.columns) and len(text) == 1:
        return Text(table[text[0]].to_numpy()), y
    frame = typed(table, text)
    text = text or [str(name) for name in Table(frame).text_columns]
    for name in frame.select_dtypes("str").columns.difference(text):
        frame[name] = unified(frame[name])
    return Table(frame, text=text), y


def _labels(column: pd.DataFrame) -> pd.Series:
    [name] = column.columns
    y, numbers = unified(column[name]), pd.to_numeric(column[name], errors="coerce")
    if (numbers % 1 == 0).all():
        y = numbers.astype(int)  # so that 1 and 1.0 are one class
    n_classes = y.nunique()
    if n_classes < 2 or n_classes > min(MOST_CLASSES, max(len(y) / 2, 2)):
        raise InputError(
            f"The column {name!r} has {n_classes:,} different values in {len(y):,} rows. "
            f"--label takes a column of 2 to {MOST_CLASSES:,} classes that repeat."
        )
    return y


def _features(data: Data) -> str:
    if isinstance(data, Images):
        return f"images of {data.X.shape[1]} by {data.X.shape[2]} pixels"
    kinds = [f"{len(data.columns)} columns"] if data.columns else []
    if not isinstance(data, Table):
        return "text"
    if data.text_columns:
        kinds.append(printable(f"text in {', '.join(map(str, data.text_columns))}"))
    return " and ".join(kinds)
