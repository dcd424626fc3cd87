"""FIND: feature investigation and disabling. PyTorch is imported only when it is used."""

from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator

from xglkit._utils.errors import InputError, check_number
from xglkit.core.explanation import Explanation
from xglkit.core.interfaces import Explainer, Update
from xglkit.core.query import ROWS_KEPT
from xglkit.core.recipe import Recipe
from xglkit.core.state import State
from xglkit.data import Text
from xglkit.models.pipelines import split
from xglkit.models.renaming import own_columns
from xglkit.neural.drawings import WordCloud
from xglkit.neural.feedback import DisableFeature
from xglkit.neural.suitability import network_of
from xglkit.updates.editing import refuse_if_new

_UNSUITABLE = (
    "FIND needs a pool of texts and a NeuralClassifier around a TextCNN, or around a module that "
    "has its `activations`, `widths` and `head`."
)


class HiddenFeatures(Explainer):
    """Show each hidden feature of a text CNN as a word cloud (Lertvittayakumjorn et al. 2020).

    The feature picks one phrase from each of up to 2,000 texts of the pool, and its cloud holds the
    20 whose activations add up to most. The explanation's choice disables it. The features that
    move the prediction most come first, and disabled ones are left out.
    """

    scope, title = "findings", "Hidden features"
    data_types = ("text",)

    def suits(self, state: State) -> bool:
        return _suits(state.model, state)

    def explain(self, state: State, rows: np.ndarray | None, rng: Generator) -> list[Explanation]:
        if not self.suits(state):
            raise InputError(_UNSUITABLE)
        from xglkit.neural.clouds import hidden_features

        asked = range(len(state.data)) if rows is None else set(rows.tolist())
        features, found = hidden_features(state.model, state.data), []
        lines = own_columns(split(state.model)[1])
        for feature in sorted(features, key=lambda each: -each.effects.max()):
            activated = [row for row in feature.activations if row in asked]
            if activated and feature.effects.any():
                label = state.model.classes_[feature.effects[lines].argmax()]
                verdict = DisableFeature(feature.phrases)
                found.append(
                    Explanation(
                        rows=activated[:ROWS_KEPT],
                        prediction=label,
                        summary=f"A hidden feature for {verdict.examples} speaks for {label}.",
                        choices={"Disable this feature": verdict},
                        drawing=WordCloud(verdict.phrases),
                    )
                )
        return found


class Find(Update):
    """Retrain a text CNN's last layer without some features (Lertvittayakumjorn et al. 2020).

    It handles `DisableFeature`. The layers below stay as they are, so it takes no refit of the
    network. The last layer is fitted as a logistic regression.

    The paper debugs a network once. Here later labels retrain it, and it then has other features.
    Those whose clouds are like that of a disabled one are disabled in its place. That
    is a guess, so look at the features again after labelling.

    Parameters
    ----------
    likeness : float, default=0.7
        The least cosine between two clouds, word by word, for one to stand for the other.
    """

    kinds = (DisableFeature,)
    data_types = ("text",)

    def __init__(self, likeness: float = 0.7):
        self.likeness = check_number("likeness", likeness, 1e-6)

    def apply(self, recipe: Recipe, feedback: list[Any], state: State, rng: Generator) -> Recipe:
        if not feedback:
            return recipe
        return recipe.replace(edits=(*recipe.edits, partial(self._edit, feedback, state)))

    def _edit(
        self, feedback: list[DisableFeature], state: State, model: Any, recipe: Recipe
    ) -> Any:
        if not _suits(model, state):
            raise InputError(_UNSUITABLE)
        from xglkit.neural.clouds import hidden_features, likeness, without

        clouds = [each.phrases for each in hidden_features(model, state.data)]
        disabled = np.zeros(len(clouds), dtype=bool)
        for item in feedback:
            meant = [cloud == dict(item.phrases) for cloud in clouds]
            if not any(meant):
                meant = [likeness(each.items(), item.phrases) >= self.likeness for each in clouds]
            if not any(meant):
                problem = f"No hidden feature responds to {item.examples}. Look at them again."
                refuse_if_new(item, state, InputError(problem))
            disabled |= meant
        if disabled.all():
            problem = "That would disable every hidden feature. Give the network more filters."
            refuse_if_new(feedback[-1], state, InputError(problem))
        return without(model, disabled, recipe) if disabled.any() else model


def _suits(model: Any, state: State) -> bool:
    module = getattr(network_of(model), "module", None)
    has_features = all(hasattr(module, name) for name in ("activations", "widths", "head"))
    return has_features and isinstance(state.data, Text)
