"""CAIPI's counterexamples."""

from typing import Any

import numpy as np
from numpy.random import Generator

from xglkit._utils.errors import InputError, check_count, check_number
from xglkit._utils.randomness import draw_seed
from xglkit.core.interfaces import Update
from xglkit.core.recipe import Recipe
from xglkit.core.state import State
from xglkit.feedback.base import Feedback
from xglkit.feedback.features import Irrelevant
from xglkit.models.fitting import weight_parameter


class Counterexamples(Update):
    """Add copies of a corrected row that vary its irrelevant features and keep its label.

    This is the update of CAIPI (Teso and Kersting 2019). It handles `Irrelevant` with a row.

    Parameters
    ----------
    c : int, default=5
        Counterexamples for each corrected row. A word can only be removed, so those of a text are
        alike, and `c` sets how far they outweigh the text as written.
    weight : float, default=0.5
        The weight of a corrected row and of each of its counterexamples, if the estimator takes
        weights. The paper's 1 tilts the model towards rows that it already gets right, and much
        less than a half lets shortcuts survive.
    """

    def __init__(self, c: int = 5, *, weight: float = 0.5):
        self.c = check_count("c", c)
        self.weight = check_number("weight", weight, 1e-6, np.inf)

    def handles(self, item: Feedback) -> bool:
        return isinstance(item, Irrelevant) and item.row is not None

    def apply(self, recipe: Recipe, feedback: list[Any], state: State, rng: Generator) -> Recipe:
        features: dict[int, set[str]] = {}
        for item in feedback:
            if item.row not in state.labels:
                raise InputError(
                    f"Row {item.row} would have a correction but no label for its counterexamples "
                    "to keep. Label it in the same turn, or leave out `row` to mark the features "
                    "irrelevant everywhere. To undo its label, undo the correction first."
                )
            features.setdefault(item.row, set()).update(item.features)
        if not features:
            return recipe
        weight = self.weight if weight_parameter(recipe.estimator) else 1
        corrected = np.isin(recipe.rows, list(features))
        return recipe.replace(weights=np.where(corrected, weight, 1) * recipe.weights).add(
            state.data.vary(features, self.c, draw_seed(rng)),
            np.repeat([state.labels[row] for row in features], self.c),
            rows=np.repeat(list(features), self.c),
            weights=weight,
        )
