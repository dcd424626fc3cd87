"""The decision surface of a model with two inputs."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.lines import Line2D
from scipy.spatial import ConvexHull, QhullError

from xglkit import models
from xglkit._utils.errors import InputError
from xglkit._utils.labels import true_labels
from xglkit.core.explanation import Explanation
from xglkit.data import Table
from xglkit.plots.style import axes, colours, legend, plain
from xglkit.session import Session

RESOLUTION = 200


def plot_decision_surface(
    session: Session,
    *,
    y: Any = None,
    regions: Sequence[Explanation] = (),
    ax: Axes | None = None,
) -> Axes:
    """Plot what the model predicts over two numeric columns, with the labelled rows ringed.

    Parameters
    ----------
    session : Session
    y : sequence, optional
        True labels by which to colour the pool. Without them it is grey.
    regions : sequence of Explanation, optional
        Regions to outline, with a cross on each prototype.
    ax : Axes, optional

    Returns
    -------
    Axes
    """
    state = session.state
    points = _points(state.data)
    truth = None if y is None else true_labels(y, len(points))
    classes = sorted({*state.classes, *([] if truth is None else truth.tolist())})
    palette = colours(len(classes))
    colour_of = dict(zip(classes, palette, strict=True))
    ax = axes(ax, (5.6, 4.4))

    margin = 0.03 * np.ptp(points, axis=0)
    low, high = points.min(axis=0) - margin, points.max(axis=0) + margin
    if state.model is not None:
        across, up = np.meshgrid(*np.linspace(low, high, RESOLUTION).T)
        grid: Any = np.column_stack([across.ravel(), up.ravel()])
        if isinstance(state.data.X, pd.DataFrame):
            grid = pd.DataFrame(grid, columns=state.data.X.columns)
        predicted = np.searchsorted(classes, models.predictions(state.model, grid)).reshape(
            across.shape
        )
        shades: dict[str, Any] = {
            "cmap": ListedColormap(palette),
            "vmin": -0.5,
            "vmax": len(classes) - 0.5,
        }
        extent = (low[0], high[0], low[1], high[1])
        ax.imshow(predicted, extent=extent, origin="lower", aspect="auto", alpha=0.2, **shades)

    pool = "grey" if truth is None else [colour_of[label] for label in truth.tolist()]
    ax.scatter(points[:, 0], points[:, 1], c=pool, s=6, linewidths=0, alpha=0.7)
    given = [colour_of[label] for label in state.labels.values()]
    labelled = points[list(state.labels)]
    ax.scatter(labelled[:, 0], labelled[:, 1], c=given, s=30, edgecolors="black", zorder=3)
    for region in regions:
        _outline(ax, points[region.rows], colour_of.get(region.prediction, "grey"))

    ax.set(xlabel=plain(state.data.columns[0]), ylabel=plain(state.data.columns[1]))
    marks = {label: _mark(color=colour) for label, colour in colour_of.items()}
    legend(ax, marks | {"(labelled)": _mark(color="white", markeredgecolor="black")})
    return ax


def _points(data: Any) -> np.ndarray:
    frame = pd.DataFrame(data.X) if isinstance(data, Table) else pd.DataFrame()
    if frame.shape[1] != 2 or frame.select_dtypes("number").dropna().shape != frame.shape:
        raise InputError(
            "A decision surface needs a pool of two numeric columns without gaps. For other data, "
            "plot a global explanation with plot_regions."
        )
    return frame.to_numpy(float)


def _outline(ax: Axes, points: np.ndarray, colour: str) -> None:
    ax.scatter(
        points[0, 0], points[0, 1], marker="X", s=110, c=colour, edgecolors="black", zorder=4
    )
    with suppress(QhullError):  # too few points, or all on a line
        ax.fill(*points[ConvexHull(points).vertices].T, fill=False, edgecolor=colour)


def _mark(**style: Any) -> Line2D:
    return Line2D([], [], marker="o", linestyle="", **style)
