"""Right for the right reasons (Ross et al. 2017): what the update ``penalty`` does to a network.

Features marked irrelevant are penalised by the squared gradient of the summed log-probabilities,
as in the paper. The reward for relevant features and the supervision of attention are additions.
Each step of training draws its own batch of marked rows, so that a few corrections weigh as much
among many labels as among few.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor

from xglkit._utils.errors import InputError, unknown
from xglkit._utils.randomness import at_most, generator
from xglkit.core.recipe import Recipe
from xglkit.core.state import State
from xglkit.data.base import Data
from xglkit.feedback.base import Feedback
from xglkit.feedback.features import Irrelevant, Relevant
from xglkit.models.pipelines import split, transform
from xglkit.neural.attribution import by_input, gradient, offsets
from xglkit.neural.guidance import guided
from xglkit.neural.layout import Mark, locate
from xglkit.neural.network import Loss, Network, log_odds
from xglkit.updates.editing import no_such_class, refuse_if_new

#: A cost for each row, from the network, a batch, the mask of its marked inputs and its classes.
Cost = Callable[[Network, Tensor, Tensor, Tensor], Tensor]
#: A mark, and the class that its features speak for, if any.
_Aimed = tuple[Mark, Any]

STRENGTH = 1.0
#: The log-odds that a relevant feature should be worth. There is no reward for more.
MARGIN = 2.0
#: How many unlabelled rows stand for "everywhere".
MOST_ROWS = 1000


def penalised(
    recipe: Recipe, feedback: Sequence[Feedback], state: State, strength: float | None
) -> Recipe:
    """Return a recipe with terms that penalise irrelevant features and reward relevant ones."""
    supervise = split(recipe.estimator)[1].supervise
    if supervise not in _COSTS:
        raise unknown("value of supervise", supervise, _COSTS)
    irrelevant = _irrelevant([each for each in feedback if isinstance(each, Irrelevant)], state)
    relevant: list[_Aimed] = []
    for item in (each for each in feedback if isinstance(each, Relevant)):
        # Otherwise a word that no labelled text has would be unknown to the network.
        if words := list(filter(state.data.is_word, item.features)):
            recipe = recipe.add(state.data.isolate(words), item.label)
        if item.label in np.unique(recipe.labels).tolist():
            relevant += _relevant(item, state)
        else:
            refuse_if_new(item, state, no_such_class(item.label, state))
    for costs in _COSTS[supervise]:
        for cost, marks in zip(costs, (irrelevant, relevant), strict=True):
            if marks:
                weight = STRENGTH if strength is None else strength
                recipe = guided(recipe, partial(_loss, cost, weight, state.data, marks))
    return recipe


def _irrelevant(feedback: list[Irrelevant], state: State) -> list[_Aimed]:
    features: defaultdict[int, set[str]] = defaultdict(set)
    for item in feedback:
        for name in item.features:
            for row in _rows_with(name, state) if item.row is None else [item.row]:
                features[row].add(name)
    return [(mark, None) for mark in features.items()]


def _relevant(item: Relevant, state: State) -> Iterator[_Aimed]:
    for name in item.features:
        # A word is evidence wherever no label says otherwise, a column only in the class's rows.
        assumed = item.label if state.data.is_word(name) else None
        for row in _rows_with(name, state):
            if state.labels.get(row, assumed) == item.label:
                yield (row, [name]), item.label


def _rows_with(feature: str, state: State) -> list[int]:
    """Return the labelled rows that have a feature, and a sample of the others that do."""
    data = state.data
    has = data.amounts(feature) > 0 if data.is_word(feature) else np.ones(len(data), dtype=bool)
    others = np.flatnonzero(has & state.is_unlabelled)
    sample = at_most(MOST_ROWS, others, generator(state.history.start.seed, "penalty"))
    return [*(row for row in state.labels if has[row]), *sample.tolist()]


def _loss(
    cost: Cost,
    strength: float,
    data: Data,
    aimed: list[_Aimed],
    model: Any,
    network: Network,
    classes: list[Any],
) -> Loss:
    marks, labels = zip(*aimed, strict=True)
    masks = locate(data, model, network, marks)
    held = np.flatnonzero(masks.sum(axis=1))  # a word may lie beyond max_length
    rows, places = np.unique([row for row, _ in marks], return_inverse=True)
    inputs = network.reader.read(transform(split(model)[0], data.take(rows)))
    columns = [0 if label is None else classes.index(label) for label in labels]
    targets = torch.as_tensor(columns, device=network.device)

    def loss(rng: Generator, size: int) -> Tensor:
        if not len(at := at_most(size, held, rng)):
            return torch.zeros((), device=network.device)
        batch = network.batch(inputs[places[at]])
        mask = torch.as_tensor(masks[at].toarray()[:, : batch[0].numel()], device=network.device)
        return strength * cost(network, batch, mask, targets[at]).mean()

    return loss


def _steepness(network: Network, batch: Tensor, mask: Tensor, classes: Tensor) -> Tensor:
    points = network.points(batch)
    scores = network.logits(batch, points).log_softmax(dim=1)
    slopes = gradient(network, scores, points, trainable=True)
    return (by_input(network, slopes**2) * mask).sum(dim=1)


def _shortfall(network: Network, batch: Tensor, mask: Tensor, classes: Tensor) -> Tensor:
    points = network.points(batch)
    scores = log_odds(network.logits(batch, points)).gather(1, classes[:, None])
    slopes = gradient(network, scores, points, trainable=True)
    worth = (by_input(network, slopes * offsets(network, points)) * mask).sum(dim=1)
    return (MARGIN - worth).relu() ** 2


def _attended(network: Network, batch: Tensor, mask: Tensor, classes: Tensor) -> Tensor:
    method = getattr(network.module, "attention", None)
    is_method = callable(method) and not isinstance(method, torch.nn.Module)
    weights = method(batch) if method and is_method and batch.ndim == 2 else None
    if not isinstance(weights, Tensor) or weights.shape != batch.shape:
        raise InputError(
            f"{network.name} exposes no attention to supervise. Give it a method attention(batch) "
            "that returns a weight for each token or column, or use supervise='gradients'."
        )
    return (weights * mask).sum(dim=1)


def _overlooked(network: Network, batch: Tensor, mask: Tensor, classes: Tensor) -> Tensor:
    return 1 - _attended(network, batch, mask, classes)


_GRADIENTS, _ATTENTION = (_steepness, _shortfall), (_attended, _overlooked)
_COSTS: dict[str, list[tuple[Cost, Cost]]] = {
    "gradients": [_GRADIENTS],
    "attention": [_ATTENTION],
    "both": [_GRADIENTS, _ATTENTION],
}
