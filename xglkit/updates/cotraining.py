"""Co-training the model with a classifier made of the person's keywords alone."""

from typing import Any

import numpy as np
from numpy.random import Generator

from xglkit import models
from xglkit._utils.errors import check_count, check_number
from xglkit._utils.randomness import at_most
from xglkit.core.interfaces import Update
from xglkit.core.recipe import Recipe
from xglkit.core.state import State
from xglkit.feedback.features import Relevant

MOST_CANDIDATES = 5000


class CoTraining(Update):
    """Let the keywords and the model take turns to label the rows that each is surest of.

    This is user co-training (Stumpf et al. 2009). The keyword classifier gives each class a vote
    for each of its `Relevant` words that a row has. Neither may label a row against the keywords.
    The model learns the other words of those rows, which no one has named.

    Parameters
    ----------
    n_rounds : int, default=2
        Each costs a fit.
    n_rows : int, default=25
        The most rows of each class that either classifier labels in a round.
    weight : float, default=0.3
        The weight of such a row, where a person's label weighs 1.
    """

    kinds = (Relevant,)
    data_types = ("sparse", "text")

    def __init__(self, n_rounds: int = 2, *, n_rows: int = 25, weight: float = 0.3):
        self.n_rounds = check_count("n_rounds", n_rounds)
        self.n_rows = check_count("n_rows", n_rows)
        self.weight = check_number("weight", weight, 1e-6, np.inf)

    def apply(self, recipe: Recipe, feedback: list[Any], state: State, rng: Generator) -> Recipe:
        if not feedback or not len(state.candidates):
            return recipe
        rows, classes = at_most(MOST_CANDIDATES, state.candidates, rng), list(state.history.classes)
        votes = np.zeros((len(rows), len(classes) + 1))  # with a rival even if there is one class
        evidence = dict.fromkeys((word, item.label) for item in feedback for word in item.features)
        state.data.isolate([word for word, _ in evidence])  # refuses what is not a word
        for word, label in evidence:
            votes[:, classes.index(label)] += state.data.having(word)[rows]
        by_keywords, is_free = models.margins(votes)[:, :-1], np.ones(len(rows), dtype=bool)

        def label_surest(recipe: Recipe, margins: np.ndarray, labels: list[Any]) -> Recipe:
            for label, margin in zip(labels, margins.T, strict=True):
                allowed = is_free & (margin > 0)
                if label in classes:
                    allowed &= by_keywords[:, classes.index(label)] >= 0
                at = np.flatnonzero(allowed)
                at = at[np.argsort(-margin[at], kind="stable")[: self.n_rows]]
                is_free[at] = False
                recipe = recipe.without(np.isin(recipe.rows, rows[at])).add(
                    state.data.take(rows[at]), label, rows=rows[at], weights=self.weight
                )
            return recipe

        for _ in range(self.n_rounds):
            recipe = label_surest(recipe, by_keywords, classes)
            if (model := recipe.fit()) is not None:
                inputs = State(state.data, state.history, model).predict(rows).inputs
                by_model = models.log_odds(models.split(model)[1], inputs)
                recipe = label_surest(recipe, by_model, model.classes_.tolist())
        return recipe
