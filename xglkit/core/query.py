"""What a session shows: queries and their explanations."""

import reprlib
from collections.abc import Iterable
from copy import copy
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from xglkit.core import markup
from xglkit.core.data import Data
from xglkit.core.errors import InputError
from xglkit.core.feedback import Feedback
from xglkit.core.inputs import Inputs
from xglkit.core.labels import LabelValue
from xglkit.core.printing import counted
from xglkit.core.records import Record
from xglkit.core.rules import Rule

ROWS_KEPT = 20


@dataclass(frozen=True)
class Explanation(Record):
    """Why the model predicts a class for one row, what it does in a region, or a finding.

    ``str()`` gives it in words.

    Attributes
    ----------
    rows : list of int
        The row explained, or all rows of the region, most typical first. In a pool of more than
        50,000 rows, a region lists those in ``data.sample``.
    prediction : label
        The model's prediction for the row, or its most common one in the region.
    weights : dict of str to float
        Feature name to signed weight for the predicted class, largest first.
    rule : Rule or None
        A region's rule.
    fidelity : float or None
        For a row, the weighted R² of the local fit. For a region, the share of its rows on which
        the model predicts `prediction`.
    baseline : float or None
        The fidelity that the best constant guess for the whole pool reaches on this region.
    coverage : float or None
        The share of the pool in the region. None for a local explanation.
    descriptions : dict of str to str
        What each weighted feature is in this row, such as "colour is red".
    errors : dict of str to float
        The standard error of each weight, from sampling.
    notes : list of str
        What to know before trusting this explanation.
    summary : str
        The explanation in a sentence, where weights and a rule do not say it all.
    examples : dict of int to float
        The labelled rows behind the prediction, each with its influence or similarity.
    choices : dict of str to Feedback
        The possible answers to a finding, such as a suspect label, by their wording.
    drawing : WordCloud, HeatMap or None
        What is drawn in place of the row, by its method ``html``. It is not saved.
    counterfactual : model input or None
        The changed row that gets another prediction. It is not saved.
    data : Data or None
        The pool, so that rows can be drawn. A session fills it in, and does not save it.
    """

    rows: list[int]
    prediction: LabelValue | None = None
    weights: dict[str, float] = field(default_factory=dict)
    rule: Rule | None = None
    fidelity: float | None = None
    baseline: float | None = None
    coverage: float | None = None
    descriptions: dict[str, str] = field(default_factory=dict)
    errors: dict[str, float] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    summary: str = ""
    examples: dict[int, float] = field(default_factory=dict)
    choices: dict[str, Feedback] = field(default_factory=dict)
    drawing: Any = field(default=None, compare=False, metadata={"saved": False})
    counterfactual: Inputs = field(default=None, compare=False, metadata={"saved": False})
    data: Data | None = field(default=None, compare=False, metadata={"saved": False})

    def __post_init__(self) -> None:
        self._set(rows=_row_list(self.rows), notes=list(self.notes))
        if isinstance(self.prediction, np.generic):
            self._set(prediction=self.prediction.item())

    @property
    def prototype(self) -> int:
        """The most typical row."""
        return self.rows[0]

    @property
    def is_region(self) -> bool:
        """Whether this is one of the regions that a global explanation cuts the pool into."""
        return not self.choices and (self.coverage is not None or len(self.rows) > 1)

    @property
    def is_local(self) -> bool:
        """Whether this explains the prediction for one row."""
        return not self.choices and not self.is_region

    def about(self, data: Data) -> Self:
        """Return the explanation with its pool filled in."""
        explanation = copy(self)
        explanation._set(data=data)
        return explanation

    @property
    def heading(self) -> str:
        """What is predicted, in one line."""
        if self.summary:
            return self.summary
        if self.is_region:
            return f"{self.rule or 'Region'} -> {self.prediction}"
        because = "" if self.rule is None else f" because {self.rule}"
        fit = "" if self.fidelity is None else f" (local fit {self.fidelity:.2f})"
        return f"Row {self.prototype} is predicted {self.prediction}{because}{fit}"

    def __str__(self) -> str:
        reasons = [
            f"{weight:+.3f}  {self.descriptions.get(feature, feature)}"
            for feature, weight in self.weights.items()
        ]
        reasons += [
            f"{score:+.3f}  row {row}{f': {self.data.summary(row)[:80]}' if self.data else ''}"
            for row, score in self.examples.items()
        ]
        return "\n  ".join([self.heading, *self._figures(), *reasons, *self.notes])

    def __repr__(self) -> str:
        return f"<Explanation: {self.heading}>"

    def _repr_html_(self) -> str:
        return markup.explanations([self])

    def _figures(self) -> list[str]:
        if not self.is_region:
            return []
        shares = {"coverage": self.coverage, "fidelity": self.fidelity}
        shares["a constant guess"] = self.baseline
        facts = [f"{name} {share:.0%}" for name, share in shares.items() if share is not None]
        size = (
            round(self.coverage * len(self.data)) if self.coverage and self.data else len(self.rows)
        )
        return [", ".join([f"{counted(size, 'row')} like row {self.prototype}", *facts])]


