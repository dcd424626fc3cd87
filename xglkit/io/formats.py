"""Reading Parquet and JSON Lines, whose values have types."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow.parquet as pq

from xglkit._utils.errors import InputError
from xglkit._utils.limits import MOST_BYTES, MOST_CELLS, MOST_COLUMNS, SAMPLE, check_limit


def read_parquet(path: Path) -> pd.DataFrame:
    """Return a Parquet file's table. The index counts rows from 1."""
    try:
        about = pq.read_metadata(path)
        check_limit(about.num_rows * about.num_columns, MOST_CELLS, path, "cells", SAMPLE)
        size = sum(about.row_group(i).total_byte_size for i in range(about.num_row_groups))
        check_limit(size, MOST_BYTES, path, "bytes once unpacked", SAMPLE)
        table = pd.read_parquet(path, dtype_backend="pyarrow")
    except InputError:
        raise
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot read {path} as Parquet: {error}") from error
    table = table.reset_index(drop=not any(table.index.names)).rename(columns=str)
    return table.set_axis(range(1, len(table) + 1))


def parse_json_lines(lines: Iterable[str], path: Path) -> pd.DataFrame:
    """Return one row for each line's object. The index is the line's number."""
    records = {}
    for number, line in enumerate(lines, 1):
        if line.strip():
            try:
                records[number] = json.loads(line)
            except (ValueError, RecursionError):
                records[number] = None
            if not isinstance(records[number], dict):
                raise InputError(
                    f"Line {number} of {path} is not a JSON object. Put one on each line, as in "
                    '{"text": "hello"}.'
                )
    names = {name for record in records.values() for name in record}
    check_limit(len(names), MOST_COLUMNS, path, "columns", "Give all its lines the same keys.")
    check_limit(len(names) * len(records), MOST_CELLS, path, "cells", SAMPLE)
    return pd.DataFrame(list(records.values()), index=list(records), dtype=object)


def spell(value: Any) -> str:
    """Write a value as a CSV file would hold it."""
    if isinstance(value, str):
        return value.encode(errors="replace").decode().strip()  # JSON may hold half an emoji
    if pd.isna(value) is True:
        return ""
    return str(value).removesuffix(".0" if isinstance(value, float) else " 00:00:00")
