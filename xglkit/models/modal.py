"""modAL's learner and committee, working on today's scikit-learn and on any input."""

from collections.abc import Callable
from typing import Any, Self

import modAL
import numpy as np
from modAL.uncertainty import uncertainty_sampling

from xglkit._utils.inputs import Inputs, stack
from xglkit.models.fitting import fit
from xglkit.models.scores import probabilities


class Learner(modAL.ActiveLearner):
    """A modAL ``ActiveLearner`` around a fitted model.

    It differs from the stock class in that it gives probabilities for models that have only
    decision scores, and in that `fit` and `teach` train a clone, which replaces the model only
    once it is fitted.

    Parameters
    ----------
    estimator : classifier
    X_training, y_training : optional
        What the estimator was trained on. It is not trained again.
    encoder : transformer, optional
        Turns input into numbers, for query functions that measure distances.
    query_strategy : callable, default=uncertainty_sampling
    """

    estimator: Any

    def __init__(
        self,
        estimator: Any,
        X_training: Inputs = None,
        y_training: Any = None,
        encoder: Callable[[Inputs], Inputs] | None = None,
        query_strategy: Callable[..., Any] = uncertainty_sampling,
    ):
        super().__init__(estimator, query_strategy, on_transformed=encoder is not None)
        self.X_training = X_training
        self.y_training = y_training
        self.encoder = encoder
        self._known: tuple[Inputs, Any] = (None, None)

    @property
    def classes_(self) -> np.ndarray:
        """The classes, in the order of the probability columns."""
        return self.estimator.classes_

    def with_probabilities(self, X: Inputs, known: np.ndarray) -> Self:
        """Remember the probabilities of `X`, so that asking for them costs nothing."""
        self._known = (X, known)
        return self

    def predict_proba(self, X: Inputs) -> np.ndarray:
        """Return class probabilities."""
        return self._known[1] if X is self._known[0] else probabilities(self.estimator, X)

    def transform_without_estimating(self, X: Inputs) -> Inputs:
        """Return `X` as numbers."""
        return X if self.encoder is None else self.encoder(X)

    def fit(self, X: Inputs, y: Any, sample_weight: np.ndarray | None = None) -> Self:
        """Train on these examples alone."""
        self.estimator = fit(self.estimator, X, np.asarray(y), sample_weight)
        self.X_training, self.y_training, self._known = X, np.asarray(y), (None, None)
        return self

    def teach(self, X: Inputs, y: Any, only_new: bool = False) -> Self:
        """Train on these examples, and on the earlier ones unless `only_new` is set."""
        if only_new or self.X_training is None:
            return self.fit(X, y)
        return self.fit(stack([self.X_training, X]), np.concatenate([self.y_training, y]))


class Committee(modAL.Committee):
    """A modAL ``Committee`` whose votes may be labels of any type."""

    def vote(self, X: Inputs) -> np.ndarray:
        """Return each member's predictions, one column a member."""
        return np.column_stack([member.predict(X) for member in self])
