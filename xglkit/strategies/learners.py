"""Learners made from the last step of a session's model, which take preprocessed rows."""

from typing import cast

import numpy as np
from numpy.random import Generator

from xglkit.core import models
from xglkit.core.inputs import take
from xglkit.core.learner import Learner
from xglkit.core.recipe import Recipe
from xglkit.core.state import State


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
