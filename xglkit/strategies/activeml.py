"""The adapter for scikit-activeml's pool strategies."""

import inspect
from importlib.util import find_spec
from typing import Any

import numpy as np
from numpy.random import Generator
from sklearn.base import clone

from xglkit._utils.errors import InputError, PluginError, check_count
from xglkit._utils.inputs import dense
from xglkit._utils.plugins import resolve
from xglkit._utils.randomness import at_most, draw_seed, seeded_globally
from xglkit.core.interfaces import Explainer, Strategy
from xglkit.core.query import Query
from xglkit.core.state import State
from xglkit.strategies.diversity import cold_start
from xglkit.strategies.learners import bootstrap_members, last_step
from xglkit.strategies.machine import N_MEMBERS

#: scikit-activeml takes dense input only, and some of its strategies are quadratic in the rows.
MOST_CANDIDATES, MOST_DENSE_CELLS = 5000, 20_000_000


class ActiveML(Strategy):
    """Let a pool strategy of scikit-activeml pick the rows. It needs the extra ``activeml``.

    The strategy sees the rows as the model's last step does, and that step as its classifier. Its
    candidates are a random 5,000 of the unlabelled rows, and fewer if they are very wide. Until
    there is a model, varied rows are offered.

    Parameters
    ----------
    strategy : SingleAnnotatorPoolQueryStrategy
    explainer : str or Explainer, optional
        A local explainer.
    batch_size : int, default=1
        Passed to the strategy, which makes its own batches.

    Examples
    --------
    >>> from skactiveml.pool import Badge
    >>> ActiveML(Badge(), "lime")
    ActiveML(strategy=Badge(), explainer=Lime())
    """

    def __init__(
        self, strategy: Any, explainer: str | Explainer | None = None, *, batch_size: int = 1
    ):
        if find_spec("skactiveml") is None:
            raise PluginError(
                'ActiveML needs the extra "activeml". Install it with: pip install scikit-activeml'
            )
        from skactiveml.base import SingleAnnotatorPoolQueryStrategy

        if not isinstance(strategy, SingleAnnotatorPoolQueryStrategy):
            raise InputError(f"Expected a pool strategy of scikit-activeml; got {strategy!r}.")
        if "reg" in inspect.signature(strategy.query).parameters:
            raise InputError(f"{strategy!r} is for regression. Choose one for classification.")
        self.strategy = strategy
        self.explainer = None if explainer is None else resolve(explainer, Explainer)
        self.batch_size = check_count("batch_size", batch_size)

    def propose(self, state: State, rng: Generator) -> Query:
        if state.model is None:
            return cold_start(state, self.batch_size, rng)
        n_candidates = np.clip(
            MOST_DENSE_CELLS // state.predict([0]).inputs.shape[1], 100, MOST_CANDIDATES
        )
        candidates = at_most(n_candidates, state.candidates, rng)
        codes = {label: code for code, label in enumerate(state.model.classes_.tolist())}
        known = {row: codes[label] for row, label in state.labels.items() if label in codes}
        X = dense(state.predict([*candidates, *known]).inputs)
        y = np.concatenate([np.full(len(candidates), np.nan), list(known.values())])

        strategy = clone(self.strategy)
        strategy.set_params(missing_label=np.nan, random_state=draw_seed(rng))
        options = self._models(state, X, y, rng)
        with seeded_globally(rng):
            picked = strategy.query(
                X, y, batch_size=min(self.batch_size, len(candidates)), **options
            )
        rows = candidates[picked]
        explanations = self.explainer.explain(state, rows, rng) if self.explainer else []
        return Query(rows.tolist(), explanations, f"Chosen by {type(strategy).__name__}.")

    def _models(self, state: State, X: np.ndarray, y: np.ndarray, rng: Generator) -> dict[str, Any]:
        """Return the fitted classifier or ensemble that the strategy's `query` asks for."""
        from xglkit.strategies.activeml_classifier import Classifier

        wanted = inspect.signature(self.strategy.query).parameters
        if "ensemble" in wanted:
            members = bootstrap_members(state, N_MEMBERS, rng)
            ensemble = [Classifier.around(each.estimator, X, y) for each in members]
            return {"ensemble": ensemble, "fit_ensemble": False}
        for name in ("clf", "estimator"):
            if name in wanted:
                model = Classifier.around(last_step(state).estimator, X, y)
                # Those that look ahead must fit it themselves, to know what it was fitted on.
                return {name: model, f"fit_{name}": "ignore_partial_fit" in wanted}
        return {}
