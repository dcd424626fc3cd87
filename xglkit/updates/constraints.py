"""Feedback that shapes how a linear model is trained: penalties, and constraints on signs."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.random import Generator

from xglkit import models
from xglkit._utils.errors import InputError, check_number
from xglkit.core.interfaces import Update
from xglkit.core.recipe import Recipe
from xglkit.core.state import State
from xglkit.data.input_map import InputMap
from xglkit.feedback.features import Irrelevant, Relevant
from xglkit.feedback.weights import ConstrainSign
from xglkit.models import linear
from xglkit.models.boosters import monotone_parameter
from xglkit.models.traits import traits_of
from xglkit.updates.editing import check_editable, linear_in, refit_scaled, refuse_if_new
from xglkit.updates.monotone import Monotone

#: How many times its usual cost one mark adds to the weight of a feature.
LINEAR_STRENGTH = 100.0
#: The scale of a relevant feature, whose weight then costs a ninth of the usual.
REWARD = 3.0


class Signs(Update):
    """Train a linear model so that its weights obey `ConstrainSign` (Stumpf et al. 2009).

    A weight that comes out with the wrong sign is held at zero, and the rest are fitted again.
    Boosted trees of two classes get a monotone constraint instead.
    """

    kinds = (ConstrainSign,)
    data_types = ("table", "array", "sparse", "text")

    def apply(self, recipe: Recipe, feedback: list[Any], state: State, rng: Generator) -> Recipe:
        if not feedback:
            return recipe
        if monotone_parameter(models.split(recipe.estimator)[1]):
            return recipe.replace(edits=(Monotone(state.data, feedback), *recipe.edits))
        _check_linear(recipe, "A sign constraint", " or boosted trees")
        signs = check_editable(feedback, recipe, state)
        recipe = linear_in(recipe, (item.feature for item in signs), state)
        return _constrained(recipe, state, signs=signs)


class Penalty(Update):
    """Penalise the model for using what is marked irrelevant (Ross et al. 2017).

    A linear model's input gradient is its weights, so each mark makes a feature's weight more
    costly, and marking it `Relevant` makes it cheaper. A mark that holds everywhere counts once
    for each example. A classifier that has a method ``penalise``, as neural ones do, is left to
    apply the feedback itself.

    Parameters
    ----------
    strength : float, optional
        For a linear model, how many times its usual cost one mark adds to a weight. The default
        is 100.
    """

    kinds = (Irrelevant, Relevant)

    def __init__(self, strength: float | None = None):
        self.strength = None if strength is None else check_number("strength", strength, 0, 1e12)

    def apply(self, recipe: Recipe, feedback: list[Any], state: State, rng: Generator) -> Recipe:
        if not feedback:
            return recipe
        if penalise := traits_of(recipe.estimator).penalise:
            return penalise(recipe, feedback, state, self.strength)
        _check_linear(recipe, "The update 'penalty'")
        strength = LINEAR_STRENGTH if self.strength is None else self.strength
        marks = [item for item in feedback if isinstance(item, Irrelevant)]
        rewards = [item for item in feedback if isinstance(item, Relevant)]
        recipe = linear_in(recipe, (name for item in feedback for name in item.features), state)
        return _constrained(recipe, state, marks=marks, rewards=rewards, strength=strength)


@dataclass(frozen=True, eq=False)
class _Constraints:
    """Penalties and signs together, since a refit for either alone would undo the other."""

    state: State
    marks: list[Irrelevant] = field(default_factory=list)
    rewards: list[Relevant] = field(default_factory=list)
    strength: float = 0
    signs: list[ConstrainSign] = field(default_factory=list)

    def __call__(self, model: Any, recipe: Recipe) -> Any:
        input_map = InputMap(self.state.data, model)
        scales = self._scales(input_map, len(recipe.labels))
        signed = self._signed_inputs(input_map, list(model.classes_))
        if (scales != 1).any():
            model = refit_scaled(model, recipe, scales)
        while True:
            weights = linear.weights_of(models.split(model)[1])
            margins = ((j, sign * (weights[line, j] - weights[:, j])) for j, line, sign in signed)
            if not (wrong := [j for j, margin in margins if margin.min() < 0]):
                return model
            scales[wrong] = 0
            model = refit_scaled(model, recipe, scales)

    def _scales(self, input_map: InputMap, n_examples: int) -> np.ndarray:
        n_marks = np.zeros(input_map.inputs.shape[1])
        reach = input_map.reach(name for item in self.marks for name in item.features)
        for item in self.marks:
            for name in item.features:
                if len(reach[name]) == len(n_marks) and input_map.is_mixed(name, reach[name]):
                    refuse_if_new(item, self.state, input_map.refusal(name))
                else:
                    n_marks[reach[name]] += n_examples if item.row is None else 1
        scales = (1 + self.strength * n_marks) ** -0.5
        relevant = input_map.reach(name for item in self.rewards for name in item.features)
        scales[np.concatenate([np.empty(0, int), *relevant.values()])] *= REWARD
        return scales

    def _signed_inputs(
        self, input_map: InputMap, classes: list[Any]
    ) -> list[tuple[int, int, float]]:
        """Return each constrained input, the line of its class, and the sign that it must have."""
        signed, reach = [], input_map.reach(item.feature for item in self.signs)
        for item in self.signs:
            slopes = input_map.slopes(item.feature, item.level, reach[item.feature])
            line = classes.index(item.label)
            signed += [(j, line, item.sign * np.sign(slope)) for j, slope in slopes.items()]
            # A feature that the model does not know has no weight, and so obeys.
            if len(reach[item.feature]) and not slopes:
                refuse_if_new(item, self.state, input_map.refusal(item.feature))
        return signed


def _constrained(recipe: Recipe, state: State, **more: Any) -> Recipe:
    """Add to the recipe's constraints, which come before any edits to the weights."""
    edits = list(recipe.edits)
    at = next((i for i, edit in enumerate(edits) if isinstance(edit, _Constraints)), None)
    if at is None:
        edits.insert(0, _Constraints(state, **more))
    else:
        edits[at] = replace(edits[at], **more)  # type: ignore[type-var]
    return recipe.replace(edits=tuple(edits))


def _check_linear(recipe: Recipe, what: str, other: str = "") -> None:
    if not linear.is_linear(recipe.estimator):
        name = type(models.split(recipe.estimator)[1]).__name__
        raise InputError(
            f"{what} needs a linear model{other}, and {name} is not one. Mark features "
            "Irrelevant with the default updates, which work with any model."
        )
