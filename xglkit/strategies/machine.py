"""Strategies in which the machine picks the rows."""

import inspect
from collections.abc import Callable
from functools import partial
from typing import Any, cast

import numpy as np
from modAL.uncertainty import uncertainty_sampling
from numpy.random import Generator

from xglkit._utils.errors import InputError, PluginError, check_count
from xglkit._utils.inputs import Inputs
from xglkit._utils.plugins import resolve
from xglkit._utils.randomness import at_most, seeded_globally
from xglkit.core.interfaces import Explainer, Strategy
from xglkit.core.query import Query
from xglkit.core.state import State
from xglkit.models.modal import Committee, Learner
from xglkit.strategies.diversity import cold_start, split_pool
from xglkit.strategies.learners import bootstrap_members, last_step

Sampler = Callable[..., Any]
Picker = Callable[[np.ndarray], np.ndarray]

N_MEMBERS = 5
#: Rows that a committee votes on. modAL counts the votes row by row.
MOST_VOTED_ON = 2000

# Without random ties, a model that is sure of everything would go through the file in order.
least_confident = partial(uncertainty_sampling, random_tie_break=True)


class MachineInitiated(Strategy):
    """Let a modAL query function pick the rows, and explain the prediction for each.

    Until there is a model, it offers varied rows.

    Parameters
    ----------
    sampler : callable, default=least confident
        Called as ``sampler(learner, X)`` with ``state.candidates``. It returns positions in that
        `X`, alone or in a tuple with their scores. If its first parameter is called ``committee``,
        as in modAL's disagreement samplers, it is treated as `QueryByCommittee` treats it.
    explainer : str or Explainer, optional
        A local explainer.
    batch_size : int, default=1
        With more than 1, the pool is split into that many groups of similar rows and the sampler
        picks one row in each, so that a batch is not made of near copies.
    on_transformed : bool, default=False
        Whether the sampler gets the rows as the model's last step does, and a learner of that
        step. A sampler that does arithmetic on `X` needs this for frames and text.

    Examples
    --------
    >>> from modAL.uncertainty import margin_sampling
    >>> MachineInitiated(margin_sampling, "lime", batch_size=5)
    MachineInitiated(sampler=margin_sampling, explainer=Lime(), batch_size=5)
    """

    reason = "The sampler expects to learn most from the next row."

    def __init__(
        self,
        sampler: Sampler = least_confident,
        explainer: str | Explainer | None = None,
        *,
        batch_size: int = 1,
        on_transformed: bool = False,
    ):
        if not callable(sampler):
            raise InputError(f"The sampler must be a modAL query function; got {sampler!r}.")
        self.sampler = sampler
        self.explainer = None if explainer is None else resolve(explainer, Explainer)
        self.batch_size = check_count("batch_size", batch_size)
        self.on_transformed = on_transformed

    def propose(self, state: State, rng: Generator) -> Query | None:
        if state.model is None:
            return cold_start(state, self.batch_size, rng)
        pick = self._picker(state, rng)
        picks = [pick(group) for group in split_pool(state, self.batch_size, rng)]
        rows = picks[0] if self.batch_size == 1 else np.concatenate([each[:1] for each in picks])
        if not len(rows):
            return None
        explanations = self.explainer.explain(state, rows, rng) if self.explainer else []
        return Query(rows.tolist(), explanations, self.reason)

    def _picker(self, state: State, rng: Generator) -> Picker:
        """Return the function that picks among some unlabelled rows."""
        if next(iter(inspect.signature(self.sampler).parameters), None) == "committee":
            return self._committee_picker(state, N_MEMBERS, rng)

        def pick(rows: np.ndarray) -> np.ndarray:
            if self.on_transformed:
                X, learner = state.predict(rows).inputs, last_step(state)
            else:
                X, learner = state.data.take(rows), cast(Learner, state.learner)
            return rows[
                self._sample(learner.with_probabilities(X, state.probabilities_at(rows)), X, rng)
            ]

        return pick

    def _committee_picker(self, state: State, n_members: int, rng: Generator) -> Picker:
        committee = Committee(bootstrap_members(state, n_members, rng))

        def pick(rows: np.ndarray) -> np.ndarray:
            rows = at_most(MOST_VOTED_ON, rows, rng)
            return rows[self._sample(committee, state.predict(rows).inputs, rng)]

        return pick

    def _sample(self, learner: Any, X: Inputs, rng: Generator) -> np.ndarray:
        """Call the sampler. modAL's own `query` would misread two positions as a pair."""
        n_rows, options = X.shape[0], {}
        wanted = inspect.signature(self.sampler).parameters.get("n_instances")
        if wanted is not None:
            asked = wanted.default if isinstance(wanted.default, int) else 1
            options["n_instances"] = min(asked if self.batch_size == 1 else 1, n_rows)
        with seeded_globally(rng):
            result = self.sampler(learner, X, **options)
        positions = np.ravel(result[0] if isinstance(result, tuple) else result)
        if positions.size and not (
            positions.dtype.kind in "iu" and positions.min() >= 0 and positions.max() < n_rows
        ):
            raise PluginError(
                f"The sampler must return positions among the {n_rows} rows that it was given; "
                f"got {result!r}."
            )
        return np.array(list(dict.fromkeys(positions.tolist())), dtype=int)


class Random(Strategy):
    """Ask about rows drawn at random.

    Parameters
    ----------
    batch_size : int, default=1
    """

    def __init__(self, *, batch_size: int = 1):
        self.batch_size = check_count("batch_size", batch_size)

    def propose(self, state: State, rng: Generator) -> Query:
        rows = rng.permutation(at_most(self.batch_size, state.unlabelled, rng))
        untrained = " There is no prediction yet." if state.model is None else ""
        return Query(rows.tolist(), reason=f"Drawn at random.{untrained}")
