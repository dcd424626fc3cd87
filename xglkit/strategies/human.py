"""Strategies in which the oracle picks the rows."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from xglkit._utils.plugins import resolve
from xglkit.core.explanation import Explanation
from xglkit.core.interfaces import Explainer, Strategy
from xglkit.core.query import ROWS_KEPT, Query
from xglkit.core.regions import as_regions
from xglkit.core.state import State
from xglkit.strategies.diversity import cold_start
from xglkit.strategies.page_rows import flatness

#: A pool is flat if it spreads in about two dimensions, by the measure of `flatness`.
FLAT = 0.8


class HumanInitiated(Strategy):
    """Show a global explanation, and let the oracle pick the model's mistakes.

    This is explanatory guided learning (Popordanoska, Kumar and Teso 2020). Until there is a
    model to explain, it offers varied rows.

    Each region lists its prototype, and then the rows that the model is least sure of. The model
    also learns from the rows that the oracle passes over, through `LetStand`.

    Parameters
    ----------
    explainer : str or Explainer
        A global explainer.
    plain : bool, default=False
        Whether to follow the paper instead: typical rows come first, and only labels train.

    Examples
    --------
    >>> from xglkit.explainers import Tree
    >>> HumanInitiated(Tree(n_regions=20))
    HumanInitiated(explainer=Tree(n_regions=20))
    """

    def __init__(self, explainer: str | Explainer, *, plain: bool = False):
        self.explainer = resolve(explainer, Explainer)
        self.plain = plain

    def propose(self, state: State, rng: Generator) -> Query:
        if state.model is None:
            return cold_start(state, 1, rng)
        regions = as_regions(self.explainer.explain(state, None, rng))
        predictions = {}
        if not self.plain:
            # In a flat pool, mistakes lie far from the labels more than at the boundary.
            if flatness(state.data) < FLAT:
                regions = [_uncertain_first(state, region) for region in regions]
            heads = [row for region in regions for row in region.rows[:ROWS_KEPT]]
            predictions = dict(zip(heads, state.predictions_at(heads).tolist(), strict=True))
        # The first row of every region comes first, then the second, and so on.
        listed = np.concatenate([region.rows for region in regions])
        rank = np.concatenate([np.arange(len(region.rows)) for region in regions])
        is_open = state.is_unlabelled[listed]
        rows = listed[is_open][np.argsort(rank[is_open], kind="stable")]
        rows = np.concatenate([rows, state.candidates[~np.isin(state.candidates, rows)]])
        reason = (
            "The regions show what the model does across the pool. Pick rows that it gets wrong."
        )
        return Query(rows.tolist(), regions, reason, oracle_picks=True, predictions=predictions)


def _uncertain_first(state: State, region: Explanation) -> Explanation:
    rows = np.array(region.rows)
    doubts = np.where(state.is_unlabelled[rows], 1 - state.predict(rows).confidence, -1)
    doubts[0] = np.inf
    return replace(region, rows=rows[np.argsort(-doubts, kind="stable")].tolist())


class XGL(HumanInitiated):
    """Let the oracle pick mistakes from clusters with prototypes, as in the XGL paper."""

    def __init__(self, explainer: str | Explainer = "medoids", *, plain: bool = False):
        super().__init__(explainer, plain=plain)


class XGLTree(HumanInitiated):
    """Let the oracle pick mistakes from the leaves of a decision tree."""

    def __init__(self, explainer: str | Explainer = "tree", *, plain: bool = False):
        super().__init__(explainer, plain=plain)


class XGLFigs(HumanInitiated):
    """Let the oracle pick mistakes from the regions of a sum of small trees."""

    def __init__(self, explainer: str | Explainer = "figs", *, plain: bool = False):
        super().__init__(explainer, plain=plain)


class XGLRules(HumanInitiated):
    """Let the oracle pick mistakes from a rule list."""

    def __init__(self, explainer: str | Explainer = "rules", *, plain: bool = False):
        super().__init__(explainer, plain=plain)


class Guided(Strategy):
    """Let the oracle search the pool for each class in turn (Attenberg and Provost 2010)."""

    def propose(self, state: State, rng: Generator) -> Query:
        rows = rng.permutation(state.candidates)
        return Query(
            rows.tolist(), reason="Find a row of a class that has few labels.", oracle_picks=True
        )
