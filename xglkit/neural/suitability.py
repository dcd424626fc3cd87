"""What a session's model supports. Nothing here imports PyTorch."""

from typing import Any

from xglkit.core.errors import InputError
from xglkit.core.models import split
from xglkit.core.state import State
from xglkit.data import Text


def is_neural(estimator: Any) -> bool:
    """Tell whether an estimator ends in a `NeuralClassifier`."""
    # By its attribute, since the class of an exported model is a copy of ours.
    return hasattr(split(estimator)[1], "make_module")


def network_of(model: Any) -> Any:
    """Return the network of a fitted model, or None if it has none."""
    return getattr(split(model)[1], "network_", None)


def require_neural(estimator: Any, method: str, instead: str) -> None:
    """Raise `InputError` unless an estimator ends in a `NeuralClassifier`."""
    if not is_neural(estimator):
        name = type(split(estimator)[1]).__name__
        raise InputError(
            f"{method} needs a model that ends in xglkit.neural.NeuralClassifier, and this one "
            f"ends in {name}. {instead}"
        )


def require_text(state: State, method: str) -> Text:
    """Return the pool, or raise `InputError` if it is not one of texts."""
    if not isinstance(state.data, Text):
        raise InputError(
            f"{method} needs a pool of texts, and this is a pool of the type "
            f"{type(state.data).__name__}. Pass a list of strings as X."
        )
    return state.data
