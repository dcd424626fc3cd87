"""Features that are irrelevant everywhere."""

from typing import Any

from numpy.random import Generator

from xglkit.core.interfaces import Update
from xglkit.core.recipe import Recipe
from xglkit.core.state import State
from xglkit.feedback.base import Feedback
from xglkit.feedback.features import Irrelevant
from xglkit.models.pipelines import prepend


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
        estimator = prepend(recipe.estimator, "disable", eraser)
        return recipe.replace(estimator=estimator, erased=recipe.erased | state.ignored)