class Explanations(list[Explanation]):
    """A list of explanations that prints, and shows in a notebook, as a whole."""

    @classmethod
    def of(cls, data: Data, explanations: Iterable[Explanation]) -> Self:
        """Return the explanations, tied to the pool that they are about."""
        return cls(each.about(data) for each in explanations)

    def __str__(self) -> str:
        return "\n".join(map(str, self))

    def _repr_html_(self) -> str:
        return markup.explanations(self)


@dataclass(frozen=True)
class Query(Record):
    """A question to the oracle.

    The machine has the initiative when it offers a few rows and expects a label for each. The
    oracle has it when the rows on offer are there to choose from.

    Attributes
    ----------
    rows : list of int
        The unlabelled rows on offer, most useful first. A review of the model may offer none.
    explanations : list of Explanation
        One for each row of a local query, one for each region of a global query, the findings
        of a review, or none.
    reason : str
        Why this is asked, in words for a person.
    oracle_picks : bool
        Whether the oracle chooses among the rows. Always true when regions are shown.
    page : dict of int to label
        The prediction for each of the rows, if they are to be answered with `confirm_page`.
    data : Data or None
        The pool, so that rows can be drawn. A session fills it in, and does not save it.

    Examples
    --------
    >>> Query(rows=[4, 2]).oracle_picks
    False
    """

    rows: list[int]
    explanations: list[Explanation] = field(default_factory=list)
    reason: str = ""
    oracle_picks: bool = False
    page: dict[int, LabelValue] = field(default_factory=dict)
    data: Data | None = field(default=None, compare=False, metadata={"saved": False})

    def __post_init__(self) -> None:
        self._set(rows=_row_list(self.rows), explanations=Explanations(self.explanations))
        self._set(oracle_picks=self.oracle_picks or bool(self.regions))

    @property
    def regions(self) -> list[Explanation]:
        """The explanations that describe regions."""
        return Explanations(each for each in self.explanations if each.is_region)

    @property
    def is_review(self) -> bool:
        """Whether it shows findings, or rows that have a label, and so awaits a `Dismiss`."""
        others = (each for each in self.explanations if not each.is_region)
        return not self.rows or any(e.choices or e.prototype not in self.rows for e in others)

    def about(self, data: Data) -> Self:
        """Return the query with its pool filled in."""
        query = copy(self)
        query._set(data=data, explanations=Explanations.of(data, self.explanations))
        return query

    def abridged(self) -> Self:
        """Return the query as history keeps it, with each list of rows cut to its head."""
        # A global query lists the whole pool, which would make history grow by a pool a turn.
        return replace(
            self,
            rows=self.rows[: ROWS_KEPT if self.oracle_picks else None],
            explanations=[replace(each, rows=each.rows[:ROWS_KEPT]) for each in self.explanations],
        )

    def __str__(self) -> str:
        shown = [str(each) for each in self.explanations]
        if self.page:
            shown = [*(f"Row {row}: {label}" for row, label in self.page.items()), *shown]
        elif not shown and not self.oracle_picks:
            shown = [f"Row {row}" for row in self.rows]
        return "\n".join([self.reason, *shown]).strip()

    def __repr__(self) -> str:
        return f"<Query: rows {reprlib.repr(self.rows)}, {len(self.explanations)} explanations>"

    def _repr_html_(self) -> str:
        return markup.query(self, self.data)


def _row_list(rows: Iterable[Any]) -> list[int]:
    if isinstance(rows, list) and set(map(type, rows)) <= {int}:
        return list(rows)
    array = np.atleast_1d(rows if isinstance(rows, np.ndarray) else np.array(rows))
    if array.ndim != 1 or (array.size and array.dtype.kind not in "iu"):
        raise InputError(f"rows must be a list of row numbers; got {rows!r}.")
    return array.tolist()
