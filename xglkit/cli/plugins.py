"""``xglkit plugins``."""

from collections.abc import Iterator
from importlib.metadata import EntryPoint

from xglkit.core.errors import PluginError
from xglkit.core.interfaces import Component, Explainer, Oracle, Strategy, Update
from xglkit.core.plugins import load_entry, package, registered
from xglkit.core.printing import printable


def plugins() -> None:
    """List every registered component. One that is broken is listed with what is wrong."""
    rows = [("NAME", "KIND", "PACKAGE", "SUMMARY"), *_rows()]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print(printable("  ".join(map(str.ljust, row, widths)).rstrip()))


def _rows() -> Iterator[tuple[str, str, str, str]]:
    for interface in (Strategy, Explainer, Oracle, Update):
        entries = registered(interface.group)
        for entry in entries:
            rivals = [package(e) for e in entries if e.name == entry.name and e is not entry]
            clash = f" [Clashes with {', '.join(rivals)}: use {package(entry)}:{entry.name}]"
            summary = _summary(entry, interface) + (clash if rivals else "")
            yield entry.name, interface.__name__.lower(), package(entry), summary


def _summary(entry: EntryPoint, interface: type[Component]) -> str:
    try:
        return (load_entry(entry, interface).__doc__ or "").strip().partition("\n")[0]
    except PluginError as error:
        return f"BROKEN. {error}"
