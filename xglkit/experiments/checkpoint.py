"""Finished runs on disk, so that an interrupted comparison can continue."""

import hashlib
import inspect
import pickle
import sys
from functools import partial
from importlib.metadata import version
from pathlib import Path
from types import CodeType, FunctionType
from typing import Any

import numpy as np
import pandas as pd

from xglkit.core.data import Data
from xglkit.core.errors import InputError
from xglkit.core.files import write_whole
from xglkit.experiments.trial import Trial

#: Packages whose functions and classes are known by name, since nobody edits them between runs.
LIBRARIES = {"modAL", "numpy", "pandas", "scipy", "sklearn", "xglkit"}


class Checkpoint:
    """A folder with one CSV file for each run, named by a digest of all that decides the run."""

    def __init__(self, folder: Path, data: Data, y: np.ndarray):
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"Cannot make the folder {folder}: {error.strerror}.") from error
        self.folder = folder
        features = data.columns, type(data).__name__
        self._setting = _digest([version("xglkit"), data.fingerprint(), features, y])

    def path(self, trial: Trial) -> Path:
        """Return where a trial's curve is kept."""
        return self.folder / f"{_digest([self._setting, trial])[:32]}.csv"

    @staticmethod
    def load(path: Path) -> pd.DataFrame:
        """Read a curve."""
        return pd.read_csv(path)

    @staticmethod
    def save(path: Path, curve: pd.DataFrame) -> None:
        """Write a curve."""
        write_whole(path, curve.to_csv(index=False))


class _Describer(pickle.Pickler):
    """Pickles functions and classes by their code, so that editing a strategy reruns it.

    What it writes is only ever hashed, never loaded.
    """

    def __init__(self, digest: Any):
        super().__init__(_Sink(digest))
        self.fast = True  # no memo, so equal values give equal bytes however they are shared
        self._described: set[Any] = set()

    def persistent_id(self, value: Any) -> Any:
        if isinstance(value, set | frozenset):
            return sorted(map(_digest, value))
        if isinstance(value, CodeType):
            return [value.co_code, list(value.co_consts), list(value.co_names)]
        if not isinstance(value, FunctionType | type):
            return None
        name = f"{value.__module__}.{value.__qualname__}"
        if value in self._described or _is_library(value):
            return name
        self._described.add(value)
        if isinstance(value, type):
            own = {key: item for key, item in vars(value).items() if _is_plain(key, item)}
            return [name, own, list(value.__bases__)]
        cells = [cell.cell_contents for cell in value.__closure__ or ()]
        used = {key: value.__globals__.get(key) for key in _names(value.__code__)}
        used = {key: item for key, item in used.items() if _is_plain(key, item)}
        return [name, value.__code__, value.__defaults__, value.__kwdefaults__, cells, used]


class _Sink:
    def __init__(self, digest: Any):
        self.write = digest.update


def _digest(value: Any) -> str:
    digest = hashlib.sha256()
    try:
        _Describer(digest).dump(value)
    except (pickle.PicklingError, TypeError, ValueError, RecursionError) as error:
        raise InputError(
            f"A method or the estimator cannot be told apart from others: {error}. "
            "Make it picklable, or run without a checkpoint."
        ) from error
    return digest.hexdigest()


def _names(code: CodeType) -> list[str]:
    inner = (
        name for const in code.co_consts if isinstance(const, CodeType) for name in _names(const)
    )
    return [*code.co_names, *inner]


def _is_plain(name: str, value: Any) -> bool:
    """Tell whether an attribute is code or a setting that a person wrote."""
    setting = isinstance(value, int | float | str | tuple | partial | np.ndarray)
    return inspect.isfunction(value) or (setting and not name.startswith("__"))


def _is_library(value: FunctionType | type) -> bool:
    package = (value.__module__ or "").partition(".")[0]
    return package in sys.stdlib_module_names or package in LIBRARIES
