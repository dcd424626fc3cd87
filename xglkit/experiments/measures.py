"""Measures of a model, of the story that its queries tell, and of its explanations."""

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

WINDOW = 20


class AskedRow(NamedTuple):
    """A label, the prediction made just before it came, and the model's held-out F1 then."""

    label: Any
    prediction: Any
    held_out: float


def f1_macro(truth: ArrayLike, predicted: ArrayLike) -> float:
    """Return scikit-learn's macro F1, without the input checks that take most of its time."""
    truth, predicted = np.asarray(truth), np.asarray(predicted)
    scores = []
    for label in {*truth.tolist(), *predicted.tolist()}:
        real, claimed = truth == label, predicted == label
        scores.append(2 * (real & claimed).sum() / (real.sum() + claimed.sum()))
    return float(np.mean(sorted(scores)))  # sorted, since a set's order varies between processes


def narrative_bias(guesses: Sequence[AskedRow]) -> float:
    """Return how much better the model looked on the last 20 labelled rows than it was."""
    if not guesses:
        return np.nan
    labels, predictions, held_out = zip(*guesses[-WINDOW:], strict=True)
    return f1_macro(labels, predictions) - float(np.mean(held_out))


def explanation_scores(cited: Collection[str], relevant: Collection[str]) -> dict[str, float]:
    """Return the precision, recall and F1 of the features that an explanation cites."""
    hits = len(set(cited) & set(relevant))
    return {
        "explanation_precision": hits / max(len(cited), 1),
        "explanation_recall": hits / max(len(relevant), 1),
        "explanation_f1": 2 * hits / max(len(cited) + len(relevant), 1),
    }
