"""Reading the events of earlier formats as those of the present one.

An event states its format, so a file is never rewritten and may hold several.
"""

from typing import Any

FORMAT_VERSION = 3


def migrated(event: dict[str, Any]) -> dict[str, Any]:
    """Return an event's JSON in the present format, without its number."""
    event = dict(event)
    # Formats 1 and 2 have no number, and differ only in the checksum.
    return event if event.pop("format", 2) == FORMAT_VERSION else _from_2(event)


def _from_2(event: dict[str, Any]) -> dict[str, Any]:
    match event:
        case {"type": "Started"}:
            source = dict(event.get("source") or {})
            embedder = source.pop("embedder", None)
            return event | {"source": source or None, "embedder": embedder, "logistic": True}
        case {"type": "Undone"}:
            return event | {"by_name": True}
        case {"type": "Asked", "query": {"explanations": list(shown)} as query}:
            return event | {"query": query | {"explanations": list(map(_with_kind, shown))}}
    return event


def _with_kind(explanation: dict[str, Any]) -> dict[str, Any]:
    is_region = explanation.get("coverage") is not None or len(explanation.get("rows", ())) > 1
    return explanation | {"kind": "region" if is_region else "local"}
