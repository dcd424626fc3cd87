"""What a session reports back: the effect of a turn, and the model's audited accuracy."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from xglkit.core.contradictions import Contradiction
from xglkit.core.labels import LabelValue


@dataclass(frozen=True, eq=False)
class Change:
    """What feedback does to the model's predictions on the pool.

    Attributes
    ----------
    model : classifier or None
        The model with the feedback.
    rows : ndarray of int
        The rows whose prediction changes. Empty unless there is a model both before and after.
    share : float or None
        Those rows as a share of the pool. None unless there is a model both before and after.
    moves : dict of (label, label) to int
        How many of those rows go from each class to each other one, the most first.
    contradictions : list of Contradiction
        Where the feedback pulls against other feedback, and what comes of that.
    """

    model: Any = field(repr=False)
    rows: np.ndarray = field(repr=False)
    share: float | None
    moves: dict[tuple[LabelValue, LabelValue], int] = field(default_factory=dict, repr=False)
    contradictions: list[Contradiction] = field(default_factory=list)

    def __str__(self) -> str:
        return "\n".join([self._effect(), *map(str, self.contradictions)])

    def _effect(self) -> str:
        if self.share is None:
            return "There is no model yet." if self.model is None else "This gives the first model."
        return f"{len(self.rows):,} predictions change ({self.share:.1%} of the pool)."


@dataclass(frozen=True)
class Estimate:
    """The model's accuracy on the audited rows.

    Attributes
    ----------
    accuracy : float
    low, high : float
        The Wilson interval.
    n_rows : int
        The number of audited rows.
    """

    accuracy: float
    low: float
    high: float
    n_rows: int

    def __str__(self) -> str:
        interval = f"{self.low:.0%} to {self.high:.0%}"
        return f"Accuracy {self.accuracy:.0%} ({interval}) on {self.n_rows} audited rows."
