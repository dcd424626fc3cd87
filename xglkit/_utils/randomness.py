"""Random numbers that depend on the seed and their purpose, never on what ran before."""

import threading
import zlib
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from numpy.random import Generator

_GLOBAL_STATE = threading.RLock()


def generator(seed: int, purpose: str, index: int = 0) -> Generator:
    """Return the generator for one purpose at one turn, row or fold."""
    return np.random.default_rng([seed, zlib.crc32(purpose.encode()), index])


def draw_seed(rng: Generator) -> int:
    """Draw a seed for code that takes a ``random_state``."""
    return int(rng.integers(2**31))


def at_most(n: int, rows: np.ndarray, rng: Generator) -> np.ndarray:
    """Return a random sample of `n` rows in their own order, or all if there are no more."""
    return rows if len(rows) <= n else rows[np.sort(rng.choice(len(rows), n, replace=False))]


@contextmanager
def seeded_globally(rng: Generator) -> Iterator[None]:
    """Seed NumPy's global generator for code that takes no seed, and put it back afterwards."""
    with _GLOBAL_STATE:
        saved = np.random.get_state()  # noqa: NPY002
        np.random.seed(draw_seed(rng))  # noqa: NPY002
        try:
            yield
        finally:
            np.random.set_state(saved)  # noqa: NPY002
