"""Global explanations as a rule list."""

import numpy as np
from numpy.random import Generator

from xglkit.core.randomness import seeded_globally
from xglkit.core.rules import Condition
from xglkit.explainers.surrogate import Conditions, RuleExplainer, Sample

#: The classes tried for each rule, largest first. Each costs a fit.
MOST_CLASSES_TRIED = 5


class RuleList(RuleExplainer):
    """Explain the model by an imodels greedy rule list fitted to its predictions.

    imodels' list takes two classes and always peels off the same one. So the list is grown a rule
    at a time: each class in turn stands against the rest, and the purest side of any of their cuts
    becomes the next rule. A rule carries the negation of those above it, so it can be read alone.

    Parameters
    ----------
    n_regions : int, default=10
        The most rules, the closing "else" included.
    """

    def learn(self, sample: Sample, rng: Generator) -> list[Conditions]:
        rules: list[Conditions] = []
        above: Conditions = ()
        left = np.arange(len(sample.target))
        while len(rules) < self.n_regions - 1 and (cuts := _cuts(sample, left, rng)):
            (condition, _), (negation, left) = min(
                (sides for cut in cuts for sides in (cut, cut[::-1])),
                key=lambda sides: _error(sample.target[sides[0][1]]),
            )
            rules.append((*above, condition))
            above = (*above, negation)
        return [*rules, above]


def _cuts(
    sample: Sample, members: np.ndarray, rng: Generator
) -> list[list[tuple[Condition, np.ndarray]]]:
    """Return imodels' first cut for each class against the rest."""
    from imodels import GreedyRuleListClassifier  # slow to import

    X, target = sample.matrix[members], sample.target[members]
    classes, sizes = np.unique(target, return_counts=True)
    if len(classes) < 2 or not X.size:
        return []
    # Two classes give the same cut.
    tried = classes[np.argsort(-sizes)[: 1 if len(classes) == 2 else MOST_CLASSES_TRIED]]
    with seeded_globally(rng):  # it breaks ties at random and takes no seed
        lists = [GreedyRuleListClassifier(max_depth=1).fit(X, target == each) for each in tried]
    firsts = [each.rules_[0] for each in lists if "cutoff" in each.rules_[0]]
    # It sends a value on the cut-off upwards. Values are whole, so a quarter less settles that.
    return [sample.cut(members, rule["index_col"], rule["cutoff"] - 0.25) for rule in firsts]


def _error(target: np.ndarray) -> float:
    """Return the share outside the majority, smoothed so that a large pure side comes first."""
    return (len(target) - np.bincount(target).max() + 1) / (len(target) + 2)
