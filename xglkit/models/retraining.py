"""Making a refit do what the training of a user's model did."""

from collections.abc import Callable
from copy import copy
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, clone, is_classifier
from sklearn.compose import ColumnTransformer
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer

from xglkit.models import boosters

Fit = Callable[[Any, Any, np.ndarray, np.ndarray], Any]


class TrainedBy(ClassifierMixin, BaseEstimator):
    """Stands for an estimator and the user's function that fits it, until it has been fitted."""

    def __init__(self, estimator: Any, function: Fit):
        self.estimator, self.function = estimator, function

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Call the function, and keep its result as ``model_``."""
        weights = np.ones(len(y)) if sample_weight is None else sample_weight
        self.model_ = self.function(clone(self.estimator), X, y, weights)
        if not hasattr(self.model_, "predict"):
            raise TypeError(f"`fit` must return the fitted model; got {self.model_!r}")
        return self


def trained_by(estimator: Any, function: Fit) -> Any:
    """Hand an estimator to a function, less the leading steps that xglkit has put before it."""
    steps = estimator.steps if isinstance(estimator, Pipeline) else []
    is_added = [
        isinstance(getattr(step, "estimator", None), FunctionTransformer) for _, step in steps
    ]
    if not (n_added := [*is_added, False].index(False)):
        return TrainedBy(estimator, function)
    own = estimator[-1] if n_added == len(steps) - 1 else estimator[n_added:]
    return Pipeline([*steps[:n_added], ("classify", TrainedBy(own, function))])


def repeatable(part: Any, *, as_trained: bool) -> Any:
    """Return a copy of a model that can be cloned.

    With `as_trained`, what its training settled and its parameters leave open is put into those.
    """
    if isinstance(part, list | tuple) and type(part) in (list, tuple):
        return type(part)(repeatable(each, as_trained=as_trained) for each in part)
    if boosters.library_of(part):
        return boosters.rebuilt(part, as_trained=as_trained and is_fitted(part))
    if isinstance(part, FrozenEstimator):
        # A calibrator around a frozen classifier would otherwise learn nothing but its scale.
        is_stuck = as_trained and is_classifier(part.estimator)
        return repeatable(part.estimator, as_trained=True) if is_stuck else part
    if not isinstance(part, BaseEstimator):
        return part
    settled = _settled(part) if as_trained else {}
    changed = copy(part)
    for name, value in (part.get_params(deep=False) | settled).items():
        if name in vars(part):
            setattr(changed, name, repeatable(value, as_trained=as_trained))
    return changed


def is_fitted(final: Any) -> bool:
    """Tell whether a classifier that need not derive from scikit-learn's has been trained."""
    if boosters.library_of(final) == "catboost":
        return bool(final.is_fitted())
    if hasattr(final, "__sklearn_is_fitted__"):
        return bool(final.__sklearn_is_fitted__())
    return hasattr(final, "classes_")


def _settled(part: Any) -> dict[str, Any]:
    """Return the choices of columns that a fitted step has made by their dtypes."""
    if isinstance(part, ColumnTransformer) and hasattr(part, "transformers_"):
        routes = zip(part.transformers, part.transformers_, strict=False)
        return {"transformers": [(name, step, fitted[2]) for (name, step, _), fitted in routes]}
    is_boosting = isinstance(part, HistGradientBoostingClassifier)
    if is_boosting and getattr(part, "is_categorical_", None) is not None:
        return {"categorical_features": part.is_categorical_}
    return {}
