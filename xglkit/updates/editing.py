"""What the updates that act on a fitted model's weights share."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.pipeline import Pipeline

from xglkit import models
from xglkit._utils.errors import InputError
from xglkit._utils.labels import LabelValue
from xglkit.core.recipe import Recipe
from xglkit.core.state import State
from xglkit.feedback.base import Feedback
from xglkit.models import linear
from xglkit.models.calibration import PartlyLinear


def check_editable(feedback: list[Any], recipe: Recipe, state: State) -> list[Any]:
    """Return the feedback that can take effect: on a feature in use, and for a learnt class."""
    classes, usable = np.unique(recipe.labels).tolist(), []
    for item in feedback:
        if len(classes) < 2:
            problem = "There is no model to edit yet. Label rows of at least two classes first."
            refuse_if_new(item, state, InputError(problem))
        elif unlearnt := [label for label in item.named_classes if label not in classes]:
            refuse_if_new(item, state, no_such_class(unlearnt[0], state))
        elif item.feature not in state.unseen:
            usable.append(item)
    return usable


def linear_in(recipe: Recipe, features: Iterable[str], state: State) -> Recipe:
    """Hide features from a default model's trees and embedding, so that their weights are all."""
    data, wider = state.data, recipe.linear.union(features)
    if wider == recipe.linear or not isinstance(models.split(recipe.estimator)[1], PartlyLinear):
        return recipe
    steps = data.default_estimator(wider).named_steps
    estimator = Pipeline([(name, steps.get(name, step)) for name, step in recipe.estimator.steps])
    return recipe.replace(estimator=estimator, linear=wider)


def no_such_class(label: LabelValue, state: State) -> InputError:
    """Make the error for feedback on a class that has no example."""
    name = state.history.log.names.name(label)
    return InputError(f"The model has no class {name!r}. Label a row of that class first.")


def refuse_if_new(item: Feedback, state: State, error: InputError) -> None:
    """Refuse feedback that cannot take effect, unless it could when it was given.

    A vocabulary changes with the labels, and an old edit must not block a new label.
    """
    if item in state.turns[-1].feedback:
        raise error


def refit_scaled(model: Any, recipe: Recipe, scales: np.ndarray) -> Any:
    """Refit a linear model's last step with its inputs scaled, and fold the scales into it.

    Scaling an input by s makes its weight 1 / s² times as costly under an L2 penalty, and 0 holds
    the weight at zero. That works with the model's own loss and solver, whatever they are.
    """
    steps, final = models.split(model)
    Z = models.transform(steps, recipe.examples)
    padded = np.append(scales, np.ones(Z.shape[1] - len(scales)))  # for an embedding
    scaled = Z @ sparse.diags_array(padded) if sparse.issparse(Z) else Z * padded
    final = recipe.replace(examples=scaled, estimator=final).fit()
    return models.with_final(model, linear.with_weights(final, linear.weights_of(final) * scales))
