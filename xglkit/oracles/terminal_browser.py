"""Looking through the pool and its regions, at a prompt."""

from collections.abc import Sequence

from numpy.random import Generator

from xglkit._utils.errors import InputError
from xglkit.core.explanation import Explanation
from xglkit.core.interfaces import Explainer
from xglkit.core.query import Query
from xglkit.core.regions import explain_within
from xglkit.core.state import State
from xglkit.feedback.base import Feedback
from xglkit.feedback.labels import Label, RuleLabel
from xglkit.oracles.terminal_prompt import (
    Classes,
    confirm,
    prompt,
    row_line,
    rows_and_class,
    say,
    split_command,
    stands_by,
)

ROWS_LISTED = 10
COMMANDS = """\
  open N              list the rows of region N      more      the next rows
  drill N             split region N further         back      the whole pool again
  find TEXT           list the rows that hold TEXT   show ROW  a row in full
  label ROW... CLASS  label rows                     quit
  rule N CLASS        label all that the rule of region N selects"""


class Browser:
    """The commands with which a person looks through the pool, until they label something."""

    def __init__(
        self, state: State, query: Query, classes: Classes, explainer: Explainer, rng: Generator
    ):
        self.state, self.query, self.classes = state, query, classes
        self.explainer, self.rng = explainer, rng
        self.feedback: list[Feedback] = []

    def run(self) -> list[Feedback]:
        """Take commands, and return the first labels given. Beside a page, Enter gives none."""
        self.feedback = []
        self._overview(self.query.regions)
        say(COMMANDS + "\n  Enter               back to the page" * bool(self.query.page))
        while not self.feedback and ((line := prompt("> ")) or not self.query.page):
            try:
                self._obey(line)
            except InputError as error:
                say(str(error))
        return self.feedback

    def _obey(self, line: str) -> None:
        match split_command(line):
            case ["open", number] | [number] if number.isdecimal():
                self._list(self._region(number).rows)
            case ["more"]:
                self._list(self.unlisted)
            case ["drill", number]:
                region = self._region(number)
                self._overview(explain_within(self.explainer, self.state, region, self.rng))
            case ["back"]:
                self._overview(self.query.regions)
            case ["find", *words] if words:
                found = self.state.data.search(" ".join(words))
                self._list(self.state.unlabelled[found[self.state.unlabelled]].tolist())
            case ["show", row]:
                say(self.state.data.show(self._row(row)))
            case ["label", first, *rest] if rest:
                self._label([first, *rest])
            case ["rule", number, *name] if name:
                self._label_rule(self._region(number), " ".join(name))
            case ["quit"]:
                raise EOFError
            case _:
                say(COMMANDS)

    def _overview(self, regions: list[Explanation]) -> None:
        self.regions, self.unlisted = regions, self.query.rows
        for number, region in enumerate(regions, 1):
            prototype = "" if region.keywords else f"\n  {row_line(self.state, region.prototype)}"
            say(f"[{number}] {region.about(self.state.data)}{prototype}")
        if not regions:
            self._list(self.unlisted)

    def _list(self, rows: Sequence[int]) -> None:
        rows = [row for row in rows if self.state.is_unlabelled[row]]
        self.unlisted = rows[ROWS_LISTED:]
        lines = [row_line(self.state, row) for row in rows[:ROWS_LISTED]]
        say("\n".join([*lines, f"({len(self.unlisted):,} more)"]))

    def _label(self, words: list[str]) -> None:
        typed, name = rows_and_class(words)
        rows = list(map(self._row, typed))
        if (label := self.classes.find(name)) is not None:
            self.feedback += [Label(row, label) for row in rows]

    def _label_rule(self, region: Explanation, name: str) -> None:
        if region.rule is None:
            raise InputError("This region has no rule. Open it and label its rows.")
        if (label := self.classes.find(name)) is not None:
            n_rows = self.state.data.select(region.rule).sum()
            item, question = RuleLabel(region.rule, label), f"Label the {n_rows:,} rows of"
            if confirm(f"{question} '{region.rule}' as {label}?") and stands_by(item, self.state):
                self.feedback.append(item)

    def _region(self, number: str) -> Explanation:
        if not (number.isdecimal() and 1 <= int(number) <= len(self.regions)):
            raise InputError(f"There is no region {number}: {len(self.regions)} are shown.")
        return self.regions[int(number) - 1]

    def _row(self, typed: str) -> int:
        return self.state.data.check_row(int(typed) if typed.isdecimal() else typed)
