"""Global explanations from a sum of small trees."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from xglkit._utils.randomness import at_most, seeded_globally
from xglkit.explainers.surrogate import Leaf, Sample
from xglkit.explainers.tree import Tree

#: What FIGS is fitted to. It refits a stump for every leaf at every step, so it is slow.
MOST_FIGS_ROWS, MOST_FIGS_AXES = 2000, 30


class _Cell(NamedTuple):
    """A region in the making, and the node that it has reached in each tree."""

    leaf: Leaf
    nodes: tuple[Any, ...]


class Figs(Tree):
    """Explain the model by imodels' FIGS, fitted to its predictions (Tan et al. 2022).

    FIGS grows several small trees whose scores add up, which suits a model in which features act
    separately, as in a linear one. A row then lies in a leaf of every tree. So the trees are laid
    over each other, the most telling cut first, until there are enough regions.

    Parameters
    ----------
    n_regions : int, default=10
        The most regions.
    steadiness : float, default=0.06
        As in `Tree`.

    Examples
    --------
    >>> import pandas as pd
    >>> import xglkit as xk
    >>> X = pd.DataFrame({"age": [20, 30, 40, 50, 60, 70]})
    >>> session = xk.Session(X, labels={0: "young", 5: "old"})
    >>> [(str(region.rule), region.prediction) for region in session.explain("figs")]
    [('age <= 40', 'young'), ('age > 40', 'old')]
    """

    title = "Exact rules: a sum of trees"

    def learn(self, sample: Sample, rng: Generator) -> list[Leaf]:
        everything: Leaf = ((), np.arange(len(sample.target)))
        if self.n_regions == 1 or not sample.matrix.size or not sample.target.any():
            return [everything]
        columns = sample.most_separating(MOST_FIGS_AXES)
        cells = [_Cell(everything, self._trees(sample, columns, rng))]
        while len(cells) < self.n_regions:
            cuts = [
                (*cut, at) for at, cell in enumerate(cells) for cut in _cuts(cell, sample, columns)
            ]
            if not cuts:
                break
            _, halves, at = max(cuts, key=lambda cut: cut[0])
            cells[at : at + 1] = halves
        return sorted((cell.leaf for cell in cells), key=lambda leaf: -len(leaf[1]))

    def _trees(self, sample: Sample, columns: np.ndarray, rng: Generator) -> tuple[Any, ...]:
        from imodels import FIGSClassifier  # slow to import

        # Some rows of every class, or a rare one might have no rule.
        by_class = (np.flatnonzero(sample.target == each)[:10] for each in np.unique(sample.target))
        some = at_most(MOST_FIGS_ROWS, np.arange(len(sample.target)), rng)
        rows = np.unique(np.concatenate([some, *by_class]))
        learner = FIGSClassifier(max_rules=self.n_regions - 1, min_impurity_decrease=1e-6)
        with seeded_globally(rng):  # its stumps break ties at random and take no seed
            return tuple(learner.fit(sample.matrix[rows][:, columns], sample.target[rows]).trees_)


def _cuts(cell: _Cell, sample: Sample, columns: np.ndarray) -> Iterator[tuple[float, list[_Cell]]]:
    """Yield the halves of a cell by the next cut of each tree, with the fall in Gini impurity."""
    conditions, members = cell.leaf
    if len(np.unique(sample.target[members])) < 2:
        return
    for i, node in enumerate(cell.nodes):
        while node.left is not None:
            is_low = sample.matrix[members, columns[node.feature]] <= node.threshold
            if is_low.any() and not is_low.all():
                break
            node = node.left if is_low.all() else node.right  # other cuts have settled this one
        else:
            continue
        sides = sample.cut(members, columns[node.feature], node.threshold)
        halves = [
            _Cell(((*conditions, condition), side), (*cell.nodes[:i], child, *cell.nodes[i + 1 :]))
            for child, (condition, side) in zip((node.left, node.right), sides, strict=True)
        ]
        yield sum(sample.purity(side) for _, side in sides) - sample.purity(members), halves
