"""The effect of a turn."""

from collections import Counter
from functools import cached_property
from typing import Any

import numpy as np

from xglkit._utils.labels import LabelValue
from xglkit._utils.printing import counted
from xglkit.core.conflicts import Contradiction
from xglkit.core.state import State

Moves = dict[tuple[LabelValue, LabelValue], int]


class Change:
    """What feedback does to the model's predictions on the pool.

    Attributes
    ----------
    model : classifier or None
        The model with the feedback.
    share : float or None
        The share of the pool whose prediction changes. None unless there is a model both before
        and after. Of more than 50,000 rows, it is measured on a sample of that many.
    rows : ndarray of int
        All the rows whose prediction changes.
    moves : dict of (label, label) to int
        How many of those rows go from each class to each other one, the most first.
    contradictions : list of Contradiction
        Where the feedback pulls against other feedback, and what comes of that.
    """

    def __init__(self, before: State, after: State):
        self._before, self._after = before, after
        self.model: Any = after.model
        self._is_comparable = before.model is not None and after.model is not None
        #: The rows of the pool's sample whose prediction changes.
        self.sampled_rows = np.empty(0, dtype=int)
        self.share: float | None = None
        if self._is_comparable:
            was, now = before.predict(), after.predict()
            self.sampled_rows = now.rows[self._columns[was.columns] != now.columns]
            self.share = len(self.sampled_rows) / len(now.rows)

    @cached_property
    def rows(self) -> np.ndarray:
        if not self._is_comparable:
            return self.sampled_rows
        was, now = self._before.predicted_columns, self._after.predicted_columns
        return np.flatnonzero(self._columns[was] != now)

    @cached_property
    def moves(self) -> Moves:
        return self.moves_of(self.rows)

    @cached_property
    def contradictions(self) -> list[Contradiction]:
        revision = self._before.history.revision
        return [each for each in self._after.contradictions if each.turns[1] > revision]

    def predictions_at(self, rows: np.ndarray) -> np.ndarray:
        """Return what `model` predicts for some rows of the pool."""
        return self._after.predictions_at(rows)

    def moves_of(self, rows: np.ndarray) -> Moves:
        """Return `moves` for some of the changed rows."""
        if not len(rows):
            return {}
        was, now = self._names[self._before.predict(rows).columns], self._after.predictions_at(rows)
        return dict(Counter(zip(was.tolist(), now.tolist(), strict=True)).most_common())

    def __str__(self) -> str:
        return "\n".join([self._effect(), *map(str, self.contradictions)])

    def __repr__(self) -> str:
        return f"<Change: {self}>"

    def _effect(self) -> str:
        if self.share is None:
            return "There is no model yet." if self.model is None else "This gives the first model."
        data = self._after.data
        n, about = round(self.share * len(data)), "About " * (data.n_sampled < len(data))
        changes = f"{counted(n, 'prediction')} change{'s' * (n == 1)}"
        return f"{about}{changes} ({self.share:.1%} of the pool)."

    @cached_property
    def _names(self) -> np.ndarray:
        """The earlier model's classes by their present names. One that was renamed is no change."""
        classes, revision = np.asarray(self._before.model.classes_), self._before.history.revision
        return np.array([self._after.history.log.name_now(c, revision) for c in classes.tolist()])

    @cached_property
    def _columns(self) -> np.ndarray:
        """The position of each of those among the later model's classes, or -1."""
        column_of = {label: i for i, label in enumerate(np.asarray(self.model.classes_).tolist())}
        return np.array([column_of.get(name, -1) for name in self._names.tolist()])
