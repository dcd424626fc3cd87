"""Global explanations as the leaves of a decision tree."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from xglkit._utils.randomness import draw_seed
from xglkit.explainers.partition import Partition
from xglkit.explainers.surrogate import Conditions, Leaf, RuleExplainer, Sample, merged_leaf


class Tree(RuleExplainer):
    """Explain the model by an imodels tree fitted to its predictions, one region a leaf.

    Parameters
    ----------
    n_regions : int, default=10
        The most leaves. There are fewer if fewer match the model exactly.
    steadiness : float, default=0.06
        The most fidelity to give up so that all the rules shown last keep their wording, and in
        proportion for some of them. At 0 they are learnt afresh every time.

    Examples
    --------
    >>> import pandas as pd
    >>> import xglkit as xk
    >>> X = pd.DataFrame({"age": [20, 30, 40, 50, 60, 70]})
    >>> session = xk.Session(X, labels={0: "young", 5: "old"})
    >>> [(str(region.rule), region.prediction) for region in session.explain(Tree())]
    [('age <= 40', 'young'), ('age > 40', 'old')]
    """

    title = "Exact rules: a tree"

    def learn(self, sample: Sample, rng: Generator) -> list[Leaf]:
        # Here, because importing imodels takes half a second and loads pyplot.
        from imodels import GreedyTreeClassifier

        everything = np.arange(len(sample.target))
        if self.n_regions == 1 or not sample.matrix.size or not sample.target.any():
            return [((), everything)]
        learner = GreedyTreeClassifier(max_leaf_nodes=self.n_regions, random_state=draw_seed(rng))
        tree = learner.fit(sample.matrix, sample.target).tree_

        def paths(node: int, members: np.ndarray) -> Iterator[Leaf]:
            children = tree.children_left[node], tree.children_right[node]
            if children[0] < 0:
                yield (), members
                return
            sides = sample.cut(members, tree.feature[node], tree.threshold[node])
            for child, (condition, side) in zip(children, sides, strict=True):
                yield from (((condition, *rest), rows) for rest, rows in paths(child, side))

        return sorted(paths(0, everything), key=lambda leaf: -len(leaf[1]))

    def revisions(self, last: Partition, sample: Sample, rng: Generator) -> Iterator[list[Leaf]]:
        """Prune the leaves that matter least, and grow as many where they are needed most."""
        splits: dict[Conditions, tuple[float, list[Leaf]]] = {}

        def split_of(leaf: Leaf) -> tuple[float, list[Leaf]]:
            if leaf[0] not in splits:
                splits[leaf[0]] = _best_split(leaf, sample)
            return splits[leaf[0]]

        for groups in last.coarsenings(sample.rows, sample.target):
            leaves = [leaf for group in groups if (leaf := merged_leaf(last, group, sample))]
            yield leaves
            while len(leaves) < self.n_regions:
                at = int(np.argmax([split_of(leaf)[0] for leaf in leaves]))
                if not (halves := split_of(leaves[at])[1]):
                    break
                leaves = [*leaves[:at], *halves, *leaves[at + 1 :]]
                yield leaves


def _best_split(leaf: Leaf, sample: Sample) -> tuple[float, list[Leaf]]:
    """Return how far a leaf's best cut lowers the Gini impurity, and its two halves if any."""
    conditions, members = leaf
    gain, sides = sample.best_cut(members, sample.target[members])
    return gain, [((*conditions, condition), side) for condition, side in sides]
