"""Letting a bare classifier, which takes only numbers, learn from strings, dates and gaps."""

import warnings
from operator import methodcaller
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer

from xglkit.core import models
from xglkit.core.data import Data

N_TRIED = 20


def encoded_if_needed(estimator: Any, data: Data, awkward: list[int], dense: bool) -> Any:
    """Put the data's own encoder before a classifier that fails on raw rows and not on encoded.

    `awkward` names rows that must be tried, such as those with gaps. `dense` tells whether the
    encoding is narrow enough to be made dense.
    """
    # A pipeline's author has chosen the encoding, and a fitted model is tied to its own.
    if isinstance(estimator, Pipeline) or models.is_fitted(estimator):
        return estimator
    rows = np.resize([*awkward, *range(min(N_TRIED, len(data)))], len(awkward) + N_TRIED)

    def works(candidate: Any) -> bool:
        try:
            with warnings.catch_warnings(action="ignore"):
                trial = models.prepare(candidate, 0)
                if hasattr(final := models.split(trial)[1], "epochs"):
                    final.epochs = 1  # a transformer would train for minutes
                models.fit(trial, data.take(rows), np.arange(len(rows)) % 2)
        except Exception:  # whatever the fault, it is reported when the model is really fitted
            return False
        return True

    if works(estimator):
        return estimator
    candidates = [estimator]
    if dense and sparse.issparse(data.vectors):
        densify = FrozenEstimator(FunctionTransformer(methodcaller("toarray")))
        candidates.append(models.prepend(estimator, "densify", densify))
    encoded = (models.prepend(each, "encode", data.encoder) for each in candidates)
    return next(filter(works, encoded), estimator)
