"""Feedback from which more training examples are made: synonyms, and ratings of examples."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from typing import Self

import numpy as np

from xglkit import models
from xglkit._utils.errors import InputError, check_count, check_number
from xglkit._utils.records import record
from xglkit.data.base import Data
from xglkit.feedback.base import Feedback, Knowledge, one_feature
from xglkit.feedback.context import Context
from xglkit.feedback.features import are_opposed
from xglkit.feedback.probe import Claim, Probe
from xglkit.feedback.tally import Entry


@record
class SameMeaning(Feedback):
    """A verdict on an adversarial rule: whether replacing a word leaves a text's meaning as it is.

    Parameters
    ----------
    word, replacement : str
        The replacement need not occur in the pool.
    accepted : bool, default=True
        A rejected rule changes nothing, and is not proposed again.
    """

    word: str
    replacement: str
    accepted: bool = True
    row_fields, feature_fields = (), ("word",)

    def describe(self) -> str:
        verdict = "mean the same" if self.accepted else "differ"
        return f"{self.word} and {self.replacement} {verdict}"

    def checked(self, data: Data) -> Self:
        word = one_feature(self.word, data)
        if not isinstance(self.replacement, str) or not self.replacement.strip():
            raise InputError(f"The replacement must be a word; got {self.replacement!r}.")
        replacement = self.replacement.strip().lower()
        data.reworded(data.take([0]), word, replacement)  # refuses what is not a word
        return replace(self, word=word, replacement=replacement, accepted=bool(self.accepted))

    def conflicts(self, entry: Entry, context: Context) -> Iterator[tuple[Entry, str]]:
        pair = {self.word, self.replacement}
        earlier = context.previous(entry, lambda item: {item.word, item.replacement} == pair)
        if earlier and earlier.item.accepted != self.accepted:
            yield earlier, "The later verdict on a rule counts."
        if self.accepted and len(pair) == 2:
            ends = (context.on_features([word]) for word in (self.word, self.replacement))
            for (_, one), (_, other) in product(*ends):
                if are_opposed(one.item.direction, other.item.direction, n_classes=0):
                    yield other, f"Both apply, though '{one.item.describe()}' too."

    def claims(self, probe: Probe) -> Iterator[Claim]:
        if self.accepted:
            at, reworded = probe.data.reworded(probe.data.X, self.word, self.replacement)
            flips = (
                models.predictions(probe.model, reworded) != probe.predictions[at]
                if len(at)
                else [0]
            )
            yield Claim(self.describe(), float(np.mean(flips)))

    def is_true(self, knowledge: Knowledge) -> bool:
        return self.accepted == knowledge.are_synonyms(self.word, self.replacement)


@record
class RateExample(Feedback):
    """How relevant an influential training example is to the row that it influenced.

    Parameters
    ----------
    row : int
        The row that was explained.
    example : int
        A labelled row.
    rating : int
        From 1, for no bearing on the row, to 5, for a very similar case.
    """

    row: int
    example: int
    rating: int
    row_fields = ("row", "example")

    @property
    def subject_rows(self) -> tuple[int, ...]:
        return (self.example,)

    def describe(self) -> str:
        return f"Row {self.example} rated {self.rating} of 5 as an example for row {self.row}"

    def checked(self, data: Data) -> Self:
        rating = int(check_number("rating", check_count("rating", self.rating), 1, 5))
        row, example = data.check_row(self.row), data.check_row(self.example)
        return replace(self, row=row, example=example, rating=rating)

    def conflicts(self, entry: Entry, context: Context) -> Iterator[tuple[Entry, str]]:
        earlier = context.previous(entry, lambda item: item.named_rows == self.named_rows)
        if (
            earlier
            and earlier.author != entry.author
            and abs(earlier.item.rating - self.rating) > 1
        ):
            yield earlier, "The later rating counts."

    def claims(self, probe: Probe) -> tuple[()]:
        return ()
