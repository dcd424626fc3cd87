"""Readers, which turn rows into the tensors that a module takes."""

from abc import ABC, abstractmethod
from collections import Counter
from typing import Any

import numpy as np
import torch
from scipy import sparse

from xglkit._utils.errors import InputError
from xglkit._utils.inputs import Inputs, dense
from xglkit.data.text.words import as_texts, words

#: The ids that a `Vocabulary` keeps for the end of a text and for a word that it does not know.
PADDING, UNKNOWN = 0, 1
MOST_WORDS = 30_000


def is_text(X: Inputs) -> bool:
    """Tell whether input is a sequence of texts."""
    shape = getattr(X, "shape", (len(X),) if isinstance(X, list | tuple) else ())
    return len(shape) == 1 and any(isinstance(value, str) for value in X)


class Numbers:
    """Reads a table of numbers, a sparse matrix or a stack of images.

    Attributes
    ----------
    shape : tuple of int
        That of one row.
    baseline : Tensor
        A row that says nothing, as `batch` gives it: the mean of the training rows, or zeros if
        they are sparse.
    """

    def __init__(self, X: Inputs, scale: bool):
        X = _as_numbers(X)
        self.shape = X.shape[1:]
        mean = np.zeros(self.shape, np.float32) if sparse.issparse(X) else X.mean(axis=0)
        self._centre: Any = 0
        self._spread: Any = 1
        if scale and (sparse.issparse(X) or X.ndim > 2):
            self._spread = abs(X).max() or self._spread
        elif scale:
            # By range, since the deviation of a constant column is seldom exactly zero.
            self._centre, self._spread = mean, np.where(np.ptp(X, axis=0), X.std(axis=0), 1)
        self.baseline = self.batch(mean[None])

    @property
    def n_inputs(self) -> int:
        """The number of values in a row."""
        return int(np.prod(self.shape))

    def read(self, X: Inputs) -> Inputs:
        """Return rows in a form that `batch` takes any selection of."""
        X = _as_numbers(X)
        if X.shape[1:] != self.shape:
            raise InputError(f"The network takes rows of shape {self.shape}; got {X.shape[1:]}.")
        return X

    def batch(self, rows: Inputs) -> torch.Tensor:
        """Return rows as a dense, scaled tensor."""
        return torch.from_numpy((dense(rows) - self._centre) / self._spread)


class Tokens(ABC):
    """Reads texts as token ids, padded at the end."""

    padding: int

    @abstractmethod
    def ids(self, texts: list[str]) -> list[list[int]]:
        """Return the ids of each text's tokens."""

    @abstractmethod
    def owners(self, text: str) -> list[str | None]:
        """Return the word that each token of a text is part of, or None for other tokens."""

    def read(self, X: Inputs) -> np.ndarray:
        """Return texts in a form that `batch` takes any selection of."""
        if not is_text(X):
            raise InputError(f"The network takes a list of texts; got {type(X).__name__}.")
        listed = self.ids(as_texts(X).tolist())
        padded = np.full((len(listed), max(1, *map(len, listed))), self.padding, dtype=np.int32)
        for row, ids in zip(padded, listed, strict=True):
            row[: len(ids)] = ids
        return padded

    def batch(self, rows: np.ndarray) -> torch.Tensor:
        """Return texts as a tensor that is no longer than the longest of them."""
        length = np.flatnonzero((rows != self.padding).any(axis=0)).max(initial=0) + 1
        return torch.from_numpy(rows[:, :length].astype(np.int64))


class Vocabulary(Tokens):
    """Gives an id to each word of the training texts. The words are those of `Text`."""

    padding = PADDING

    def __init__(self, texts: Inputs, max_length: int):
        self.max_length = max_length
        counts = Counter(word for text in as_texts(texts) for word in self.owners(text))
        common = (word for word, _ in counts.most_common(MOST_WORDS))
        self._ids = {word: i for i, word in enumerate(common, start=UNKNOWN + 1)}

    @property
    def n_inputs(self) -> int:
        """The number of ids."""
        return len(self._ids) + UNKNOWN + 1

    def ids(self, texts: list[str]) -> list[list[int]]:
        return [[self._ids.get(word, UNKNOWN) for word in self.owners(text)] for text in texts]

    def owners(self, text: str) -> list[Any]:
        return words(text)[: self.max_length]


def _as_numbers(X: Inputs) -> Inputs:
    advice = "Put an encoder and an imputer before it in a pipeline."
    try:
        X = X.tocsr().astype(np.float32) if sparse.issparse(X) else np.asarray(X, np.float32)
    except (TypeError, ValueError) as error:
        raise InputError(f"The network takes numbers here: {error}. {advice}") from error
    if not np.isfinite(X.data if sparse.issparse(X) else X).all():
        raise InputError(f"The network cannot take NaN or infinity. {advice}")
    if X.ndim < 2:
        raise InputError(f"The network takes rows of numbers; got an array of shape {X.shape}.")
    return X
