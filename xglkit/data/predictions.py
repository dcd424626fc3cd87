"""What a model makes of a pool's rows, worked out no more often than is needed."""

from functools import cached_property
from typing import Any

import numpy as np

from xglkit import models
from xglkit._utils.inputs import Inputs, Rows, read_only, take
from xglkit._utils.labels import LabelValue, positions_in
from xglkit.data.pool import Pool
from xglkit.models.scores import best_columns, softened
from xglkit.models.traits import traits_of


class Predictions:
    """A model's output for some rows. Each array is read-only, and computed when first used.

    Attributes
    ----------
    rows : ndarray of int
    """

    def __init__(self, final: Any, rows: np.ndarray, inputs: Inputs, pool_size: int):
        self._final, self.rows, self._inputs, self._pool_size = final, rows, inputs, pool_size

    @property
    def inputs(self) -> Inputs:
        """The rows as the model's last step receives them."""
        return self._inputs

    @cached_property
    def labels(self) -> np.ndarray:
        """The predicted class of each row."""
        return read_only(np.asarray(self._final.classes_)[self.columns])

    @cached_property
    def columns(self) -> np.ndarray:
        """The position of each of those classes in ``model.classes_``."""
        if self._scores is not None:
            return read_only(best_columns(self._scores))
        classes = np.asarray(self._final.classes_)
        return read_only(positions_in(classes, models.predictions(self._final, self.inputs)))

    @cached_property
    def probabilities(self) -> np.ndarray:
        """The probability of each class for each row, in the order of ``model.classes_``."""
        if self._scores is not None:
            return read_only(softened(self._scores))
        return read_only(models.probabilities(self._final, self.inputs))

    @cached_property
    def confidence(self) -> np.ndarray:
        """The largest of each row's probabilities."""
        return read_only(np.asfortranarray(self.probabilities).max(axis=1))

    @property
    def counts(self) -> dict[LabelValue, int]:
        """How many rows of the pool each class is predicted for, if these rows are typical."""
        classes = np.asarray(self._final.classes_).tolist()
        shares = np.bincount(self.columns, minlength=len(classes)) / len(self.rows)
        return dict(zip(classes, map(round, (shares * self._pool_size).tolist()), strict=True))

    @cached_property
    def _scores(self) -> np.ndarray | None:
        """The decision scores, if both the predictions and the probabilities follow from them."""
        is_known = traits_of(self._final).follows_its_scores
        return self._final.decision_function(self.inputs) if is_known else None


class _Selection(Predictions):
    """Some of the rows of other predictions, which do the work."""

    def __init__(self, whole: Predictions, positions: np.ndarray):
        super().__init__(whole._final, whole.rows[positions], None, whole._pool_size)
        self._whole, self._positions = whole, positions

    @property
    def inputs(self) -> Inputs:
        return take(self._whole.inputs, self._positions)

    @cached_property
    def columns(self) -> np.ndarray:
        return self._whole.columns[self._positions]

    @cached_property
    def probabilities(self) -> np.ndarray:
        return self._whole.probabilities[self._positions]

    @cached_property
    def confidence(self) -> np.ndarray:
        return self._whole.confidence[self._positions]


class Predictor:
    """Predicts rows of a pool with one model, and the whole of a large pool only if asked to."""

    def __init__(self, pool: Pool, model: Any):
        self._pool = pool
        self._steps, self._final = models.split(model)

    @cached_property
    def sample(self) -> Predictions:
        """The predictions for the pool's sample."""
        return self._of(self._pool.sample, self._pool.transformed(self._steps, sampled=True))

    @cached_property
    def whole(self) -> Predictions:
        """The predictions for every row."""
        if self._pool.n_sampled == len(self._pool):
            return self.sample
        return self._of(np.arange(len(self._pool)), self._pool.transformed(self._steps))

    def at(self, rows: Rows) -> Predictions:
        """Return the predictions for some rows."""
        if rows is self._pool.sample:
            return self.sample
        if (positions := self._pool.in_sample(rows)) is not None:
            return _Selection(self.sample, positions)
        return self._of(np.asarray(rows), models.transform(self._steps, self._pool.take(rows)))

    def _of(self, rows: np.ndarray, inputs: Inputs) -> Predictions:
        return Predictions(self._final, rows, inputs, len(self._pool))
