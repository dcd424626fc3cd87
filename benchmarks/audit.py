"""How often an audit's 90% intervals cover the truth, and how wide they are.

python benchmarks/audit.py DATA_FOLDER
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.svm import SVC
from tasks import Task, load, start

import xglkit as xk
from xglkit.data import as_data

N_MODELS, N_AUDITED, N_CORRECTED = 10, 50, 30
SETS = ["adult", "mammography"]


def runs(task: Task, estimator: object, n_runs: int) -> Iterator[dict]:
    """Audit taught models. Then correct mistakes, which is what misleads an audit most."""
    for fold, (rows, _) in enumerate(task.splits[:N_MODELS]):
        data, y = as_data(task.X).subset(rows), task.y[rows]
        taught = xk.Session(data, estimator, labels={row: y[row] for row in start(data, y)})
        xk.run(taught, xk.FairOracle(y, completeness=0), budget=50, progress=False)
        for seed in range(fold, n_runs, N_MODELS):
            session = xk.Session(data, estimator, labels=taught.labels, seed=seed)
            session.tell([xk.AuditLabel(row, y[row]) for row in session.audit(N_AUDITED)])
            yield from scores(session, y, "at once")
            state = session.state
            mistakes = np.flatnonzero(state.is_unlabelled & (state.predictions != y))
            chosen = session.rng("teach").permutation(mistakes)[:N_CORRECTED]
            session.tell([xk.Label(row, y[row]) for row in chosen])
            yield from scores(session, y, "after more teaching")
            session.tell([xk.AuditLabel(row, y[row]) for row in session.audit(N_AUDITED)])
            yield from scores(session, y, "audited again")


def scores(session: xk.Session, y: np.ndarray, when: str) -> Iterator[dict]:
    """Score the intervals, beside Wilson's on simple random audits of up to twice the size."""
    estimate, predicted = session.accuracy(0.9), session.state.predictions
    rarest = min(np.unique(y), key=lambda label: (y == label).sum())
    rare = estimate.classes[rarest]
    sample = session.rng("simple").permutation(len(y))
    measures = {
        "accuracy": ((estimate.accuracy, estimate.low, estimate.high), np.ones(len(y), bool)),
        "rarest class, precision": (rare.precision, predicted == rarest),
        "rarest class, recall": (rare.recall, y == rarest),
    }
    for name, (interval, among) in measures.items():
        if interval is None:
            continue
        (point, low, high), right = interval, predicted == y
        record = {"covered": low <= right[among].mean() <= high, "width": high - low}
        record["bias"] = point - right[among].mean()
        for n in (N_AUDITED, 2 * N_AUDITED):
            record[f"simple, {n}"] = wilson_width(right[sample[:n]][among[sample[:n]]])
        yield {"when": when, "measure": name, **record}


def wilson_width(right: np.ndarray) -> float:
    """Return the width of Wilson's 90% interval, which is 1 with nothing to go on."""
    if not len(right):
        return 1.0
    n, share, z = len(right), right.mean(), 1.645
    return 2 * z * np.sqrt(n * share * (1 - share) + z**2 / 4) / (n + z**2)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--runs", type=int, default=500)
    options = parser.parse_args()
    cases = [(Task("grid", *xk.datasets.make_grid()), SVC(gamma=100, C=100))]
    cases += [(load(options.data, name), None) for name in SETS]
    for task, estimator in cases:
        table = (
            pd.DataFrame(runs(task, estimator, options.runs)).groupby(["when", "measure"]).mean()
        )
        print(f"\n{task.name}\n{table.round(3).to_string()}", flush=True)
