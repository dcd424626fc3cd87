"""Global explanations as the leaves of a decision tree."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from xglkit.core.randomness import draw_seed
from xglkit.explainers.surrogate import Conditions, RuleExplainer, Sample


class Tree(RuleExplainer):
    """Explain the model by an imodels tree fitted to its predictions, one region a leaf.

    Parameters
    ----------
    n_regions : int, default=10
        The most leaves. There are fewer if fewer match the model exactly.

    Examples
    --------
    >>> import pandas as pd
    >>> import xglkit as xk
    >>> X = pd.DataFrame({"age": [20, 30, 40, 50, 60, 70]})
    >>> session = xk.Session(X, labels={0: "young", 5: "old"})
    >>> [(str(region.rule), region.prediction) for region in session.explain(Tree())]
    [('age <= 40', 'young'), ('age > 40', 'old')]
    """

    def learn(self, sample: Sample, rng: Generator) -> list[Conditions]:
        # Here, because importing imodels takes half a second and loads pyplot.
        from imodels import GreedyTreeClassifier

        if self.n_regions == 1 or not sample.matrix.size or not sample.target.any():
            return [()]
        learner = GreedyTreeClassifier(max_leaf_nodes=self.n_regions, random_state=draw_seed(rng))
        tree = learner.fit(sample.matrix, sample.target).tree_

        def paths(node: int, members: np.ndarray) -> Iterator[tuple[int, Conditions]]:
            children = tree.children_left[node], tree.children_right[node]
            if children[0] < 0:
                yield len(members), ()
                return
            sides = sample.cut(members, tree.feature[node], tree.threshold[node])
            for child, (condition, side) in zip(children, sides, strict=True):
                yield from ((size, (condition, *rest)) for size, rest in paths(child, side))

        leaves = paths(0, np.arange(len(sample.target)))
        return [path for _, path in sorted(leaves, key=lambda leaf: -leaf[0])]
