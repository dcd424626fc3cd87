"""The events of a session, and what they add up to."""

from collections import Counter
from collections.abc import Iterable, Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from typing import Any, Self

from xglkit.core.errors import InputError, SessionFileError
from xglkit.core.feedback import (
    AuditLabel,
    ConfirmedLabel,
    ConfirmPage,
    Feedback,
    Irrelevant,
    Label,
    RenameClass,
    Skip,
)
from xglkit.core.labels import LabelValue, check_classes
from xglkit.core.query import Query
from xglkit.core.records import Record
from xglkit.core.source import Source

#: For each row, each author's label.
Votes = dict[int, dict[str | None, LabelValue]]


@dataclass(frozen=True)
class Started(Record):
    """The first event: the settings, and the data that the row numbers refer to."""

    seed: int
    classes: tuple[LabelValue, ...]
    labels: dict[int, LabelValue]
    n_rows: int
    fingerprint: str
    source: Source | None = None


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
    key: str | None = None


@dataclass(frozen=True)
class Undone(Record):
    """A turn was taken back. It is named by its id."""

    turn: int


@dataclass(frozen=True)
class Drawn(Record):
    """Rows were drawn for an audit, each with its chance as a multiple of an even one."""

    odds: dict[int, float]


@dataclass(frozen=True)
class Grown(Record):
    """Rows were appended to the pool, some perhaps with starting labels."""

    n_rows: int
    fingerprint: str
    labels: dict[int, LabelValue]


