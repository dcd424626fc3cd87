"""Showing users' text on a terminal."""

import re
from collections.abc import Mapping
from typing import Any

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """Spell out control characters, so that data cannot move the cursor or reorder a line."""
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text.replace("\r\n", "\n"))


def titled_tables(tables: Mapping[str, Any]) -> str:
    """Write pandas frames out one under another, each below its title."""
    return "\n\n".join(f"{title}\n{table.to_string()}" for title, table in tables.items())


def counted(n: int, noun: str) -> str:
    """Write a number of things, such as "1 row" or "1,200 rows"."""
    return f"{n:,} {noun}{'s' * (n != 1)}"
