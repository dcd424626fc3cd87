"""Values that can be written as JSON and read back without running any code."""

import json
from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np

from xglkit.core.errors import InputError, SessionFileError

_KINDS: dict[str, type["Record"]] = {}


class Record:
    """Base class of the dataclasses that a session file can hold."""

    def __init_subclass__(cls) -> None:
        _KINDS[_kind(cls)] = cls

    def _set(self, **values: Any) -> None:
        """Normalise fields of a frozen dataclass while it is being built."""
        for name, value in values.items():
            object.__setattr__(self, name, value)


def dumps(record: Record) -> str:
    """Write a record as JSON."""
    return json.dumps(_encode(record), separators=(",", ":"))


def loads(text: str) -> Any:
    """Read what `dumps` wrote. Only classes that are already imported can come back."""
    return _decode(json.loads(text))


def _kind(cls: type) -> str:
    # The package, not the module, so that moving a class does not orphan saved sessions.
    return f"{cls.__module__.partition('.')[0]}.{cls.__name__}"


def _encode(value: Any) -> Any:
    if isinstance(value, np.generic):
        value = value.item()
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, list | tuple):
        return [_encode(item) for item in value]
    if isinstance(value, dict):
        # Pairs, because JSON would turn every key into a string.
        return {"dict": _encode(list(value.items()))}
    if isinstance(value, Record) and is_dataclass(value):
        names = [field.name for field in fields(value) if field.metadata.get("saved", True)]
        content = {name: _encode(getattr(value, name)) for name in names}
        return {_kind(type(value)): content}
    raise InputError(
        f"Cannot save a {type(value).__name__}. Feedback must be a dataclass whose fields hold "
        "strings, numbers, booleans, None, rules, or tuples and dicts of those."
    )


def _decode(value: Any) -> Any:
    if isinstance(value, list):
        return tuple(_decode(item) for item in value)
    if not isinstance(value, dict):
        return value
    [(kind, content)] = value.items()
    if kind == "dict":
        return dict(_decode(content))
    if kind not in _KINDS:
        raise SessionFileError(
            f"The session file holds feedback of the unknown kind {kind!r}. "
            "Import the package that defines it, and pass the update that handles it."
        )
    return _KINDS[kind](**{name: _decode(item) for name, item in content.items()})
