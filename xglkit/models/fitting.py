"""One way to fit any scikit-learn classifier or pipeline."""

from typing import Any

import numpy as np
from sklearn import config_context
from sklearn.base import BaseEstimator, clone
from sklearn.exceptions import NotFittedError
from sklearn.frozen import FrozenEstimator
from sklearn.model_selection import GridSearchCV, RandomizedSearchCV
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import OneHotEncoder, OrdinalEncoder
from sklearn.svm import SVC, NuSVC
from sklearn.utils import get_tags
from sklearn.utils.validation import check_is_fitted, has_fit_parameter

from xglkit._utils.errors import InputError
from xglkit._utils.inputs import Inputs, take
from xglkit.models import retraining
from xglkit.models.pipelines import parts, split, with_final

#: Examples of a class that cross-validation, neighbour counts and ``min_df`` commonly need.
ENOUGH_EXAMPLES = 10
MOST_REPEATS = 20
MOST_NEIGHBOURS = 30


def check_estimator(estimator: Any) -> None:
    """Raise `InputError` unless this is a classifier that can be refitted and scored."""
    if isinstance(estimator, type):
        raise InputError(f"Pass an estimator, not its class: write {estimator.__name__}().")
    final = split(estimator)[1]
    name = type(final).__name__
    kind = get_tags(final).estimator_type if isinstance(final, BaseEstimator) else None
    # A meta-estimator has its methods only once it knows those of its parts.
    owner = final if hasattr(final, "predict") else type(final)
    methods = all(hasattr(owner, method) for method in ("get_params", "fit", "predict"))
    if not methods or kind not in ("classifier", None):
        raise InputError(
            f"The estimator must be a scikit-learn classifier, or a pipeline that ends in one; "
            f"got {name}{f', a {kind}' if kind else ''}. Pass None for a default model."
        )
    if isinstance(final, FrozenEstimator):
        raise InputError("A frozen classifier cannot learn. Pass the fitted classifier itself.")
    if not (hasattr(owner, "predict_proba") or hasattr(owner, "decision_function")):
        raise InputError(
            f"{name} has neither predict_proba nor decision_function, so it cannot say how sure "
            "it is. Choose a classifier that has one of them."
        )


def is_fitted(estimator: Any) -> bool:
    """Tell whether a classifier has been trained already."""
    final = split(estimator)[1]
    if not isinstance(final, BaseEstimator):
        return retraining.is_fitted(final)
    try:
        check_is_fitted(final)
    except NotFittedError:
        return False
    return True


def prepare(estimator: Any, seed: int, fit: retraining.Fit | None = None) -> Any:
    """Return an unfitted copy that is repeatable and can predict a pool from a few labels."""
    as_trained = fit is None and is_fitted(estimator)
    estimator = clone(retraining.repeatable(estimator, as_trained=as_trained))
    frozen = {id(part.estimator) for part in parts(estimator) if isinstance(part, FrozenEstimator)}
    for part in parts(estimator):
        if id(part) in frozen or isinstance(part, FrozenEstimator):
            continue  # `clone` shares these with the caller
        if getattr(part, "random_state", 0) is None:
            part.random_state = seed
        # The labelled rows never hold every category of the pool.
        if isinstance(part, OneHotEncoder) and part.handle_unknown == "error":
            part.set_params(handle_unknown="ignore")
        if isinstance(part, OrdinalEncoder) and part.handle_unknown == "error":
            part.set_params(handle_unknown="use_encoded_value", unknown_value=-1)
        if isinstance(part, SVC | NuSVC):
            part.set_params(decision_function_shape="ovr")
    return estimator if fit is None else retraining.trained_by(estimator, fit)


def fit(estimator: Any, X: Inputs, y: np.ndarray, weights: np.ndarray | None = None) -> Any:
    """Fit a clone of the estimator, honouring the weights whether or not it takes any."""
    weights = np.ones(len(y)) if weights is None else weights
    try:
        return _fit(estimator, X, y, weights)
    except ValueError:
        # Cross-validating models, k-NN and their like refuse a class with one or two examples.
        # Refusing the answer in turn would leave no way to ever collect more.
        _, classes, sizes = np.unique(y, return_inverse=True, return_counts=True)
        if sizes.min() >= ENOUGH_EXAMPLES:
            raise
        rows = np.repeat(np.arange(len(y)), -(-ENOUGH_EXAMPLES // sizes[classes]))
        return _fit(estimator, take(X, rows), y[rows], weights[rows])


def weight_parameter(model: Any) -> str | None:
    """Return the name under which `fit` takes sample weights, or None if it takes none."""
    if isinstance(model, GridSearchCV | RandomizedSearchCV):
        return weight_parameter(model.estimator)
    if not isinstance(model, Pipeline):
        return "sample_weight" if has_fit_parameter(model, "sample_weight") else None
    if _resamples(model):
        return None
    name, final = model.steps[-1]
    inner = weight_parameter(final)
    return inner and f"{name}__{inner}"


def _resamples(model: Any) -> bool:
    return any(hasattr(step, "fit_resample") for _, step in getattr(model, "steps", ()))


def _fit(estimator: Any, X: Inputs, y: np.ndarray, weights: np.ndarray) -> Any:
    model = clone(estimator)
    if np.all(weights == 1):
        model.fit(X, y)
    elif parameter := weight_parameter(model):
        # With routing on, every step would have to state a request for the weights.
        with config_context(enable_metadata_routing=False):
            model.fit(X, y, **{parameter: weights})
    elif _resamples(model):
        # Copies of a row would be each other's nearest neighbours, so light rows are thinned out.
        rows = np.repeat(np.arange(len(y)), np.diff(np.round(np.cumsum([0, *weights]))).astype(int))
        model.fit(take(X, rows), y[rows])
    else:
        unit = max(weights[weights > 0].min(), weights.max() / MOST_REPEATS)
        rows = np.repeat(np.arange(len(y)), np.ceil(weights / unit - 1e-9).astype(int))
        model.fit(take(X, rows), y[rows])
    if isinstance(final := split(model)[1], retraining.TrainedBy):
        model = with_final(model, final.model_)
    if len(y) < MOST_NEIGHBOURS:
        model.predict(take(X, slice(1)))  # k-NN finds out only now that it has too few examples
    return model
