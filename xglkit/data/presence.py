"""What texts and sparse matrices share: features that are present or absent."""

import numpy as np
from numpy.random import Generator
from scipy import sparse
from sklearn.preprocessing import OneHotEncoder

from xglkit.core.inputs import Inputs

#: lime's kernel width for text, as a cosine distance.
KERNEL_WIDTH = 0.25
MOST_AXES = 200


def draw_removals(n_features: int, n: int, rng: Generator) -> tuple[np.ndarray, np.ndarray]:
    """Return which features each of `n` neighbours keeps, and its distance in kernel widths.

    As in lime, a neighbour loses anything from one feature to all of them, with equal chance.
    """
    if not n_features:
        return np.ones((n, 0), dtype=bool), np.zeros(n)
    n_removed = rng.integers(1, n_features + 1, size=n)
    n_removed[0] = 0
    draws = rng.random((n, n_features), dtype=np.float32)
    # Sorting the draws for their cut-off is quicker than shuffling each row.
    cut_off = np.sort(draws, axis=1)[np.arange(n), n_removed - 1]
    kept = draws > np.where(n_removed, cut_off, -1)[:, None]
    return kept, (1 - np.sqrt(kept.mean(axis=1))) / KERNEL_WIDTH


def telling_columns(matrix: Inputs, target: np.ndarray) -> np.ndarray:
    """Return the columns whose presence best splits the target, by the fall in Gini impurity."""
    present = sparse.csr_array(matrix != 0, dtype=float)
    classes = OneHotEncoder().fit_transform(target.reshape(-1, 1))
    inside = (present.T @ classes).toarray()
    outside = np.asarray(classes.sum(axis=0)) - inside
    purity = sum((side**2).sum(axis=1) / side.sum(axis=1).clip(1) for side in (inside, outside))
    best = np.argsort(-purity, kind="stable")
    return best[inside[best].any(axis=1)][:MOST_AXES]
