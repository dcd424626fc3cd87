"""What strategies, explainers and oracles may know about a session."""

from collections.abc import Mapping
from copy import copy
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from types import MappingProxyType
from typing import Any

import numpy as np

from xglkit.core import models
from xglkit.core.contradictions import Contradiction, contradictions
from xglkit.core.data import Data
from xglkit.core.feedback import Feedback
from xglkit.core.history import History, Turn
from xglkit.core.inputs import Inputs, Rows, take
from xglkit.core.labels import LabelValue
from xglkit.core.learner import Learner
from xglkit.core.recipe import Recipe


@dataclass(frozen=True, eq=False, repr=False)
class State:
    """A read-only view of a session between two turns. It holds no ground truth.

    Attributes
    ----------
    data : Data
        The pool. ``data.take(rows)`` gives rows as the model takes them, and ``data.vectors`` is
        the pool as numbers.
    model : classifier or None
        None until two classes are known.
    recipe : Recipe or None
        What the model was fitted to.
    refitted : bool
        False while the model is the trained one that was brought, but for any edits.
    """

    data: Data
    _history: History
    model: Any = None
    recipe: Recipe | None = None
    refitted: bool = True

    @property
    def history(self) -> History:
        """All that the session has been told."""
        return self._history

    @property
    def turns(self) -> tuple[Turn, ...]:
        """The turns in force, oldest first."""
        return self._history.turns

    @property
    def feedback(self) -> tuple[Feedback, ...]:
        """The feedback of all those turns."""
        return self._history.feedback

    @property
    def labels(self) -> Mapping[int, LabelValue]:
        """The labels that people gave, by row."""
        return MappingProxyType(self._history.labels)

    @property
    def classes(self) -> tuple[LabelValue, ...]:
        """Every class known so far, sorted."""
        learnt = () if self.model is None else np.asarray(self.model.classes_).tolist()
        return tuple(sorted({*self._history.classes, *learnt}))

    @property
    def ignored(self) -> frozenset[str]:
        """The features that are irrelevant everywhere."""
        return self._history.ignored

    @cached_property
    def contradictions(self) -> list[Contradiction]:
        """The pairs of feedback that pull against each other, the latest first."""
        return contradictions(self._history, self.data)

    @cached_property
    def unseen(self) -> frozenset[str]:
        """The features that the model cannot see, which no explanation should cite."""
        steps = (name for name, _ in getattr(self.model, "steps", ()))
        # Under a penalty alone, the model still sees them, and explanations must show it.
        is_erased = self.model is None or any(name.startswith("disable") for name in steps)
        return self.data.lost_with(self.ignored) if is_erased else frozenset()

    @cached_property
    def is_unlabelled(self) -> np.ndarray:
        """The mask of `unlabelled` over the pool."""
        mask = np.ones(len(self.data), dtype=bool)
        mask[self._history.settled] = False
        return _read_only(mask)

    @cached_property
    def unlabelled(self) -> np.ndarray:
        """The rows that can still be offered: not labelled, audited or skipped."""
        return _read_only(np.flatnonzero(self.is_unlabelled))

    @cached_property
    def candidates(self) -> np.ndarray:
        """The unlabelled rows of ``data.sample``, which is all of them unless the pool is large."""
        rows = self.data.sample[self.is_unlabelled[self.data.sample]]
        return _read_only(rows if len(rows) else self.unlabelled[: len(self.data.sample)])

    @property
    def predictions(self) -> np.ndarray:
        """The model's prediction for every row of the pool."""
        return self._pool.predictions

    @property
    def predicted_columns(self) -> np.ndarray:
        """The position of each of those predictions in ``model.classes_``."""
        return self._pool.columns

    @property
    def probabilities(self) -> np.ndarray:
        """Class probabilities for every row of the pool, in the order of ``model.classes_``."""
        return self._pool.probabilities

    @property
    def model_inputs(self) -> Inputs:
        """The pool as the model's final step receives it."""
        return self._pool.inputs

    def predictions_at(self, rows: Rows) -> np.ndarray:
        """Return ``predictions[rows]``, without predicting the whole of a large pool."""
        return np.asarray(self.model.classes_)[self.columns_at(rows)]

    def columns_at(self, rows: Rows) -> np.ndarray:
        """Return ``predicted_columns[rows]``, in the same way."""
        return self._at(rows, "columns")

    def probabilities_at(self, rows: Rows) -> np.ndarray:
        """Return ``probabilities[rows]``, in the same way."""
        return self._at(rows, "probabilities")

    def confidence_at(self, rows: Rows) -> np.ndarray:
        """Return the largest of each of those rows' probabilities."""
        return self._at(rows, "confidence")

    def inputs_at(self, rows: Rows) -> Inputs:
        """Return those rows of `model_inputs`, in the same way."""
        return self._at(rows, "inputs")

    @property
    def learner(self) -> Learner | None:
        """A new modAL learner around the model. Teaching it leaves the session as it is."""
        if self.model is None or self.recipe is None:
            return None
        # modAL takes None, not an empty set, to mean that nothing was taught.
        X, y = (self.recipe.examples, self.recipe.labels) if self.recipe.rows.size else (None, None)
        return Learner(self.model, X, y, encoder=self._encode)

    def on(self, data: Data) -> "State":
        """Return the same model over other rows, such as a test set, to predict or explain."""
        return State(data, self._history, self.model, refitted=self.refitted)

    def with_history(self, history: History) -> "State":
        """Return this state under a history with the same feedback, keeping its predictions."""
        state = copy(self)
        object.__setattr__(state, "_history", history)
        return state

    def is_stable(self, rounds: int, tolerance: float) -> bool:
        """Tell whether each of the last turns changed at most this share of the predictions."""
        # A skip or a new name changes nothing, however far the model is from settled.
        lessons = (t for t in reversed(self.turns) if any(item.teaches for item in t.feedback))
        changes = [turn.change for turn in islice(lessons, rounds)]
        return len(changes) == rounds and all(c is not None and c <= tolerance for c in changes)

    @cached_property
    def _pool(self) -> "_Outputs":
        steps, final = models.split(self.model)
        return _Outputs(final, self.data.transformed(steps))

    @cached_property
    def _sample(self) -> "_Outputs":
        if len(self.data.sample) == len(self.data):
            return self._pool
        steps, final = models.split(self.model)
        return _Outputs(final, self.data.transformed(steps, sampled=True))

    def _at(self, rows: Rows, name: str) -> Any:
        if rows is self.data.sample:
            return getattr(self._sample, name)
        if (positions := self.data.in_sample(rows)) is not None:
            return take(getattr(self._sample, name), positions)
        steps, final = models.split(self.model)
        return getattr(_Outputs(final, models.transform(steps, self.data.take(rows))), name)

    def _encode(self, X: Inputs) -> Inputs:
        return self.data.encoder.transform(X)


