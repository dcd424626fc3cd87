"""Stopping rules for `run`. Each is called with the state, and returns a reason or None."""

from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.metrics import get_scorer, get_scorer_names

from xglkit.core.errors import check_count, check_number, unknown
from xglkit.core.labels import true_labels
from xglkit.core.state import State

__all__ = ["StablePredictions", "TargetScore"]


class TargetScore:
    """Stop once the model scores well enough on held-out rows.

    Parameters
    ----------
    X, y : array-like
        The held-out rows and their labels.
    target : float
    scoring : str or callable, default="f1_macro"
        A scikit-learn scorer, or its name.
    """

    def __init__(
        self, X: Any, y: Any, target: float, *, scoring: str | Callable[..., float] = "f1_macro"
    ):
        if isinstance(scoring, str) and scoring not in get_scorer_names():
            raise unknown("scoring", scoring, get_scorer_names())
        self.X = X
        self.y = true_labels(y, X.shape[0] if hasattr(X, "shape") else len(X))
        self.target = check_number("target", target, -np.inf, np.inf)
        self.scoring = scoring

    def __call__(self, state: State) -> str | None:
        if state.model is None:
            return None
        score = get_scorer(self.scoring)(state.model, self.X, self.y)
        reached = score >= self.target
        return f"The score is {score:.3f}, and the target {self.target}." if reached else None


class StablePredictions:
    """Stop once feedback no longer changes the predictions on the pool. It needs no test labels.

    A model can be stable and wrong: uncertainty sampling goes quiet while whole regions are
    still unknown to it.

    Parameters
    ----------
    rounds : int, default=3
        How many turns in a row must change nothing.
    tolerance : float, default=0
        The share of the pool that may change in each of them.
    """

    def __init__(self, rounds: int = 3, *, tolerance: float = 0):
        self.rounds = check_count("rounds", rounds)
        self.tolerance = check_number("tolerance", tolerance)

    def __call__(self, state: State) -> str | None:
        if not state.is_stable(self.rounds, self.tolerance):
            return None
        changed = f"At most {self.tolerance:.1%} of the" if self.tolerance else "No"
        return f"{changed} predictions changed in any of the last {self.rounds} rounds."
