"""What a session's model supports. Nothing here imports PyTorch."""

from typing import Any

from xglkit._utils.errors import InputError
from xglkit.core.state import State
from xglkit.data import Text
from xglkit.models.pipelines import split
from xglkit.models.renaming import unrenamed
from xglkit.models.traits import traits_of


def is_neural(model: Any) -> bool:
    """Tell whether a model ends in a `NeuralClassifier`, whatever its classes are called."""
    return traits_of(unrenamed(split(model)[1])).differentiable


def network_of(model: Any) -> Any:
    """Return the network of a fitted model, or None if it has none."""
    return unrenamed(split(model)[1]).network_ if is_neural(model) else None


def require_neural(estimator: Any, method: str, instead: str) -> None:
    """Raise `InputError` unless an estimator ends in a `NeuralClassifier`."""
    if not is_neural(estimator):
        name = type(unrenamed(split(estimator)[1])).__name__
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
