"""The identity of a class, which outlasts its name."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

from xglkit._utils.labels import LabelValue, check_classes, spare_label


class _Naming(NamedTuple):
    #: The turn that gave the name, or 0 for one that no undo takes back.
    turn: int
    id: LabelValue
    name: LabelValue


@dataclass(frozen=True)
class ClassNames:
    """The present name of each class.

    A class's id is the label under which the estimator learns it. That is its first name, unless
    another class had that name before, or the others' ids are of another type.
    """

    _given: tuple[_Naming, ...] = ()

    @cached_property
    def by_id(self) -> dict[LabelValue, LabelValue]:
        """The name of each class, in order of appearance. No two are the same."""
        names, taken = dict(self._latest), set(self._latest.values())
        for each in self.displaced:
            names[each] = spare_label(names[each], [names[each], *taken])
            taken.add(names[each])
        return names

    @cached_property
    def ids(self) -> dict[LabelValue, LabelValue]:
        """The id that each name stands for."""
        return {name: each for each, name in self.by_id.items()}

    @cached_property
    def changed(self) -> dict[LabelValue, LabelValue]:
        """The names that are not their class's id, by that id."""
        return {each: name for each, name in self.by_id.items() if each != name}

    @cached_property
    def ids_of_changed(self) -> dict[LabelValue, LabelValue]:
        """The same the other way round."""
        return {name: each for each, name in self.changed.items()}

    @cached_property
    def displaced(self) -> dict[LabelValue, LabelValue]:
        """The classes whose name another has since taken, as it may once they are out of use."""
        holders = {e.name: e.id for e in self._given if self._latest[e.id] == e.name}
        return {each: name for each, name in self._latest.items() if holders[name] != each}

    def name(self, class_id: LabelValue) -> LabelValue:
        """Return the name of a class, which is its id if it has never been named."""
        return self.by_id.get(class_id, class_id)

    def including(self, names: Iterable[LabelValue]) -> Self:
        """Give an id to each name that has none."""
        if not (new := [name for name in dict.fromkeys(names) if name not in self.ids]):
            return self
        check_classes(new)
        taken, given = dict(self.by_id), list(self._given)
        for name in new:
            given.append(_Naming(0, spare_label(name, taken), name))
            taken[given[-1].id] = name
        return type(self)(tuple(given))

    def renamed(self, class_id: LabelValue, name: LabelValue, turn: int = 0) -> Self:
        """Give a class another name."""
        return type(self)((*self._given, _Naming(turn, class_id, name)))

    def undone(self, turn: int) -> Self:
        """Take back the names that a turn gave."""
        return type(self)(tuple(each for each in self._given if each.turn != turn))

    def without(self, unused: set[LabelValue]) -> Self:
        """Forget some classes, but for those that a turn in force renames."""
        unused = unused - {each.id for each in self._given if each.turn}
        return type(self)(tuple(each for each in self._given if each.id not in unused))

    def ids_named_in(self, turn: int) -> set[LabelValue]:
        """Return the classes that a turn renamed."""
        return {each.id for each in self._given if each.turn == turn}

    @cached_property
    def _latest(self) -> dict[LabelValue, LabelValue]:
        return {each.id: each.name for each in self._given}
