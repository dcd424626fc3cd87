"""Finding feedback that cannot all hold."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations, product
from typing import NamedTuple

import numpy as np

from xglkit.core.advice import ConstrainSign, RateExample, SameMeaning, ScaleWeight, ShiftWeight
from xglkit.core.data import Data
from xglkit.core.feedback import Feedback, Irrelevant, Label, Relevant, RuleLabel
from xglkit.core.history import History
from xglkit.core.labels import LabelValue
from xglkit.core.wording import in_words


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
        return f"'{in_words(self.first)}' conflicts with '{in_words(self.second)}'. {self.outcome}"


class _Said(NamedTuple):
    turn: int
    author: str | None
    item: Feedback


class _Lean(NamedTuple):
    """A claim that a feature, at some level, counts for (1) or against (-1) a class."""

    label: LabelValue
    sign: float
    level: str | None = None


def contradictions(history: History, data: Data) -> list[Contradiction]:
    """Return every contradiction in the feedback in force, the latest first."""
    if not history.conflicts and not any(item.teaches for item in history.beyond_labels):
        return []
    said = [_Said(turn.id, turn.author, item) for turn in history.turns for item in turn.feedback]
    others = [each for each in said if not isinstance(each.item, Label)]
    found = [*_on_rows(said, history, data), *_on_features(others, history), *_on_verdicts(others)]
    return sorted(dict.fromkeys(found), key=lambda each: -each.turns[1])


def _between(a: _Said, b: _Said, outcome: str) -> Contradiction:
    a, b = (a, b) if a.turn <= b.turn else (b, a)
    return Contradiction(a.item, b.item, (a.turn, b.turn), outcome)


def _on_rows(said: list[_Said], history: History, data: Data) -> Iterator[Contradiction]:
    votes = {(each.item.row, each.author): each for each in said if isinstance(each.item, Label)}
    for row, by_author in history.conflicts.items():
        for one, other in combinations(by_author, 2):
            if by_author[one] != by_author[other]:
                outcome = f"The row counts as {history.labels[row]}: the majority, or the latest."
                yield _between(votes[row, one], votes[row, other], outcome)

    rules = [(s, s.item, data.select(s.item.rule)) for s in said if isinstance(s.item, RuleLabel)]
    for (a, first, mask), (b, second, overlap) in combinations(rules, 2):
        if first.label != second.label and (n := np.count_nonzero(mask & overlap)):
            yield _between(a, b, f"The later rule decides the {n:,} rows that both select.")
    turn_of = {row: each.turn for (row, _), each in votes.items()}
    for each, item, mask in rules:
        if against := [r for r, label in history.labels.items() if mask[r] and label != item.label]:
            row = max(against, key=lambda row: turn_of.get(row, 0))
            label = _Said(turn_of.get(row, 0), None, Label(row, history.labels[row]))
            outcome = f"A row's own label wins, as it does for {len(against):,} of the rule's rows."
            yield _between(each, label, outcome)


def _on_features(said: list[_Said], history: History) -> Iterator[Contradiction]:
    about: dict[str, list[_Said]] = {}
    for each in said:
        for feature in _features(each.item):
            about.setdefault(feature, []).append(each)
    for feature, items in about.items():
        marks = [each for each in items if isinstance(each.item, Irrelevant)]
        uses = [each for each in items if _lean(each.item) or isinstance(each.item, RuleLabel)]
        for mark, use in product(marks, uses):
            row, lean = getattr(mark.item, "row", None), _lean(use.item)
            if row is None:
                yield _between(mark, use, f"The model never sees {feature}.")
            elif lean and lean.sign > 0 and history.labels.get(row) == lean.label:
                yield _between(mark, use, "Both apply, and weaken each other.")
        for a, b in combinations(uses, 2):
            if _opposed(a, b, len(history.classes)):
                is_edited = ShiftWeight in (type(a.item), type(b.item))
                outcome = "A shift is added after training." if is_edited else "Both apply."
                yield _between(a, b, outcome)
        removals = (s for s in items if isinstance(s.item, ScaleWeight) and not s.item.factor)
        for removal, use in product(removals, uses):
            if isinstance(use.item, Relevant):
                yield _between(removal, use, "The weight is removed after training.")


def _on_verdicts(said: list[_Said]) -> Iterator[Contradiction]:
    latest: dict[object, _Said] = {}
    keywords = [each for each in said if isinstance(each.item, Relevant)]
    for each in said:
        match each.item:
            case SameMeaning(word, replacement, accepted):
                earlier = latest.get(pair := frozenset((word, replacement)))
                if earlier and getattr(earlier.item, "accepted", None) != accepted:
                    yield _between(earlier, each, "The later verdict on a rule counts.")
                latest[pair] = each
                ends = ([k for k in keywords if end in _features(k.item)] for end in pair)
                for a, b in product(*ends) if accepted and len(pair) == 2 else ():
                    if _opposed(a, b, n_classes=0):
                        outcome = f"Both apply, though '{in_words(a.item)}' too."
                        yield _between(each, b, outcome)
            case RateExample(row, example, rating):
                earlier = latest.get((row, example))
                gap = abs(getattr(earlier and earlier.item, "rating", rating) - rating)
                if earlier and earlier.author != each.author and gap > 1:
                    yield _between(earlier, each, "The later rating counts.")
                latest[row, example] = each


def _features(item: Feedback) -> list[str]:
    if isinstance(item, RuleLabel):
        return list(dict.fromkeys(condition.feature for condition in item.rule.conditions))
    if isinstance(item, ShiftWeight | ScaleWeight | ConstrainSign):
        return [item.feature]
    return list(item.features) if isinstance(item, Irrelevant | Relevant) else []


def _lean(item: Feedback) -> _Lean | None:
    match item:
        case Relevant(_, label):
            return _Lean(label, 1)
        case ShiftWeight(_, label, size, level) | ConstrainSign(_, label, size, level):
            return _Lean(label, np.sign(size), level)
    return None


def _opposed(a: _Said, b: _Said, n_classes: int) -> bool:
    first, second = _lean(a.item), _lean(b.item)
    if not first or not second or first.level != second.level:
        return False
    if type(a.item) is type(b.item) is ShiftWeight and a.author == b.author:
        return False  # one person tuning a weight up and down
    if first.label == second.label:
        return first.sign * second.sign < 0
    return first.sign == second.sign and (first.sign > 0 or n_classes == 2)
