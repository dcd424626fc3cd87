"""Reading a person's exceptions to a page, as typed at a prompt."""

from collections.abc import Callable, Sequence

from xglkit.core.errors import InputError
from xglkit.core.feedback import Feedback, Irrelevant, Relevant
from xglkit.core.labels import LabelValue
from xglkit.core.pages import confirm_page
from xglkit.core.query import Query
from xglkit.core.state import State

COMMANDS = """\
  ROW... CLASS       correct rows          skip ROW...       leave rows out
  word WORD CLASS    mark a telling word   never FEATURE     it should never matter
  show ROW           a row in full         Enter             confirm the page, /quit to stop"""


class PageForm:
    """A page, and the exceptions and marks typed so far."""

    def __init__(self, state: State, query: Query, find_class: Callable[[str], LabelValue | None]):
        self._state, self._query, self._find_class = state, query, find_class
        self._corrections: dict[int, LabelValue | None] = {}
        self._marks: list[Feedback] = []

    def __str__(self) -> str:
        data, page = self._state.data, self._query.page
        lines = [f"row {row} [{label}] {data.summary(row)}" for row, label in page.items()]
        local = [str(each) for each in self._query.explanations if each.is_local]
        return "\n".join([*lines, *local, COMMANDS])

    def feedback(self, confirmed: bool) -> list[Feedback]:
        """Return what was typed, and the rest of the page too if it was confirmed."""
        shown = self._query.page.items()
        page = {row: label for row, label in shown if confirmed or row in self._corrections}
        return [*confirm_page(page, self._corrections), *self._marks]

    def obey(self, words: Sequence[str]) -> str:
        """Carry out one command, and return what to say in reply."""
        data = self._state.data
        match words:
            case ["show", row]:
                return data.show(self._row(row))
            case ["skip", *rows] if rows:
                self._corrections |= dict.fromkeys(map(self._row, rows))
            case ["never", *name] if name:
                self._marks.append(Irrelevant(" ".join(name)).checked(data))
            case ["word", word, *name] if name:
                data.isolate(data.check_features([word]))  # refuses a column now, not at the refit
                if (label := self._find_class(" ".join(name))) is not None:
                    self._marks.append(Relevant(word, label))
            case [first, _, *_] if first.isdecimal():
                n_rows = next((i for i, w in enumerate(words[:-1]) if not w.isdecimal()), -1)
                chosen = [self._row(word) for word in words[:n_rows]]
                if (label := self._find_class(" ".join(words[n_rows:]))) is not None:
                    self._corrections |= dict.fromkeys(chosen, label)
            case _:
                return COMMANDS
        return ""

    def _row(self, typed: str) -> int:
        if not (typed.isdecimal() and int(typed) in self._query.page):
            raise InputError(f"Row {typed} is not on this page: {list(self._query.page)}.")
        return int(typed)
