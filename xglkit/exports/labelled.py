"""A table with a label for each row, how sure it is, and who gave it."""

import re
from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd

from xglkit.core.state import State
from xglkit.updates.rule_labels import claims
from xglkit.updates.suggestions import best_suggestions


def labelled_table(
    state: State,
    table: pd.DataFrame,
    replaceable: Collection[str] = (),
    label_type: str | None = None,
) -> pd.DataFrame:
    """Return the pool's rows with a person's label, or else a rule's, or else the model's.

    Where the model agrees with a suggestion, the source is the suggestion's.
    """
    data = state.data
    labels, sources = np.full(len(data), None), np.full(len(data), None)
    confidence = np.full(len(data), np.nan)
    if state.model is not None:
        labels[:], sources[:] = state.predictions.tolist(), "model"
    for row, (suggestion, _) in best_suggestions(state.feedback, state.labels).items():
        if labels[row] is None or labels[row] == suggestion.label:
            labels[row], sources[row] = suggestion.label, suggestion.source
    for item, selected in claims(state.feedback, state):
        labels[selected], sources[selected] = item.label, "rule"
    if state.model is not None:
        confidence = confidence_in(labels, state.model, state.probabilities)
    given = state.history.audit | state.history.labels
    rows = list(given)
    labels[rows], sources[rows], confidence[rows] = list(given.values()), "person", 1
    return extended(
        table,
        replaceable,
        label=typed_labels(labels, label_type),
        confidence=confidence,
        source=sources,
    )


def confidence_in(labels: np.ndarray, model: Any, probabilities: np.ndarray) -> np.ndarray:
    """Return the model's probability for each row's label."""
    return (probabilities * (labels[:, None] == np.asarray(model.classes_))).sum(axis=1).round(4)


def typed_labels(labels: np.ndarray, label_type: str | None) -> Any:
    """Return labels as the integers or booleans that the file had, if all of them can be."""
    names = {each for each in labels.tolist() if each is not None}
    if label_type == "boolean" and names <= {"True", "False"}:
        return pd.array([each and each == "True" for each in labels], "boolean")
    if label_type == "integer" and all(re.fullmatch("-?[0-9]{1,18}", str(e)) for e in names):
        return pd.array([None if each is None else int(each) for each in labels], "Int64")
    return labels


def extended(table: pd.DataFrame, replaceable: Collection[str], **columns: Any) -> pd.DataFrame:
    """Add columns to a table. If one would replace a column that must stay, all get a prefix."""
    while not set(table.columns).difference(replaceable).isdisjoint(columns):
        columns = {f"xglkit_{name}": values for name, values in columns.items()}
    return table.assign(**columns)
