"""A person at a prompt."""

import shlex
from collections.abc import Sequence

from numpy.random import Generator

from xglkit.core.advice import Dismiss
from xglkit.core.errors import InputError
from xglkit.core.feedback import Feedback, Irrelevant, Label, RuleLabel, Skip
from xglkit.core.interfaces import Explainer, Oracle
from xglkit.core.labels import LabelValue
from xglkit.core.plugins import resolve
from xglkit.core.printing import printable
from xglkit.core.query import Explanation, Query
from xglkit.core.regions import explain_within
from xglkit.core.state import State
from xglkit.oracles.terminal_page import PageForm

PAGE_SIZE = 10
COMMANDS = """\
  open N              list the rows of region N      more      the next page
  drill N             split region N further         back      the whole pool again
  find TEXT           list the rows that hold TEXT   show ROW  a row in full
  label ROW... CLASS  label rows                     quit
  rule N CLASS        label all that the rule of region N selects"""


class TerminalOracle(Oracle):
    """A person who answers at a prompt.

    Shown a row, they type its class and then mark features of its explanation as irrelevant.
    Shown a page, they type its exceptions and confirm the rest.
    Shown regions, they open, search and drill into them, and label rows or whole rules. Quitting
    keeps every answer given. Shown findings, they type the number of a choice.

    Parameters
    ----------
    explainer : str or Explainer, default="tree"
        The global explainer that splits a region when they drill down.
    """

    interactive = True

    def __init__(self, explainer: str | Explainer = "tree"):
        self.explainer = resolve(explainer, Explainer)
        self._left_at: int | None = None

    def answer(self, state: State, query: Query, rng: Generator) -> list[Feedback]:
        # Someone who quits within a batch has their answers told first, and is not asked again.
        left_at, self._left_at = self._left_at, None
        if left_at == len(state.turns):
            return []
        dialogue = _Dialogue(state)
        for each in state.contradictions:
            if each.turns[1] == state.history.revision:
                _say(str(each))
        _say(f"\n{query.reason}")
        try:
            if query.page:
                dialogue.ask_about_page(query)
            elif query.oracle_picks:
                _Browser(dialogue, query, self.explainer, rng).run()
            else:
                local = {each.prototype: each for each in query.explanations if each.is_local}
                for row in dict.fromkeys([*query.rows, *local]):
                    dialogue.ask_about(row, local.get(row))
                for finding in (each for each in query.explanations if each.choices):
                    dialogue.ask_to_choose(finding)
                return [*dialogue.feedback, *[Dismiss()] * query.is_review]
        except (EOFError, KeyboardInterrupt):
            self._left_at = len(state.turns) + 1 if dialogue.feedback else None
        return dialogue.feedback


class _Dialogue:
    """The questions about rows and classes, and the answers so far."""

    def __init__(self, state: State):
        self.state = state
        self.classes = list(state.classes)
        self.feedback: list[Feedback] = []

    def ask_about(self, row: int, explanation: Explanation | None) -> None:
        _say(f"\nRow {row}: {self.state.data.show(row)}")
        prediction = None if self.state.model is None else self.state.predictions_at([row]).item()
        if explanation:
            _say(_numbered(explanation))
        options = [", ".join(map(str, self.classes)) or "type its name", "/skip", "/quit"]
        if prediction is not None:
            options.insert(1, f"Enter for {prediction}")
        label = None
        while label is None:
            typed = _prompt(f"Class ({'; '.join(options)}): ")
            if typed == "/skip":
                self.feedback.append(Skip(row))
                return
            label = self.find_class(typed) if typed else prediction
        self.feedback.append(Label(row, label))
        if explanation and explanation.weights:
            self._ask_for_corrections(row, list(explanation.weights))

    def ask_about_page(self, query: Query) -> None:
        form = PageForm(self.state, query, self.find_class)
        _say(str(form))
        while words := _split(_prompt("page> ")):
            try:
                if reply := form.obey(words):
                    _say(reply)
            except InputError as error:
                _say(str(error))
            self.feedback = form.feedback(confirmed=False)
        self.feedback = form.feedback(confirmed=True)

    def ask_to_choose(self, finding: Explanation) -> None:
        row = finding.prototype
        _say(f"\n{finding}\n  row {row}: {self.state.data.summary(row)}")
        choices = {str(n): choice for n, choice in enumerate(finding.choices.items(), 1)}
        options = "; ".join(f"{number} {title}" for number, (title, _) in choices.items())
        while (typed := _prompt(f"Answer ({options}; Enter to pass; /quit): ")) not in [
            "",
            *choices,
        ]:
            _say(f"Give a number from 1 to {len(choices)}.")
        if typed:
            self.feedback.append(choices[typed][1])

    def find_class(self, typed: str) -> LabelValue | None:
        """Return the class that was typed. A new one must be confirmed, since it may be a typo."""
        for fold in (str, str.casefold):
            if found := [each for each in self.classes if fold(str(each)) == fold(typed)]:
                return found[0]
        numbered = bool(self.classes) and not isinstance(self.classes[0], str)
        if numbered and not typed.removeprefix("-").isdecimal():
            _say(
                f"The classes are {', '.join(map(str, self.classes))}. A new one must be a number."
            )
            return None
        label = int(typed) if numbered else typed
        if label not in self.classes and not _confirm(f"{typed!r} is a new class. Add it?"):
            return None
        self.classes.append(label)
        return label

    def _ask_for_corrections(self, row: int, features: list[str]) -> None:
        numbers = {str(number): feature for number, feature in enumerate(features, 1)}
        while True:
            typed = _prompt("Irrelevant features (as in 1 3; 2! for everywhere; Enter for none): ")
            marks = typed.replace(",", " ").split()
            if all(mark.removesuffix("!") in numbers for mark in marks):
                break
            _say(f"Give numbers from 1 to {len(features)}.")
        if here := [numbers[mark] for mark in marks if mark in numbers]:
            self.feedback.append(Irrelevant(here, row=row))
        if everywhere := [numbers[mark[:-1]] for mark in marks if mark not in numbers]:
            self.feedback.append(Irrelevant(everywhere))


