"""How many regions keep their wording from one round to the next, and at what cost in fidelity.

python benchmarks/steadiness.py DATA_FOLDER
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

import pandas as pd
from tasks import Task, load, start

import xglkit as xk
from xglkit.explainers import RuleList, Tree

SETS = ["adult", "german_credit", "credit_default", "segment"]
#: The strategy that teaches, the explainer that is watched, and the rounds.
CASES = [("xgl-tree", Tree, 100), ("xgl-rules", RuleList, 100), ("auto", Tree, 15)]


def rounds(task: Task, strategy: str, explainer: type, n_rounds: int, fold: int) -> Iterator[dict]:
    """Look at the steady regions and at fresh ones after every round."""
    rows = task.splits[fold][0]
    X, y = task.X.iloc[rows], task.y[rows]
    session = xk.Session(X, strategy=strategy, labels={r: y[r] for r in start(X, y)}, seed=fold)
    oracle, last = (xk.FairOracle if strategy == "auto" else xk.SimulatedOracle)(y), {}
    for _ in range(n_rounds + 1):
        steady = session.explain(explainer()) if strategy == "auto" else session.ask().regions
        shown = {"steady": steady, "fresh": session.explain(explainer(steadiness=0))}
        if last:
            kept = {f"kept, {name}": share_kept(last[name], shown[name]) for name in shown}
            yield {**kept, "fidelity lost": fidelity(shown["fresh"]) - fidelity(steady)}
        last = shown
        xk.run(session, oracle, 1, progress=False)


def share_kept(before: list[xk.Explanation], after: list[xk.Explanation]) -> float:
    """Return the share of the regions whose rule was shown before, word for word."""
    known = {str(each.rule) for each in before}
    return sum(str(each.rule) in known for each in after) / len(after)


def fidelity(regions: list[xk.Explanation]) -> float:
    """Return the share of the pool on which the rules agree with the model."""
    return sum(each.fidelity * each.coverage for each in regions)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--splits", type=int, default=1)
    options = parser.parse_args()
    tasks = [load(options.data, name) for name in SETS]
    for case in CASES:
        table = pd.DataFrame(
            {"set": task.name, **record}
            for task in tasks
            for fold in range(options.splits)
            for record in rounds(task, *case, fold)
        )
        means = table.groupby("set").mean()
        means.loc["mean"] = means.mean()
        print(f"\n{case[0]}\n{means.round(3).to_string()}", flush=True)
        print(f"The most lost in any round: {table['fidelity lost'].max():.3f}")
