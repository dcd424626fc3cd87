"""A new kind of feedback, and the update that handles it."""

from dataclasses import dataclass

import numpy as np

import xglkit as xk


@dataclass(frozen=True)
class Doubt(xk.Feedback):
    """The oracle is not sure of the label that it gave this row."""

    row: int
    row_fields = ("row",)

    def describe(self):
        return f"The label of row {self.row} is in doubt"

    def claims(self, probe):
        return ()  # it says how to train, and nothing about what a model must predict


class Discount(xk.Update):
    """Halve the weight of labels that the oracle doubts."""

    kinds = (Doubt,)

    def apply(self, recipe, feedback, state, rng):
        doubted = np.isin(recipe.rows, [item.row for item in feedback])
        return recipe.replace(weights=recipe.weights * np.where(doubted, 0.5, 1))
