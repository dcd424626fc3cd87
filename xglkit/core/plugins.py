"""From names to components, through entry points. Built-ins register as plugins do."""

from functools import cache
from importlib.metadata import EntryPoint, entry_points
from typing import Any, TypeVar

from xglkit.core.errors import InputError, PluginError, unknown
from xglkit.core.interfaces import Component

C = TypeVar("C", bound=Component)


def resolve(component: Any, interface: type[C]) -> C:
    """Return a component given as an instance or by its registered name."""
    kind = interface.__name__.lower()
    if isinstance(component, str):
        factory = _load(component, interface.group, kind)
        try:
            component = factory()
        except TypeError as error:
            raise InputError(
                f"The {kind} {component!r} cannot be built from its name alone: {error}. "
                "Pass an instance."
            ) from error
    if not isinstance(component, interface):
        raise InputError(
            f"The {kind} must be a registered name or an instance of xglkit.{interface.__name__}; "
            f"got {component!r}."
        )
    return component


@cache
def registered(group: str) -> dict[str, list[EntryPoint]]:
    """Return the entry points of a group by name, without importing any."""
    found: dict[str, list[EntryPoint]] = {}
    for entry in sorted(entry_points(group=group), key=lambda entry: entry.name):
        found.setdefault(entry.name, []).append(entry)
    return found


def _load(name: str, group: str, kind: str) -> Any:
    if name not in registered(group):
        registered.cache_clear()  # it may have been installed since the last look
    if name not in registered(group):
        raise unknown(kind, name, registered(group))
    entries = registered(group)[name]
    packages = " and ".join(sorted(entry.dist.name for entry in entries if entry.dist))
    if len(entries) > 1:
        raise PluginError(
            f"The packages {packages} each provide the {kind} {name!r}. "
            "Uninstall one, or pass an instance instead of the name."
        )
    try:
        return entries[0].load()
    except Exception as error:
        raise PluginError(
            f"The {kind} {name!r} of the package {packages} failed to load: {error!r}. "
            "Upgrade or uninstall that package."
        ) from error
