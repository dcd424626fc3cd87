"""The model that ``xglkit teach`` builds for --network."""

from typing import Any

from xglkit import neural
from xglkit.data import Images, Text
from xglkit.data.base import Data


def network_for(data: Data) -> Any:
    """Return the ready-made network that suits a pool."""
    if isinstance(data, Text | Images):
        return neural.NeuralClassifier(
            neural.TextCNN if isinstance(data, Text) else neural.ImageCNN
        )
    return data.default_estimator().set_params(classify=neural.NeuralClassifier(neural.MLP))
