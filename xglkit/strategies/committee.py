"""Query by committee."""

from collections.abc import Callable
from functools import partial

import numpy as np
from modAL.disagreement import vote_entropy_sampling
from numpy.random import Generator

from xglkit.core import models
from xglkit.core.errors import check_count
from xglkit.core.inputs import take
from xglkit.core.interfaces import Explainer
from xglkit.core.learner import Committee, Learner
from xglkit.core.randomness import at_most
from xglkit.core.state import State
from xglkit.strategies.machine import MachineInitiated, Sampler

#: Rows that the committee votes on. modAL counts the votes row by row.
MOST_CANDIDATES = 2000

most_disputed = partial(vote_entropy_sampling, random_tie_break=True)


class QueryByCommittee(MachineInitiated):
    """Ask about the row on which models trained on bootstrap samples disagree most.

    The members share the fitted preprocessing of the model, and differ in its final step.

    Parameters
    ----------
    sampler : callable, default=vote entropy
        A modAL disagreement sampler. It gets a modAL ``Committee`` and preprocessed rows.
    explainer : str or Explainer, optional
    n_members : int, default=5
    batch_size : int, default=1
    """

    reason = "Models trained on different samples of the labels disagree about this."

    def __init__(
        self,
        sampler: Sampler = most_disputed,
        explainer: str | Explainer | None = None,
        *,
        n_members: int = 5,
        batch_size: int = 1,
    ):
        super().__init__(sampler, explainer, batch_size=batch_size)
        self.n_members = check_count("n_members", n_members, minimum=2)

    def _picker(self, state: State, rng: Generator) -> Callable[[np.ndarray], np.ndarray]:
        committee = Committee(self._members(state, rng))

        def pick(rows: np.ndarray) -> np.ndarray:
            rows = at_most(MOST_CANDIDATES, rows, rng)
            return rows[self._sample(committee, take(state.model_inputs, rows), rng)]

        return pick

    def _members(self, state: State, rng: Generator) -> list[Learner]:
        steps, final = models.split(state.model)
        recipe = state.recipe
        if recipe is None or len(np.unique(recipe.labels)) < 2:
            # A model that came trained, without its labels, has nothing to resample.
            return [Learner(final)]
        X = models.transform(steps, recipe.examples)
        # Class by class, so that every member knows every class.
        by_class = [np.flatnonzero(recipe.labels == each) for each in np.unique(recipe.labels)]
        samples = [
            np.concatenate([rng.choice(rows, len(rows)) for rows in by_class])
            for _ in range(self.n_members)
        ]
        return [
            Learner(final).fit(take(X, rows), recipe.labels[rows], recipe.weights[rows])
            for rows in samples
        ]
