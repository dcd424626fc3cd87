"""The peers: scikit-activeml's strategies on xglkit's default model, and plain embeddings."""

import warnings

import numpy as np
from scipy import sparse
from skactiveml.pool import Badge, Falcun, MaxHerding, RandomSampling, UncertaintySampling
from sklearn.base import clone
from sklearn.cluster import KMeans
from sklearn.linear_model import LogisticRegression

from xglkit.data import Data
from xglkit.experiments.measures import f1_macro
from xglkit.models.embedders import MINILM, MiniLM
from xglkit.storage.embeddings import EmbeddingStore
from xglkit.strategies.activeml_classifier import Classifier
from xglkit.updates.zero_shot import in_words

PEERS = {
    "random": RandomSampling(),
    "margin": UncertaintySampling(method="margin_sampling"),
    "Badge": Badge(),
    "Falcun": Falcun(),
    "MaxHerding": MaxHerding(),
}
#: These never look at the model or the labels, so one batch is their whole sequence.
MODEL_FREE = ("random", "MaxHerding")
SCORED_AT = (50, 100)


def peer_scores(data: Data, y: np.ndarray, test: tuple, first: np.ndarray, seed: int) -> dict:
    """Return each peer's macro F1 at each number of labels."""
    (classes, codes), (X_test, y_test) = np.unique(y, return_inverse=True), test
    X, Z_test = _dense(data.vectors, data.encoder.transform(X_test))
    model = data.default_estimator()[-1]
    if data.embedding:
        model = clone(model).set_params(n_linear=X.shape[1])
        X, Z_test = np.c_[X, data.embedding(data.X)], np.c_[Z_test, data.embedding(X_test)]
    found = {}
    for name in PEERS:
        order = _order(name, model, X, codes, first, seed)
        for n in SCORED_AT:
            predicted = clone(model).fit(X[order[:n]], codes[order[:n]]).predict(Z_test)
            found[f"{name}, {n}"] = f1_macro(y_test, classes[predicted])
    return found


def embedding_baseline(X, y: np.ndarray, test: tuple, n_labels: int, seed: int) -> float:
    """Score a logistic regression on the class names and the rows nearest k-means centres."""
    embed, names = MiniLM(MINILM), np.unique(y)
    embed.store = EmbeddingStore(f"{MINILM} {embed.version()}")
    Z, rows = embed(X), np.array([], dtype=int)
    if n_labels:
        rows = KMeans(n_labels, n_init=1, random_state=seed).fit(Z).transform(Z).argmin(axis=0)
    examples = np.vstack([Z[rows], embed([in_words(name) for name in names.tolist()])])
    model = LogisticRegression(C=100, class_weight="balanced", max_iter=1000)
    with warnings.catch_warnings(action="ignore"):  # of more classes than half the examples
        model.fit(examples, [*y[rows], *names])
    return f1_macro(test[1], model.predict(embed(test[0])))


def _order(name, model, X, answers, first, seed) -> list[int]:
    """Return the rows in the order in which a peer has them labelled."""
    peer, order = clone(PEERS[name]).set_params(random_state=seed), list(first)
    while (n_left := min(max(SCORED_AT), len(X)) - len(order)) > 0:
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
