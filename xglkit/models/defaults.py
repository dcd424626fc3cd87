"""The default classifier. Exported models take this module with them."""

from typing import Any, Self

import numpy as np
from sklearn.linear_model import LogisticRegression


class HalfBalancedLogistic(LogisticRegression):
    """A logistic regression that weighs each label by the inverse square root of its class's size.

    Without weights, a rare class is seldom predicted. With fully balanced ones, each of its few
    labels outweighs dozens of others, even if it is a slip, and every confirmed page of the common
    class pushes the boundary further into that class.

    Attributes
    ----------
    class_weight_ : dict
        The factor for each class. It leaves the total weight as it was.
    """

    follows_its_scores = True

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        weights = np.ones(len(y)) if sample_weight is None else np.asarray(sample_weight)
        classes, codes = np.unique(y, return_inverse=True)
        roots = np.sqrt(np.bincount(codes, weights))
        factors = weights.sum() / roots.sum() / np.where(roots > 0, roots, 1)
        self.class_weight_ = dict(zip(classes.tolist(), factors.tolist(), strict=True))
        return super().fit(X, y, weights * factors[codes])
