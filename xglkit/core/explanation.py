"""Why a model predicts what it does: for one row, in a region, or as a finding."""

from collections.abc import Iterable
from copy import copy
from dataclasses import dataclass, field
from typing import Any, Self, cast

import numpy as np

from xglkit._utils.errors import InputError, unknown
from xglkit._utils.inputs import Inputs
from xglkit._utils.labels import LabelValue
from xglkit._utils.printing import counted
from xglkit._utils.records import Record
from xglkit.core import rendering
from xglkit.data.base import Data
from xglkit.data.rules import Rule
from xglkit.feedback.base import Feedback

EXPLANATION_KINDS = ("local", "region", "finding")


@dataclass(frozen=True)
class Explanation(Record):
    """Why the model predicts a class for one row, what it does in a region, or a finding.

    ``str()`` gives it in words.

    Attributes
    ----------
    rows : list of int
        The row explained, or all rows of the region, the prototype first. In a pool of more than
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
    kind : {"local", "region", "finding"}
        If it is not given: a finding if it has choices, a region if it has a coverage, or several
        rows and a rule or no weights, and otherwise local, which explains its first row.
    questioned : list of str or None
        The weighted features that the oracle is asked to check. None stands for all.
    keywords : list of str
        The words and phrases that set a region of texts apart from the others.
    typical : list of int
        A few rows that are typical of a region of texts or images, and differ from each other.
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
    kind: str = ""
    questioned: list[str] | None = None
    keywords: list[str] = field(default_factory=list)
    typical: list[int] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._set(rows=row_list(self.rows), notes=list(self.notes))
        self._set(keywords=list(self.keywords), typical=list(self.typical))
        self._set(questioned=None if self.questioned is None else list(self.questioned))
        if isinstance(self.prediction, np.generic):
            self._set(prediction=self.prediction.item())
        is_group = len(self.rows) > 1 and (self.rule is not None or not self.weights)
        usual = "region" if self.coverage is not None or is_group else "local"
        self._set(kind="finding" if self.choices else self.kind or usual)
        if self.kind not in EXPLANATION_KINDS:
            raise unknown("kind of explanation", self.kind, EXPLANATION_KINDS)

    @property
    def prototype(self) -> int:
        """The most typical row."""
        return self.rows[0]

    @property
    def is_region(self) -> bool:
        """Whether this is one of the regions that a global explanation cuts the pool into."""
        return self.kind == "region"

    @property
    def is_local(self) -> bool:
        """Whether this explains the prediction for one row."""
        return self.kind == "local"

    @property
    def asked_about(self) -> list[str]:
        """The features that the oracle is asked to check."""
        return list(self.weights) if self.questioned is None else self.questioned

    def about(self, data: Data) -> Self:
        """Return the explanation with its pool filled in."""
        explanation = copy(self)
        explanation._set(data=data)
        return explanation

    @property
    def title(self) -> str:
        """What a region's rows are: their keywords, and their rule less the words they lack."""
        conditions = self.rule.conditions if self.rule else ()
        if not self.keywords:
            return str(self.rule or "Region")
        stated = [c for c in conditions if c.operator != "lacks" and c.feature not in self.keywords]
        topic = ", ".join(self.keywords)
        return f"{topic} ({Rule(stated)})" if stated else topic

    @property
    def heading(self) -> str:
        """What is predicted, in one line."""
        if self.summary:
            return self.summary
        if self.is_region:
            return f"{self.title} -> {self.prediction}"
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
        for row in self.typical if self.keywords and self.data else ():
            pieces = cast(Data, self.data).excerpt(row, self.keywords)
            reasons.append(f"row {row}: {''.join(f'*{p}*' if hit else p for p, hit in pieces)}")
        return "\n  ".join([self.heading, *self._figures(), *reasons, *self.notes])

    def __repr__(self) -> str:
        return f"<Explanation: {self.heading}>"

    def _repr_html_(self) -> str:
        return rendering.explanations([self])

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
        return rendering.explanations(self)


def row_list(rows: Iterable[Any]) -> list[int]:
    """Return row numbers as a list of plain integers, or raise `InputError`."""
    array = np.atleast_1d(rows if isinstance(rows, np.ndarray) else np.array(rows))
    if array.ndim != 1 or (array.size and array.dtype.kind not in "iu"):
        raise InputError(f"rows must be a list of row numbers; got {rows!r}.")
    return array.tolist()
