"""Query by committee."""

from functools import partial

from modAL.disagreement import vote_entropy_sampling
from numpy.random import Generator

from xglkit._utils.errors import check_count
from xglkit.core.interfaces import Explainer
from xglkit.core.state import State
from xglkit.strategies.machine import N_MEMBERS, MachineInitiated, Picker, Sampler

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

    reason = "Models trained on different samples of the labels disagree about the next row."

    def __init__(
        self,
        sampler: Sampler = most_disputed,
        explainer: str | Explainer | None = None,
        *,
        n_members: int = N_MEMBERS,
        batch_size: int = 1,
    ):
        super().__init__(sampler, explainer, batch_size=batch_size)
        self.n_members = check_count("n_members", n_members, minimum=2)

    def _picker(self, state: State, rng: Generator) -> Picker:
        return self._committee_picker(state, self.n_members, rng)
