"""Strategies in which the oracle picks the rows."""

import numpy as np
from numpy.random import Generator

from xglkit._utils.plugins import resolve
from xglkit.core.interfaces import Explainer, Strategy
from xglkit.core.query import Query
from xglkit.core.regions import as_regions
from xglkit.core.state import State
from xglkit.strategies.diversity import cold_start


class HumanInitiated(Strategy):
    """Show a global explanation, and let the oracle pick the model's mistakes.

    This is explanatory guided learning (Popordanoska, Kumar and Teso 2020). Until there is a
    model to explain, it offers varied rows.

    Parameters
    ----------
    explainer : str or Explainer
        A global explainer.

    Examples
    --------
    >>> from xglkit.explainers import Tree
    >>> HumanInitiated(Tree(n_regions=20))
    HumanInitiated(explainer=Tree(n_regions=20))
    """

    def __init__(self, explainer: str | Explainer):
        self.explainer = resolve(explainer, Explainer)

    def propose(self, state: State, rng: Generator) -> Query:
        if state.model is None:
            return cold_start(state, 1, rng)
        regions = as_regions(self.explainer.explain(state, None, rng))
        # The most typical row of every region comes first, then the second, and so on.
        listed = np.concatenate([region.rows for region in regions])
        rank = np.concatenate([np.arange(len(region.rows)) for region in regions])
        is_open = state.is_unlabelled[listed]
        rows = listed[is_open][np.argsort(rank[is_open], kind="stable")]
        rows = np.concatenate([rows, state.candidates[~np.isin(state.candidates, rows)]])
        reason = (
            "The regions show what the model does across the pool. Pick rows that it gets wrong."
        )
        return Query(rows.tolist(), regions, reason, oracle_picks=True)


class XGL(HumanInitiated):
    """Let the oracle pick mistakes from clusters with prototypes, as in the XGL paper."""

    def __init__(self, explainer: str | Explainer = "medoids"):
        super().__init__(explainer)


class XGLTree(HumanInitiated):
    """Let the oracle pick mistakes from the leaves of a decision tree."""

    def __init__(self, explainer: str | Explainer = "tree"):
        super().__init__(explainer)


class XGLFigs(HumanInitiated):
    """Let the oracle pick mistakes from the regions of a sum of small trees."""

    def __init__(self, explainer: str | Explainer = "figs"):
        super().__init__(explainer)


class XGLRules(HumanInitiated):
    """Let the oracle pick mistakes from a rule list."""

    def __init__(self, explainer: str | Explainer = "rules"):
        super().__init__(explainer)


class Guided(Strategy):
    """Let the oracle search the pool for each class in turn (Attenberg and Provost 2010)."""

    def propose(self, state: State, rng: Generator) -> Query:
        rows = rng.permutation(state.candidates)
        return Query(
            rows.tolist(), reason="Find a row of a class that has few labels.", oracle_picks=True
        )
