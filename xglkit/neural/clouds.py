"""The hidden features of a text network: what activates each, and doing without some."""

from collections import Counter
from collections.abc import Iterable
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from sklearn.linear_model import LogisticRegression
from torch import Tensor

from xglkit._utils.randomness import at_most, generator
from xglkit.core.recipe import Recipe
from xglkit.data.base import Data
from xglkit.models.linear import weights_of
from xglkit.models.pipelines import split, transform, with_final
from xglkit.neural.suitability import network_of

MOST_TEXTS, MOST_PHRASES = 2000, 20


@dataclass(frozen=True)
class HiddenFeature:
    """One input of the last layer.

    Attributes
    ----------
    phrases : dict of str to float
        Its word cloud: the phrases that activate it most over all the texts, the strongest first.
    activations : dict of int to float
        The rows that activate it at all, the strongest first.
    effects : ndarray
        How far each class's score moves when it changes by its standard deviation.
    """

    phrases: dict[str, float]
    activations: dict[int, float]
    effects: np.ndarray


def hidden_features(model: Any, data: Data) -> list[HiddenFeature]:
    """Describe each feature by the phrase that it picks from each text in a sample of the pool."""
    rows = at_most(MOST_TEXTS, np.arange(len(data)), generator(0, "clouds"))
    network, texts = network_of(model), transform(split(model)[0], data.take(rows))
    strengths, starts = _peaks(network, texts)
    tokens = [network.reader.owners(text) for text in texts]
    weights = network.module.head.weight.detach().cpu().numpy()
    effects = (weights - weights.mean(axis=0)) * strengths.std(axis=0)

    def feature(j: int, width: int) -> HiddenFeature:
        order = [i for i in np.argsort(-strengths[:, j], kind="stable") if strengths[i, j] > 0]
        # Summed, because a shortcut need not be the strongest phrase to decide most texts.
        totals: Any = Counter()
        for i in order:
            phrase = filter(None, tokens[i][starts[i, j] : starts[i, j] + width])
            totals[" ".join(phrase)] += float(strengths[i, j])
        top = totals.most_common(MOST_PHRASES)
        phrases = {phrase: round(total / top[0][1], 3) for phrase, total in top}
        activations = {int(rows[i]): float(strengths[i, j]) for i in order}
        return HiddenFeature(phrases, activations, effects[:, j])

    return [feature(j, width) for j, width in enumerate(network.module.widths)]


def likeness(a: Iterable[tuple[str, float]], b: Iterable[tuple[str, float]]) -> float:
    """Return the cosine between two clouds, taken word by word."""
    first, second = _by_word(a), _by_word(b)
    lengths = np.linalg.norm(list(first.values())) * np.linalg.norm(list(second.values()))
    return float(sum(first[word] * second[word] for word in first) / (lengths or 1))


def without(model: Any, disabled: np.ndarray, recipe: Recipe) -> Any:
    """Return a copy of a model whose last layer is retrained without some of its inputs."""
    steps, final = split(model)
    network = (final := deepcopy(final)).network_
    values = _peaks(network, transform(steps, recipe.examples))[0] * ~disabled
    fitted = LogisticRegression(max_iter=2000).fit(values, recipe.labels, recipe.weights)
    bias = fitted.intercept_ * (np.array([-0.5, 0.5]) if len(fitted.classes_) == 2 else 1)
    layer = {"weight": torch.as_tensor(weights_of(fitted)), "bias": torch.as_tensor(bias)}
    network.module.head.load_state_dict(layer)
    return with_final(model, final)


def _peaks(network: Any, texts: Any) -> tuple[np.ndarray, np.ndarray]:
    """Return each feature's value in each text, and where the phrase that gives it starts."""

    def peaks(ids: Tensor) -> Tensor:
        return torch.stack(tuple(network.module.activations(ids).max(dim=2)), dim=1)

    found = network.apply(peaks, texts, task="Reading hidden features")
    return found[:, 0].astype(float), found[:, 1].astype(int)


def _by_word(cloud: Iterable[tuple[str, float]]) -> Any:
    weights: Any = Counter()
    for phrase, strength in cloud:
        for word in phrase.split():
            weights[word] += strength
    return weights
