"""More examples, made from verdicts on adversarial rules and on influential examples."""

from typing import Any

import numpy as np
from numpy.random import Generator

from xglkit._utils.errors import InputError, check_number
from xglkit._utils.randomness import draw_seed, generator
from xglkit.core.interfaces import Update
from xglkit.core.recipe import Recipe
from xglkit.core.state import State
from xglkit.data.features import KEEP
from xglkit.feedback.examples import RateExample, SameMeaning


class Rewording(Update):
    """Add a reworded copy of each example to which an accepted `SameMeaning` applies.

    The copy keeps the example's label and weight (Ribeiro et al. 2018).
    """

    kinds = (SameMeaning,)
    data_types = ("text",)

    def apply(self, recipe: Recipe, feedback: list[Any], state: State, rng: Generator) -> Recipe:
        verdicts = {(item.word, item.replacement): item.accepted for item in feedback}
        given = recipe  # copies are not reworded again, which would double them with each rule
        for word, replacement in (rule for rule, accepted in verdicts.items() if accepted):
            at, copies = state.data.reworded(given.examples, word, replacement)
            recipe = recipe.add(
                copies, given.labels[at], rows=given.rows[at], weights=given.weights[at]
            )
        return recipe


class Ratings(Update):
    """Add variations of an influential example, the more the higher its `RateExample`.

    This follows HILDIF (Zylberajch et al. 2021), which swaps words for synonyms where this varies
    random features. The example and its variations weigh a half each, and there is one variation
    for each point above 1. So a rating of 1 halves its say, and 5 raises it to two and a half.
    Where an example has several ratings, their mean counts.

    Parameters
    ----------
    share : float, default=0.1
        The chance that each feature is varied.
    """

    kinds = (RateExample,)

    def __init__(self, share: float = 0.1):
        self.share = check_number("share", share)

    def apply(self, recipe: Recipe, feedback: list[Any], state: State, rng: Generator) -> Recipe:
        ratings: dict[int, dict[int, int]] = {}
        for item in feedback:
            if item.example not in state.labels:
                raise InputError(
                    f"Row {item.example} would have a rating but no label, and only a labelled row "
                    "is an example. To undo its label, undo the rating first."
                )
            ratings.setdefault(item.example, {})[item.row] = item.rating
        seed, data = draw_seed(rng), state.data
        for row, by_row in ratings.items():
            recipe = recipe.replace(weights=np.where(recipe.rows == row, 0.5, 1) * recipe.weights)
            if n := round(np.mean(list(by_row.values()))) - 1:
                features, draw = data.features_of(row), generator(seed, "ratings", row)
                shape = (n, len(features))
                is_varied = draw.random(shape) < self.share
                donors = np.where(is_varied, draw.integers(len(data), size=shape), KEEP)
                variations = data.alter([row] * n, features, donors)
                recipe = recipe.add(variations, state.labels[row], rows=row, weights=0.5)
        return recipe
