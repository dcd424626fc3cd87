"""The scores of a model in a report."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np
from sklearn.metrics import (
    get_scorer,
    get_scorer_names,
    precision_recall_fscore_support,
    roc_auc_score,
)

from xglkit._utils.errors import unknown
from xglkit._utils.inputs import as_list
from xglkit.core.state import State

Scoring = str | Iterable[str] | Mapping[str, str | Callable[[Any, Any, Any], float]]


def all_scores(
    state: State,
    truth: np.ndarray,
    present: Callable[[np.ndarray], np.ndarray],
    scoring: Scoring | None,
) -> dict[str, float]:
    """Score a model on the rows of a state. `present` gives its classes their present names."""
    predicted, own = present(state.predictions), present(np.asarray(state.model.classes_))
    classes = np.unique(truth)
    chances = state.probabilities @ (own[:, None] == classes)
    is_class = truth[:, None] == classes
    precision, recall, f1, _ = precision_recall_fscore_support(
        truth, predicted, labels=np.union1d(classes, predicted), zero_division=0
    )
    scores = {"accuracy": np.mean(predicted == truth), "macro F1": f1.mean()}
    if len(classes) > 1:
        scores["AUC"] = roc_auc_score(is_class, chances)
    scores["log loss"] = -np.log(chances[is_class].clip(1e-15)).mean()
    for at, label in enumerate(np.union1d(classes, predicted)):
        for name, each in {"precision": precision, "recall": recall, "F1": f1}.items():
            scores |= {f"{name} of {label}": each[at]} if label in classes else {}
    named = scoring if isinstance(scoring, Mapping) else {n: n for n in as_list(scoring or [])}
    for name, scorer in named.items():
        if isinstance(scorer, str) and scorer not in get_scorer_names():
            raise unknown("scorer", scorer, get_scorer_names())
        scores[name] = get_scorer(scorer)(state.model, state.data.X, truth)
    return scores
