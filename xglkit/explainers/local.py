"""What the explainers of single rows share."""

from abc import abstractmethod

import numpy as np
from numpy.random import Generator

from xglkit._utils.errors import InputError
from xglkit._utils.randomness import draw_seed, generator, seeded_globally
from xglkit.core.explanation import Explanation
from xglkit.core.interfaces import Explainer
from xglkit.core.state import State


class LocalExplainer(Explainer):
    """Base class of the explainers that take one row at a time. Implement `explain_row`.

    Each row gets a generator of its own, so its explanation does not depend on the other rows.
    Global randomness is seeded meanwhile, for libraries such as SHAP that take no generator.

    Examples
    --------
    >>> class Confidence(LocalExplainer):
    ...     def explain_row(self, state, row, rng):
    ...         found = state.predict([row])
    ...         sure = f"{found.confidence[0]:.0%} sure"
    ...         return Explanation([row], found.labels[0], summary=sure)
    """

    scope = "row"

    def explain(self, state: State, rows: np.ndarray | None, rng: Generator) -> list[Explanation]:
        rows = named_rows(self, rows)
        seed, found = draw_seed(rng), []
        for row in rows.tolist():
            with seeded_globally(generator(seed, "global", row)):
                found.append(self.explain_row(state, row, generator(seed, "lime", row)))
        return found

    @abstractmethod
    def explain_row(self, state: State, row: int, rng: Generator) -> Explanation:
        """Explain the prediction for one row.

        Parameters
        ----------
        state : State
        row : int
        rng : numpy.random.Generator
        """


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
