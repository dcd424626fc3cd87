"""Regions of the pool, and drilling down into one so that its rules stay true of the whole."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from xglkit._utils.errors import InputError
from xglkit._utils.inputs import Rows
from xglkit._utils.printing import counted
from xglkit.core.explanation import Explanation
from xglkit.core.interfaces import Explainer
from xglkit.core.state import State
from xglkit.data.base import Data
from xglkit.data.rules import Condition, Rule


def run_explainer(
    explainer: Explainer, state: State, rows: np.ndarray | None, rng: Generator
) -> list[Explanation]:
    """Call an explainer. If its scope is "regions", they are regions however few rows they have."""
    found = explainer.explain(state, rows, rng)
    return as_regions(found) if explainer.scope == "regions" else found


def as_regions(found: list[Explanation]) -> list[Explanation]:
    """Return what a global explainer gave, with each explanation marked as a region."""
    return [each if each.is_region else replace(each, kind="region") for each in found]


def explain_within(
    explainer: Explainer, state: State, region: Explanation | Rule | Rows, rng: Generator
) -> list[Explanation]:
    """Explain some rows only, and confine the resulting rules to them."""
    data = state.data
    rows, outer = _rows_and_rule(data, region)
    inside, scope = data.select(outer), ""
    if isinstance(region, Explanation) and outer.among is not None:
        # No rule selects a cluster, so the rules of its parts cannot say where they hold.
        size = counted(len(rows), "row")
        scope = f"Only within the {size} like row {region.prototype}: {region.title}."

    def confine(explanation: Explanation) -> Explanation:
        if scope and explanation.is_region:
            explanation = replace(explanation, notes=[scope, *explanation.notes])
        if explanation.rule is None or not explanation.is_region:
            return explanation
        rule = tidy(data, outer.conditions + explanation.rule.conditions)
        if (data.select(rule) & ~inside).any():
            rule = Rule(rule.conditions, outer.among)
        return replace(explanation, rule=rule)

    return [confine(explanation) for explanation in run_explainer(explainer, state, rows, rng)]


def tidy(data: Data, conditions: Iterable[Condition]) -> Rule:
    """Word conditions as briefly as can be for the same rows."""
    conditions = list(conditions)
    selected = data.bits(*conditions)

    def plainest(condition: Condition) -> Condition:
        if condition.operator == "is not":
            other = data.level_in(int(np.unpackbits(selected).argmax()), condition.feature)
        else:
            other = replace(condition, or_missing=False)
        if other is None or other == condition:
            return condition
        return other if selected.any() and not (selected & ~data.bits(other)).any() else condition

    kept = list(dict.fromkeys(map(plainest, conditions)))
    for condition in list(kept):
        others = [other for other in kept if other != condition]
        if np.array_equal(data.bits(*others), selected):
            kept = others
    # Conditions on one feature read best side by side, the lower bound first.
    features = [condition.feature for condition in kept]
    return Rule(sorted(kept, key=lambda c: (features.index(c.feature), c.operator == "<=")))


def _rows_and_rule(data: Data, region: Explanation | Rule | Rows) -> tuple[np.ndarray, Rule]:
    if isinstance(region, Rule):
        rows, rule = np.flatnonzero(data.select(region)).tolist(), region
    else:
        given = region.rows if isinstance(region, Explanation) else region
        listed = given if isinstance(given, Iterable) else [given]
        rows = list(dict.fromkeys(map(data.check_row, listed)))
        own = region.rule if isinstance(region, Explanation) else None
        exact = own is not None and is_exact(data, own, rows)
        rule = own if own and exact else Rule(among=sorted(rows))
    if not rows:
        raise InputError("There are no rows to explain. Pass at least one.")
    return np.array(rows), rule


def is_exact(data: Data, rule: Rule, rows: Rows) -> bool:
    """Tell whether a rule selects these rows, and no others among those that a region lists."""
    selected = data.select(rule)
    is_whole = np.count_nonzero(selected) == len(rows)
    return bool(selected[rows].all() and (is_whole or selected[data.sample].sum() == len(rows)))
