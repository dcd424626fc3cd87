"""A linear or naive Bayes model's own account of a prediction."""

from typing import Any

import numpy as np
from numpy.random import Generator
from scipy import sparse
from sklearn.naive_bayes import BernoulliNB, CategoricalNB, GaussianNB

from xglkit import models
from xglkit._utils.errors import InputError, check_count
from xglkit._utils.inputs import Inputs, dense
from xglkit.core.explanation import Explanation
from xglkit.core.interfaces import Explainer
from xglkit.core.state import State
from xglkit.data.base import Data
from xglkit.data.input_map import NO_COLUMN, InputMap
from xglkit.explainers.local import named_rows
from xglkit.models import linear
from xglkit.models.renaming import is_renamed, own_columns, unrenamed


class ExactWeights(Explainer):
    """Split a linear or naive Bayes model's score among a row's features, with no sampling.

    A weight is what the feature adds to the predicted class's score over the mean of the others:
    a column as against its average over the pool, and a word as against its absence. For a
    logistic regression or naive Bayes of two classes, that is in log-odds. `fidelity` is the share
    of the score that belongs to single features, and not to phrases, products of columns, or the
    trees and the embedding of a default model.

    Parameters
    ----------
    n_features : int, default=10
        The most features in an explanation.
    """

    scope, title = "row", "Exact weights"
    needs = ("alter",)

    def __init__(self, n_features: int = 10):
        self.n_features = check_count("n_features", n_features)

    def suits(self, state: State) -> bool:
        final = unrenamed(models.split(state.model)[1])
        has_terms = linear.has_weights(final) or isinstance(final, GaussianNB | CategoricalNB)
        return has_terms and super().suits(state)

    def explain(self, state: State, rows: np.ndarray | None, rng: Generator) -> list[Explanation]:
        final, input_map = models.split(state.model)[1], InputMap(state.data, state.model)
        if not self.suits(state):
            raise InputError(
                f"{type(unrenamed(final)).__name__} has no exact weights, as linear and naive "
                "Bayes models do. Use 'lime'."
            )
        average = _mean_scores(final, input_map.inputs)
        absent = _mean_scores(final, np.zeros((1, input_map.inputs.shape[1])))
        has_words = not state.data.columns or "text" in state.data.kinds.values()
        baseline = np.where(has_words & (input_map.owners == NO_COLUMN), absent, average)
        listed = named_rows(self, rows).tolist()
        return [self._explain(state, row, baseline, input_map) for row in listed]

    def _explain(
        self, state: State, row: int, baseline: np.ndarray, input_map: InputMap
    ) -> Explanation:
        data, final, predicted = state.data, models.split(state.model)[1], state.predict([row])
        line, Z = predicted.columns[0], _numbers(predicted.inputs)
        scores = _mean_scores(final, Z[:, : baseline.shape[1]]) - baseline
        terms = scores[line] - np.delete(scores, line, axis=0).mean(axis=0)
        inputs = input_map.own_inputs(
            name for name in data.features_of(row) if name not in state.unseen
        )
        found = {name: float(terms[own].sum()) for name, own in inputs.items()}
        ranked = sorted((name for name in found if found[name]), key=lambda name: -abs(found[name]))
        weights = {name: found[name] for name in ranked[: self.n_features]}
        is_owned = np.zeros(len(terms), dtype=bool)
        is_owned[np.concatenate([np.empty(0, int), *inputs.values()])] = True
        nonlinear = abs(_nonlinear_score(final, Z, line))
        rest = (np.abs(terms[~is_owned]).sum() + nonlinear) / (np.abs(terms).sum() + nonlinear or 1)
        note = f"{rest:.0%} of the score comes from features in combination, and is not shown."
        return Explanation(
            rows=[row],
            prediction=state.predictions_at([row])[0],
            weights=weights,
            fidelity=float(1 - rest),
            descriptions={name: _described(data, row, name) for name in weights},
            notes=[note] if rest >= 0.005 else [],
        )


def _nonlinear_score(final: Any, Z: Inputs, line: int) -> float:
    """Return what a default model's trees and embedding add to a class, over the others' mean."""
    if not hasattr(inner := unrenamed(final), "nonlinear_scores"):
        return 0.0
    scores = np.ravel(inner.nonlinear_scores(Z))
    if len(scores) == 1:
        return float(scores[0])
    own = own_columns(final)[line]
    return float(scores[own] - np.delete(scores, own).mean())


def _numbers(Z: Inputs) -> Inputs:
    return Z if sparse.issparse(Z) else np.asarray(Z, dtype=float)


def _described(data: Data, row: int, feature: str) -> str:
    # The weight is that of the column's very value, where LIME's is that of its quartile.
    return (data.value_in_words if feature in data.kinds else data.describe)(row, feature)


def _mean_scores(final: Any, Z: Inputs) -> np.ndarray:
    """Return what each input adds to each class's score, on average over some rows."""
    if is_renamed(final):
        return _mean_scores(final.estimator_, Z)[final.class_order_]
    if isinstance(final, GaussianNB):
        Z = dense(Z)
        return -(Z.var(axis=0) + (Z.mean(axis=0) - final.theta_) ** 2) / (2 * final.var_)
    if isinstance(final, CategoricalNB):
        tables = zip(final.feature_log_prob_, dense(Z).astype(int).T, strict=True)
        return np.column_stack([table[:, codes].mean(axis=1) for table, codes in tables])
    if isinstance(final, BernoulliNB) and final.binarize is not None:
        Z = final.binarize < Z
    return linear.weights_of(final) * (sparse.csr_array(Z) if sparse.issparse(Z) else Z).mean(
        axis=0
    )
