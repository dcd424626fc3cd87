"""Updates: how feedback other than labels reaches the model."""

from typing import Any

from xglkit.models.traits import traits_of
from xglkit.updates.augmenting import Ratings, Rewording
from xglkit.updates.constraints import Penalty, Signs
from xglkit.updates.cotraining import CoTraining
from xglkit.updates.counterexamples import Counterexamples
from xglkit.updates.disable import Disable
from xglkit.updates.keywords import Keywords
from xglkit.updates.let_stand import LetStand
from xglkit.updates.rule_labels import RuleLabels
from xglkit.updates.suggestions import Suggestions
from xglkit.updates.weights import Weights
from xglkit.updates.zero_shot import ZeroShot

#: The updates of a session that names none. Between them they handle all built-in feedback.
DEFAULT_UPDATES = (
    *("zero-shot", "suggestions", "let-stand", "counterexamples", "rule-labels", "keywords"),
    *("ratings", "rewording", "disable", "signs", "weights"),
)


def usual_updates(estimator: Any) -> tuple[str, ...]:
    """Return the updates that an estimator asks for as its ``default_updates``, or the default."""
    return DEFAULT_UPDATES if (own := traits_of(estimator).default_updates) is None else tuple(own)


__all__ = [
    "DEFAULT_UPDATES",
    "CoTraining",
    "Counterexamples",
    "Disable",
    "Keywords",
    "LetStand",
    "Penalty",
    "Ratings",
    "Rewording",
    "RuleLabels",
    "Signs",
    "Suggestions",
    "Weights",
    "ZeroShot",
]
