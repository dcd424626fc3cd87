"""Reading any classifier's scores as probabilities, log-odds and margins."""

from typing import Any

import numpy as np
from scipy.special import expit, softmax
from sklearn.svm import SVC, NuSVC

from xglkit._utils.inputs import Inputs
from xglkit.models.pipelines import split, transform
from xglkit.models.renaming import unrenamed


def predictions(model: Any, X: Inputs) -> np.ndarray:
    """Return a model's classes for some rows. CatBoost gives them as a column."""
    return np.ravel(model.predict(X))


def probabilities(model: Any, X: Inputs) -> np.ndarray:
    """Return class probabilities, through a softmax if the model has only decision scores."""
    # An SVM's own probabilities often contradict its predictions when it has few examples.
    is_svm = isinstance(unrenamed(split(model)[1]), SVC | NuSVC)
    if hasattr(model, "predict_proba") and not is_svm:
        scores = np.asarray(model.predict_proba(X))
        return np.where(np.isnan(scores), 1 / scores.shape[1], scores)
    return softened(model.decision_function(X))


def best_columns(scores: np.ndarray) -> np.ndarray:
    """Return the position of the class that each row's decision scores favour."""
    return (scores > 0).astype(int) if scores.ndim == 1 else scores.argmax(axis=1)


def softened(scores: np.ndarray) -> np.ndarray:
    """Turn decision scores into probabilities."""
    if scores.ndim > 1:
        return softmax(scores, axis=1)
    second = expit(scores)
    return np.stack([1 - second, second]).T


def log_odds(model: Any, X: Inputs) -> np.ndarray:
    """Return each class's score over that of its best rival, which does not saturate."""
    steps, final = split(model)
    X = transform(steps, X)
    if hasattr(final, "predict_joint_log_proba"):
        scores = final.predict_joint_log_proba(X)
    elif hasattr(final, "decision_function"):
        scores = final.decision_function(X)
        scores = np.column_stack([np.zeros_like(scores), scores]) if scores.ndim == 1 else scores
    else:
        scores = np.log(probabilities(final, X) + 1e-3)  # a forest's votes can all be one way
    return margins(scores)


def margins(scores: np.ndarray) -> np.ndarray:
    """Return how far each score is above the best of the others in its row."""
    second, best = np.sort(scores, axis=1)[:, -2:, None].transpose(1, 0, 2)
    return scores - np.where(scores == best, second, best)
