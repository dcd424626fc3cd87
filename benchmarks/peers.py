"""scikit-activeml's strategies, one label at a time, with xglkit's default model."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy import sparse
from skactiveml.pool import Badge, Falcun, MaxHerding, RandomSampling, UncertaintySampling
from sklearn.base import clone
from tasks import Task, start

from xglkit.data import as_data
from xglkit.experiments.measures import f1_macro
from xglkit.strategies.activeml_classifier import Classifier

PEERS = {
    "random": RandomSampling(),
    "margin": UncertaintySampling(method="margin_sampling"),
    "Badge": Badge(),
    "Falcun": Falcun(),
    "MaxHerding": MaxHerding(),
}
#: These never look at the model or the labels, so one batch is their whole sequence.
MODEL_FREE = ("random", "MaxHerding")
SCORED_AT = (25, 50, 100)


def peer_curves(task: Task, noise: float) -> pd.DataFrame:
    """Return each peer's macro F1 on each split, when this share of the answers is wrong."""
    return pd.DataFrame(_records(task, noise))


def _records(task: Task, noise: float) -> Iterator[dict]:
    data = as_data(task.X)
    classes, y = np.unique(task.y, return_inverse=True)
    for fold, (train, test) in enumerate(task.splits):
        pool, rng = data.subset(train), np.random.default_rng(fold)
        X, X_test = _dense(pool.vectors, pool.encoder.transform(data.take(test)))
        first = start(X, y[train])
        slips = (rng.random(len(X)) < noise) * rng.integers(1, len(classes), len(X))
        slips[first] = 0
        answers = (y[train] + slips) % len(classes)
        model = pool.default_estimator()[-1]
        for name in PEERS:
            order = _order(name, model, X, answers, first, fold)
            for n in SCORED_AT:
                predicted = clone(model).fit(X[order[:n]], answers[order[:n]]).predict(X_test)
                counts = dict.fromkeys(["labels", "actions", "rows_read"], n)
                score = f1_macro(y[test], predicted)
                yield {"method": name, "fold": fold, **counts, "f1_macro": score}


def _order(name, model, X, answers, first, seed) -> list[int]:
    """Return the rows in the order in which a peer has them labelled."""
    peer, order = clone(PEERS[name]).set_params(random_state=seed), list(first)
    while (n_left := max(SCORED_AT) - len(order)) > 0:
        known = np.full(len(X), np.nan)
        known[order] = answers[order]
        if name in MODEL_FREE:
            order += list(peer.query(X, known, batch_size=n_left))
        else:
            fitted = Classifier.around(clone(model).fit(X[order], answers[order]), X, known)
            order += list(peer.query(X, known, clf=fitted, fit_clf=False))
    return order


def _dense(X, X_test) -> tuple[np.ndarray, np.ndarray]:
    """Return both as arrays, the only input that scikit-activeml takes."""
    if not sparse.issparse(X):
        return X, X_test
    if X.shape[1] <= X.shape[0]:
        return X.toarray(), X_test.toarray()
    # Rotating texts onto the pool's span changes no distance, and no L2-penalised linear fit.
    values, vectors = np.linalg.eigh((X @ X.T).toarray())
    basis = vectors[:, values > 1e-9] / np.sqrt(values[values > 1e-9])
    return (X @ X.T) @ basis, (X_test @ X.T) @ basis
