"""Macro F1 for a simulated person's effort: "auto" against scikit-activeml's strategies.

    python benchmarks/effort.py DATA_FOLDER --half held-out [--noise 0.1] [--ablation]

Every finished data set is kept in the folder given by --out. Delete a file to run it again.
"""

import argparse
from collections.abc import Callable
from functools import partial
from pathlib import Path

import pandas as pd
from peers import PEERS, peer_curves
from tasks import HALVES, Task, load, start

import xglkit as xk
from xglkit.experiments import Method
from xglkit.experiments.results import half_width
from xglkit.updates import DEFAULT_UPDATES, Keywords

ACTIONS, ROWS = 50, 100


def variant(name: str, noise: float) -> Method:
    """Return "auto", or "auto" with one part taken away."""
    person = partial(xk.FairOracle, noise=noise, completeness=0 if name == "no-marks" else 1)
    updates = list(DEFAULT_UPDATES)
    if name == "bare-keywords":
        updates[updates.index("keywords")] = Keywords(most_rows=0)
    return Method("auto", person, updates)


def auto_curves(task: Task, method: Method, by_rows: bool) -> pd.DataFrame:
    """Return the curves of one run to the budget of actions, and of one to that of rows."""
    limits = {"actions": {"budget": ACTIONS}} | ({"rows": {"rounds": 9}} if by_rows else {})
    run = partial(xk.compare, task.X, task.y, methods=[method], cv=task.splits, start=start)
    curves = [run(progress=False, **each).curves.assign(by=by) for by, each in limits.items()]
    return pd.concat(curves)


def kept(path: Path, compute: Callable[[], pd.DataFrame]) -> pd.DataFrame:
    """Read a table, after computing and saving it if need be."""
    if not path.exists():
        compute().to_csv(path, index=False)
    return pd.read_csv(path)


def last_within(curves: pd.DataFrame, cost: str, most: int) -> pd.DataFrame:
    """Return each split's last round that has not cost more than this."""
    return curves[curves[cost] <= most].groupby("fold").last()


def scores(task: Task, noise: float, ablation: bool, out: Path) -> pd.DataFrame:
    """Return every method's macro F1 at its budgets, one row for each split."""

    def curves(name: str, compute: Callable[[], pd.DataFrame]) -> pd.DataFrame:
        return kept(out / f"{task.name}-{name}-{noise:g}.csv", compute)

    auto = curves("auto", partial(auto_curves, task, variant("auto", noise), by_rows=not noise))
    spent = last_within(auto[auto["by"] == "actions"], "actions", ACTIONS)
    columns = {"auto, 50 actions": spent["f1_macro"], "its rows read": spent["rows_read"]}
    if not noise:
        read = last_within(auto[auto["by"] == "rows"], "rows_read", ROWS)
        columns["auto, 100 rows"] = read["f1_macro"]
    for name in ["no-marks", *["bare-keywords"] * (task.kind == "text")] if ablation else []:
        less = curves(name, partial(auto_curves, task, variant(name, noise), by_rows=False))
        columns[name] = last_within(less, "actions", ACTIONS)["f1_macro"]
    for name, peer in curves("peers", partial(peer_curves, task, noise)).groupby("method"):
        for n in (ACTIONS, ROWS):
            columns[f"{name}, {n}"] = last_within(peer, "labels", n)["f1_macro"]
    passive = xk.compare(task.X, task.y, methods=["passive"], cv=task.splits, progress=False)
    columns["all labels"] = passive.curves.groupby("fold")["f1_macro"].last()
    return pd.DataFrame(columns).assign(kind=task.kind, set=task.name).reset_index()


def report(table: pd.DataFrame) -> None:
    """Print the means, and the margins of "auto" with 95% intervals over the splits."""
    by_set = table.drop(columns=["kind", "fold"]).groupby("set", sort=False).mean()
    print(by_set.T.assign(mean=by_set.mean()).round(3).to_string())
    by_fold = table.drop(columns=["kind", "set"]).groupby("fold").mean()
    for n in (ACTIONS, ROWS):
        best = by_fold[[f"{name}, {n}" for name in PEERS]].mean().idxmax()
        for own in by_fold.filter(like="auto"):
            lead = by_fold[own] - by_fold[best]
            print(f"{own} against {best}: {lead.mean():+.3f} ± {half_width(lead):.3f}")
    over_random = (table["auto, 50 actions"] - table["random, 50"]).groupby(table["set"])
    worst = over_random.mean().idxmin()
    lead = over_random.get_group(worst)
    print(f"Least lead over random, 50: {lead.mean():+.3f} ± {half_width(lead):.3f} on {worst}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--half", choices=list(HALVES), default="held-out")
    parser.add_argument("--noise", type=float, default=0)
    parser.add_argument("--ablation", action="store_true")
    parser.add_argument("--out", type=Path, default=Path("effort-runs"))
    options = parser.parse_args()
    options.out.mkdir(exist_ok=True)
    tasks = (load(options.data, name) for name in HALVES[options.half])
    results = pd.concat(
        (scores(task, options.noise, options.ablation, options.out) for task in tasks),
        ignore_index=True,
    )
    for kind, table in results.groupby("kind"):
        print(f"\n{kind}, {options.half} half, {options.noise:.0%} wrong answers")
        report(table.dropna(axis=1, how="all"))
