"""What is compared: a strategy, with its oracle and updates."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from xglkit._utils.errors import InputError
from xglkit._utils.plugins import load, resolve
from xglkit.core.interfaces import Oracle, Strategy, Update

PASSIVE = "passive"


@dataclass(frozen=True)
class Method:
    """A strategy with an oracle and updates of its own.

    Parameters
    ----------
    strategy : str or Strategy
        "passive" stands for a model trained on every label.
    oracle : str or callable, optional
        Builds the oracle from the true labels of a training fold, as does
        ``partial(SimulatedOracle, theta=0.1)``. A registered oracle gets the labels if it takes
        any argument. The default is `FairOracle` for "auto", and else `SimulatedOracle`.
    updates : sequence of str or Update, optional
    name : str, optional
        Its name in the results. The default is the strategy's.
    """

    strategy: str | Strategy
    oracle: str | Callable[..., Oracle] | None = None
    updates: Sequence[str | Update] | None = None
    name: str | None = None


def named_methods(methods: Any) -> dict[str, Method]:
    """Return methods by name, with every component resolved so that a typo fails at once."""
    if isinstance(methods, Mapping):
        listed = [replace(_as_method(each), name=str(name)) for name, each in methods.items()]
    else:
        many = isinstance(methods, Iterable) and not isinstance(methods, str)
        listed = [_as_method(each) for each in (methods if many else [methods])]
    if not listed:
        raise InputError("There are no methods to compare. Name one, as in methods=['xgl'].")
    names = [each.name or str(each.strategy).removesuffix("()") for each in listed]
    name, times = Counter(names).most_common(1)[0]
    if times > 1:
        raise InputError(f"Two methods are called {name!r}. Pass a dict from names to methods.")
    return dict(zip(names, map(_resolved, listed), strict=True))


def _as_method(method: Any) -> Method:
    return method if isinstance(method, Method) else Method(method)


def _resolved(method: Method) -> Method:
    oracle = load(method.oracle, Oracle) if isinstance(method.oracle, str) else method.oracle
    if getattr(oracle, "interactive", False):
        raise InputError(f"The oracle {method.oracle!r} asks a person. Choose a simulated one.")
    if oracle is not None and not callable(oracle):
        raise InputError(
            "Each fold needs its own oracle, so give a function that builds one from the fold's "
            f"labels, such as partial(SimulatedOracle, theta=0.1); got {method.oracle!r}."
        )
    strategy, updates = method.strategy, method.updates
    return Method(
        strategy if strategy == PASSIVE else resolve(strategy, Strategy),
        oracle,
        None if updates is None else [resolve(update, Update) for update in updates],
    )
