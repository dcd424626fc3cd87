"""How far a model's predictions depend on a feature."""

from typing import NamedTuple

import numpy as np

from xglkit.core import models
from xglkit.core.randomness import at_most, generator
from xglkit.core.state import State

N_DONORS = 3


class Dependence(NamedTuple):
    """The share of rows whose prediction a feature can change, and the mean move in probability."""

    changed: float
    moved: float


def rows_to_try(state: State, n_features: int) -> np.ndarray:
    """Return the rows on which to try each of some features: up to 1,000, and fewer for many."""
    n_rows = np.clip(10_000 // max(n_features, 1), 200, 1000)
    return at_most(n_rows, np.arange(len(state.data)), generator(0, "tried"))


def dependence(state: State, feature: str, rows: np.ndarray) -> Dependence:
    """Give a column or patch other rows' values, or add and remove a word, and see what changes."""
    data, rng = state.data, generator(0, "dependence")
    n_copies = 1 if data.is_word(feature) else N_DONORS * (10 if len(rows) == 1 else 1)
    copies = rows.repeat(n_copies)
    altered = data.alter(copies, [feature], rng.integers(len(data), size=(len(copies), 1)))
    steps, final = models.split(state.model)
    inputs = models.transform(steps, altered)
    flips = final.predict(inputs) != state.predictions[copies]
    moves = np.abs(models.probabilities(final, inputs) - state.probabilities[copies]).max(axis=1)
    return Dependence(float(flips.reshape(-1, n_copies).any(axis=1).mean()), float(moves.mean()))