Event = Asked | Told | Undone | Drawn | Grown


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
    id : int
        The revision that this turn made. Unlike its position, no undo changes it.
    """

    query: Query | None
    feedback: tuple[Feedback, ...]
    author: str | None
    change: float | None
    id: int = field(default=0, compare=False)


@dataclass(frozen=True)
class History:
    """The turns in force, and the query that awaits an answer.

    All of it calls the classes by their present names, but for the queries, which stay as shown.

    Attributes
    ----------
    revision : int
        How many times anything was told or undone.
    keys : frozenset of str
        The keys of all the answers ever told, undone or not.
    renamings : tuple of (int, label, label)
        Each change of a class's name, undone or not: its revision, the old name and the new.
    audit_odds : dict of int to float
        For each row drawn for an audit, its chance at the latest draw that gave it.
    stale_audit : frozenset of int
        The rows that were drawn for an audit before the pool last grew.
    earlier_sizes : tuple of int
        How many rows the pool had before each time that it grew.
    """

    start: Started
    turns: tuple[Turn, ...] = ()
    shown: Query | None = None
    revision: int = 0
    keys: frozenset[str] = frozenset()
    renamings: tuple[tuple[int, LabelValue, LabelValue], ...] = ()
    audit_odds: dict[int, float] = field(default_factory=dict)
    stale_audit: frozenset[int] = frozenset()
    earlier_sizes: tuple[int, ...] = ()

    def after(self, event: Event) -> Self:
        """Return the history once an event has happened."""
        match event:
            case Asked(query):
                return self._but(shown=query)
            case Drawn(odds):
                stale = self.stale_audit - odds.keys()
                return self._but(audit_odds=self.audit_odds | odds, stale_audit=stale)
            case Grown():
                return self._grown(event)
            case Told():
                return self._but(revision=self.revision + 1)._told(event)
            case Undone(turn):
                return replace(self, revision=self.revision + 1)._undone(turn)

    def turn(self, turn_id: int) -> Turn:
        """Return the turn in force that has this id."""
        for turn in self.turns:
            if turn.id == turn_id:
                return turn
        raise InputError(f"Turn {turn_id} is not in force. It may have been undone already.")

    def present_name(self, label: LabelValue, revision: int = 0) -> LabelValue:
        """Return what the class that had this name at some revision is called now."""
        for when, old, new in self.renamings:
            if when > revision and label == old:
                label = new
        return label

    @cached_property
    def feedback(self) -> tuple[Feedback, ...]:
        """All the feedback in force, oldest first."""
        return tuple(item for turn in self.turns for item in turn.feedback)

    @cached_property
    def beyond_labels(self) -> tuple[Feedback, ...]:
        """The same less the labels, which are most of a long session."""
        return _beyond_labels(self.feedback)

    @cached_property
    def votes(self) -> Votes:
        """Each author's latest label for each row that was told, oldest first."""
        votes: Votes = {}
        for turn in self.turns:
            votes |= _votes_of(turn, votes)
        return votes

    @cached_property
    def conflicts(self) -> Votes:
        """The votes on the rows on which authors disagree."""
        return {
            row: votes
            for row, votes in self.votes.items()
            if len(votes) > 1 and len(set(votes.values())) > 1
        }

    @cached_property
    def labels(self) -> dict[int, LabelValue]:
        """The label of each row: the authors' majority, then the latest, then the starting one."""
        return self.start.labels | _winners(self.votes)

    @cached_property
    def audit(self) -> dict[int, LabelValue]:
        """The audit labels of the rows that the model is not trained on."""
        audit = (item for item in self.beyond_labels if isinstance(item, AuditLabel))
        return {item.row: item.label for item in audit if item.row not in self.labels}

    @cached_property
    def settled(self) -> list[int]:
        """The rows that are not offered again."""
        skipped = (item.row for item in self.beyond_labels if isinstance(item, Skip))
        return [*self.labels, *self.audit, *skipped]

    @cached_property
    def ignored(self) -> frozenset[str]:
        """The features that are irrelevant everywhere."""
        marks = (item for item in self.beyond_labels if isinstance(item, Irrelevant))
        return frozenset(name for item in marks if item.row is None for name in item.features)

    @cached_property
    def classes(self) -> tuple[LabelValue, ...]:
        """Every class that was declared or is in use."""
        named = _named_in(self.beyond_labels)
        return check_classes([*self.start.classes, *self.labels.values(), *named])

    @cached_property
    def names(self) -> tuple[LabelValue, ...]:
        """Every class that was named, if only in a label since replaced, in order of appearance."""
        named = _named_in(self.feedback)
        return tuple(dict.fromkeys([*self.start.classes, *self.start.labels.values(), *named]))

    def _told(self, told: Told) -> Self:
        history, kinds = self, set(map(type, told.feedback))
        if ConfirmedLabel in kinds and ConfirmPage not in kinds:
            raise InputError(
                "A ConfirmedLabel needs a ConfirmPage in its turn, or it would cost no action. "
                "Build both with confirm_page(query.page, corrections)."
            )
        for item in told.feedback:
            if isinstance(item, RenameClass):
                history = history._renamed(item.old, item.new)
        turn = Turn(self.shown, told.feedback, told.author, told.change, self.revision)
        keys = self.keys if told.key is None else self.keys | {told.key}
        after = replace(history, turns=(*history.turns, turn), shown=None, keys=keys)
        if "labels" in vars(history):  # then go on from there, or each turn would go through all
            votes = _votes_of(turn, history.votes)
            vars(after).update(
                feedback=history.feedback + turn.feedback,
                beyond_labels=history.beyond_labels + _beyond_labels(turn.feedback),
                votes=history.votes | votes,
                labels=history.labels | _winners(votes),
            )
        return after

    def _but(self, **changes: Any) -> Self:
        """Change what has no bearing on the feedback, and keep all that was worked out from it."""
        history = copy(self)
        vars(history).update(changes)
        return history

    def _grown(self, grown: Grown) -> Self:
        labels = {row: self.present_name(label) for row, label in grown.labels.items()}
        start = replace(
            self.start,
            n_rows=grown.n_rows,
            fingerprint=grown.fingerprint,
            labels=self.start.labels | labels,
        )
        # The new rows had no chance in an audit so far, which so says nothing of the grown pool.
        audited = frozenset(self.audit) | self.audit_odds.keys()
        sizes, stale = (*self.earlier_sizes, self.start.n_rows), self.stale_audit | audited
        return replace(self, start=start, shown=None, stale_audit=stale, earlier_sizes=sizes)

    def _undone(self, turn_id: int) -> Self:
        undone = self.turn(turn_id)
        turns = tuple(turn for turn in self.turns if turn is not undone)
        history = replace(
            self, turns=turns, shown=undone.query if undone is self.turns[-1] else None
        )
        for item in reversed(undone.feedback):
            if isinstance(item, RenameClass):
                history = history._renamed(item.new, item.old)
        return history

    def _renamed(self, old: LabelValue, new: LabelValue) -> Self:
        if new in self.names:
            raise InputError(
                f"{old!r} cannot be renamed {new!r}: another class has that name, and the two "
                "could not be told apart again. Choose another name, or rename the other first."
            )
        start = replace(
            self.start,
            classes=tuple(new if label == old else label for label in self.start.classes),
            labels={
                row: new if label == old else label for row, label in self.start.labels.items()
            },
        )
        turns = tuple(
            replace(turn, feedback=tuple(item.renamed(old, new) for item in turn.feedback))
            for turn in self.turns
        )
        renamings = (*self.renamings, (self.revision, old, new))
        return replace(self, start=start, turns=turns, renamings=renamings)


def replay(events: Sequence[Any], history: History | None = None) -> History:
    """Return the history after saved events: all of a session's, or those that follow `history`."""
    if history is None:
        history, events = History(events[0]), events[1:]
    try:
        return reduce(History.after, events, history)
    except InputError as error:
        raise SessionFileError(f"The session file is damaged. {error} Restore a copy.") from error


def _named_in(feedback: Iterable[Feedback]) -> list[LabelValue]:
    return [label for item in feedback if (label := getattr(item, "label", None)) is not None]


def _beyond_labels(feedback: Iterable[Feedback]) -> tuple[Feedback, ...]:
    return tuple(item for item in feedback if not isinstance(item, Label))


def _votes_of(turn: Turn, earlier: Votes) -> Votes:
    """Return the votes on the rows that a turn labels, with its author's last."""
    labels = {item.row: item.label for item in turn.feedback if isinstance(item, Label)}
    return {
        row: {who: was for who, was in earlier.get(row, {}).items() if who != turn.author}
        | {turn.author: label}
        for row, label in labels.items()
    }


def _winners(votes: Votes) -> dict[int, LabelValue]:
    def majority(labels: list[LabelValue]) -> LabelValue:
        # Among equal counts, `most_common` keeps the order of first appearance.
        return labels[0] if len(labels) == 1 else Counter(reversed(labels)).most_common(1)[0][0]

    return {row: majority(list(by_author.values())) for row, by_author in votes.items()}
