"""What texts and sparse matrices share: features that are present or absent."""

import numpy as np
from numpy.random import Generator
from scipy import sparse
from sklearn.preprocessing import OneHotEncoder

from xglkit._utils.inputs import Inputs
from xglkit.data.features import share_kept

#: lime's kernel width for text, as a cosine distance.
KERNEL_WIDTH = 0.25
MOST_TELLING_COLUMNS = 200


def draw_removals(n_features: int, n: int, rng: Generator) -> tuple[np.ndarray, np.ndarray]:
    """Return which features each of `n` neighbours keeps, and its distance in kernel widths.

    As in lime, a neighbour is as likely to lose any one number of features as another.
    """
    if not n_features:
        return np.ones((n, 0), dtype=bool), np.zeros(n)
    # A uniform chance for each neighbour gives a uniform count, without shuffling any features.
    bits = rng.bit_generator.random_raw(-(-n * (n_features + 1) // 4)).view(np.uint16)
    kept = bits[n : n + n * n_features].reshape(n, n_features) >= bits[:n, None]
    kept[0] = True
    return kept, (1 - np.sqrt(share_kept(kept))) / KERNEL_WIDTH


def telling_columns(matrix: Inputs, target: np.ndarray) -> np.ndarray:
    """Return the columns whose presence best splits the target, by the fall in Gini impurity."""
    present = sparse.csr_array(matrix != 0, dtype=float)
    classes = OneHotEncoder().fit_transform(target.reshape(-1, 1))
    inside = (present.T @ classes).toarray()
    outside = np.asarray(classes.sum(axis=0)) - inside
    purity = sum((side**2).sum(axis=1) / side.sum(axis=1).clip(1) for side in (inside, outside))
    best = np.argsort(-purity, kind="stable")
    return best[inside[best].any(axis=1)][:MOST_TELLING_COLUMNS]
