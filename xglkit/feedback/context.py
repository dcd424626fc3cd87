"""What an item of feedback may look at, to find what conflicts with it."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile
from typing import Any

from xglkit._utils.labels import LabelValue
from xglkit.data.base import Data
from xglkit.feedback.tally import Entry, Votes


@dataclass(frozen=True, eq=False)
class Context:
    """All the feedback in force, and ways to look it up. Every list has the oldest first.

    Attributes
    ----------
    data : Data
    entries : sequence of Entry
    labels : mapping of int to label
    disputes : mapping
        Each author's label for the rows on which they disagree.
    classes : sequence of label
    """

    data: Data
    entries: Sequence[Entry]
    labels: Mapping[int, LabelValue]
    disputes: Votes
    classes: Sequence[LabelValue]

    def on_features(self, features: Iterable[str]) -> list[tuple[str, Entry]]:
        """Return the entries that name any of some features, each beside that feature."""
        return [(name, each) for name in features for each in self._by_feature.get(name, ())]

    def on_row(self, row: int) -> list[Entry]:
        """Return the entries that give or build on a row's label."""
        return self._by_row.get(row, [])

    def of_kind(self, kind: type) -> list[Entry]:
        """Return the entries whose item is an instance of a class."""
        return self._by_kind.get(kind, [])

    def previous(self, entry: Entry, is_alike: Callable[[Any], bool]) -> Entry | None:
        """Return the last entry of the same kind before this one whose item passes a test."""
        earlier = takewhile(lambda each: each is not entry, self.of_kind(type(entry.item)))
        return next((each for each in reversed(list(earlier)) if is_alike(each.item)), None)

    @cached_property
    def _by_feature(self) -> dict[Hashable, list[Entry]]:
        return self._index(lambda item: item.named_features if item.needs_update else ())

    @cached_property
    def _by_row(self) -> dict[Hashable, list[Entry]]:
        return self._index(lambda item: item.subject_rows)

    @cached_property
    def _by_kind(self) -> dict[Hashable, list[Entry]]:
        return self._index(lambda item: type(item).__mro__)

    def _index(self, keys_of: Callable[[Any], Iterable[Hashable]]) -> dict[Hashable, list[Entry]]:
        index = defaultdict(list)
        for entry in self.entries:
            for key in keys_of(entry.item):
                index[key].append(entry)
        return index
