"""Plots of a comparison."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator
from scipy import stats

from xglkit._utils.errors import unknown
from xglkit.plots.style import axes, colours, legend, plain

TITLES = {"f1_macro": "macro F1 on held-out rows", "explanation_f1": "explanation F1"}
#: With fewer, a band would fill the plot.
LEAST_FOLDS = 4


def plot_learning_curves(
    comparison: Any, *, x: str = "labels", y: str = "f1_macro", ax: Axes | None = None
) -> Axes:
    """Plot each method's mean over the folds, with a 95% band if there are at least four.

    Parameters
    ----------
    comparison : Comparison or DataFrame
        What `compare` returned, or its curves.
    x : str, default="labels"
        The cost, such as "round", "labels", "actions", "rows_read" or "seconds". Folds are
        averaged round by round.
    y : str, default="f1_macro"
    ax : Axes, optional

    Returns
    -------
    Axes
    """
    curves = getattr(comparison, "curves", comparison)
    for column in (x, y):
        if column not in curves:
            raise unknown("column", column, curves.columns)
    ax, methods, handles = axes(ax), curves["method"].unique(), {}
    palette = iter(colours(len(methods)))
    for method in methods:
        runs = curves[curves["method"] == method].dropna(subset=y)
        if runs.empty:
            continue
        by_round = _carried_on(runs).groupby("round")
        cost, mean = by_round[x].mean(), by_round[y].mean()
        if _learns_nothing(runs):
            handles[method] = ax.axhline(mean.iloc[0], color="grey", linestyle="--", linewidth=1.2)
            continue
        colour = next(palette)
        if runs["fold"].nunique() >= LEAST_FOLDS:
            margin = by_round[y].sem() * stats.t.ppf(0.975, by_round[y].count() - 1)
            ax.fill_between(cost, mean - margin, mean + margin, color=colour, alpha=0.12, lw=0)
        [handles[method]] = ax.plot(cost, mean, color=colour)
    ax.set(xlabel=plain(x.replace("_", " ")), ylabel=plain(TITLES.get(y, y.replace("_", " "))))
    ax.xaxis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5, 10], integer=x != "seconds"))
    # The bands of a few folds can reach far past what the measure can be.
    low, high = curves[y].min(), curves[y].max()
    if np.isfinite(high - low) and high > low:
        ax.set_ylim(low - 0.04 * (high - low), high + 0.04 * (high - low))
    ax.grid(alpha=0.25)
    legend(ax, handles)
    return ax


def plot_narrative_bias(comparison: Any, *, x: str = "labels", ax: Axes | None = None) -> Axes:
    """Plot how far the queried rows oversell (above 0) or undersell (below 0) the model.

    Parameters
    ----------
    comparison : Comparison or DataFrame
    x : str, default="labels"
    ax : Axes, optional

    Returns
    -------
    Axes
    """
    ax = plot_learning_curves(comparison, x=x, y="narrative_bias", ax=ax)
    ax.axhline(0, color="black", linewidth=0.8)
    ax.set_ylabel("narrative bias (above 0: oversold)")
    return ax


def _carried_on(runs: pd.DataFrame) -> pd.DataFrame:
    """Let a fold that ends early, as on a budget, keep its last values so that means stay fair."""
    indexed = runs.set_index(["fold", "round"])
    every = pd.MultiIndex.from_product(indexed.index.levels)
    return indexed.reindex(every).groupby("fold").ffill().reset_index()


def _learns_nothing(runs: pd.DataFrame) -> bool:
    """Tell a reference line, such as "passive", from a curve."""
    by_fold = runs.groupby("fold")["actions"]
    return bool(((by_fold.nunique() == 1) & (by_fold.size() > 1)).all())
