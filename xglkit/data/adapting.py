"""Putting the steps before a classifier that it needs to take the pool as it is."""

import warnings
from collections.abc import Callable
from operator import methodcaller
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.base import clone
from sklearn.feature_extraction.text import CountVectorizer, HashingVectorizer
from sklearn.frozen import FrozenEstimator
from sklearn.naive_bayes import CategoricalNB
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer

from xglkit import models
from xglkit._utils.inputs import Inputs
from xglkit.data.pool import Pool
from xglkit.data.text.words import is_literal
from xglkit.models.pipelines import parts
from xglkit.models.traits import traits_of

N_TRIED = 20


def encoded_if_needed(estimator: Any, pool: Pool, awkward: list[int], dense: bool) -> Any:
    """Put the pool's own encoder before a classifier that fails on raw rows and not on encoded.

    `awkward` names rows that must be tried, such as those with gaps. `dense` tells whether the
    encoding is narrow enough to be made dense.
    """
    if isinstance(models.split(estimator)[1], CategoricalNB) and not models.is_fitted(estimator):
        return _with_all_categories(estimator, pool)
    # A pipeline's author has chosen the encoding, and a fitted model is tied to its own.
    if isinstance(estimator, Pipeline) or models.is_fitted(estimator):
        return estimator
    X = _some_rows(pool, awkward)
    if _takes(estimator, X):
        return estimator
    candidates = [estimator]
    if dense and sparse.issparse(pool.vectors):
        candidates.append(models.prepend(estimator, "densify", _step(methodcaller("toarray"))))
    encoded = (models.prepend(each, "encode", pool.model_encoder()) for each in candidates)
    return next((each for each in encoded if _takes(each, X)), estimator)


def reads_symbols(estimator: Any) -> bool:
    """Tell whether any vectoriser of a model keeps punctuation, as one of characters does."""
    vectorisers = (
        e for e in parts(estimator) if isinstance(e, CountVectorizer | HashingVectorizer)
    )
    analysers = (each.build_analyzer() for each in vectorisers if each.input == "content")
    sample = "so :( #fail, it's 50% off @you!!"
    return any(is_literal(str(term)) for analyse in analysers for term in analyse(sample))


def flattened_if_needed(estimator: Any, pool: Pool, flatten: Callable[[Inputs], Inputs]) -> Any:
    """Put a step that flattens images before a model that does not take a stack of them."""
    if pool.embedding and not isinstance(estimator, Pipeline) and not models.is_fitted(estimator):
        return models.prepend(estimator, "encode", pool.model_encoder())
    X, flattened = _some_rows(pool, []), models.prepend(estimator, "flatten", _step(flatten))
    if _takes(estimator, X):
        return estimator
    if _takes(flattened, X):
        return flattened
    # So few rows fail either way, as they do for PCA(50). The first step decides.
    steps, final = models.split(estimator)
    return estimator if _takes([*steps, final][0], X) else flattened


def _with_all_categories(estimator: Any, pool: Pool) -> Any:
    """Fit the encoders before a `CategoricalNB` to the pool, since it takes no unknown code."""
    steps, final = models.split(clone(estimator))
    encoder = make_pipeline(*steps, "passthrough").fit(pool.X)
    final.set_params(
        min_categories=np.asarray(encoder.transform(pool.X)).max(axis=0).astype(int) + 1
    )
    return models.prepend(final, "encode", FrozenEstimator(encoder)) if steps else final


def _some_rows(pool: Pool, awkward: list[int]) -> Inputs:
    rows = [*awkward, *range(min(N_TRIED, len(pool)))]
    return pool.take(np.resize(rows, len(awkward) + N_TRIED))


def _step(function: Callable[[Inputs], Inputs]) -> Any:
    return FrozenEstimator(FunctionTransformer(function))


def _takes(estimator: Any, X: Inputs) -> bool:
    """Tell whether a model predicts these rows, or an unfitted estimator can be fitted to them."""
    y = np.arange(X.shape[0]) % 2
    try:
        with warnings.catch_warnings(action="ignore"):
            if not hasattr(type(estimator), "predict"):
                clone(estimator).fit(X, y)
            elif models.is_fitted(estimator):
                estimator.predict(X)
            else:
                trial = models.prepare(estimator, 0)
                models.split(trial)[1].set_params(**traits_of(trial).quick_fit_params)
                models.fit(trial, X, y)
    except Exception:  # whatever the fault, it is reported when the model is really fitted
        return False
    return True
