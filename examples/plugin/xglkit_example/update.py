"""A new kind of feedback, and the update that handles it."""

from dataclasses import dataclass

import numpy as np

import xglkit as xk


@dataclass(frozen=True)
class Doubt(xk.Feedback):
    """The oracle is not sure of the label that it gave this row."""

    row: int


class Discount(xk.Update):
    """Halve the weight of labels that the oracle doubts."""

    kinds = (Doubt,)

    def apply(self, recipe, feedback, state, rng):
        doubted = np.isin(recipe.rows, [item.row for item in feedback])
        return recipe.replace(weights=recipe.weights * np.where(doubted, 0.5, 1))
