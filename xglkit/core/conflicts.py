"""Finding feedback that cannot all hold."""

from dataclasses import dataclass

from xglkit.core.history import History
from xglkit.data.base import Data
from xglkit.feedback.base import Feedback
from xglkit.feedback.context import Context


@dataclass(frozen=True)
class Contradiction:
    """Two pieces of feedback that pull against each other.

    Attributes
    ----------
    first, second : Feedback
        In the order in which they were given.
    turns : tuple of int
        The ids of their turns. A starting label has 0.
    outcome : str
        What the model makes of the two.
    """

    first: Feedback
    second: Feedback
    turns: tuple[int, int]
    outcome: str

    def __str__(self) -> str:
        first, second = self.first.describe(), self.second.describe()
        return f"'{first}' conflicts with '{second}'. {self.outcome}"


def contradictions(history: History, data: Data) -> list[Contradiction]:
    """Ask each item what conflicts with it, and return each pair once, the latest first."""
    entries = history.entries
    context = Context(data, entries, history.labels, history.conflicts, history.classes)
    found: dict[object, Contradiction] = {}
    for entry in entries:
        for other, outcome in entry.item.conflicts(entry, context):
            first, second = (other, entry) if other.turn <= entry.turn else (entry, other)
            # By their spelling, since a plugin's item may hold a dict and have no hash.
            pair = tuple(sorted((each.turn, repr(each.item)) for each in (first, second)))
            found.setdefault(
                (pair, outcome),
                Contradiction(first.item, second.item, (first.turn, second.turn), outcome),
            )
    return sorted(found.values(), key=lambda each: -each.turns[1])
