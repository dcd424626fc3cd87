"""The model file, and applying it to new data."""

import pickle
from copy import copy
from functools import partial
from importlib.metadata import packages_distributions, version
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.frozen import FrozenEstimator
from sklearn.preprocessing import FunctionTransformer

from xglkit import models
from xglkit._utils.errors import InputError
from xglkit._utils.inputs import Inputs
from xglkit._utils.plugins import load
from xglkit.core.events import Source
from xglkit.core.state import State
from xglkit.data import Images, Text
from xglkit.data.base import Data
from xglkit.data.text.words import text_column
from xglkit.exports import portable
from xglkit.exports.labelled import confidence_in, extended
from xglkit.io.image_folder import read_images
from xglkit.io.model_file import load_model
from xglkit.io.parsing import Converter
from xglkit.io.pretrained import frame_as_pandas_reads
from xglkit.io.reading import as_cells, find_column, read_original
from xglkit.models.pipelines import parts
from xglkit.models.traits import traits_of


def described_model(state: State, source: Source | None) -> Any:
    """Return the model with an attribute ``input_``, which says how to read a file for it."""
    if state.model is None:
        raise InputError("There is no model yet. Label rows of at least two classes first.")
    data, model = state.data, copy(state.model)
    if isinstance(data, Text):
        # A vectoriser would take a frame for the list of its column names.
        step = FrozenEstimator(FunctionTransformer(partial(text_column, name=data.name)))
        model = models.prepend(model, "column", step)
    model.input_ = {
        "columns": data.kinds,
        "levels": {name: data.levels(name) for name in data.kinds},
        "image_shape": data.X.shape[1:] if isinstance(data, Images) else None,
        "as_pandas_reads": bool(source and source.as_pandas_reads),
    }
    if source and source.data_type:
        used = {n: kind for n, kind in source.columns.items() if kind not in ("label", "ignore")}
        model.input_ |= {"columns": used, "levels": source.levels, "data_type": source.data_type}
    return model


def model_file(state: State, source: Source | None) -> bytes:
    """Return a pickle of the model that loads without xglkit."""
    try:
        return portable.dumps(described_model(state, source))
    except (pickle.PicklingError, AttributeError, TypeError) as error:
        raise InputError(
            f"The model cannot be saved: {error}. Replace the lambdas and local classes in the "
            "estimator with ones defined in a module."
        ) from error


def requirements_file(state: State) -> bytes:
    """Return the packages that the model file needs, at the versions that made it."""
    embedding = state.data.embedding
    names = {"numpy", "pandas", "scikit-learn", "scipy"}
    names |= set(embedding.embedder.requirements if embedding else ())
    # An estimator of the user's may come from any library.
    owners = {type(part).__module__.partition(".")[0] for part in parts(state.model)}
    if others := owners - {"builtins", "functools", "numpy", "pandas", "sklearn", "xglkit"}:
        distributions = packages_distributions()
        names |= {name for owner in others for name in distributions.get(owner, ())}
    if traits_of(state.model).differentiable:
        names.add("torch")
    # Without a local part, such as "+cpu", which no index has.
    return "".join(f"{n}=={version(n).partition('+')[0]}\n" for n in sorted(names)).encode()


def exported_model(path: Path, *, trusted: bool) -> Any:
    """Load an exported model, if the user has said that its author may run code."""
    model = load_model(path, trusted=trusted)
    if not hasattr(model, "input_"):
        raise InputError(f"{path} was not exported by xglkit, so it does not say what it takes.")
    return model


def predicted_table(model: Any, path: Path, min_confidence: float = 0) -> pd.DataFrame:
    """Return the rows of a file or folder with the model's labels, where it is sure enough."""
    table, X = read_input(path, **model.input_)
    steps, final = models.split(model)
    inputs = models.transform(steps, X)
    labels = np.asarray(final.predict(inputs))
    confidence = confidence_in(labels, final, models.probabilities(final, inputs))
    labels, sources = labels.astype(object), np.full(len(labels), "model", dtype=object)
    labels[confidence < min_confidence] = sources[confidence < min_confidence] = None
    return extended(table, label=labels, confidence=confidence, source=sources)


def read_input(
    path: Path,
    columns: dict[str, str],
    levels: dict[str, list[str]],
    image_shape: tuple[int, ...] | None,
    as_pandas_reads: bool = False,
    data_type: str | None = None,
) -> tuple[pd.DataFrame, Inputs]:
    """Return a file as it is, and as the input that a model's ``input_`` describes."""
    if image_shape is not None:
        if not path.is_dir():
            raise InputError(f"The model takes a folder of images, and {path} is not a folder.")
        images = read_images(path, image_shape)
        return pd.DataFrame({"file": images.names}), images.X
    if not columns:
        raise InputError("The model does not take a table. Call its predict method from Python.")
    original = read_original(path)
    try:
        names = {find_column(original, name): name for name in columns}
    except InputError as error:
        raise InputError(f"{path} lacks a column that the model needs. {error}") from error
    if as_pandas_reads:
        return original, frame_as_pandas_reads(original.rename(columns=names), columns)
    cells = as_cells(original).rename(columns=names)
    frame = Converter(cells).frame(columns, levels)
    return original, load(data_type, Data).from_frame(frame).X if data_type else frame
