"""The grid with an all-knowing simulated user, and unknown unknowns with a fair one.

python benchmarks/blind_spots.py DATA_FOLDER
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.svm import SVC
from tasks import N_SPLITS, load, start

import xglkit as xk
from xglkit.data import as_data
from xglkit.experiments import Method

SVM = SVC(gamma=100, C=100)
SETS = ["adult", "banknote", "credit_default", "segment"]
N_READ = 100


def grid_by_actions(seed: int) -> pd.DataFrame:
    """Return macro F1 after some numbers of actions, with the XGL paper's user."""
    methods = [Method("auto", xk.SimulatedOracle), "xgl", "passive"]
    X, y = xk.datasets.make_grid()
    curves = xk.compare(X, y, SVM, methods=methods, budget=80, seed=seed, progress=False).curves
    curves.loc[curves["method"] == "passive", "actions"] = 0
    within = {n: curves[curves["actions"] <= n] for n in (40, 50, 60, 70, 80)}
    last = {n: each.groupby(["method", "fold"])["f1_macro"].last() for n, each in within.items()}
    return pd.DataFrame(last).groupby("method").mean()


def regions_found(X, y, regions, estimator, strategy: str, seed: int) -> int:
    """Count the regions in which the first rows read showed a mistake."""
    first = start(X, y)
    session = xk.Session(
        X, estimator, strategy=strategy, labels={r: y[r] for r in first}, seed=seed
    )
    person, found = xk.FairOracle(y), set()
    while person.rows_read < N_READ:
        rows = np.array(session.ask().rows[: N_READ - person.rows_read])
        found |= set(regions[rows[session.state.predictions[rows] != y[rows]]])
        xk.run(session, person, 1, progress=False)
    return len(found - {-1, *regions[first]})


def pools(folder: Path) -> Iterator[tuple]:
    """Yield shuffled pools, with the error region of each row or -1."""
    for seed in range(N_SPLITS):
        X, y = xk.datasets.make_grid(seed + 1)  # grids that `auto` was not developed on
        order = np.random.default_rng(seed).permutation(len(y))
        X, y = X[order], y[order]
        yield "grid", seed, X, y, np.where(y == 1, (X // 0.2) @ [5, 1], -1), SVM
    for name in SETS:
        task = load(folder, name)
        for seed, (rows, _) in enumerate(task.splits):
            X = as_data(task.X.iloc[rows])
            yield name, seed, X, *xk.bugs.unknown_unknowns(X, task.y[rows], seed=seed), None


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    folder = parser.parse_args().data
    print(grid_by_actions(seed=1).round(3).to_string(), flush=True)
    found = pd.DataFrame(
        {"set": name, "method": method, "found": regions_found(*pool, method, seed)}
        for name, seed, *pool in pools(folder)
        for method in ("auto", "uncertainty", "random")
    ).pivot_table("found", "set", "method")
    found["ratio"] = found["auto"] / found[["uncertainty", "random"]].max(axis=1)
    print(found.round(2).to_string())
