"""Reading a file for a model that was trained elsewhere."""

import io
from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.frozen import FrozenEstimator
from sklearn.preprocessing import FunctionTransformer

from xglkit import models
from xglkit._utils.errors import InputError
from xglkit.data.base import Data
from xglkit.data.table.pool import vectorised_columns
from xglkit.data.text.base import Text
from xglkit.io.parsing import Converter
from xglkit.io.reading import TableFile, find_column
from xglkit.io.schema import kind_of


def kinds_for(model: Any, cells: pd.DataFrame, named: Mapping[str, str]) -> dict[str, str]:
    """Return the kind of each column: the model's own in its order, then those left out."""
    if described := getattr(model, "input_", None):  # it was exported by xglkit
        taken = {_column(cells, name): kind for name, kind in described["columns"].items()}
    elif _takes_texts(model):
        taken = {_text_column(cells, named): "text"}
    else:
        texts, converter = vectorised_columns(model) or (), Converter(cells)
        taken = {
            name: "text" if name in texts else _kind(name, converter)
            for name in _columns(model, cells, named)
        }
    for name, kind in named.items():
        if name in taken and kind in ("label", "ignore"):
            raise InputError(
                f"The model takes the column {name!r}, so it cannot be --{kind}. To stop the model "
                "from using it, mark it irrelevant everywhere."
            )
    return taken | {name: named.get(name, "ignore") for name in cells if name not in taken}


def frame_as_pandas_reads(file: TableFile, kinds: Mapping[str, str]) -> pd.DataFrame:
    """Return columns with the values that the model's author most likely trained it on.

    Such a model knows True and not "True", and tells "Red" from "red".
    """
    converter, original = file.converter, file.original

    def column(name: str, kind: str) -> pd.Series:
        if kind in ("number", "text"):
            return converter.convert(name, kind)
        if not file.layout.separator:  # the format has types of its own
            return original[name].infer_objects()
        text = io.StringIO(
            (file.cells if file.layout.first_release else original)[name].to_csv(index=False)
        )
        return pd.read_csv(text, skip_blank_lines=False).iloc[:, 0].set_axis(original.index)

    return pd.DataFrame({name: column(name, kind) for name, kind in kinds.items()})


def taking_input(model: Any, data: Data) -> Any:
    """Return a model that takes the pool, though it was trained on an array or a frame."""
    if hasattr(model, "input_") or _takes_texts(model):
        return model
    if isinstance(data, Text):
        convert: Any = partial(pd.DataFrame, columns=[data.name])
    elif hasattr(model, "feature_names_in_"):
        return model
    else:
        convert = np.asarray
    return models.prepend(model, "convert", FrozenEstimator(FunctionTransformer(convert)))


def _takes_texts(model: Any) -> bool:
    return not hasattr(model, "n_features_in_")


def _columns(model: Any, cells: pd.DataFrame, named: Mapping[str, str]) -> list[str]:
    if hasattr(model, "feature_names_in_"):
        if missing := [name for name in model.feature_names_in_ if name not in cells]:
            raise InputError(f"The file lacks columns that the model takes: {', '.join(missing)}.")
        return list(model.feature_names_in_)
    left = [name for name in cells if named.get(name) not in ("label", "ignore")]
    if len(left) != model.n_features_in_:
        raise InputError(
            f"The model takes {model.n_features_in_} unnamed columns, and the file has "
            f"{len(left)}. Name the others with --label and --ignore."
        )
    return left


def _column(cells: pd.DataFrame, name: str) -> str:
    if (found := find_column(cells, name)) != name:
        raise InputError(f"The model takes the column {name!r}, and the file has {found!r}.")
    return found


def _text_column(cells: pd.DataFrame, named: Mapping[str, str]) -> str:
    free = [name for name in cells if name not in named]
    found = [name for name, kind in named.items() if kind == "text"] or [
        name for name in free if len(free) == 1 or kind_of(cells[name]) == "text"
    ]
    if len(found) != 1:
        raise InputError("The model takes one column of text. Name it with --text.")
    return found[0]


def _kind(name: str, converter: Converter) -> str:
    try:
        return "number" if kind_of(converter.infer(name)) == "number" else "category"
    except InputError:  # it is for the model to say whether it can take these values
        return "category"
