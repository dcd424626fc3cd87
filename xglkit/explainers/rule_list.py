"""Global explanations as a rule list."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from xglkit.core.randomness import seeded_globally
from xglkit.core.rules import Condition
from xglkit.explainers.partition import Partition
from xglkit.explainers.surrogate import Leaf, RuleExplainer, Sample, merged_leaf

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
    steadiness : float, default=0.06
        The most fidelity to give up so that all the rules shown last keep their wording, and in
        proportion for some of them. At 0 they are learnt afresh every time.
    """

    def learn(self, sample: Sample, rng: Generator) -> list[Leaf]:
        return self._continued([((), np.arange(len(sample.target)))], sample, rng)

    def revisions(self, last: Partition, sample: Sample, rng: Generator) -> Iterator[list[Leaf]]:
        """Keep the top of the list, and learn more and more of its end afresh."""
        n_rules, lists = len(last.rules), []
        for n_kept in reversed(range(n_rules)):
            groups = [*([i] for i in range(n_kept)), range(n_kept, n_rules)]
            leaves = [merged_leaf(last, frozenset(group), sample) for group in groups]
            if None in leaves:
                return  # they were the leaves of a tree
            lists.append([leaf for leaf in leaves if leaf])
        yield lists[0]
        yield from (self._continued(leaves, sample, rng) for leaves in lists[:-1])

    def _continued(self, leaves: list[Leaf], sample: Sample, rng: Generator) -> list[Leaf]:
        """Peel more rules off the closing "else" of a list."""
        *rules, (above, left) = leaves
        while len(rules) < self.n_regions - 1 and (cuts := _cuts(sample, left, rng)):
            (condition, members), (negation, left) = min(
                (sides for cut in cuts for sides in (cut, cut[::-1])),
                key=lambda sides: _error(sample.target[sides[0][1]]),
            )
            rules.append(((*above, condition), members))
            above = (*above, negation)
        return [*rules, (above, left)]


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
