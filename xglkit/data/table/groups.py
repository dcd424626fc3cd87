"""Columns that vary together, such as the dummy columns of one category."""

from collections.abc import Iterator, Mapping

import numpy as np

from xglkit.data.table.columns import Column

#: Fewer rows are no grounds for taking columns to exclude each other.
LEAST_ROWS = 20


def dummy_groups(columns: Mapping[str, Column]) -> Iterator[tuple[str, ...]]:
    """Yield the runs of yes-or-no columns of which a row has just one.

    If their names start alike, a row may also have none, since one dummy is often dropped.
    """
    names = list(columns)
    flags = [_flags(column) for column in columns.values()]
    start = 0
    while start < len(names):
        end, taken, prefix = start + 1, flags[start], names[start].partition("_")[0] + "_"
        while taken is not None and end < len(names):
            if (more := flags[end]) is None or (taken & more).any():
                break
            taken, end = taken | more, end + 1
        if taken is None or not taken.all():
            n_alike = [*(name.startswith(prefix) for name in names[start:end]), False].index(False)
            end = start + max(n_alike, 1)
        if end - start > 1:
            yield tuple(names[start:end])
        start = end


def _flags(column: Column) -> np.ndarray | None:
    """Return a column of zeros and ones, or of booleans, as a mask."""
    series = column.series
    if series.dtype.kind not in "biuf" or len(series) < LEAST_ROWS:
        return None
    values = series.to_numpy(float, na_value=np.nan)
    return (
        values == 1
        if np.isin(values[:50], (0, 1)).all() and np.isin(values, (0, 1)).all()
        else None
    )
