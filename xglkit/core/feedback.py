"""What an oracle can tell a session."""

from collections.abc import Iterable
from copy import copy
from dataclasses import dataclass, replace
from typing import ClassVar, Self

from xglkit.core.data import Data
from xglkit.core.errors import InputError
from xglkit.core.labels import LabelValue, check_label
from xglkit.core.records import Record
from xglkit.core.rules import Rule


class Feedback(Record):
    """Base class of everything that an oracle can say.

    A new kind of feedback is a frozen dataclass that derives from this class, plus an `Update`
    that handles it. It is saved and resumed like the built-in kinds. If it names a class,
    call that field ``label``, and it follows when the class is renamed.
    """

    #: Whether it bears on what the model learns.
    teaches: ClassVar[bool] = True

    @property
    def actions(self) -> int:
        """The number of things that a person enters to give this feedback."""
        return 1

    def checked(self, data: Data) -> Self:
        """Return this feedback in the data's own spelling, or raise `InputError`."""
        return self

    def renamed(self, old: LabelValue, new: LabelValue) -> Self:
        """Return this feedback as it reads once a class has a new name."""
        if getattr(self, "label", None) != old:
            return self
        item = copy(self)
        item._set(label=new)
        return item


@dataclass(frozen=True)
class _Verdict(Feedback):
    row: int
    label: LabelValue

    def checked(self, data: Data) -> Self:
        return replace(self, row=data.check_row(self.row), label=check_label(self.label))


class Label(_Verdict):
    """The class of one row.

    Parameters
    ----------
    row : int
        The row's position in ``X``.
    label : str, int or bool
        A value not seen before starts a new class.
    """


class ConfirmedLabel(Label):
    """A prediction that was accepted along with its page. It counts as any other label.

    `confirm_page` makes these, with the `ConfirmPage` that pays for them.

    Parameters
    ----------
    row : int
    label : str, int or bool
    """

    @property
    def actions(self) -> int:
        """None, since one action confirms the whole page."""
        return 0


@dataclass(frozen=True)
class ConfirmPage(Feedback):
    """The one action that gives all the `ConfirmedLabel` items of its turn."""

    teaches = False


class AuditLabel(_Verdict):
    """The class of a row from `Session.audit`. It scores the model and never trains it.

    Parameters
    ----------
    row : int
    label : str, int or bool
    """

    teaches = False


@dataclass(frozen=True)
class Skip(Feedback):
    """The oracle cannot label this row, so it is not offered again.

    Parameters
    ----------
    row : int
    """

    row: int
    teaches = False

    def checked(self, data: Data) -> Self:
        return replace(self, row=data.check_row(self.row))


@dataclass(frozen=True)
class AddClass(Feedback):
    """Offer a class before any row has it.

    Parameters
    ----------
    label : str, int or bool
    """

    label: LabelValue
    teaches = False

    def checked(self, data: Data) -> Self:
        return replace(self, label=check_label(self.label))


@dataclass(frozen=True)
class RenameClass(Feedback):
    """Give a class another name, in the model and in all the feedback so far.

    Parameters
    ----------
    old, new : str, int or bool
        The new name must not be in use.
    """

    old: LabelValue
    new: LabelValue
    teaches = False

    def checked(self, data: Data) -> Self:
        return replace(self, old=check_label(self.old), new=check_label(self.new))


@dataclass(frozen=True, init=False)
class _OnFeatures(Feedback):
    features: tuple[str, ...]

    def __init__(self, features: str | Iterable[str]):
        one = isinstance(features, str) or not isinstance(features, Iterable)
        self._set(features=(features,) if one else tuple(features))
        if not self.features:
            raise InputError(f"{type(self).__name__} needs at least one feature.")

    @property
    def actions(self) -> int:
        """One action for each marked feature."""
        return len(self.features)


@dataclass(frozen=True, init=False)
class Irrelevant(_OnFeatures):
    """These features should not affect the prediction.

    Parameters
    ----------
    features : str or iterable of str
        Columns or words, named as in `Explanation.weights`.
    row : int, optional
        The labelled row that this is about. Without a row it holds everywhere, both when the
        model is fitted and when it predicts.
    """

    row: int | None

    def __init__(self, features: str | Iterable[str], row: int | None = None):
        super().__init__(features)
        self._set(row=row)

    def checked(self, data: Data) -> Self:
        row = None if self.row is None else data.check_row(self.row)
        return replace(self, features=data.check_features(self.features, row), row=row)


@dataclass(frozen=True, init=False)
class Relevant(_OnFeatures):
    """Each of these words is evidence for a class.

    Parameters
    ----------
    features : str or iterable of str
        Words, or columns of a sparse matrix. For a value of a table column, use `RuleLabel`.
    label : str, int or bool
    """

    label: LabelValue

    def __init__(self, features: str | Iterable[str], label: LabelValue):
        super().__init__(features)
        self._set(label=label)

    def checked(self, data: Data) -> Self:
        features = data.check_features(self.features)
        return replace(self, features=features, label=check_label(self.label))


@dataclass(frozen=True)
class RuleLabel(Feedback):
    """The rows that a rule selects belong to a class, unless they have a label of their own.

    Parameters
    ----------
    rule : Rule
        Usually the ``rule`` of a global explanation.
    label : str, int or bool
    """

    rule: Rule
    label: LabelValue

    def checked(self, data: Data) -> Self:
        if not isinstance(self.rule, Rule):
            raise InputError(
                "RuleLabel takes the `rule` of an explanation, or one built as "
                f"Rule([Condition('age', '>', 40)]); got {self.rule!r}."
            )
        if not data.select(self.rule).any():
            raise InputError(f"The rule '{self.rule}' selects no row. Loosen its conditions.")
        return replace(self, label=check_label(self.label))
