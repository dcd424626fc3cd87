"""The loops that a capable user would glue together from the stock parts.

Each is a generator that takes one turn a step. Whatever can be worked out once, such as an
encoding or a matrix of distances, is worked out before the first.
"""

import re

import kmedoids
import numpy as np
from imodels import GreedyRuleListClassifier, GreedyTreeClassifier
from lime.lime_text import LimeTextExplainer
from modAL.uncertainty import uncertainty_sampling
from scipy.special import softmax
from skactiveml.classifier import SklearnClassifier
from skactiveml.pool import UncertaintySampling
from sklearn.base import clone
from sklearn.metrics import euclidean_distances


def caipi(texts, y, estimator, start, relevant, n_features):
    """Label the least certain text, and add five copies without the wrongly cited words."""
    explainer, pool = LimeTextExplainer(random_state=0), np.setdiff1d(np.arange(len(y)), start)
    examples, labels = list(texts[start]), list(y[start])
    model = clone(estimator).fit(examples, labels)
    while True:
        yield
        row = pool[uncertainty_sampling(model, texts[pool])[0][0]]
        column = model.predict_proba([texts[row]]).argmax()
        found = explainer.explain_instance(
            texts[row], model.predict_proba, [column], None, n_features
        )
        wrong = [word for word, _ in found.as_list(column) if word.lower() not in relevant]
        new = [texts[row]]
        if wrong and model.classes_[column] == y[row]:
            new += [re.sub(rf"\b({'|'.join(map(re.escape, wrong))})\b", " ", texts[row])] * 5
        examples, labels, pool = examples + new, labels + [y[row]] * len(new), pool[pool != row]
        model = clone(estimator).fit(examples, labels)


def uncertainty(X, y, estimator, start):
    """Label the least certain row, as scikit-activeml's own examples do."""
    known = np.full(len(y), np.nan)
    known[start] = y[start]
    model, strategy = SklearnClassifier(estimator, classes=np.unique(y)), UncertaintySampling()
    while True:
        yield
        [row] = strategy.query(X, known, model)  # fits the model
        known[row] = y[row]


def xgl(Z, y, estimator, start, regions, theta=1.0):
    """Draw a region by its mistakes and label its most typical one. Yield the model and regions.

    `regions` takes the pool's predictions, and returns each row's region and how atypical it is.
    """
    rng, known = np.random.default_rng(0), np.isin(np.arange(len(y)), start)
    while True:
        model = clone(estimator).fit(Z[known], y[known])
        predicted = model.predict(Z)
        region, distance = regions(predicted, np.where(known, y, predicted))
        yield model, predicted, region
        wrong = (predicted != y) & ~known
        if wrong.any():
            names, counts = np.unique(region[wrong], return_counts=True)
            rows = np.flatnonzero(wrong & (region == rng.choice(names, p=softmax(theta * counts))))
            known[rows[distance[rows].argmin()]] = True
        else:
            known[rng.choice(np.flatnonzero(~known))] = True


def tree_regions(Z, n_regions):
    """Return the function that cuts the pool by an imodels tree."""

    def regions(predicted, labels):
        tree = GreedyTreeClassifier(max_leaf_nodes=n_regions, random_state=0).fit(Z, predicted)
        return _with_distances(Z, tree.apply(Z))

    return regions


def rule_regions(Z, n_regions):
    """Return the function that cuts the pool by an imodels rule list."""

    def regions(predicted, labels):
        rules = GreedyRuleListClassifier(max_depth=n_regions - 1).fit(Z, predicted).rules_
        region = np.full(len(Z), len(rules))
        for number, rule in reversed(list(enumerate(rules))):
            if "cutoff" in rule:
                region[(Z[:, rule["index_col"]] >= rule["cutoff"]) != rule["flip"]] = number
        return _with_distances(Z, region)

    return regions


class MedoidRegions:
    """FasterPAM on all rows, with the label as one more feature, started from the last medoids."""

    def __init__(self, Z, n_regions):
        self.squared = euclidean_distances(Z.astype(np.float32), squared=True)
        self.gap, self.medoids = 2 * self.squared.max(), n_regions

    def __call__(self, predicted, labels):
        D = np.sqrt(self.squared + self.gap * (labels[:, None] != labels))
        seed = None if np.ndim(self.medoids) else 0
        found = kmedoids.fasterpam(D, self.medoids, random_state=seed, n_cpu=1)
        self.medoids, region = found.medoids, found.labels.astype(int)
        return region, D[np.arange(len(D)), self.medoids.astype(int)[region]]


def _with_distances(Z, region):
    distance = np.empty(len(Z))
    for rows in (np.flatnonzero(region == each) for each in np.unique(region)):
        distance[rows] = np.square(Z[rows] - Z[rows].mean(axis=0)).sum(axis=1)
    return region, distance
