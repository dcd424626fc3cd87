"""Rows as a model takes them: a pandas frame, an array or a CSR matrix."""

from collections.abc import Sequence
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
