"""The weights of linear and naive Bayes models."""

from copy import deepcopy
from typing import Any

import numpy as np
from scipy.special import log_expit, logit
from sklearn.linear_model._base import LinearClassifierMixin
from sklearn.naive_bayes import BernoulliNB, ComplementNB, MultinomialNB

from xglkit._utils.inputs import dense
from xglkit.models.pipelines import split
from xglkit.models.renaming import is_renamed, unrenamed, with_estimator


def is_linear(model: Any) -> bool:
    """Tell whether a model ends in a classifier that is linear, if only in some of its inputs."""
    is_linear = isinstance(unrenamed(split(model)[1]), LinearClassifierMixin)
    return is_linear and n_linear_inputs(model) != 0


def n_linear_inputs(model: Any) -> int | None:
    """Return how many of the last step's leading inputs have weights, or None for all."""
    return getattr(unrenamed(split(model)[1]), "n_linear", None)


def has_weights(model: Any) -> bool:
    """Tell whether a model's score for each class is a weighted sum of its last step's inputs."""
    counting = isinstance(unrenamed(split(model)[1]), MultinomialNB | ComplementNB | BernoulliNB)
    return counting or is_linear(model)


def weights_of(final: Any) -> np.ndarray:
    """Return a copy of the weights, with a line for each class even if there are two."""
    if is_renamed(final):
        return weights_of(final.estimator_)[final.class_order_]
    if isinstance(final, BernoulliNB):
        return logit(np.exp(final.feature_log_prob_))
    if not is_linear(final):
        return final.feature_log_prob_.copy()
    weights = np.atleast_2d(dense(final.coef_)).astype(float)
    return np.vstack([-weights, weights]) / 2 if len(weights) == 1 else weights


def with_weights(final: Any, weights: np.ndarray) -> Any:
    """Return a copy of a classifier that has these weights."""
    if is_renamed(final):
        inner = with_weights(final.estimator_, weights[np.argsort(final.class_order_)])
        return with_estimator(final, inner)
    final = deepcopy(final)
    if is_linear(final):
        final.coef_ = weights[1:] - weights[:1] if len(weights) == 2 else weights
    elif isinstance(final, BernoulliNB):
        # It also scores a word's absence, and rows without the word must stay as they were.
        was_absent = log_expit(-weights_of(final))
        final.class_log_prior_ += (was_absent - log_expit(-weights)).sum(axis=1)
        final.feature_log_prob_ = log_expit(weights)
    else:
        final.feature_log_prob_ = weights
    return final
