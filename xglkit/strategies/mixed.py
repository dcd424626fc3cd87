"""Mixed initiative."""

from dataclasses import replace

from numpy.random import Generator

from xglkit._utils.errors import check_count, check_number
from xglkit._utils.plugins import resolve
from xglkit.core.interfaces import Strategy
from xglkit.core.query import Query
from xglkit.core.state import State


class Mixed(Strategy):
    """Let the machine ask, and show a global explanation when answers stop changing the model.

    The oracle then keeps the initiative until one of its answers changes the model again.

    Parameters
    ----------
    machine : str or Strategy, default="xal"
    human : str or Strategy, default="xgl"
    patience : int, default=2
        How many quiet turns in a row lead to the global explanation.
    tolerance : float, default=0.01
        A turn is quiet if it changes at most this share of the predictions on the pool.
    """

    def __init__(
        self,
        machine: str | Strategy = "xal",
        human: str | Strategy = "xgl",
        *,
        patience: int = 2,
        tolerance: float = 0.01,
    ):
        self.machine = resolve(machine, Strategy)
        self.human = resolve(human, Strategy)
        self.patience = check_count("patience", patience)
        self.tolerance = check_number("tolerance", tolerance)

    def propose(self, state: State, rng: Generator) -> Query | None:
        if not state.is_stable(self.patience, self.tolerance):
            return self.machine.propose(state, rng)
        query = self.human.propose(state, rng)
        why = "The last answers hardly changed the model."
        return query and replace(query, reason=f"{why} {query.reason}")
