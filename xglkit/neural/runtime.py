"""Where PyTorch runs, and how it is made repeatable."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import torch

from xglkit._utils.errors import InputError

_GLOBAL_STATE = threading.RLock()


def choose_device(name: str | None) -> torch.device:
    """Return the named device, or else a CUDA GPU if there is one, or else the CPU."""
    try:
        device = torch.device(name or ("cuda" if torch.cuda.is_available() else "cpu"))
        torch.empty(0, device=device)
    except (RuntimeError, AssertionError) as error:  # a build without CUDA asserts
        raise InputError(
            f"PyTorch cannot use the device {name!r}: {error}. Leave out `device` to use a GPU "
            "where there is one, and the CPU elsewhere."
        ) from error
    return device


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Seed PyTorch's global generators, which modules draw from, and put them back afterwards."""
    with _GLOBAL_STATE, torch.random.fork_rng(devices=range(torch.cuda.device_count())):
        torch.default_generator.manual_seed(seed)
        if torch.cuda.is_available():
            torch.cuda.manual_seed_all(seed)
        yield


@contextmanager
def one_thread() -> Iterator[None]:
    """Limit PyTorch to one thread for a while.

    On small tensors its threads mostly wait for each other, which on a busy machine makes training
    many times slower.
    """
    with _GLOBAL_STATE:
        n_threads = torch.get_num_threads()
        torch.set_num_threads(1)
        try:
            yield
        finally:
            torch.set_num_threads(n_threads)


@contextmanager
def differentiable() -> Iterator[None]:
    """Allow gradients, and gradients of those, through a module in evaluation mode."""
    # cuDNN's recurrent layers and the fused attention kernels allow neither.
    plain = torch.nn.attention.sdpa_kernel(torch.nn.attention.SDPBackend.MATH)
    with torch.enable_grad(), torch.backends.cudnn.flags(enabled=False), plain:
        yield


def batches(order: np.ndarray, size: int) -> list[np.ndarray]:
    """Cut some positions into batches of at most this size, as even as they can be."""
    # Even, because batch normalisation cannot train on a last batch of one.
    return np.array_split(order, max(-(-len(order) // size), 1))
