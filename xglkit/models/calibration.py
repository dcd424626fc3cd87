"""What the default classifiers share. Exported models take this module with them."""

from typing import Any

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax, softmax
from scipy.stats import hmean
from sklearn.base import BaseEstimator
from sklearn.linear_model._base import LinearClassifierMixin
from sklearn.utils.extmath import safe_sparse_dot
from sklearn.utils.validation import check_array, check_is_fitted

#: How firmly the scale of the scores is held near its prior, as a precision of its logarithm.
FIRMNESS = 4.0
#: The strengths of logit adjustment that are tried, and how strongly the prior pulls them to 0.
STRENGTHS, PULL = np.linspace(0, 1.5, 13), 6.0


class PartlyLinear(LinearClassifierMixin, BaseEstimator):
    """Base class of classifiers whose log-odds are a linear part plus a non-linear part.

    Attributes
    ----------
    coef_, intercept_ : ndarray
        The linear part, over the leading inputs, in the form of a logistic regression's.
    """

    coef_: np.ndarray
    intercept_: np.ndarray

    def decision_function(self, X: Any) -> np.ndarray:
        """Return the score of each class, or with two classes the log-odds of the second."""
        check_is_fitted(self)
        X, n_inputs = check_array(X, "csr", ensure_all_finite=False), self.coef_.shape[1]
        linear = safe_sparse_dot(X if X.shape[1] == n_inputs else X[:, :n_inputs], self.coef_.T)
        scores = linear + self.intercept_ + self.nonlinear_scores(X)
        return scores.ravel() if scores.shape[1] == 1 else scores

    def predict_log_proba(self, X: Any) -> np.ndarray:
        """Return the logarithm of each class's probability."""
        return log_softmax(by_class(self.decision_function(X)), axis=1)

    def predict_proba(self, X: Any) -> np.ndarray:
        """Return the probability of each class."""
        return softmax(by_class(self.decision_function(X)), axis=1)

    def nonlinear_scores(self, X: Any) -> np.ndarray:
        """Return what the non-linear part adds to each line of `coef_`, for each row."""
        raise NotImplementedError


def by_class(scores: np.ndarray) -> np.ndarray:
    """Return decision scores with a column for each class, even if there are two."""
    scores = scores.reshape(len(scores), -1)
    return scores * [-0.5, 0.5] if scores.shape[1] == 1 else scores


def by_line(scores: np.ndarray) -> np.ndarray:
    """Undo `by_class`: of two classes' scores, keep how far the second is above the first."""
    return scores[:, 1:] - scores[:, :1] if scores.shape[1] == 2 else scores


def evidence(codes: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Return the examples on which a model can be scored when they are held out.

    One that weighs less than a person's label was made up or inferred. And without its only label,
    a class could not be predicted at all.
    """
    is_label = weights >= 1
    return np.flatnonzero(is_label & (np.bincount(codes, is_label)[codes] > 1))


def calibrate(
    held_out: np.ndarray, codes: np.ndarray, weights: np.ndarray, prior: float
) -> tuple[float, float]:
    """Return the factor under which held-out scores are likeliest, and their log loss then.

    This is temperature scaling (Guo et al. 2017), which changes no prediction.
    """
    rows = evidence(codes, weights)
    scores, own = prior * held_out[rows], prior * held_out[rows, codes[rows]].sum()

    def loss(log_ratio: float) -> float:
        ratio = np.exp(log_ratio)
        totals = np.logaddexp.reduce(scores * ratio, axis=1).sum()
        return FIRMNESS * log_ratio**2 / 2 + totals - own * ratio

    best = minimize_scalar(loss, bounds=(-3, 3), options={"xatol": 0.01})
    return prior * float(np.exp(best.x)), float(best.fun)


def balancing_offsets(held_out: np.ndarray, codes: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Return what to add to each class's log-odds so that decisions suit macro F1.

    This is logit adjustment (Menon et al. 2021). Its strengths are averaged by their macro F1 on
    held-out scores, so that a few lucky labels cannot decide it.
    """
    rows, n_classes = evidence(codes, weights), held_out.shape[1]
    truth, sizes = codes[rows], np.bincount(codes[rows], minlength=n_classes)
    if not sizes.all():
        return np.zeros(n_classes)
    rarity = np.log(sizes).mean() - np.log(sizes)

    def macro_f1(strength: float) -> float:
        predicted = (held_out[rows] + strength * rarity).argmax(axis=1)
        hits = np.bincount(truth, predicted == truth, n_classes)
        return float(np.mean(2 * hits / (sizes + np.bincount(predicted, minlength=n_classes))))

    # Macro F1 is as sure as its smallest classes allow.
    log_odds = 2 * n_classes * hmean(sizes) * np.array(list(map(macro_f1, STRENGTHS)))
    return softmax(log_odds - PULL * STRENGTHS) @ STRENGTHS * rarity
