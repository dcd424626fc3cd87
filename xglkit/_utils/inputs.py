"""Rows as a model takes them: a pandas frame, an array or a CSR matrix."""

from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from scipy import sparse

Inputs: TypeAlias = Any
Rows: TypeAlias = Sequence[int] | np.ndarray


def take(X: Inputs, rows: Rows | slice) -> Inputs:
    """Return rows by position."""
    return X.iloc[rows] if isinstance(X, pd.DataFrame) else X[rows]


def stack(parts: Sequence[Inputs]) -> Inputs:
    """Join inputs of one kind, top to bottom."""
    if isinstance(parts[0], pd.DataFrame):
        return pd.concat(parts, ignore_index=True)
    if sparse.issparse(parts[0]):
        return sparse.vstack(parts, format="csr")
    return np.concatenate(parts)


def equal(A: Inputs, B: Inputs) -> bool:
    """Tell whether two inputs of one kind hold the same values."""
    if isinstance(A, pd.DataFrame):
        return A.reset_index(drop=True).equals(B.reset_index(drop=True))
    if sparse.issparse(A):
        return A.shape == B.shape and not (A != B).nnz
    return np.array_equal(A, B, equal_nan=A.dtype.kind == B.dtype.kind == "f")


def dense(X: Inputs) -> np.ndarray:
    """Return numbers as an array."""
    return X.toarray() if sparse.issparse(X) else np.asarray(X)


def read_only(array: np.ndarray) -> np.ndarray:
    """Lock an array that is shared, and return it."""
    array.flags.writeable = False
    return array


def as_list(value: Any) -> list[Any]:
    """Return an argument that may be one thing or several as a list."""
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]
