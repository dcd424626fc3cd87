"""Keeping small linear algebra on one thread."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from threadpoolctl import ThreadpoolController

_LIMITING = threading.Lock()
_controller = cache(ThreadpoolController)  # finding the libraries takes milliseconds


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Limit BLAS to one thread for a while.

    NumPy and SciPy each bring a pool of threads. A solver that alternates between them on small
    arrays spends most of its time waiting for the other pool to give up the cores.
    """
    # The limit is the whole process's, so only one caller at a time may set and restore it.
    if not _LIMITING.acquire(blocking=False):
        yield
        return
    try:
        with _controller().limit(limits=1, user_api="blas"):
            yield
    finally:
        _LIMITING.release()
