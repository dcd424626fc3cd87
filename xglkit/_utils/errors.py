"""The errors that xglkit raises."""

from collections.abc import Iterable
from difflib import get_close_matches
from numbers import Integral, Real


class XglkitError(Exception):
    """Base class of every error that xglkit raises on purpose."""

    #: The message for someone on the command line, if its advice differs.
    at_the_prompt = ""


class InputError(XglkitError, ValueError):
    """Data, feedback or an argument cannot be used as given."""


class FitError(XglkitError, RuntimeError):
    """The estimator failed to fit or to predict. Nothing was recorded."""


class SessionFileError(XglkitError):
    """A session file cannot be read or written, or belongs to other data."""


class PluginError(XglkitError):
    """A component is broken, or two packages claim its name."""


def unknown(kind: str, name: object, known: Iterable[object]) -> InputError:
    """Make the error for a name that does not exist, with the nearest one that does."""
    names = [str(each) for each in known]
    folded = {each.casefold(): each for each in names}
    message = f"Unknown {kind} {name!r}."
    if nearest := get_close_matches(str(name).casefold(), folded, n=1):
        message += f" Did you mean {folded[nearest[0]]!r}?"
    if 0 < len(names) <= 30:
        message += f" Choose from: {', '.join(names)}."
    return InputError(message)


def check_count(name: str, value: object, minimum: int = 1) -> int:
    """Return an argument that must be a whole number, or say what is wrong with it."""
    if not isinstance(value, Integral) or int(value) < minimum:
        raise InputError(f"{name} must be a whole number of at least {minimum}; got {value!r}.")
    return int(value)


def check_number(name: str, value: object, low: float = 0, high: float = 1) -> float:
    """Return an argument that must lie between two bounds, or say what is wrong with it."""
    if not isinstance(value, Real) or not low <= float(value) <= high:
        raise InputError(f"{name} must be a number from {low} to {high}; got {value!r}.")
    return float(value)
