"""Reading a person's exceptions to a page, as typed at a prompt."""

from collections.abc import Callable, Sequence

from xglkit._utils.errors import InputError
from xglkit._utils.labels import LabelValue
from xglkit.core.query import Query
from xglkit.core.state import State
from xglkit.feedback.base import Feedback
from xglkit.feedback.features import Irrelevant, Relevant
from xglkit.feedback.labels import Label, confirm_page
from xglkit.oracles.terminal_prompt import Classes, rows_and_class, stands_by

COMMANDS = """\
  ROW... CLASS       correct rows          skip ROW...       leave rows out
  word WORD CLASS    mark a telling word   never FEATURE     it should never matter
  show ROW           a row in full         Enter             confirm the page, /quit to stop"""
REGIONS = "  regions            look for the model's mistakes in them"


class PageForm:
    """A page, and the exceptions and marks typed so far. `browse` goes through its regions."""

    def __init__(
        self, state: State, query: Query, classes: Classes, browse: Callable[[], list[Feedback]]
    ):
        self._state, self._query, self._classes, self._browse = state, query, classes, browse
        self._commands = f"{COMMANDS}\n{REGIONS}" if query.regions else COMMANDS
        self._corrections: dict[int, LabelValue | None] = {}
        self._marks: list[Feedback] = []

    def __str__(self) -> str:
        lines = [
            f"row {row} [{label}] {self._state.data.summary(row)}"
            for row, label in self._query.page.items()
        ]
        local = [str(each) for each in self._query.explanations if each.is_local]
        return "\n".join([*lines, *local, self._commands])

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
                data.isolate([data.keyword(word)])  # refuses a column now, not at the refit
                if (label := self._classes.find(" ".join(name))) is not None:
                    mark = Relevant(word, label).checked(data)
                    self._marks += [mark] if stands_by(mark, self._state) else []
            case ["regions"] if self._query.regions:
                for item in self._browse():
                    # Or confirming the page would give the row a second label.
                    if isinstance(item, Label) and item.row in self._query.page:
                        self._corrections[item.row] = item.label
                    else:
                        self._marks.append(item)
                return str(self)
            case [first, _, *_] if first.isdecimal():
                typed, named = rows_and_class(words)
                chosen = list(map(self._row, typed))
                if (label := self._classes.find(named)) is not None:
                    self._corrections |= dict.fromkeys(chosen, label)
            case _:
                return self._commands
        return ""

    def _row(self, typed: str) -> int:
        if not (typed.isdecimal() and int(typed) in self._query.page):
            raise InputError(f"Row {typed} is not on this page: {list(self._query.page)}.")
        return int(typed)
