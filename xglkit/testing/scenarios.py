"""The pools and stages of teaching on which components are checked."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np

from xglkit._utils.inputs import as_list
from xglkit._utils.plugins import load
from xglkit.data.base import Data
from xglkit.data.table.base import Table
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
class Scenario:
    """A pool at one stage of teaching."""

    data_type: str
    stage: str
    X: Data
    y: np.ndarray

    def session(self, **options: Any) -> Session:
        """Start a session at this stage."""
        labels = dict(enumerate(self.y[: STAGES[self.stage]]))
        return Session(self.X, labels=labels, embed=False, **options)

    @contextmanager
    def checking(self, component: object) -> Iterator[None]:
        """Report any failure as a broken contract, with where it happened."""
        try:
            yield
        except Exception as error:
            what = str(error) if isinstance(error, AssertionError) else f"it raised {error!r}"
            where = f"on {self.data_type} data {self.stage}"
            name = getattr(component, "__name__", type(component).__name__)
            raise AssertionError(f"{name} fails {where}: {what}") from error


def scenarios(data_types: Iterable[str | type[Data]]) -> Iterator[Scenario]:
    """Yield every stage for each of these data types."""
    for data_type in as_list(data_types):
        name = data_type if isinstance(data_type, str) else data_type.__name__
        for stage in STAGES:
            # New each time, so that damage done in one scenario is not blamed on the next.
            classes = np.arange(N_ROWS) % 3
            y = np.array(["ant", "bee", "cod"])[classes]
            yield Scenario(name, stage, _pool(data_type, classes), y)


def _pool(data_type: str | type[Data], classes: np.ndarray) -> Data:
    rng = np.random.default_rng(0)
    if data_type == "array":  # a table that models receive as an array
        return Table(rng.normal(size=(N_ROWS, 3)) + 2 * np.eye(3)[classes])
    kind = load(data_type, Data) if isinstance(data_type, str) else data_type
    return kind.example(classes, rng)
