"""The models that ``xglkit teach`` builds for --embed and --network."""

from functools import partial
from typing import Any

from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import FunctionTransformer

from xglkit import neural
from xglkit._utils.errors import InputError
from xglkit.data import Images, Table, Text
from xglkit.data.base import Data
from xglkit.data.table.encoding import joined_texts


def with_embedder(data: Data, name: str) -> Any:
    """Return the default model on sentence embeddings. A table keeps its usual inputs too."""
    if isinstance(data, Text):
        step = neural.SentenceEmbedder(name)
    elif isinstance(data, Table) and data.text_columns:
        texts = FunctionTransformer(partial(joined_texts, keys=data.text_columns))
        step = make_union(data.encoder, make_pipeline(texts, neural.SentenceEmbedder(name)))
    else:
        raise InputError("--embed needs a column of text. Name one with --text.")
    return data.default_estimator().set_params(encode=FrozenEstimator(step.fit(data.take([0]))))


def network_for(data: Data) -> Any:
    """Return the ready-made network that suits a pool."""
    if isinstance(data, Text | Images):
        return neural.NeuralClassifier(
            neural.TextCNN if isinstance(data, Text) else neural.ImageCNN
        )
    return data.default_estimator().set_params(classify=neural.NeuralClassifier(neural.MLP))
