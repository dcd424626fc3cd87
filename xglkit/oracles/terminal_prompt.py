"""Printing to a person, and reading what they type."""

import shlex
from collections.abc import Iterable, Sequence

from xglkit._utils.labels import LabelValue
from xglkit._utils.printing import printable
from xglkit.core.conflicts import contradictions
from xglkit.core.events import Told
from xglkit.core.state import State
from xglkit.feedback.base import Feedback


class Classes:
    """The classes that can be typed, with any that were added since the question was asked."""

    def __init__(self, known: Iterable[LabelValue]):
        self._known = list(known)

    def __str__(self) -> str:
        return ", ".join(map(str, self._known))

    def find(self, typed: str) -> LabelValue | None:
        """Return the class that was typed. A new one must be confirmed, since it may be a typo."""
        for fold in (str, str.casefold):
            if found := [each for each in self._known if fold(str(each)) == fold(typed)]:
                return found[0]
        numbered = bool(self._known) and not isinstance(self._known[0], str)
        if numbered and not typed.removeprefix("-").isdecimal():
            say(f"The classes are {self}. A new one must be a number.")
            return None
        label = int(typed) if numbered else typed
        if label not in self._known and not confirm(f"{typed!r} is a new class. Add it?"):
            return None
        self._known.append(label)
        return label


def say(text: str) -> None:
    """Print text, with its control characters spelt out."""
    print(printable(text))


def prompt(question: str) -> str:
    """Return what is typed. Quitting raises EOFError, as the end of the input does."""
    typed = input(printable(question)).strip()
    if typed == "/quit":
        raise EOFError
    return typed


def confirm(question: str) -> bool:
    """Ask a question whose answer is no by default."""
    return prompt(f"{question} [y/N] ").lower() in ("y", "yes")


def split_command(line: str) -> list[str]:
    """Return the words of a command, the first in lower case."""
    try:
        words = shlex.split(line)
    except ValueError:  # a lone quote, as in "don't"
        words = line.split()
    return [words[0].lower(), *words[1:]] if words else []


def rows_and_class(words: Sequence[str]) -> tuple[Sequence[str], str]:
    """Cut ``ROW... CLASS`` in two. The class may be a number, or run to several words."""
    n_rows = next((i for i, word in enumerate(words[1:-1], 1) if not word.isdecimal()), -1)
    return words[:n_rows], " ".join(words[n_rows:])


def row_line(state: State, row: int) -> str:
    """Return a row with the model's own prediction, since a rule is often wrong about one."""
    predicted = "" if state.model is None else f" [{state.predictions_at([row])[0]}]"
    return f"row {row}{predicted} {state.data.summary(row)}"


def stands_by(item: Feedback, state: State) -> bool:
    """Say what a mark or a rule goes against, if anything, and ask whether to give it even so."""
    history = state.history.after(Told((item,), None))
    found = [each for each in contradictions(history, state.data) if each.second == item]
    for each in found:
        say(str(each))
    return not found or confirm("Give it all the same?")
