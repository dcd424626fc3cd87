"""Rules: conditions on features, joined by "and"."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from xglkit._utils.errors import InputError, unknown
from xglkit._utils.records import Record

OPERATORS = ("<=", ">", "is", "is not", "has", "lacks")


@dataclass(frozen=True)
class Condition(Record):
    """A test on one feature.

    Parameters
    ----------
    feature : str
        A column, or a word.
    operator : {"<=", ">", "is", "is not", "has", "lacks"}
        The last two apply to words and take no value.
    value : str, number, bool or None
        Dates are ISO strings. With "is" and "is not", None stands for a missing value.
    or_missing : bool, default=False
        Whether a missing value also passes "<=" or ">".

    Examples
    --------
    >>> print(Condition("age", "<=", 40, or_missing=True))
    (age <= 40 or missing)
    """

    feature: str
    operator: str
    value: Any = None
    or_missing: bool = False

    def __post_init__(self) -> None:
        if self.operator not in OPERATORS:
            raise unknown("operator", self.operator, OPERATORS)
        if isinstance(self.value, np.generic):
            self._set(value=self.value.item())

    def __str__(self) -> str:
        if self.operator in ("has", "lacks"):
            return f'{self.operator} "{self.feature.strip(chr(34))}"'
        text = f"{self.feature} {self.operator} {_spell(self.value)}"
        return f"({text} or missing)" if self.or_missing else text


@dataclass(frozen=True, init=False)
class Rule(Record):
    """Conditions that a row must all meet.

    Parameters
    ----------
    conditions : iterable of Condition
        With none, the rule selects every row.
    among : iterable of int, optional
        The only rows that the rule may select. An explanation of chosen rows sets this, so that
        its rules claim nothing about the other rows.

    Examples
    --------
    >>> print(Rule([Condition("job", "is", "part-time"), Condition("age", ">", 40)]))
    job is part-time and age > 40
    """

    conditions: tuple[Condition, ...]
    among: tuple[int, ...] | None

    def __init__(self, conditions: Iterable[Condition] = (), among: Iterable[int] | None = None):
        self._set(conditions=tuple(conditions), among=None if among is None else tuple(among))
        if not all(isinstance(condition, Condition) for condition in self.conditions):
            raise InputError(
                f"A rule is made of conditions, as in Rule([Condition('age', '>', 40)]); "
                f"got {conditions!r}."
            )

    def __str__(self) -> str:
        text = " and ".join(map(str, self.conditions)) or "every row"
        return text if self.among is None else f"{text}, among the chosen rows"


def _spell(value: Any) -> str:
    if value is None:
        return "missing"
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    text = str(value)
    ambiguous = text in ("", "missing") or " and " in text or text.startswith("not ")
    return f'"{text}"' if ambiguous or text != text.strip() else text
