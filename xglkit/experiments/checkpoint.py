"""Finished runs on disk, so that an interrupted comparison can continue."""

import hashlib
import pickle
import sys
import sysconfig
from functools import cache, partial
from importlib.metadata import version
from pathlib import Path
from types import CodeType, FunctionType
from typing import Any

import numpy as np
import pandas as pd

from xglkit._utils.errors import InputError
from xglkit._utils.files import write_whole
from xglkit.data.base import Data
from xglkit.experiments.trial import Trial

INSTALLED = (
    sysconfig.get_path("stdlib"),
    sysconfig.get_path("purelib"),
    sysconfig.get_path("platlib"),
)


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
        if isinstance(value, staticmethod | classmethod | property):
            return [getattr(value, "__func__", None) or getattr(value, "fget", None)]
        if not isinstance(value, FunctionType | type):
            return None
        name = f"{value.__module__}.{value.__qualname__}"
        if (source := _installed_source(value.__module__)) is not None or value in self._described:
            return [name, source]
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
    code = (FunctionType, type, partial, staticmethod, classmethod, property)
    setting = (int, float, str, tuple, list, dict, set, np.ndarray)
    return isinstance(value, code) or (isinstance(value, setting) and not name.startswith("__"))


@cache
def _installed_source(module: str | None) -> bytes | None:
    """Return a digest of a module that is installed, or None for one of the user's own."""
    file = getattr(sys.modules.get(module or ""), "__file__", None)
    if file is None:
        return b"" if module in sys.stdlib_module_names else None
    if file.startswith(INSTALLED) or f"{module}.".startswith("xglkit."):
        return hashlib.sha256(Path(file).read_bytes()).digest()
    return None
