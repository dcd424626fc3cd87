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
from xglkit.core.inputs import Inputs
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
    def predictions(self) -> np.ndarray:
        """The model's prediction for every row of the pool."""
        return _read_only(np.array(models.split(self.model)[1].predict(self.model_inputs)))

    @cached_property
    def predicted_columns(self) -> np.ndarray:
        """The position of each of those predictions in ``model.classes_``."""
        classes = np.asarray(self.model.classes_)
        order = np.argsort(classes)
        return _read_only(order[np.searchsorted(classes[order], self.predictions)])

    @cached_property
    def probabilities(self) -> np.ndarray:
        """Class probabilities for every row of the pool, in the order of ``model.classes_``."""
        return _read_only(models.probabilities(models.split(self.model)[1], self.model_inputs))

    @cached_property
    def model_inputs(self) -> Inputs:
        """The pool as the model's final step receives it."""
        return self.data.transformed(models.split(self.model)[0])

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

    def _encode(self, X: Inputs) -> Inputs:
        return self.data.encoder.transform(X)


def _read_only(array: np.ndarray) -> np.ndarray:
    array.flags.writeable = False
    return array
