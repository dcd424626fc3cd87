"""A session's model in the forms that modAL's functions take."""

from typing import cast

import numpy as np
from numpy.random import Generator

from xglkit import models
from xglkit._utils.inputs import take
from xglkit.core.recipe import Recipe
from xglkit.core.state import State
from xglkit.models.modal import Learner


class RowClassifier:
    """The model as a classifier of row numbers, so that modAL needs no copy of the pool."""

    def __init__(self, state: State):
        self._state = state

    def predict_proba(self, rows: np.ndarray) -> np.ndarray:
        """Return the class probabilities of some rows."""
        # By columns, because NumPy is slow to reduce many short rows.
        return np.asfortranarray(self._state.predict(rows).probabilities)


def last_step(state: State) -> Learner:
    """Return a learner of the model's last step, with the examples as that step saw them."""
    (steps, final), recipe = models.split(state.model), cast(Recipe, state.recipe)
    if not len(recipe.labels):
        return Learner(final)
    return Learner(final, models.transform(steps, recipe.examples), recipe.labels)


def bootstrap_members(state: State, n_members: int, rng: Generator) -> list[Learner]:
    """Return learners refitted to bootstrap samples of the examples."""
    learner, recipe = last_step(state), cast(Recipe, state.recipe)
    y = recipe.labels
    if set(y.tolist()) != set(learner.classes_):
        return [learner] * n_members  # it came trained, without its labels
    # Class by class, so that every member knows every class.
    by_class = [np.flatnonzero(y == each) for each in learner.classes_]
    samples = (
        np.concatenate([rng.choice(rows, len(rows)) for rows in by_class]) for _ in range(n_members)
    )
    X = learner.X_training
    return [
        Learner(learner.estimator).fit(take(X, rows), y[rows], recipe.weights[rows])
        for rows in samples
    ]
