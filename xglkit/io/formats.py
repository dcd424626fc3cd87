"""Reading Parquet and JSON, whose values have types."""

import json
from collections.abc import Iterable
from itertools import chain, islice
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from xglkit._utils.errors import InputError
from xglkit._utils.limits import MOST_BYTES, MOST_CELLS, MOST_COLUMNS, SAMPLE, check_limit

_NOT_AN_OBJECT = 'is not a JSON object. Give an array of them or one a line, as in {"text": "hi"}.'


def read_parquet(path: Path) -> pd.DataFrame:
    """Return a Parquet file's table. The index counts rows from 1."""
    try:
        about = pq.read_metadata(path)
        check_limit(about.num_rows * about.num_columns, MOST_CELLS, path, "cells", SAMPLE)
        size = sum(about.row_group(i).total_byte_size for i in range(about.num_row_groups))
        check_limit(size, MOST_BYTES, path, "bytes once unpacked", SAMPLE)
        # A long value that every row repeats is stored once, so only reading shows the size.
        n_rows, size = min(max(MOST_BYTES // 8 // (size + 1), 64), 2**16), 0
        for batch in pq.ParquetFile(path).iter_batches(n_rows):
            size += sum(map(_size, batch.columns))
            check_limit(size, MOST_BYTES, path, "bytes once unpacked", SAMPLE)
        table = pd.read_parquet(path, dtype_backend="pyarrow")
    except InputError:
        raise
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot read {path} as Parquet: {error}") from error
    table = table.reset_index(drop=not any(table.index.names)).rename(columns=str)
    return table.set_axis(range(1, len(table) + 1))


def _size(column: pa.Array) -> int:
    if pa.types.is_dictionary(column.type):
        return len(column) * column.dictionary.nbytes // max(len(column.dictionary), 1)
    return column.nbytes


def parse_json(lines: Iterable[str], path: Path) -> pd.DataFrame:
    """Return a row for each object of a JSON array, or of JSON Lines. The index counts them."""
    numbered = ((number, line) for number, line in enumerate(lines, 1) if line.strip())
    first = list(islice(numbered, 1))
    if first and first[0][1].lstrip().startswith("["):
        items = _loads("".join(line for _, line in chain(first, numbered)), f"{path}")
        records, unit = dict(enumerate(items, 1)), "Item"
    else:
        records = {n: _loads(line, f"Line {n} of {path}") for n, line in chain(first, numbered)}
        unit = "Line"
    for number, record in records.items():
        if not isinstance(record, dict):
            raise InputError(f"{unit} {number} of {path} {_NOT_AN_OBJECT}")
        if isinstance(record.get("data"), dict) and isinstance(record.get("annotations"), list):
            records[number] = record | record["data"] | _choices(record["annotations"])
    names = {name for record in records.values() for name in record}
    check_limit(len(names), MOST_COLUMNS, path, "columns", "Give all its lines the same keys.")
    check_limit(len(names) * len(records), MOST_CELLS, path, "cells", SAMPLE)
    return pd.DataFrame(list(records.values()), index=list(records), dtype=object)


def listed(value: Any) -> list[Any] | None:
    """Return the labels in a cell, if it is a list as doccano or Label Studio write one."""
    if isinstance(value, dict) and value.keys() == {"choices"}:
        value = value["choices"]
    is_list = isinstance(value, list) and not any(isinstance(e, list | dict) for e in value)
    return value if is_list else None


def _loads(text: str, where: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{where} {_NOT_AN_OBJECT}") from error


def _choices(annotations: list[Any]) -> dict[str, list[Any]]:
    """Return what Label Studio's annotators chose for a task, by the name of the field."""
    found: dict[str, list[Any]] = {}
    for annotation in annotations:
        match annotation:
            case {"result": list(results)} if not annotation.get("was_cancelled"):
                for result in results:
                    match result:
                        case {"from_name": str(name), "value": {"choices": list(chosen)}}:
                            found.setdefault(name, []).extend(chosen)
    return {name: list(dict.fromkeys(map(str, chosen))) for name, chosen in found.items()}
