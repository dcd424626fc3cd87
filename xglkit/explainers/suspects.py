"""Labels that look wrong."""

from collections import Counter

import numpy as np
from numpy.random import Generator

from xglkit._utils.errors import check_count
from xglkit.core.explanation import Explanation
from xglkit.core.interfaces import Explainer
from xglkit.core.state import State
from xglkit.explainers.validation import held_out_probabilities, label_margins, labelled_among
from xglkit.feedback.labels import Label


class Suspects(Explainer):
    """List the labels that the model doubts when it has not seen them, the most doubtful first.

    It takes five fits. A row that has been labelled twice counts as checked, and is left out.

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
        is_doubted = label_margins(state, probabilities, rows) < 0
        if not state.refitted:
            # It may know far more than these labels can teach, or have learnt them by heart.
            is_doubted |= label_margins(state, state.probabilities_at(rows), rows) < 0
            probabilities = (probabilities + state.probabilities_at(rows)) / 2
        told = (item.row for item in state.feedback if isinstance(item, Label))
        n_labels = Counter([*state.history.start.labels, *told])
        order = np.argsort(label_margins(state, probabilities, rows), kind="stable")
        listed = [i for i in order[is_doubted[order]] if n_labels[rows[i]] < 2][: self.n_rows]
        return [_finding(state, int(rows[i]), probabilities[i]) for i in listed]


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
