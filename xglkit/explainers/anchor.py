"""A rule that explains one prediction."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from xglkit._utils.errors import check_count, check_number
from xglkit.core.explanation import Explanation
from xglkit.core.regions import tidy
from xglkit.core.state import State
from xglkit.explainers.lime import supporting_features
from xglkit.explainers.local import LocalExplainer
from xglkit.explainers.validation import least_share

N_CANDIDATES = 10


class Anchor(LocalExplainer):
    """Find a short rule that the row meets, and under which the model predicts as it does here.

    `fidelity` is the rule's precision. Unlike in Ribeiro et al. (2018), it is counted on the real
    rows that the rule selects, not on made-up ones. Only features that LIME finds to support the
    prediction are used, or the rule could cite what merely goes with it.

    Parameters
    ----------
    n_features : int, default=4
        The most features in the rule.
    threshold : float, default=0.95
        The precision that is enough.
    """

    title, needs = "Rule", ("neighbours", "meets")

    def __init__(self, n_features: int = 4, *, threshold: float = 0.95):
        self.n_features = check_count("n_features", n_features)
        self.threshold = check_number("threshold", threshold)

    def explain_row(self, state: State, row: int, rng: Generator) -> Explanation:
        data, lime = state.data, supporting_features(state, row, N_CANDIDATES, rng)
        rules = {name: own for name in lime.weights if (own := data.rule_for(row, name))}
        masks = {name: data.select(rule) for name, rule in rules.items()}
        agrees, selected = state.predictions == lime.prediction, np.ones(len(data), dtype=bool)

        def promise(mask: np.ndarray) -> float:
            # A lower bound, because a rule that selects this row alone is precise and useless.
            return least_share(int(agrees[mask].sum()), int(mask.sum()))

        chosen: list[str] = []
        while masks and len(chosen) < self.n_features:
            best = max(masks, key=lambda name: promise(selected & masks[name]))
            narrower = selected & masks.pop(best)
            if chosen and (
                agrees[selected].mean() >= self.threshold or promise(narrower) <= promise(selected)
            ):
                break
            chosen, selected = [*chosen, best], narrower
        if not chosen:
            return Explanation([row], lime.prediction, notes=["No rule supports this prediction."])
        rule = tidy(data, (each for name in chosen for each in rules[name].conditions))
        precision, n_rows = float(agrees[selected].mean()), int(selected.sum())
        return replace(
            lime,
            weights={name: weight for name, weight in lime.weights.items() if name in chosen},
            rule=rule,
            fidelity=precision,
            baseline=float(agrees.mean()),
            summary=f"Of the {n_rows:,} rows that meet '{rule}', the model predicts "
            f"{lime.prediction} for {precision:.0%}, against {agrees.mean():.0%} of all rows.",
        )
