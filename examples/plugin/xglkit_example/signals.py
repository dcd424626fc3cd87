"""A data type."""

import numpy as np
from sklearn.preprocessing import StandardScaler

import xglkit as xk

WINDOW = 4


class Signals(xk.data.Data):
    """Signals of one length, such as sensor readings. A feature is a window of four steps."""

    def __init__(self, X):
        super().__init__(np.asarray(X, dtype=float))
        self.windows = np.arange(self.X.shape[1]) // WINDOW
        self.columns = tuple(f"window {i}" for i in np.unique(self.windows))

    @classmethod
    def example(cls, classes, rng):
        return cls(np.sin(np.arange(12) * (1 + classes[:, None])) + rng.random((len(classes), 12)))

    def fit_encoder(self):
        return StandardScaler().fit(self.X)

    def content(self):
        yield self.X.astype("<f8").tobytes()

    def neighbours(self, row, n, rng):
        """Fill random windows from other signals. This is all that LIME needs."""
        kept = rng.random((n, len(self.columns))) < 0.5
        kept[0] = True
        donors = self.X[rng.integers(len(self), size=n)]
        X = np.where(kept[:, self.windows], self.X[row], donors)
        return xk.Neighbours(list(self.columns), kept, 1 - kept.mean(axis=1), X.__getitem__)

    def vary(self, features, n, seed):
        """Fill the named windows from other signals. This is all that counterexamples need."""
        rng, copies = np.random.default_rng(seed), []
        for row, names in features.items():
            is_varied = np.isin(self.columns, list(names))[self.windows]
            copies.append(np.where(is_varied, self.X[rng.integers(len(self), size=n)], self.X[row]))
        return np.vstack(copies)

    def alter(self, rows, features, donors):
        """Fill the named windows from given signals. This is all that `check` needs."""
        X = self.X[rows]
        for name, chosen in zip(features, donors.T, strict=True):
            is_changed = (chosen[:, None] != xk.data.KEEP) & (
                self.windows == self.columns.index(name)
            )
            X = np.where(is_changed, self.X[chosen], X)
        return X
