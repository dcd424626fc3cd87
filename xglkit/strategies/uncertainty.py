"""Strategies that ask where the model is unsure, by modAL's measures of that."""

from typing import Any

import numpy as np
from modAL.batch import ranked_batch
from modAL.uncertainty import (
    classifier_entropy,
    classifier_margin,
    classifier_uncertainty,
)
from numpy.random import Generator

from xglkit._utils.distances import distances
from xglkit._utils.errors import check_count, check_number
from xglkit._utils.plugins import resolve
from xglkit._utils.randomness import at_most
from xglkit.core.interfaces import Explainer, Strategy
from xglkit.core.query import Query
from xglkit.core.state import State
from xglkit.models.modal import Learner
from xglkit.strategies.diversity import cold_start
from xglkit.strategies.learners import RowClassifier
from xglkit.strategies.machine import MachineInitiated, Picker, least_confident

#: The least certain rows among which a ranked batch is chosen, and the labelled rows it avoids.
MOST_RANKED = 2000


class Uncertainty(MachineInitiated):
    """Ask about the row that the model is least sure of.

    Parameters
    ----------
    explainer : str or Explainer, optional
    batch_size : int, default=1
    """

    reason = "The model is least sure of the next row."

    def __init__(self, explainer: str | Explainer | None = None, *, batch_size: int = 1):
        super().__init__(least_confident, explainer, batch_size=batch_size)

    def utility(self, classifier: Any, X: Any) -> np.ndarray:
        """Return how much each row is worth asking about, as a modAL utility function does."""
        return classifier_uncertainty(classifier, X)

    def _picker(self, state: State, rng: Generator) -> Picker:
        def pick(rows: np.ndarray) -> np.ndarray:
            utility = self.utility(RowClassifier(state), rows)
            return rng.choice(rows[utility == utility.max()], 1)

        return pick


class Margin(Uncertainty):
    """Ask about the row whose two likeliest classes are closest.

    The parameters are those of `Uncertainty`.
    """

    reason = "The model can hardly choose between two classes for the next row."

    def utility(self, classifier: Any, X: Any) -> np.ndarray:
        return -classifier_margin(classifier, X)


class Entropy(Uncertainty):
    """Ask about the row whose class probabilities have the highest entropy.

    The parameters are those of `Uncertainty`.
    """

    reason = "The model spreads its probabilities most evenly for the next row."

    def utility(self, classifier: Any, X: Any) -> np.ndarray:
        return classifier_entropy(classifier, X)


class Density(Uncertainty):
    """Ask about an uncertain row that is like many others (Settles and Craven 2008).

    The utility is uncertainty times modAL's information density. To stay linear in the pool,
    density is measured for the 500 least certain rows, against a sample of 500.

    Parameters
    ----------
    explainer : str or Explainer, optional
    beta : float, default=1
        The power to which density is raised.
    batch_size : int, default=1
    """

    reason = "The model is unsure of the next row, and many rows are like it."

    def __init__(
        self, explainer: str | Explainer | None = None, *, beta: float = 1, batch_size: int = 1
    ):
        super().__init__(explainer, batch_size=batch_size)
        self.beta = check_number("beta", beta, 0, np.inf)

    def _picker(self, state: State, rng: Generator) -> Picker:
        points = state.data.points
        reference = points(at_most(500, state.candidates, rng))

        def pick(rows: np.ndarray) -> np.ndarray:
            rows = rng.permutation(rows)
            uncertainty = self.utility(RowClassifier(state), rows)
            best = np.argsort(-uncertainty, kind="stable")[:500]
            density = (1 / (1 + distances(points(rows[best]), reference))).mean(axis=1)
            return rows[best[[np.argmax(uncertainty[best] * density**self.beta)]]]

        return pick


class RankedBatch(Strategy):
    """Ask about several rows that are uncertain, and far from each other and from the labels.

    This is modAL's ranked batch (Cardoso et al. 2017), on the pool's own encoding. To stay quick,
    it ranks the 2,000 least certain rows against 2,000 of the labelled ones.

    Parameters
    ----------
    explainer : str or Explainer, optional
    batch_size : int, default=5
    """

    def __init__(self, explainer: str | Explainer | None = None, *, batch_size: int = 5):
        self.explainer = None if explainer is None else resolve(explainer, Explainer)
        self.batch_size = check_count("batch_size", batch_size)

    def propose(self, state: State, rng: Generator) -> Query:
        if state.model is None:
            return cold_start(state, self.batch_size, rng)
        rows = rng.permutation(state.candidates)  # so that ties are not broken in the file's order
        uncertainty = classifier_uncertainty(RowClassifier(state), rows)
        best = np.argsort(-uncertainty, kind="stable")[: max(MOST_RANKED, self.batch_size)]
        labelled = at_most(MOST_RANKED, np.array(sorted(state.labels), dtype=int), rng)
        # With no labelled row, modAL would compare all rows and could pick one of them twice.
        avoided = labelled if len(labelled) else rows[best[-1:]]
        learner = Learner(state.model, state.data.points(avoided))
        vectors = state.data.points(rows[best])
        ranks, _ = ranked_batch(
            learner, vectors, uncertainty[best], self.batch_size, "euclidean", 1
        )
        rows = rows[best[ranks]]
        explanations = self.explainer.explain(state, rows, rng) if self.explainer else []
        reason = "The model is unsure of these rows, which differ from each other."
        return Query(rows.tolist(), explanations, reason)
