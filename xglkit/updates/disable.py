"""Features that are irrelevant everywhere."""

from typing import Any

from numpy.random import Generator

from xglkit.core.feedback import Feedback, Irrelevant
from xglkit.core.interfaces import Update
from xglkit.core.models import prepend
from xglkit.core.recipe import Recipe
from xglkit.core.state import State


class Disable(Update):
    """Erase features in a first step of the model, so that they affect no fit and no prediction.

    It handles `Irrelevant` without a row. A column or a pixel is set to its median or most common
    value, and a word is removed. The model becomes a pipeline whose last step is the classifier.
    """

    def handles(self, item: Feedback) -> bool:
        return isinstance(item, Irrelevant) and item.row is None

    def apply(self, recipe: Recipe, feedback: list[Any], state: State, rng: Generator) -> Recipe:
        if not feedback:
            return recipe
        eraser = state.data.eraser(state.ignored)
        return recipe.replace(estimator=prepend(recipe.estimator, "disable", eraser))
