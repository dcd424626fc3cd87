"""Feedback on how the model should work: its weights, its invariances and its examples."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from xglkit.core.data import Data
from xglkit.core.errors import InputError, check_count, check_number
from xglkit.core.feedback import Feedback
from xglkit.core.labels import LabelValue, check_label

LARGEST_EDIT = 1000


@dataclass(frozen=True)
class Dismiss(Feedback):
    """Nothing more is wrong with what was shown, so move on."""

    teaches = False


@dataclass(frozen=True)
class ShiftWeight(Feedback):
    """Raise, lower or add a feature's weight for a class, in a linear or naive Bayes model.

    The shift is made anew after every refit, on top of whatever the model has learnt.

    Parameters
    ----------
    feature : str
        A word or a column. A word that the model does not know yet is added to it.
    label : str, int or bool
    by : float, default=1
        The log-odds to add: for a typical row that has the word or level, or for each standard
        deviation of a number. A negative shift lowers the weight.
    level : str, optional
        The level that is meant, if the column holds categories.
    """

    feature: str
    label: LabelValue
    by: float = 1.0
    level: str | None = None

    def checked(self, data: Data) -> Self:
        by = check_number("by", self.by, -LARGEST_EDIT, LARGEST_EDIT)
        return replace(self, by=by, **_aimed(self, data))


@dataclass(frozen=True)
class ScaleWeight(Feedback):
    """Multiply a feature's weights for all classes, in a linear or naive Bayes model.

    Parameters
    ----------
    feature : str
    factor : float
        0 removes the feature. Unlike with `Irrelevant`, the other weights stay as they are.
    """

    feature: str
    factor: float

    def checked(self, data: Data) -> Self:
        factor = check_number("factor", self.factor, 0, LARGEST_EDIT)
        return replace(self, feature=_one_feature(self.feature, data), factor=factor)


@dataclass(frozen=True)
class ConstrainSign(Feedback):
    """A feature must never count against a class, or never for it, in a linear model.

    Parameters
    ----------
    feature : str
    label : str, int or bool
    sign : {1, -1}, default=1
        With 1, having the word or level, or a larger number, never counts against the class.
    level : str, optional
        The level that is meant, if the column holds categories.
    """

    feature: str
    label: LabelValue
    sign: int = 1
    level: str | None = None

    def checked(self, data: Data) -> Self:
        if self.sign not in (1, -1):
            raise InputError(f"sign must be 1 or -1; got {self.sign!r}.")
        return replace(self, sign=int(self.sign), **_aimed(self, data))


@dataclass(frozen=True)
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

    def checked(self, data: Data) -> Self:
        word = _one_feature(self.word, data)
        if not isinstance(self.replacement, str) or not self.replacement.strip():
            raise InputError(f"The replacement must be a word; got {self.replacement!r}.")
        replacement = self.replacement.strip().lower()
        data.reworded(data.take([0]), word, replacement)  # refuses what is not a word
        return replace(self, word=word, replacement=replacement, accepted=bool(self.accepted))


@dataclass(frozen=True)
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

    def checked(self, data: Data) -> Self:
        rating = int(check_number("rating", check_count("rating", self.rating), 1, 5))
        row, example = data.check_row(self.row), data.check_row(self.example)
        return replace(self, row=row, example=example, rating=rating)


def _one_feature(name: Any, data: Data) -> str:
    feature, *more = data.check_features([name])
    if more:
        raise InputError(f"{name!r} is several words. Give feedback on one at a time.")
    return feature


def _aimed(item: ShiftWeight | ConstrainSign, data: Data) -> dict[str, Any]:
    feature = _one_feature(item.feature, data)
    level = None if item.level is None else str(item.level)
    if not np.nanstd(data.amounts(feature, level)) > 0:
        raise InputError(f"{feature!r} is the same in every row, so its weight cannot matter.")
    return {"feature": feature, "label": check_label(item.label), "level": level}
