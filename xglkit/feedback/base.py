"""The base class of all feedback, through which the rest of xglkit asks what an item means."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from copy import copy
from numbers import Integral
from typing import Any, ClassVar, NamedTuple, Protocol, Self

from xglkit._utils.errors import InputError
from xglkit._utils.labels import LabelValue, check_label
from xglkit._utils.records import FEEDBACK_GROUP, Record
from xglkit.data.base import Data
from xglkit.data.rules import Rule
from xglkit.feedback.context import Context
from xglkit.feedback.probe import Claim, Probe
from xglkit.feedback.tally import Entry, Tally


class Direction(NamedTuple):
    """That a feature, at some level, counts for (1) or against (-1) a class."""

    label: LabelValue
    sign: float
    level: str | None = None
    #: Whether it is imposed after training.
    is_edit: bool = False


class Knowledge(Protocol):
    """What a simulated user knows to be true."""

    def label_of(self, row: int) -> LabelValue:
        """Return the class of a row."""

    def matters(self, feature: str) -> bool:
        """Tell whether a feature is relevant."""

    def are_synonyms(self, word: str, other: str) -> bool:
        """Tell whether two words mean the same."""


class Feedback(Record):
    """Base class of everything that an oracle can say.

    A new kind of feedback is a frozen dataclass that derives from this class, plus an `Update`
    that handles it. It declares which of its fields name rows, classes and features, and is then
    checked, saved, undone and replayed as the built-in kinds are.

    Attributes
    ----------
    row_fields : tuple of str or None
        The fields that hold a row, or a tuple of rows. If it is left as None, a field ``row`` is
        one, and any other whole number might be, so the item is never applied to other data.
    class_fields : tuple of str
        The same for classes, which follow a renaming or a merge. The default is ``label``.
    feature_fields : tuple of str
        The same for columns and words.
    teaches : bool
        Whether it bears on what the model learns.
    needs_update : bool
        Whether, if it teaches, it does so through an `Update`.

    Examples
    --------
    >>> from dataclasses import dataclass
    >>> @dataclass(frozen=True)
    ... class SameClass(Feedback):
    ...     first: int
    ...     second: int
    ...     row_fields = ("first", "second")
    >>> SameClass(0, 10).named_rows
    (0, 10)
    """

    #: The entry-point group through which a saved kind is found.
    group: ClassVar[str] = FEEDBACK_GROUP
    row_fields: ClassVar[tuple[str, ...] | None] = None
    class_fields: ClassVar[tuple[str, ...]] = ("label",)
    feature_fields: ClassVar[tuple[str, ...]] = ()
    teaches: ClassVar[bool] = True
    needs_update: ClassVar[bool] = True

    @property
    def actions(self) -> int:
        """The number of things that a person enters to give this feedback."""
        return 1

    def describe(self) -> str:
        """Say what it says, for History, reports and messages."""
        return str(self)

    def checked(self, data: Data) -> Self:
        """Return this feedback in the data's own spelling, or raise `InputError`."""
        item = self._mapped(self._row_fields, data.check_row)
        item = item._mapped(self.class_fields, check_label)
        return item._mapped(self.feature_fields, lambda name: one_feature(name, data))

    def check_turn(self, kinds: Collection[type], classes: Collection[LabelValue]) -> None:
        """Raise `InputError` if it does not fit the kinds in its turn, or the present classes."""

    def classes_after(self, classes: set[LabelValue]) -> set[LabelValue]:
        """Return the classes that there are once it is told."""
        named = {*self.named_classes, *self.new_names.values()}
        gone = {*self.retired_classes, *self.new_names}
        return (classes | named) - gone if gone or not named <= classes else classes

    @property
    def named_rows(self) -> tuple[int, ...]:
        """The rows that it names, those of its rules included."""
        return (*self._values(self._row_fields), *(r for e in self.rules for r in e.among or ()))

    @property
    def named_classes(self) -> tuple[LabelValue, ...]:
        """The classes that it names."""
        return self._values(self.class_fields)

    @property
    def named_features(self) -> tuple[str, ...]:
        """The features that it names, those of its rules included."""
        in_rules = (condition.feature for rule in self.rules for condition in rule.conditions)
        return tuple(dict.fromkeys([*self._values(self.feature_fields), *in_rules]))

    @property
    def rules(self) -> list[Rule]:
        """The rules among its fields."""
        return [each for each in self._values(vars(self)) if isinstance(each, Rule)]

    @property
    def has_undeclared_rows(self) -> bool:
        """Whether it holds whole numbers that may be rows, and has no `row_fields` to say."""
        others = vars(self).keys() - {"row", *self.class_fields, *self.feature_fields}
        values = self._values(others) if self.row_fields is None else ()
        return any(isinstance(each, Integral) and not isinstance(each, bool) for each in values)

    @property
    def subject_rows(self) -> tuple[int, ...]:
        """The rows whose label it gives or builds on. It lapses when one is made unlabelled."""
        return self._values(self._row_fields)

    @property
    def rejected_features(self) -> tuple[str, ...]:
        """The features that it says the model should not use, which `report` measures."""
        return ()

    @property
    def direction(self) -> Direction | None:
        """Which way it says that its features count, if it does."""
        return None

    @property
    def new_names(self) -> Mapping[LabelValue, LabelValue]:
        """The classes that it renames, each with its new name."""
        return {}

    @property
    def retired_classes(self) -> tuple[LabelValue, ...]:
        """The classes that it merges away or removes."""
        return ()

    def parts(self) -> list[Self]:
        """Split it into items that each hold by themselves, so that some can be left out."""
        return [self]

    def renamed(self, old: LabelValue, new: LabelValue) -> Self:
        """Return this feedback as it reads once a class has a new name."""
        return self._mapped(self.class_fields, lambda label: new if label == old else label)

    def merged(self, old: LabelValue, new: LabelValue | None) -> Self | None:
        """Return what is left of it once a class is merged into another, or with None removed."""
        if new is None:
            return None if old in self.named_classes else self
        return self.renamed(old, new)

    def moved(self, position: Callable[[int], int | None]) -> Self | None:
        """Return it with its rows at other positions, or None if a row that it needs has none."""
        if None in map(position, self._values(self._row_fields)):
            return None

        def move(value: Any) -> Any:
            if not isinstance(value, Rule) or value.among is None:
                return value
            return Rule(value.conditions, (r for r in map(position, value.among) if r is not None))

        return self._mapped(self._row_fields, position)._mapped(vars(self), move)

    def record(self, tally: Tally, entry: Entry) -> None:
        """Add what it says of rows and classes to the running tally of a session."""
        tally.classes.update(self.named_classes)

    def conflicts(self, entry: Entry, context: Context) -> Iterable[tuple[Entry, str]]:
        """Yield other feedback that pulls against it, each with what comes of the two.

        Parameters
        ----------
        entry : Entry
            This item, with its ``turn`` and ``author``.
        context : Context
            Finds the other entries, by feature, row or kind.
        """
        return ()

    def claims(self, probe: Probe) -> Iterable[Claim] | None:
        """Test a trained model against it, for `check`.

        Parameters
        ----------
        probe : Probe
            The model and the rows to try it on.

        Returns
        -------
        iterable of Claim, or None
            Empty if it says only how to train. None, the default, if its class has not said, and
            then the check does not pass.
        """
        return None

    def is_true(self, knowledge: Knowledge) -> bool:
        """Tell whether a simulated user would choose it, as the answer to a finding."""
        return False

    @property
    def _row_fields(self) -> tuple[str, ...]:
        return ("row",) if self.row_fields is None else self.row_fields

    def _values(self, names: Iterable[str]) -> tuple[Any, ...]:
        return tuple(each for name in names for each in _flat(getattr(self, name, None)))

    def _mapped(self, names: Iterable[str], change: Callable[[Any], Any]) -> Self:
        # Not through the constructor, whose arguments may differ from the fields.
        item = copy(self)
        item._set(**{n: _map(change, getattr(self, n)) for n in names if hasattr(self, n)})
        return item