class _Browser:
    """The commands with which a person looks through the pool, until they label something."""

    def __init__(self, dialogue: _Dialogue, query: Query, explainer: Explainer, rng: Generator):
        self.dialogue, self.query, self.explainer, self.rng = dialogue, query, explainer, rng
        self.state = dialogue.state

    def run(self) -> None:
        self._overview(self.query.regions)
        _say(COMMANDS)
        while not self.dialogue.feedback:
            try:
                self._obey(_prompt("> "))
            except InputError as error:
                _say(str(error))

    def _obey(self, line: str) -> None:
        match _split(line):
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
                self._list([row for row in self.query.rows if found[row]])
            case ["show", row]:
                _say(self.state.data.show(self._row(row)))
            case ["label", first, *rest] if rest:
                self._label([first, *rest])
            case ["rule", number, *name] if name:
                self._label_rule(self._region(number), " ".join(name))
            case ["quit"]:
                raise EOFError
            case _:
                _say(COMMANDS)

    def _overview(self, regions: list[Explanation]) -> None:
        self.regions, self.unlisted = regions, self.query.rows
        for number, region in enumerate(regions, 1):
            _say(f"[{number}] {region}\n  {self._line(region.prototype)}")
        if not regions:
            self._list(self.unlisted)

    def _list(self, rows: Sequence[int]) -> None:
        rows = [row for row in rows if self.state.is_unlabelled[row]]
        self.unlisted = rows[PAGE_SIZE:]
        _say("\n".join([*map(self._line, rows[:PAGE_SIZE]), f"({len(self.unlisted):,} more)"]))

    def _line(self, row: int) -> str:
        # The model's own prediction, since a rule is often wrong about single rows.
        predicted = "" if self.state.model is None else f" [{self.state.predictions_at([row])[0]}]"
        return f"row {row}{predicted} {self.state.data.summary(row)}"

    def _label(self, words: list[str]) -> None:
        n_rows = next(
            (i for i, w in enumerate(words[1:-1], 1) if not w.isdecimal()), len(words) - 1
        )
        rows = [self._row(word) for word in words[:n_rows]]
        if (label := self.dialogue.find_class(" ".join(words[n_rows:]))) is not None:
            self.dialogue.feedback += [Label(row, label) for row in rows]

    def _label_rule(self, region: Explanation, name: str) -> None:
        if region.rule is None:
            raise InputError("This region has no rule. Open it and label its rows.")
        if (label := self.dialogue.find_class(name)) is not None:
            n_rows = self.state.data.select(region.rule).sum()
            if _confirm(f"Label the {n_rows:,} rows of '{region.rule}' as {label}?"):
                self.dialogue.feedback.append(RuleLabel(region.rule, label))

    def _region(self, number: str) -> Explanation:
        if not (number.isdecimal() and 1 <= int(number) <= len(self.regions)):
            raise InputError(f"There is no region {number}: {len(self.regions)} are shown.")
        return self.regions[int(number) - 1]

    def _row(self, typed: str) -> int:
        return self.state.data.check_row(int(typed) if typed.isdecimal() else typed)


def _split(line: str) -> list[str]:
    try:
        words = shlex.split(line)
    except ValueError:  # a lone quote, as in "don't"
        words = line.split()
    return [words[0].lower(), *words[1:]] if words else []


def _numbered(explanation: Explanation) -> str:
    heading, *lines = str(explanation).split("\n  ")
    n_weights = len(explanation.weights)
    reasons = [f"[{number}] {line}" for number, line in enumerate(lines[:n_weights], 1)]
    return "\n  ".join([heading, *reasons, *lines[n_weights:]])


def _prompt(question: str) -> str:
    typed = input(printable(question)).strip()
    if typed == "/quit":
        raise EOFError
    return typed


def _confirm(question: str) -> bool:
    return _prompt(f"{question} [y/N] ").lower() in ("y", "yes")


def _say(text: str) -> None:
    print(printable(text))
