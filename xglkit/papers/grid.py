"""XGL on the synthetic grid (Popordanoska, Kumar and Teso 2020, arXiv 2007.10018)."""

from functools import partial
from itertools import product

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from sklearn.model_selection import RepeatedStratifiedKFold
from sklearn.svm import SVC

from xglkit._utils.errors import check_count
from xglkit.core.state import State
from xglkit.datasets import make_grid
from xglkit.experiments import Comparison, Method
from xglkit.experiments.report import Report, readable
from xglkit.loop import run
from xglkit.oracles import SimulatedOracle
from xglkit.papers.settings import Settings
from xglkit.plots import plot_decision_surface, plot_learning_curves, plot_narrative_bias
from xglkit.session import Session
from xglkit.strategies import XGL

FOLDS, ROUNDS = 10, 140
#: A test fold has ten red points, so one cross-validation is too noisy to tell the thetas apart.
REPEATS = 3
BASELINES = ["random", "uncertainty", "guided", "passive"]
THETAS = {f"xgl, theta {theta:g}": theta for theta in (1, 0.1, 0.01)}
SVM = SVC(gamma=100, C=100)


def reproduce(settings: Settings) -> Report:
    """Draw the paper's four figures, and answer its three questions."""
    X, y = make_grid(settings.seed)
    methods = {name: Method(name) for name in BASELINES} | {
        name: Method(XGL(plain=True), partial(SimulatedOracle, theta=theta))
        for name, theta in THETAS.items()
    }
    measures = {"clusters_found": clusters_found, "mistakes": mistakes}
    n_folds = check_count("--folds", settings.folds, minimum=2)
    cv = RepeatedStratifiedKFold(n_splits=n_folds, n_repeats=REPEATS, random_state=settings.seed)
    result = settings.compare(X, y, SVM, methods=methods, cv=cv, measures=measures)
    curves, table = result.curves, _table(result)

    report = Report(
        "XGL on the grid",
        f"Means of {REPEATS} x {n_folds} folds with a simulated user. Is XGL less prone to "
        "narrative bias (Q1)? See that column. Does it learn as fast as the baselines (Q2)? See "
        "figure 3, left. Does the user's attention matter (Q3)? See figure 3, right.",
        {"Macro F1 by queries answered, and where each method ends": readable(table)},
        files={"curves": curves, "table": table.reset_index()},
    )
    _draw_examples(report, X, np.where(y, "red", "blue"), settings)

    best = next(iter(THETAS))
    main = curves[curves["method"].isin([*BASELINES, best])]
    caption = "Figure 3. XGL against the baselines, and with less attentive users"
    left, right = report.figure("figure-3", caption, (1, 2), (13, 4))
    plot_learning_curves(main, x="round", ax=left)
    if np.isfinite(last := table.loc[best, "out of mistakes at"]):
        left.axvline(last, color="black", linestyle=":")
        where = {"transform": left.get_xaxis_transform(), "ha": "right"}
        left.text(last, 0.02, "XGL runs out of mistakes ", **where)
    plot_learning_curves(curves[curves["method"].isin([*THETAS, "passive"])], x="round", ax=right)
    report.figures = dict(sorted(report.figures.items()))
    plot_narrative_bias(main, x="round", ax=report.figure("narrative-bias", "Narrative bias"))
    return report


def clusters_found(state: State, y: np.ndarray) -> int:
    """Count the red clusters that have a labelled point."""
    red = [row for row, label in state.labels.items() if label == 1]
    return len(np.unique(state.data.take(red) // 0.2, axis=0))


def mistakes(state: State, y: np.ndarray) -> int:
    """Count the unlabelled rows that the model gets wrong."""
    return int((state.predictions != y)[state.unlabelled].sum())


def _table(result: Comparison) -> pd.DataFrame:
    curves, final = result.curves, result.summary()
    last = curves["round"].max()
    rounds = sorted({min(n, last) for n in (50, 70, 100, 140)})
    scores = curves.pivot_table("f1_macro", "method", "round")[rounds]
    table = scores.rename(columns="F1 at {}".format).reindex(final.index)
    table["narrative bias"] = curves.groupby("method")["narrative_bias"].mean()
    table["clusters found"] = final["clusters_found"]
    table["rows read"] = final["rows_read"].round().astype(int)
    clean = curves[(curves["mistakes"] == 0) & (curves["method"] != "passive")]
    first = clean.groupby(["method", "fold"])["round"].min()
    every_run = pd.MultiIndex.from_product([final.index, curves["fold"].unique()])
    median = first.reindex(every_run).fillna(np.inf).groupby(level=0).median()
    table["out of mistakes at"] = median.replace(np.inf, np.nan)
    return table.rename_axis(columns=None)


def _draw_examples(report: Report, X: np.ndarray, y: np.ndarray, settings: Settings) -> None:
    order = np.random.default_rng(settings.seed).permutation(len(y))
    start = {row: y[row] for c, n in (("red", 2), ("blue", 3)) for row in order[y[order] == c][:n]}

    caption = "Figure 1. The data, a model with unknown unknowns, and its global explanation"
    panels = report.figure("figure-1", caption, (1, 3), (12, 3.8))
    session = Session(X, SVM, strategy="xgl", labels=start, seed=settings.seed)
    run(session, SimulatedOracle(y), 7, progress=False)
    plot_decision_surface(Session(X), y=y, ax=panels[0])
    plot_decision_surface(session, y=y, ax=panels[1])
    plot_decision_surface(session, regions=session.explain("medoids"), ax=panels[2])

    def taught(strategy: str, rounds: int, ax: Axes) -> None:
        session = Session(X, SVM, strategy=strategy, labels=start, seed=settings.seed)
        run(session, SimulatedOracle(y), min(rounds, settings.rounds), progress=False)
        plot_decision_surface(session, y=y, ax=ax)
        ax.set_title(f"{strategy}, {len(session.state.turns)} queries")

    caption = "Figure 2. The rows that uncertainty sampling and XGL label"
    progress = report.figure("figure-2", caption, (2, 3), (12, 7.6))
    for ax, case in zip(progress.flat, product(["uncertainty", "xgl"], [10, 70, 140]), strict=True):
        taught(*case, ax)

    caption = "Figure 4. The person picks the rows, without a global explanation and with one"
    pair = report.figure("figure-4", caption, (1, 2), (8.5, 4))
    taught("guided", 90, pair[0])
    taught("xgl", 90, pair[1])

    for axes in (panels, progress, pair):
        for ax in axes.flat:
            ax.set(xticks=[], yticks=[], xlabel="", ylabel="")
            ax.get_legend().set_visible(ax is axes.flat[-1])
