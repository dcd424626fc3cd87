"""The check for a data type."""

import pickle
from typing import Any

import numpy as np
from numpy.random import Generator

from xglkit._utils.inputs import Inputs, dense, equal, take
from xglkit._utils.plugins import load
from xglkit.core.state import State
from xglkit.data.base import Data
from xglkit.data.features import KEEP
from xglkit.testing.checks import check_strategy
from xglkit.testing.purity import call_purely, require
from xglkit.testing.scenarios import N_ROWS, STAGES, scenarios


def check_data_type(data_type: str | type[Data]) -> None:
    """Check a data type's rows, each optional method that it has, and teaching on it.

    Parameters
    ----------
    data_type : str or type
        A registered name, or a subclass of `Data`. It must implement ``example``.

    Examples
    --------
    >>> check_data_type("text")
    """
    kind = load(data_type, Data) if isinstance(data_type, str) else data_type
    scenario = next(each for each in scenarios([kind]) if STAGES[each.stage] == 12)
    data = scenario.X
    with scenario.checking(kind):
        _check_rows(data)
        state = scenario.session().state
        for method, check in _OPTIONAL.items():
            if data.supports(method):
                check(state, data.features_of(0)[:1])
        _check_axes(data)
    strategies = ["auto", "xgl", "xgl-tree", *["xal"] * data.supports("neighbours")]
    for strategy in strategies:
        check_strategy(strategy, data_types=[kind])


def _check_rows(data: Data) -> None:
    rows, vectors = np.array([5, 2, 5]), dense(data.vectors)
    require(len(data) == len(vectors) == N_ROWS, "`example` must make a row for each class given.")
    require(vectors.ndim == 2 and np.isfinite(vectors).all(), "its vectors are not finite rows.")
    encoder = pickle.loads(pickle.dumps(data.encoder))
    encoded = dense(encoder.transform(data.take(rows)))
    require(np.allclose(encoded, vectors[rows]), "a row's encoding depends on the rows beside it.")
    require(
        equal(data.subset(rows).X, data.take(rows)), "`like` does not keep the rows as they are."
    )
    everything = np.arange(len(data))
    same, swapped = (data.subset(each).fingerprint() for each in (everything, everything[::-1]))
    require(same == data.fingerprint(), "`content` differs between two pools of the same rows.")
    require(same != swapped, "`content` does not change with the order of the rows.")
    require(
        isinstance(data.show(0), str) and isinstance(data.html(0, {}), str), "it shows no text."
    )
    features = data.features_of(0)
    require(list(data.check_features(features, 0)) == features, "it refuses its own features.")


def _check_neighbours(state: State, features: list[str]) -> None:
    def draw(rng: Generator) -> tuple[Any, ...]:
        found = state.data.neighbours(0, 20, rng)
        require(found.kept.shape == (20, len(found.features)), "`kept` has the wrong shape.")
        require(found.distances.shape == (20,), "`distances` has the wrong shape.")
        require(found.kept[0].all(), "the first neighbour must be the row itself.")
        inputs = found.inputs(slice(None))
        require(
            _are_alike(state, take(inputs, [0]), state.data.take([0])),
            "the first neighbour differs.",
        )
        return found.kept.tolist(), _encoded(state, inputs).tolist()

    call_purely(draw, state)


def _check_vary(state: State, features: list[str]) -> None:
    def vary(rng: Generator) -> list[Any]:
        return _encoded(state, state.data.vary({0: features, 1: []}, 4, 0)).tolist()

    varied = np.array(call_purely(vary, state))
    require(len(varied) == 8, "`vary` must return n copies of each row.")
    require(
        np.allclose(varied[4:], _encoded(state, state.data.take([1]))),
        "`vary` changes other features.",
    )


def _check_alter(state: State, features: list[str]) -> None:
    kept = state.data.alter([0, 1], features, np.full((2, len(features)), KEEP))
    require(
        _are_alike(state, kept, state.data.take([0, 1])), "`alter` changes what it should keep."
    )


def _check_eraser(state: State, features: list[str]) -> None:
    data = state.data
    erase = pickle.loads(pickle.dumps(data.eraser(features))).transform
    original = data.take([0])
    once = erase(original)
    require(_are_alike(state, original, data.take([0])), "its eraser changes its input in place.")
    if data.supports("vary"):
        varied = _encoded(state, erase(data.vary({0: features}, 4, 0)))
        require(np.allclose(varied, _encoded(state, once)), "an erased feature still shows.")


def _check_axes(data: Data) -> None:
    rows = np.arange(len(data))
    for axis in data.axes(rows, rows % 3):
        if len(values := np.unique(axis.values)) > 1:
            low, high = map(data.meets, axis.cut(int(values[0]), int(values[1])))
            is_right = np.array_equal(low, axis.values == values[0]) and (low != high).all()
            require(is_right, f"the conditions of a cut on {axis.feature} select other rows.")


def _encoded(state: State, X: Inputs) -> np.ndarray:
    return dense(state.data.encoder.transform(X))


def _are_alike(state: State, A: Inputs, B: Inputs) -> bool:
    return np.allclose(_encoded(state, A), _encoded(state, B))


_OPTIONAL = {
    "neighbours": _check_neighbours,
    "vary": _check_vary,
    "alter": _check_alter,
    "make_eraser": _check_eraser,
}
