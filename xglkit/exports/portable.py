"""Pickles that load where xglkit is not installed.

A model holds a few of xglkit's own transformers. The pickle carries the source of their modules,
and loading it sets those up as a package of another name. Source, unlike bytecode, works in any
version of Python, and an xglkit that is installed, of whatever version, is neither used nor
disturbed.
"""

import hashlib
import inspect
import io
import pickle
import re
import sys
from collections.abc import Callable
from importlib import import_module
from types import FunctionType
from typing import Any

import pandas as pd

from xglkit.exports import unpacking

_IMPORT = re.compile(r"^from (xglkit[\w.]*) import (\w+)", re.MULTILINE)


def dumps(value: Any, replace: Callable[[Any], Any]) -> bytes:
    """Pickle a value with the xglkit code that it needs, and with each object of it replaced."""
    file = io.BytesIO()
    pickler = _Collector(file, replace)
    pickler.dump(value)
    sources: dict[str, str] = {}
    for module in pickler.modules:
        _gather(module, sources)
    package = f"xglkit_model_{hashlib.sha256(repr(sources).encode()).hexdigest()[:12]}"
    arguments = {"package": package, "sources": sources, "payload": file.getvalue()}
    loader = f"exec({inspect.getsource(unpacking)!r}, globals()) or unpack(**arguments)"
    return pickle.dumps(_Evaluation(loader, {"arguments": arguments}))


class _Collector(pickle.Pickler):
    """Notes the xglkit modules that a pickle refers to."""

    def __init__(self, file: io.BytesIO, replace: Callable[[Any], Any]):
        super().__init__(file)
        self._replace = replace
        self.modules: list[str] = []

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, pd.arrays.ArrowStringArray):  # or loading would need pyarrow
            return pd.array, (value.tolist(), str(value.dtype))
        if isinstance(value, type | FunctionType) and value.__module__ == "__main__":
            raise pickle.PicklingError(
                f"{value.__name__} is defined in the running script, so no other could load it"
            )
        if isinstance(value, type | FunctionType) and value.__module__.startswith("xglkit."):
            self.modules.append(value.__module__)
        other = self._replace(value)
        return NotImplemented if other is value else other.__reduce_ex__(pickle.DEFAULT_PROTOCOL)


class _Evaluation:
    """Unpickles as the value of an expression."""

    def __init__(self, expression: str, names: dict[str, Any]):
        self._arguments = expression, names

    def __reduce__(self) -> tuple[Any, ...]:
        return eval, self._arguments


def _gather(module: str, sources: dict[str, str]) -> None:
    """Add a module's source, after that of the modules that it imports."""
    if module not in sources:
        source = inspect.getsource(import_module(module))
        for parent, name in _IMPORT.findall(source):
            _gather(f"{parent}.{name}" if f"{parent}.{name}" in sys.modules else parent, sources)
        sources[module] = source
