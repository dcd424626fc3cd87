"""Words as evidence for a class."""

from typing import Any

import numpy as np
from numpy.random import Generator

from xglkit.core.errors import check_number
from xglkit.core.feedback import Relevant
from xglkit.core.interfaces import Update
from xglkit.core.recipe import Recipe
from xglkit.core.state import State


class Keywords(Update):
    """Add each word marked `Relevant` as a one-word example of its class.

    Parameters
    ----------
    weight : float, default=1
        The weight of such an example, where a labelled row weighs 1.
    """

    kinds = (Relevant,)

    def __init__(self, weight: float = 1.0):
        self.weight = check_number("weight", weight, 1e-6, np.inf)

    def apply(self, recipe: Recipe, feedback: list[Any], state: State, rng: Generator) -> Recipe:
        evidence = dict.fromkeys((word, item.label) for item in feedback for word in item.features)
        if not evidence:
            return recipe
        words, labels = zip(*evidence, strict=True)
        return recipe.add(state.data.isolate(words), labels, weights=self.weight)
