"""A recipe whose feedback shapes the training itself."""

from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import partial
from typing import Any

import numpy as np
from sklearn.base import clone

from xglkit.core.recipe import Recipe
from xglkit.models.pipelines import split

#: Makes a term of the loss from a model whose transformers are fitted, its network and classes.
Guide = Callable[[Any, Any, list[Any]], Any]


@dataclass(frozen=True, eq=False)
class GuidedRecipe(Recipe):
    """A recipe for a `NeuralClassifier`, with more terms in its loss."""

    guides: tuple[Guide, ...] = ()

    def fit(self) -> Any:
        if len(np.unique(self.labels)) < 2:
            return None
        # Step by step, since a guide's examples must pass through the fitted transformers too.
        model, X = clone(self.estimator), self.examples
        steps, final = split(model)
        for step in steps:
            X = step.fit(X, self.labels).transform(X)
        final.fit(X, self.labels, self.weights, [partial(guide, model) for guide in self.guides])
        return model


def guided(recipe: Recipe, guide: Guide) -> GuidedRecipe:
    """Return a recipe with one more guide."""
    content = {each.name: getattr(recipe, each.name) for each in fields(recipe)}
    content["guides"] = (*content.get("guides", ()), guide)
    return GuidedRecipe(**content)