def one_feature(name: Any, data: Data) -> str:
    """Return the feature that a name stands for, if it is just one."""
    feature, *more = data.check_features([name])
    if more or data.is_phrase(feature):
        raise InputError(f"{name!r} is several words. Give feedback on one at a time.")
    return feature


def applies(item: Feedback, data: Data) -> bool:
    """Tell whether a pool has all that an item names."""
    try:
        item.checked(data)
    except InputError:
        return False
    return True


def translated(item: Feedback, names: Mapping[LabelValue, LabelValue]) -> Feedback:
    """Rename several classes in an item at once, even if one takes another's name."""
    olds = [old for old in dict.fromkeys(item.named_classes or names) if old in names]
    if len(olds) == 1:
        return item.renamed(olds[0], names[olds[0]])
    for i, old in enumerate(olds):
        item = item.renamed(old, f"\0{i}")  # no class can have this name
    for i, old in enumerate(olds):
        item = item.renamed(f"\0{i}", names[old])
    return item


def _flat(value: Any) -> Iterator[Any]:
    if isinstance(value, list | tuple | dict):
        for each in value.items() if isinstance(value, dict) else value:
            yield from _flat(each)
    elif value is not None:
        yield value


def _map(change: Callable[[Any], Any], value: Any) -> Any:
    if isinstance(value, list | tuple):
        return tuple(_map(change, each) for each in value)
    return None if value is None else change(value)
