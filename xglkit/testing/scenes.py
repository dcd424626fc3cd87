"""The pools and stages of teaching on which components are checked."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from xglkit.core.errors import unknown
from xglkit.session import Session

N_ROWS = 36
#: How many rows are labelled. The first three rows of a pool have one class each.
STAGES = {
    "with no labels": 0,
    "with one class known": 1,
    "with two labels": 2,
    "with twelve labels": 12,
    "with two rows left": N_ROWS - 2,
    "with one row left": N_ROWS - 1,
}


@dataclass(frozen=True)
class Scene:
    """A pool at one stage of teaching."""

    data_type: str
    stage: str
    X: Any
    y: np.ndarray

    def session(self, **options: Any) -> Session:
        """Start a session at this stage."""
        labels = dict(enumerate(self.y[: STAGES[self.stage]]))
        return Session(self.X, labels=labels, **options)

    @contextmanager
    def checking(self, component: object) -> Iterator[None]:
        """Report any failure as a broken contract, with where it happened."""
        try:
            yield
        except Exception as error:
            what = str(error) if isinstance(error, AssertionError) else f"it raised {error!r}"
            where = f"on {self.data_type} data {self.stage}"
            raise AssertionError(f"{type(component).__name__} fails {where}: {what}") from error


def scenes(data_types: Iterable[str]) -> Iterator[Scene]:
    """Yield every stage for each of these data types."""
    for data_type in [data_types] if isinstance(data_types, str) else data_types:
        for stage in STAGES:
            # New each time, so that damage done in one scene is not blamed on the next.
            codes = np.arange(N_ROWS) % 3
            y = np.array(["ant", "bee", "cod"])[codes]
            yield Scene(data_type, stage, _pool(data_type, codes), y)


def _pool(data_type: str, codes: np.ndarray) -> Any:
    rng = np.random.default_rng(0)
    numbers = rng.normal(size=(N_ROWS, 3)) + 2 * np.eye(3)[codes]
    counts = rng.poisson(0.5, size=(N_ROWS, 12)) + np.eye(12, dtype=int)[codes]
    match data_type:
        case "table":
            return pd.DataFrame(
                {
                    "length": numbers[:, 0],
                    "weight": np.where(rng.random(N_ROWS) < 0.1, np.nan, numbers[:, 1]),
                    "colour": np.array(["red", "green", "blue"])[numbers.argmax(axis=1)],
                    "winged": numbers[:, 1] > 1,
                    "seen": pd.date_range("2020-01-01", periods=N_ROWS),
                },
                index=np.arange(N_ROWS)[::-1] * 10,  # rows go by position, whatever the index
            )
        case "array":
            return numbers
        case "sparse":
            return sparse.csr_matrix(counts)
        case "text":
            return [" ".join(np.repeat([f"w{j}" for j in range(12)], row)) for row in counts]
        case "image":
            return rng.random((N_ROWS, 6, 6)) + np.eye(3)[codes].repeat(2, axis=1)[:, None]
    raise unknown("data type", data_type, ["table", "array", "sparse", "text", "image"])
