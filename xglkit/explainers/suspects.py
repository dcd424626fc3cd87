"""Labels that look wrong."""

from collections import Counter
from collections.abc import Iterator

import numpy as np
from numpy.random import Generator
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_predict

from xglkit._utils.errors import check_count
from xglkit._utils.inputs import dense
from xglkit.core.explanation import Explanation
from xglkit.core.interfaces import Explainer
from xglkit.core.state import State
from xglkit.explainers.validation import (
    N_FOLDS,
    held_out_probabilities,
    label_margins,
    labelled_among,
)
from xglkit.feedback.labels import Label

LEAST_LABELS, MOST_FOR_A_FOREST = 200, 300


class Suspects(Explainer):
    """List the labels that the model doubts when it has not seen them, the most doubtful first.

    It takes five fits. With 200 labels or more, a logistic regression and a forest give a second
    opinion. A row that has been labelled twice counts as checked, and is left out.

    Parameters
    ----------
    n_rows : int, default=100
        The most labels to list.
    """

    scope, title = "findings", "Labels that look wrong"

    def __init__(self, n_rows: int = 100):
        self.n_rows = check_count("n_rows", n_rows)

    def suits(self, state: State) -> bool:
        return bool(state.labels)

    def explain(self, state: State, rows: np.ndarray | None, rng: Generator) -> list[Explanation]:
        if not len(rows := labelled_among(state, rows)):
            return []
        probabilities = held_out_probabilities(state, rows)
        if not state.refitted:
            # It may know far more than these labels can teach, or have learnt them by heart.
            probabilities = (probabilities + state.probabilities_at(rows)) / 2
        margins = label_margins(state, probabilities, rows)
        probabilities = np.mean([probabilities, *_second_opinions(state, rows)], axis=0)
        is_doubted = np.minimum(margins, label_margins(state, probabilities, rows)) < 0
        told = (item.row for item in state.feedback if isinstance(item, Label))
        n_labels = Counter([*state.history.start.labels, *told])
        order = np.argsort(label_margins(state, probabilities, rows), kind="stable")
        listed = [i for i in order[is_doubted[order]] if n_labels[rows[i]] < 2][: self.n_rows]
        return [_finding(state, int(rows[i]), probabilities[i]) for i in listed]


def _second_opinions(state: State, rows: np.ndarray) -> Iterator[np.ndarray]:
    """Yield held-out probabilities from other kinds of model, whose errors partly cancel."""
    labels = np.array([state.labels[row] for row in rows.tolist()])
    classes, sizes = np.unique(labels, return_counts=True)
    is_whole = classes.tolist() == np.asarray(state.model.classes_).tolist()
    if len(rows) < LEAST_LABELS or sizes.min() < N_FOLDS or not is_whole:
        return
    data = state.data
    X = (
        data.encoder.transform(data.erase(state.erased, data.take(rows)))
        if state.erased
        else data.vectors_at(rows)
    )
    others = [LogisticRegression(C=data.default_C / 3, max_iter=1000)]
    if X.shape[1] <= MOST_FOR_A_FOREST:
        X = dense(X)
        others.append(
            RandomForestClassifier(
                100, min_samples_leaf=3, max_features=0.3, random_state=0, n_jobs=-1
            )
        )
    folds = StratifiedKFold(N_FOLDS, shuffle=True, random_state=0)
    for model in others:
        yield cross_val_predict(model, X, labels, cv=folds, method="predict_proba")


def _finding(state: State, row: int, probabilities: np.ndarray) -> Explanation:
    label, classes = state.labels[row], np.asarray(state.model.classes_).tolist()
    share, other = max(
        ((p, name) for p, name in zip(probabilities, classes, strict=True) if name != label),
        key=lambda pair: pair[0],
    )
    return Explanation(
        rows=[row],
        prediction=other,
        summary=f"Row {row} is labelled {label}, but looks like {other} ({share:.0%}).",
        choices={f"It is {other}": Label(row, other), f"It is {label}": Label(row, label)},
    )
