"""The part of a row that is enough for its prediction."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from xglkit import models
from xglkit._utils.errors import check_count, check_number
from xglkit.core.explanation import Explanation
from xglkit.core.state import State
from xglkit.data.features import KEEP
from xglkit.explainers.lime import supporting_features
from xglkit.explainers.local import LocalExplainer, listed

N_DONORS = 100


class Rationale(LocalExplainer):
    """Find a few features that give the prediction when all the others are taken away.

    Other words are removed, and other columns or patches take the values of random rows.
    `fidelity` is the share of those trials in which the prediction holds.

    Parameters
    ----------
    n_features : int, default=10
        The most features in a rationale.
    threshold : float, default=0.95
        The fidelity that is enough.
    """

    title, needs = "Rationale", ("neighbours", "alter")

    def __init__(self, n_features: int = 10, *, threshold: float = 0.95):
        self.n_features = check_count("n_features", n_features)
        self.threshold = check_number("threshold", threshold)

    def explain_row(self, state: State, row: int, rng: Generator) -> Explanation:
        data, lime = state.data, supporting_features(state, row, self.n_features, rng)
        if not lime.weights:
            return lime
        features = data.features_of(row)
        donors = rng.integers(len(data), size=(N_DONORS if data.columns else 1, 1))

        def holds(kept: list[str]) -> float:
            trials = np.where(np.isin(features, kept), KEEP, donors)
            altered = data.alter([row] * len(trials), features, trials)
            return float(np.mean(models.predictions(state.model, altered) == lime.prediction))

        kept: list[str] = []
        for feature in lime.weights:
            kept.append(feature)
            if (fidelity := holds(kept)) >= self.threshold:
                break
        is_enough = fidelity >= self.threshold
        for feature in kept[-2::-1] if is_enough else ():
            fewer = [other for other in kept if other != feature]
            if (without := holds(fewer)) >= self.threshold:
                kept, fidelity = fewer, without
        reasons = listed([data.value_in_words(row, name) for name in kept])
        verdict = "This is enough" if is_enough else f"This is enough in {fidelity:.0%} of trials"
        return replace(
            lime,
            weights={name: lime.weights[name] for name in kept},
            descriptions={name: data.value_in_words(row, name) for name in kept},
            fidelity=fidelity,
            summary=f"{verdict} for the model to predict {lime.prediction}: {reasons}.",
        )
