"""Applying a model to a new file."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from xglkit import models
from xglkit._utils.errors import InputError
from xglkit._utils.inputs import Inputs
from xglkit._utils.plugins import load
from xglkit.core.events import Layout
from xglkit.data.base import Data
from xglkit.exports.labelled import confidence_in, extended, typed_labels
from xglkit.io.data_file import DataFile
from xglkit.io.pretrained import frame_as_pandas_reads
from xglkit.io.reading import find_column, named_layout


def predicted_table(model: Any, file: DataFile, min_confidence: float = 0) -> pd.DataFrame:
    """Return the rows of a file or folder with the model's labels, where it is sure enough."""
    steps, final = models.split(model)
    inputs = models.transform(steps, model_input(file, model.input_))
    labels = np.asarray(models.predictions(final, inputs))
    confidence = confidence_in(labels, final, models.probabilities(final, inputs))
    labels, sources = labels.astype(object), np.full(len(labels), "model", dtype=object)
    labels[confidence < min_confidence] = sources[confidence < min_confidence] = None
    table = file.original[["file"]] if file.images else file.original
    typed = typed_labels(labels, model.input_.get("label_type"))
    return extended(table, (), label=typed, confidence=confidence, source=sources)


def read_for(path: Path, described: Mapping[str, Any], **options: Any) -> DataFile:
    """Read a file or folder for the model whose ``input_`` is given."""
    shape, columns = described["image_shape"], described["columns"]
    if shape is not None and not path.is_dir():
        raise InputError(f"The model takes a folder of images, and {path} is not a folder.")
    if shape is None and not columns:
        raise InputError("The model does not take a table. Call its predict method from Python.")
    layout = named_layout(Layout(**described.get("layout", {"first_release": True})), **options)
    return DataFile(path, layout, () if options.get("sheet") else list(columns), shape)


def model_input(file: DataFile, described: Mapping[str, Any]) -> Inputs:
    """Return a file as the input that a model's ``input_`` describes."""
    if file.images:
        return file.images.X
    try:
        names = {find_column(file.cells, name): name for name in described["columns"]}
    except InputError as error:
        raise InputError(f"{file.path} lacks a column that the model needs. {error}") from error

    def by_own_names(key: str) -> dict[str, Any]:
        known = described.get(key, {})
        return {own: known[name] for own, name in names.items() if name in known}

    file.converter.formats = by_own_names("formats") | file.converter.formats
    if described.get("as_pandas_reads"):
        return frame_as_pandas_reads(file.table, by_own_names("columns")).rename(columns=names)
    frame = file.converter.frame(by_own_names("columns"), by_own_names("levels"))
    for name, levels in by_own_names("levels").items():
        if levels and frame[name].notna().any() and not frame[name].isin(levels).any():
            file.table.notes.append(f"No value of {name!r} is a usual one, such as {levels[0]!r}.")
    frame, data_type = frame.rename(columns=names), described.get("data_type")
    return load(data_type, Data).from_frame(frame).X if data_type else frame
