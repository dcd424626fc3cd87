"""The events of a session, and what they add up to."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

from xglkit.core.feedback import AuditLabel, Feedback, Irrelevant, Label, Skip
from xglkit.core.labels import LabelValue, check_classes
from xglkit.core.query import Query
from xglkit.core.records import Record


@dataclass(frozen=True)
class Started(Record):
    """The first event: the settings, and the data that the row numbers refer to."""

    seed: int
    classes: tuple[LabelValue, ...]
    labels: dict[int, LabelValue]
    n_rows: int
    fingerprint: str


@dataclass(frozen=True)
class Asked(Record):
    """A query was shown."""

    query: Query


@dataclass(frozen=True)
class Told(Record):
    """Feedback was given."""

    feedback: tuple[Feedback, ...]
    author: str | None = None
    change: float | None = None


@dataclass(frozen=True)
class Undone(Record):
    """A turn was taken back. It is named by its position among the turns then in force."""

    turn: int


Event = Asked | Told | Undone


@dataclass(frozen=True)
class Turn:
    """One answer, with the question before it.

    Attributes
    ----------
    query : Query or None
        The query as shown, with long lists of rows cut to their first 20.
    feedback : tuple of Feedback
    author : str or None
    change : float or None
        The share of the pool whose prediction this turn changed. None if there was no model yet.
    """

    query: Query | None
    feedback: tuple[Feedback, ...]
    author: str | None
    change: float | None


@dataclass(frozen=True)
class History:
    """The turns in force, and the query that awaits an answer."""

    start: Started
    turns: tuple[Turn, ...] = ()
    shown: Query | None = None

    def after(self, event: Event) -> Self:
        """Return the history once an event has happened."""
        match event:
            case Asked(query):
                return replace(self, shown=query)
            case Told(feedback, author, change):
                turn = Turn(self.shown, feedback, author, change)
                return replace(self, turns=(*self.turns, turn), shown=None)
            case Undone(index):
                before, (undone, *later) = self.turns[:index], self.turns[index:]
                return replace(self, turns=(*before, *later), shown=None if later else undone.query)

    @cached_property
    def feedback(self) -> tuple[Feedback, ...]:
        """All the feedback in force, oldest first."""
        return tuple(item for turn in self.turns for item in turn.feedback)

    @cached_property
    def votes(self) -> dict[int, dict[str | None, LabelValue]]:
        """Each author's latest label for each row that was told, oldest first."""
        votes: dict[int, dict[str | None, LabelValue]] = {}
        for turn in self.turns:
            for item in turn.feedback:
                if isinstance(item, Label):
                    by_author = votes.setdefault(item.row, {})
                    by_author.pop(turn.author, None)
                    by_author[turn.author] = item.label
        return votes

    @cached_property
    def labels(self) -> dict[int, LabelValue]:
        """The label of each row: the authors' majority, then the latest, then the starting one."""
        told = {row: _majority(list(votes.values())) for row, votes in self.votes.items()}
        return self.start.labels | told

    @cached_property
    def audit(self) -> dict[int, LabelValue]:
        """The audit labels of the rows that the model is not trained on."""
        audit = (item for item in self.feedback if isinstance(item, AuditLabel))
        return {item.row: item.label for item in audit if item.row not in self.labels}

    @cached_property
    def settled(self) -> list[int]:
        """The rows that are not offered again."""
        skipped = (item.row for item in self.feedback if isinstance(item, Skip))
        return [*self.labels, *self.audit, *skipped]

    @cached_property
    def ignored(self) -> frozenset[str]:
        """The features that are irrelevant everywhere."""
        marks = (item for item in self.feedback if isinstance(item, Irrelevant))
        return frozenset(name for item in marks if item.row is None for name in item.features)

    @cached_property
    def classes(self) -> tuple[LabelValue, ...]:
        """Every class that was declared or is in use."""
        others = (item for item in self.feedback if not isinstance(item, Label))
        named = (item.label for item in others if hasattr(item, "label"))
        return check_classes([*self.start.classes, *self.labels.values(), *named])


def _majority(labels: list[LabelValue]) -> LabelValue:
    # Among equal counts, `most_common` keeps the order of first appearance.
    return labels[0] if len(labels) == 1 else Counter(reversed(labels)).most_common(1)[0][0]
