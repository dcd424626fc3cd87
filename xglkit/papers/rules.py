"""XGL with rules on real tables (Popordanoska, Kumar and Teso 2020, arXiv 2009.09723)."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.random import Generator
from scipy.special import softmax
from sklearn.ensemble import GradientBoostingClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from xglkit._utils.randomness import at_most, generator
from xglkit.bugs import unknown_unknowns
from xglkit.core.interfaces import Oracle
from xglkit.core.query import Query
from xglkit.core.state import State
from xglkit.experiments import Method
from xglkit.experiments.report import Report, readable
from xglkit.explainers import RuleList, Tree
from xglkit.feedback.base import Feedback
from xglkit.feedback.labels import Label
from xglkit.papers.settings import Settings
from xglkit.papers.sources import TABLES, load_table
from xglkit.plots import plot_learning_curves
from xglkit.strategies import XGLRules, XGLTree

FOLDS, ROUNDS = 3, 100
FOR_SVM, SAMPLED = ("banknote", "breast cancer"), ("adult", "credit")


class RuleReader(Oracle):
    """The paper's simulated user, who judges rules and not the model.

    It draws a rule by softmax(theta * (1 - the rule's F1 on the rows that it covers)), and labels
    a random row that the rule gets wrong, or any row once there is none.
    """

    def __init__(self, y: np.ndarray, theta: float):
        self.y, self.theta = y, theta
        self.rows_read = 0

    def answer(self, state: State, query: Query, rng: Generator) -> list[Feedback]:
        self.rows_read = max(self.rows_read, len(query.rows))
        errors, wrong = [], []
        for region in query.regions:
            rows = np.array(region.rows)
            right = self.y[rows] == region.prediction
            if (found := rows[~right & state.is_unlabelled[rows]]).size:
                errors.append(1 - 2 * right.mean() / (1 + right.mean()))
                wrong.append(found)
        chances = softmax(self.theta * np.array(errors)) if errors else None
        row = int(rng.choice(wrong[rng.choice(len(wrong), p=chances)] if wrong else query.rows))
        return [Label(row, self.y[row])]


METHODS = {
    **{name: Method(name) for name in ("random", "uncertainty", "density", "guided")},
    **{
        f"tree {t}": Method(XGLTree(Tree(steadiness=0), plain=True), partial(RuleReader, theta=t))
        for t in (100, 1)
    },
    "list 100": Method(
        XGLRules(RuleList(steadiness=0), plain=True), partial(RuleReader, theta=100)
    ),
    "passive": Method("passive"),
}
PLOTTED = ["random", "uncertainty", "density", "guided", "tree 100", "list 100", "passive"]


def reproduce(settings: Settings) -> Report:
    """Compare rule-based XGL with the baselines, with and without unknown unknowns."""
    tables = {name: _load(name, settings) for name in TABLES}  # all, so that none fails hours in
    report = Report(
        "XGL with rules",
        f"Means of {settings.folds} folds with a simulated user. The number after 'tree' or 'list' "
        "is theta. The XGL user reads the whole pool; the machine-initiated methods read one row a "
        "round.",
    )
    curves, summaries = {}, {}
    for injected, condition in enumerate(("as published", "with unknown unknowns")):
        stem = "injected" if injected else "published"
        axes = report.figure(stem, f"The tables {condition}", (2, 4), (15, 6.5))
        for ax, (name, (X, y)) in zip(axes.flat, tables.items(), strict=False):
            labels = unknown_unknowns(X, y, seed=settings.seed)[0] if injected else y
            result = settings.compare(X, labels, _estimator(name), methods=METHODS)
            curves[condition, name], summaries[condition, name] = result.curves, result.summary()
            plot_learning_curves(result.curves[result.curves["method"].isin(PLOTTED)], ax=ax)
            ax.set(title=name, ylabel="macro F1")
            ax.get_legend().set_visible(ax is axes[0, -1])

    summary = pd.concat(summaries, names=["condition", "data"])
    for condition, part in summary.groupby("condition", sort=False):
        scores = part["f1_macro"].droplevel(0).unstack().reindex(index=TABLES, columns=METHODS)
        scores.loc["mean"] = scores.mean()
        scores.loc["mean narrative bias"] = part["narrative_bias"].groupby("method").mean()
        caption = f"Macro F1 after {settings.rounds} queries, {condition}"
        report.tables[caption] = readable(scores.rename_axis(index=None, columns=None))
    report.files["table"] = summary.reset_index()
    report.files["curves"] = pd.concat(curves, names=["condition", "data"]).reset_index([0, 1])
    return report


def _load(name: str, settings: Settings) -> tuple[np.ndarray, np.ndarray]:
    X, y = load_table(name, settings.data)
    if name in SAMPLED:
        rows = at_most(max(len(y) // 10, 200), np.arange(len(y)), generator(settings.seed, name))
        X, y = X.iloc[rows], y[rows]
    # Encoded once, since a pipeline that did it at every turn would add half to a long run.
    numbers = pd.get_dummies(X, dtype=float)
    return numbers.fillna(numbers.median()).to_numpy(float), y


def _estimator(name: str) -> Any:
    if name in FOR_SVM:
        return make_pipeline(StandardScaler(), SVC(gamma=0.01, C=100))
    return GradientBoostingClassifier(n_estimators=100)
