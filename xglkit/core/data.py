"""The interface of a data type: what a feature is, and how to vary or remove it."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from numbers import Integral
from textwrap import shorten
from typing import Any

import numpy as np
import pandas as pd
from numpy.random import Generator
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer

from xglkit.core import markup
from xglkit.core.errors import InputError
from xglkit.core.inputs import Inputs, Rows, stack, take
from xglkit.core.models import probabilities
from xglkit.core.randomness import at_most, generator
from xglkit.core.rules import Condition, Rule
from xglkit.core.source import Source
from xglkit.core.transforming import Transformed

CELLS_AT_ONCE = 2_000_000
#: In the donors of `Data.alter`, a feature that stays as it is.
KEEP = -1
#: The most rows that a turn looks at. A region of a thousandth of the pool has 50 of them.
SAMPLE_SIZE = 50_000


@dataclass(frozen=True)
class Neighbours:
    """Random variations of one row. The first is the row itself.

    Attributes
    ----------
    features : list of str
    kept : ndarray of bool, shape (n_neighbours, n_features)
        Whether each feature is as in the row.
    distances : ndarray of shape (n_neighbours,)
        Distance from the row, in kernel widths.
    inputs : callable
        Builds the model's input for a slice of the neighbours.
    """

    features: list[str]
    kept: np.ndarray
    distances: np.ndarray
    inputs: Callable[[slice], Inputs]


def share_kept(kept: np.ndarray) -> np.ndarray:
    """Return the share of the features that each neighbour keeps."""
    return kept.view(np.uint8).sum(axis=1, dtype=np.uint32) / kept.shape[1]


@dataclass(frozen=True)
class Axis:
    """A direction in which a rule learner may cut some rows.

    Attributes
    ----------
    feature : str
    values : ndarray
        A small whole number for each row, in the feature's own order.
    cut : callable
        Given the two values on either side of a cut, returns the conditions for the lower and the
        upper side. Every row of the pool meets exactly one of them.
    """

    feature: str
    values: np.ndarray
    cut: Callable[[int, int], tuple[Condition, Condition]]


class Data(ABC):
    """The pool, and all that depends on its type.

    Attributes
    ----------
    X : DataFrame, ndarray or CSR matrix
        The rows as models receive them.
    columns : tuple of str
        The features that have a value in every row. Words, which come and go, are not among them.
    source : Source or None
        The file that the pool was read from, which a session saves.
    original : DataFrame or None
        That file's rows as they were, with the columns that the model does not use.
    """

    X: Inputs
    columns: tuple[str, ...] = ()
    source: Source | None = None
    original: pd.DataFrame | None = None
    #: Inverse regularisation of the default model. Rows of unit length need a large value.
    default_C: float = 10.0

    def __init__(self, X: Inputs):
        if 0 in X.shape:
            raise InputError(f"X is empty: its shape is {X.shape}.")
        self.X = X
        self._last_eraser: tuple[frozenset[str], Any] = (frozenset(), None)

    def __len__(self) -> int:
        return self.X.shape[0]

    def take(self, rows: Rows) -> Inputs:
        """Return these rows as input for a model."""
        return take(self.X, rows)

    def fingerprint(self) -> str:
        """Return a digest that changes with any value, column name or the order of the rows."""
        digest = hashlib.sha256()
        for chunk in self._content():
            digest.update(chunk)
        return digest.hexdigest()

    def check_row(self, row: object) -> int:
        """Return a row number as an int, or raise `InputError`."""
        if isinstance(row, bool) or not isinstance(row, Integral) or not 0 <= int(row) < len(self):
            raise InputError(
                f"Unknown row {row!r}. A row is a position in X, from 0 to {len(self) - 1}."
            )
        return int(row)

    def check_features(self, names: Iterable[Any], row: int | None = None) -> tuple[str, ...]:
        """Return the features that these names stand for, or raise `InputError`."""
        return tuple(dict.fromkeys(each for name in names for each in self._features(name, row)))

    def select(self, rule: Rule) -> np.ndarray:
        """Return the mask of the rows that a rule selects."""
        mask = np.full(len(self), rule.among is None)
        mask[[self.check_row(row) for row in rule.among or ()]] = True
        for condition in rule.conditions:
            mask &= self.meets(condition)
        return mask

    @cached_property
    def encoder(self) -> Any:
        """The frozen transformer, fitted to the whole pool, that turns input into numbers."""
        return FrozenEstimator(self._fit_encoder())

    @cached_property
    def vectors(self) -> Inputs:
        """The pool as numbers on a common scale, dense or sparse, for measuring distances."""
        return self._encode(slice(None))

    @cached_property
    def sample(self) -> np.ndarray:
        """The rows that a turn looks at, in order: all of them, or a fixed 50,000."""
        return at_most(SAMPLE_SIZE, np.arange(len(self)), generator(0, "sample"))

    def in_sample(self, rows: Rows) -> np.ndarray | None:
        """Return the positions of some rows in `sample`, or None unless all are in it."""
        if len(self.sample) == len(self):
            return np.asarray(rows, dtype=int)
        positions = self._sample_positions[rows]
        return positions if positions.min(initial=0) >= 0 else None

    def vectors_at(self, rows: Rows) -> Inputs:
        """Return some rows of `vectors`, without encoding the whole of a large pool."""
        rows, positions = np.asarray(rows, dtype=int), self._sample_positions[rows]
        if not (is_outside := positions < 0).any():
            return self._sample_vectors[positions]
        parts = [self._sample_vectors[positions[~is_outside]], self._encode(rows[is_outside])]
        return stack(parts)[np.argsort(np.argsort(is_outside, kind="stable"))]

    def default_estimator(self) -> Pipeline:
        """Return the model to use when the user brings none."""
        classifier = LogisticRegression(C=self.default_C, class_weight="balanced", max_iter=1000)
        return Pipeline([("encode", self.encoder), ("classify", classifier)])

    def adapt(self, estimator: Any) -> Any:
        """Return the user's estimator, behind any steps that it needs to take this input."""
        return estimator

    def eraser(self, features: Collection[str]) -> Any:
        """Return a frozen transformer that takes all information out of these features."""
        # The same features must give the same object, or `transformed` could not reuse its work.
        if self._last_eraser[0] != set(features):
            step = FrozenEstimator(FunctionTransformer(self._erase(frozenset(features))))
            self._last_eraser = (frozenset(features), step)
        return self._last_eraser[1]

    def erase(self, features: Collection[str], X: Inputs) -> Inputs:
        """Return input as the `eraser` of these features leaves it."""
        return self._erase(frozenset(features))(X)

    def is_word(self, feature: str) -> bool:
        """Tell whether a feature comes and goes, as words and the columns of a sparse matrix do."""
        return not self.columns

    def transformed(self, steps: list[Any], *, sampled: bool = False) -> Inputs:
        """Return the pool or its sample after these transformers, reusing earlier work."""
        sampled = sampled and len(self.sample) < len(self)
        memory = self._transformed_sample if sampled else self._transformed
        if steps and steps[0] is vars(self).get("encoder"):
            memory.know(steps[:1], self._sample_vectors if sampled else self.vectors)
        return memory.by(steps)

    def score(self, model: Any, row: int, neighbours: Neighbours) -> np.ndarray:
        """Return the model's class probabilities for the neighbours of a row."""
        n_neighbours, n_features = neighbours.kept.shape
        n_cells = self.X.size // len(self)  # of a sparse matrix, only those that it stores
        step = max(CELLS_AT_ONCE // max(n_features, n_cells), 1)
        chunks = (slice(start, start + step) for start in range(0, n_neighbours, step))
        return np.vstack([probabilities(model, neighbours.inputs(chunk)) for chunk in chunks])

    @abstractmethod
    def like(self, X: Any) -> "Data":
        """Return other input as a pool with the same kinds of feature."""

    def subset(self, rows: Rows) -> "Data":
        """Return these rows as a pool of their own, which knows nothing of the others."""
        return self.like(self.take(rows))

    @abstractmethod
    def show(self, row: int) -> str:
        """Write a row out for a person."""

    def summary(self, row: int) -> str:
        """Write a row out on one line."""
        return " ".join(self.show(row).split())[:300]

    @property
    def kinds(self) -> dict[str, str]:
        """Whether each column of the input is a number, date, category or text."""
        return {}

    def levels(self, column: str) -> list[str]:
        """Return the values that the default model knows of a category, the commonest first."""
        return []

    def cells(self, row: int, most: int | None = None) -> dict[str, str]:
        """Write out each value of a row for a person, or only the first few."""
        return {"content": self.summary(row)}

    def passages(self, row: int) -> dict[str, list[tuple[str, str | None]]]:
        """Return each text of a row piece by piece, with the feature that a piece is, if any."""
        return {}

    def rule_for(self, row: int, feature: str) -> Rule | None:
        """Return the rule that selects the rows in which a feature is as `describe` says."""
        return None

    def search(self, text: str) -> np.ndarray:
        """Return the mask of the rows that hold every word of a text, in any letter case."""
        mask = np.ones(len(self), dtype=bool)
        for word in text.casefold().split():
            found = np.zeros(len(self), dtype=bool)
            for codes, values in self._searched:
                found |= np.array([word in value for value in values])[codes]
            mask &= found
        return mask

    def frame(self) -> pd.DataFrame:
        """Return the pool as a table that a person can read."""
        return pd.DataFrame([self.cells(row) for row in range(len(self))])

    def html(self, row: int, weights: Mapping[str, float]) -> str:
        """Return a row as HTML, with features marked by weights from -1 to 1 where they can be."""
        return markup.text(self.summary(row))

    def thumbnail(self, row: int) -> str:
        """Return a row as HTML that fits in a table's cell."""
        return markup.text(shorten(f"row {row}: {self.summary(row)}", 120, placeholder=" ..."))

    def features_of(self, row: int, among: Collection[str] | None = None) -> list[str]:
        """Return the features of a row, or those of them that some named features cover."""
        features = self.neighbours(row, 1, np.random.default_rng(0)).features
        return [name for name in features if among is None or name in among]

    @abstractmethod
    def describe(self, row: int, feature: str) -> str:
        """Say what a feature is in a row, in the terms that `neighbours` keeps or changes."""

    @abstractmethod
    def neighbours(self, row: int, n: int, rng: Generator) -> Neighbours:
        """Vary all the features of a row at random."""

    @abstractmethod
    def vary(self, features: Mapping[int, Collection[str]], n: int, seed: int) -> Inputs:
        """Return `n` copies of each row with its listed features varied, row after row."""

    @abstractmethod
    def alter(self, rows: Rows, features: Sequence[str], donors: np.ndarray) -> Inputs:
        """Return rows with some features changed.

        `donors` has a line for each row and a column for each feature. A column or patch takes
        the value that it has in that row of the pool. A word is removed if it is there and added
        if not. Where `donors` is `KEEP`, nothing changes.
        """

    def value_in_words(self, row: int, feature: str) -> str:
        """Say what a feature is in a row, as a clause that can follow "because"."""
        return self.describe(row, feature)

    def change_in_words(self, row: int, feature: str, donor: int) -> str:
        """Say what `alter` does to one feature, as a clause that can follow "if"."""
        verb = "removed" if self.amounts(feature)[row] else "added"
        return f"{feature} were {verb}"

    def reworded(self, X: Inputs, word: str, replacement: str) -> tuple[np.ndarray, Inputs]:
        """Return the positions of the examples that have a word, and those with it replaced."""
        raise InputError("Only words can be replaced, and this pool has no raw text.")

    @abstractmethod
    def amounts(self, feature: str, level: str | None = None) -> np.ndarray:
        """Return how much of a feature each row has.

        That is 0 or 1 for a word or a level, and for a number its standard score or NaN.
        """

    def assorted_rows(self) -> np.ndarray:
        """Return a few rows among which every column takes all its levels, or a range of values."""
        return at_most(60, np.arange(len(self)), generator(0, "assorted"))

    @abstractmethod
    def isolate(self, features: Sequence[str]) -> Inputs:
        """Return one example for each feature, holding that feature and nothing else."""

    @abstractmethod
    def axes(self, rows: np.ndarray, target: np.ndarray) -> list[Axis]:
        """Return the directions in which to cut these rows by a target."""

    @abstractmethod
    def meets(self, condition: Condition) -> np.ndarray:
        """Return the mask of the rows that meet a condition."""

    def only_value(self, feature: str, mask: np.ndarray) -> Condition | None:
        """Return "feature is value", if all these rows have one level of a categorical column."""
        return None

    def lost_with(self, features: frozenset[str]) -> frozenset[str]:
        """Return these features and all that goes when they are erased, such as a text's words."""
        return features

    @abstractmethod
    def vector_features(self) -> np.ndarray:
        """Return the feature behind each column of `vectors`."""

    @abstractmethod
    def _content(self) -> Iterable[bytes]:
        """Yield the values in a form that does not depend on dtypes or library versions."""

    @abstractmethod
    def _features(self, name: Any, row: int | None) -> Iterable[str]:
        """Return the features that one name stands for, or raise `InputError`."""

    @abstractmethod
    def _fit_encoder(self) -> Any:
        """Return a transformer fitted to the pool."""

    def _encode(self, rows: np.ndarray | slice) -> Inputs:
        return self.encoder.transform(take(self.X, rows))

    @abstractmethod
    def _erase(self, features: frozenset[str]) -> Callable[[Inputs], Inputs]:
        """Return a picklable function that erases features and holds no row of the pool."""

    @cached_property
    def _sample_positions(self) -> np.ndarray:
        positions = np.full(len(self), -1, dtype=np.int32)
        positions[self.sample] = np.arange(len(self.sample))
        return positions

    @cached_property
    def _sample_vectors(self) -> Inputs:
        return self.vectors if len(self.sample) == len(self) else self._encode(self.sample)

    @cached_property
    def _transformed(self) -> Transformed:
        return Transformed(self.X)

    @cached_property
    def _transformed_sample(self) -> Transformed:
        return Transformed(self.take(self.sample))

    @cached_property
    def _searched(self) -> list[tuple[np.ndarray, list[str]]]:
        """Each column's distinct values as text, and which of them each row has."""
        table = self.frame() if self.original is None else self.original
        # With the labels in, a search for "spam" would find all the rows labelled so.
        kinds = self.source.columns if self.source else {}
        spelt = (cells.astype("str") for name, cells in table.items() if kinds.get(name) != "label")
        return [
            (codes, [value.casefold() for value in values])
            for codes, values in (pd.factorize(cells.fillna("")) for cells in spelt)
        ]
