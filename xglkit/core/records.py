"""Values that can be written as JSON and read back without running any code."""

import json
from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np

from xglkit.core.errors import InputError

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
    return json.dumps(encode(record), separators=(",", ":"))


def loads(text: str) -> Any:
    """Read what `dumps` wrote. Only classes that are already imported can come back."""
    return decode(json.loads(text))


def encode(value: Any) -> Any:
    """Return a value as lists, dicts and scalars. A record's class goes under "type"."""
    if isinstance(value, np.generic):
        value = value.item()
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, list | tuple):
        return [encode(item) for item in value]
    if isinstance(value, dict):
        # Pairs, because JSON would turn every key into a string.
        return {"type": "dict", "items": encode(list(value.items()))}
    if isinstance(value, Record) and is_dataclass(value):
        names = [field.name for field in fields(value) if field.metadata.get("saved", True)]
        if "type" not in names:
            content = {name: encode(getattr(value, name)) for name in names}
            return {"type": _kind(type(value)), **content}
    raise InputError(
        f"Cannot save a {type(value).__name__}. Feedback must be a dataclass whose fields hold "
        "strings, numbers, booleans, None, rules, or tuples and dicts of those. No field may be "
        "called 'type'."
    )


def decode(value: Any) -> Any:
    """Rebuild what `encode` returned."""
    if isinstance(value, list):
        return tuple(decode(item) for item in value)
    if not isinstance(value, dict):
        return value
    kind = value.get("type")
    content = {name: decode(item) for name, item in value.items() if name != "type"}
    if kind == "dict":
        return dict(content.get("items", ()))
    if kind not in _KINDS:
        raise InputError(
            f"There is a record of the unknown kind {kind!r}. If a plugin defines it, import that "
            "package and pass the update that handles it."
        )
    return _KINDS[kind](**content)


def _kind(cls: type) -> str:
    # The package, not the module, so that moving a class does not orphan saved sessions.
    return f"{cls.__module__.partition('.')[0]}.{cls.__name__}".removeprefix("xglkit.")
