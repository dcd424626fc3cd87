"""Finding the rows and pictures that a person asks to see."""

from pathlib import Path

import numpy as np

from xglkit._utils.errors import InputError
from xglkit._utils.records import loads
from xglkit.core.explanation import Explanation
from xglkit.core.state import State
from xglkit.data.images.pictures import as_png
from xglkit.data.rules import Rule
from xglkit.io.image_folder import read_image
from xglkit.web.requests import RowFilter


def find_rows(state: State, wanted: RowFilter, region: Explanation | None) -> np.ndarray:
    """Return the rows that pass a filter: a region's most typical first, or else in order."""
    mask = state.data.search(wanted.search) & _having_status(state, wanted.show)
    if wanted.rule is not None:
        mask &= state.data.select(_read_rule(wanted.rule))
    if wanted.predicted is not None:
        mask &= state.model is not None and state.predictions.astype(str) == wanted.predicted
    rows = np.arange(len(mask)) if region is None else np.array(region.rows)
    return rows[mask[rows]]


def picture(state: State, row: int, folder: Path | None, most_across: int) -> bytes:
    """Return an image as PNG, from its file if there is one, since the pool's copy is shrunk."""
    data, row = state.data, state.data.check_row(row)
    if not data.supports("picture"):
        raise InputError("The rows of this session are not images.")
    if folder is None or not folder.is_dir():
        return as_png(data.picture(row), most_across)
    return as_png(np.asarray(read_image(folder / data.summary(row), most_across)), most_across)


def _having_status(state: State, status: str) -> np.ndarray:
    rows = np.arange(len(state.data))
    match status:
        case "unlabelled":
            return state.is_unlabelled
        case "labelled":
            return np.isin(rows, list(state.labels))
        case "skipped":
            return ~state.is_unlabelled & ~np.isin(rows, [*state.labels, *state.history.audit])
        case "mistaken":
            labels = {} if state.model is None else state.labels
            return np.isin(rows, [row for row in labels if state.predictions[row] != labels[row]])
    return np.ones(len(rows), dtype=bool)


def _read_rule(text: str) -> Rule:
    try:
        rule = loads(text)
    except (TypeError, ValueError) as error:
        raise InputError(f"The rule is not well formed: {error}") from error
    if not isinstance(rule, Rule):
        raise InputError('A rule is {"type": "Rule", "conditions": [...]}.')
    return rule
