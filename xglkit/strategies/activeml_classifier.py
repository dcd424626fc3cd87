"""A session's classifier in scikit-activeml's dress. Importing this needs that package."""

from typing import Any, Self

import numpy as np
from skactiveml.base import SkactivemlClassifier

from xglkit import models


class Classifier(SkactivemlClassifier):
    """Takes classes as their positions in `labels`, and NaN for an unknown one.

    Unlike scikit-activeml's own wrapper, it works for models that have only decision scores.
    """

    def __init__(self, estimator: Any, labels: Any, classes: Any, missing_label: Any = np.nan):
        super().__init__(classes=classes, missing_label=missing_label, random_state=0)
        self.estimator = estimator
        self.labels = labels

    @classmethod
    def around(cls, model: Any, X: np.ndarray, y: np.ndarray) -> Self:
        """Wrap a model that is fitted already."""
        wrapper = cls(model, model.classes_, np.arange(len(model.classes_)))
        wrapper._validate_data(X, y)
        wrapper.model_ = model
        return wrapper

    def fit(self, X: np.ndarray, y: np.ndarray, sample_weight: Any = None) -> Self:
        """Refit, for the strategies that look ahead."""
        X, codes, weights = self._validate_data(X, y, sample_weight)
        known = codes >= 0
        weights = None if weights is None else weights[known]
        self.model_ = models.fit(self.estimator, X[known], self.labels[codes[known]], weights)
        return self

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        """Return class probabilities."""
        return models.probabilities(self.model_, X)
