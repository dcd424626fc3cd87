"""Drilling down: explaining one region so that its rules stay true of the whole pool."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cache

import numpy as np
from numpy.random import Generator

from xglkit.core.data import Data
from xglkit.core.errors import InputError
from xglkit.core.inputs import Rows
from xglkit.core.interfaces import Explainer
from xglkit.core.query import Explanation
from xglkit.core.rules import Condition, Rule
from xglkit.core.state import State


def explain_within(
    explainer: Explainer, state: State, region: Explanation | Rule | Rows, rng: Generator
) -> list[Explanation]:
    """Explain some rows only, and confine the resulting rules to them."""
    data = state.data
    rows, outer = _rows_and_rule(data, region)
    inside, tidy = data.select(outer), tidier(data)

    def confine(explanation: Explanation) -> Explanation:
        if explanation.rule is None or not explanation.is_region:
            return explanation
        rule = tidy(outer.conditions + explanation.rule.conditions)
        if (data.select(rule) & ~inside).any():
            rule = Rule(rule.conditions, outer.among)
        return replace(explanation, rule=rule)

    return [confine(explanation) for explanation in explainer.explain(state, rows, rng)]


def tidier(data: Data) -> Callable[[Iterable[Condition]], Rule]:
    """Return a function that words conditions as briefly as it can for the same rows."""
    meets = cache(data.meets)

    def select(conditions: Iterable[Condition]) -> np.ndarray:
        mask = np.ones(len(data), dtype=bool)
        for condition in conditions:
            mask &= meets(condition)
        return mask

    def tidy(conditions: Iterable[Condition]) -> Rule:
        conditions = list(conditions)
        selected = select(conditions)

        def plainest(condition: Condition) -> Condition:
            if condition.operator == "is not":
                return data.only_value(condition.feature, selected) or condition
            strict = replace(condition, or_missing=False)
            return strict if meets(strict)[selected].all() else condition

        kept = list(dict.fromkeys(map(plainest, conditions)))
        size = np.count_nonzero(selected)
        for condition in list(kept):
            others = [other for other in kept if other != condition]
            if np.count_nonzero(select(others)) == size:
                kept = others
        # Conditions on one feature read best side by side, the lower bound first.
        features = [condition.feature for condition in kept]
        return Rule(sorted(kept, key=lambda c: (features.index(c.feature), c.operator == "<=")))

    return tidy


def _rows_and_rule(data: Data, region: Explanation | Rule | Rows) -> tuple[np.ndarray, Rule]:
    if isinstance(region, Rule):
        rows, rule = np.flatnonzero(data.select(region)).tolist(), region
    else:
        given = region.rows if isinstance(region, Explanation) else region
        listed = given if isinstance(given, Iterable) else [given]
        rows = list(dict.fromkeys(map(data.check_row, listed)))
        own = region.rule if isinstance(region, Explanation) else None
        exact = own is not None and np.flatnonzero(data.select(own)).tolist() == sorted(rows)
        rule = own if own and exact else Rule(among=sorted(rows))
    if not rows:
        raise InputError("There are no rows to explain. Pass at least one.")
    return np.array(rows), rule
