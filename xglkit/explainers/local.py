"""What the explainers of single rows share."""

from abc import abstractmethod

import numpy as np
from numpy.random import Generator

from xglkit.core.errors import InputError
from xglkit.core.interfaces import Explainer
from xglkit.core.query import Explanation
from xglkit.core.randomness import draw_seed, generator
from xglkit.core.state import State


class LocalExplainer(Explainer):
    """Explains rows one at a time."""

    scope = "row"

    def explain(self, state: State, rows: np.ndarray | None, rng: Generator) -> list[Explanation]:
        rows = named_rows(self, rows)
        # A generator for each row, so that its explanation does not depend on its company.
        seed = draw_seed(rng)
        return [self.explain_row(state, row, generator(seed, "lime", row)) for row in rows.tolist()]

    @abstractmethod
    def explain_row(self, state: State, row: int, rng: Generator) -> Explanation:
        """Explain the prediction for one row."""


def named_rows(explainer: Explainer, rows: np.ndarray | None) -> np.ndarray:
    """Return the rows to explain, or say that a local explainer needs some."""
    if rows is None:
        name = type(explainer).__name__
        raise InputError(f"{name} explains single rows. Say which, as in rows=[3].")
    return np.asarray(rows)


def listed(phrases: list[str]) -> str:
    """Join phrases as a sentence does."""
    *first, last = phrases
    return f"{', '.join(first)} and {last}" if first else last
