"""A data file as the pool of a model that was trained elsewhere."""

from collections.abc import Mapping
from typing import Any

from xglkit.core.events import Source
from xglkit.data.base import Data
from xglkit.io.data_file import DataFile
from xglkit.io.pretrained import kinds_for, taking_input


def source_for(model: Any, file: DataFile, named: Mapping[str, str]) -> Source:
    """Return how to read a file for a trained model, which decides the columns."""
    described = getattr(model, "input_", None)
    return Source(
        str(file.path),
        dict(named) if file.images else kinds_for(model, file.cells, named),
        as_pandas_reads=described is None or described.get("as_pandas_reads", False),
        data_type=described and described.get("data_type"),
        formats=described.get("formats", {}) if described else {},
    )


def pool_for(model: Any, file: DataFile, source: Source) -> tuple[Data, Any]:
    """Return a file as a pool, and the trained model behind any step that it needs to take it."""
    data = file.data(source)
    return data, model if file.images else taking_input(model, data)
