"""Judging the model by the labels that are known, without letting it mark its own work."""

from typing import Any

import numpy as np

from xglkit import models
from xglkit._utils.randomness import generator
from xglkit.core.state import State

N_FOLDS = 5


def held_out_probabilities(state: State, rows: np.ndarray) -> np.ndarray:
    """Return labelled rows' class probabilities, each from a model fitted without that row.

    A row keeps the model's own probabilities if too little is left to fit without it.
    """
    found, recipe = state.probabilities_at(rows).copy(), state.recipe
    classes = np.asarray(state.model.classes_).tolist()
    # Dealt out class by class, so that a fold never takes all of a class that has two rows.
    order = generator(0, "folds").permutation(len(rows))
    order = order[np.argsort([state.labels[row] for row in rows[order].tolist()], kind="stable")]
    for fold in (order[k::N_FOLDS] for k in range(min(N_FOLDS, len(rows)) if recipe else 0)):
        assert recipe is not None
        rest = recipe.without(np.isin(recipe.rows, rows[fold]))
        if np.unique(rest.labels).tolist() == classes:
            model = rest.edit(rest.fit())
            found[fold] = models.probabilities(model, state.data.take(rows[fold]))
    return found


def label_margins(state: State, probabilities: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Return how far each row's label is ahead of the likeliest other class, from -1 to 1."""
    labels = np.array([state.labels[row] for row in rows.tolist()])
    is_label = labels[:, None] == np.asarray(state.model.classes_)
    return np.where(is_label, models.margins(probabilities), -1).max(axis=1)


def labelled_among(state: State, rows: np.ndarray | None) -> np.ndarray:
    """Return the labelled rows, of the whole pool or of some rows."""
    labelled = np.array(sorted(state.labels), dtype=int)
    return labelled if rows is None else np.intersect1d(labelled, rows)


def known_mistakes(state: State, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return which labelled rows the model gets wrong, and which it would without seeing them."""
    wrong = state.predictions_at(rows) != np.array([state.labels[row] for row in rows.tolist()])
    if not len(rows):
        return wrong, wrong
    return wrong, wrong | (label_margins(state, held_out_probabilities(state, rows), rows) < 0)


def least_share(hits: Any, n: Any) -> Any:
    """Return the lower end of Wilson's interval for a share, at one and a half standard errors."""
    z2 = 1.5**2
    return (hits + z2 / 2 - np.sqrt(z2 * (hits * (n - hits) / np.maximum(n, 1) + z2 / 4))) / (
        n + z2
    )
