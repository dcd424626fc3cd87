"""The default classifier of tables. Exported models take this module with them."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.utils.extmath import row_norms
from sklearn.utils.validation import validate_data

from xglkit.models.boosting import BoostedTrees
from xglkit.models.calibration import PartlyLinear, by_class, calibrating_scale, evidence

N_FOLDS = 3
#: The share of the linear scores that is kept. Unshrunk, they leave the trees nothing to learn.
SHRINKAGE = 0.6
#: The factor on the scores that calibration starts from.
PRIOR_SCALE = 0.6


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


class BoostedLogistic(PartlyLinear):
    """A `HalfBalancedLogistic` that boosted trees correct, as far as the labels bear them out.

    With few labels it is the logistic regression. Its probabilities are calibrated by
    cross-validation.

    Parameters
    ----------
    C : float, default=1
        The inverse of the logistic regression's penalty.
    tree_inputs : sequence of int, default=()
        The inputs that the trees may split on.
    """

    follows_its_scores = True

    def __init__(self, C: float = 1.0, tree_inputs: Sequence[int] = ()):
        self.C = C
        self.tree_inputs = tree_inputs

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Fit the model. An example that weighs less than 1 is not used to calibrate it."""
        X, y = validate_data(self, X, y, accept_sparse="csr")
        self.classes_, codes = np.unique(y, return_inverse=True)
        weights = np.ones(len(y)) if sample_weight is None else np.asarray(sample_weight, float)

        def logistic(rows: Any, tol: float) -> HalfBalancedLogistic:
            model = HalfBalancedLogistic(C=self.C, max_iter=1000, tol=tol)
            return model.fit(X[rows], codes[rows], weights[rows])

        linear = logistic(slice(None), 1e-4)
        scores = SHRINKAGE * by_class(linear.decision_function(X))
        held_out, folds = scores.copy(), _folds(codes, weights)
        for is_out in (folds == fold for fold in np.unique(folds[folds >= 0])):
            found = logistic(~is_out, 1e-3).decision_function(X[is_out])
            held_out[is_out] = SHRINKAGE * by_class(found)

        inputs, strength = np.array(self.tree_inputs, int), row_norms(linear.coef_.T)
        self._trees = BoostedTrees(inputs[np.argsort(-strength[inputs], kind="stable")].tolist())
        balanced = weights * np.array(list(linear.class_weight_.values()))[codes]
        self._trees.fit(X, codes, balanced, scores)
        self._scale = calibrating_scale(held_out, codes, weights, PRIOR_SCALE)
        self.coef_ = self._scale * SHRINKAGE * linear.coef_
        self.intercept_ = self._scale * SHRINKAGE * linear.intercept_
        return self

    def nonlinear_scores(self, X: Any) -> Any:
        return self._scale * self._trees.scores(X)


def _folds(codes: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Deal each class's labels into folds. Examples that are never held out get -1."""
    rows, folds = evidence(codes, weights), np.full(len(codes), -1)
    folds[rows[np.argsort(codes[rows], kind="stable")]] = np.arange(len(rows)) % N_FOLDS
    return folds