class _Outputs:
    """What a model's final step makes of some inputs, each worked out when first needed."""

    def __init__(self, final: Any, inputs: Inputs):
        self._final, self.inputs = final, inputs

    @cached_property
    def predictions(self) -> np.ndarray:
        return _read_only(np.asarray(self._final.classes_)[self.columns])

    @cached_property
    def columns(self) -> np.ndarray:
        if self._scores is not None:
            return _read_only(models.best_columns(self._scores))
        classes = np.asarray(self._final.classes_)
        order = np.argsort(classes)
        return _read_only(order[np.searchsorted(classes[order], self._final.predict(self.inputs))])

    @cached_property
    def probabilities(self) -> np.ndarray:
        if self._scores is not None:
            return _read_only(models.softened(self._scores))
        return _read_only(models.probabilities(self._final, self.inputs))

    @cached_property
    def confidence(self) -> np.ndarray:
        return _read_only(np.asfortranarray(self.probabilities).max(axis=1))

    @cached_property
    def _scores(self) -> np.ndarray | None:
        """The decision scores, if both the predictions and the probabilities follow from them."""
        is_known = models.follows_its_scores(self._final)
        return self._final.decision_function(self.inputs) if is_known else None


def _read_only(array: np.ndarray) -> np.ndarray:
    array.flags.writeable = False
    return array
