"""The attribution and interaction losses of a reasoning rule."""

from itertools import combinations
from typing import Any

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor

from xglkit.core.models import split, transform
from xglkit.core.randomness import at_most
from xglkit.data.words import erase_words
from xglkit.neural.classifier import Loss
from xglkit.neural.feedback import ReasoningRule
from xglkit.neural.matching import Binding
from xglkit.neural.network import Network, log_odds
from xglkit.neural.penalty import MARGIN


def rule_loss(
    rule: ReasoningRule,
    texts: list[tuple[str, Binding]],
    strength: float,
    model: Any,
    network: Network,
    classes: list[Any],
) -> Loss:
    """Return the term of the loss that holds a network to a rule in the texts that it matches."""
    terms = rule.increase + rule.decrease
    # An attribution is f(text) - f(text less the word). An interaction is how much the attribution
    # of one word changes without the other. Both are sums over removals, with alternating signs.
    removals = list(dict.fromkeys(removal for term in terms for removal in _subsets(term)))
    signs = [[(-1.0) ** len(each) * (each <= set(term)) for each in removals] for term in terms]
    varied = [
        erase_words([text], {binding[word] for word in removal})
        for text, binding in texts
        for removal in removals
    ]
    inputs = network.reader.read(transform(split(model)[0], np.concatenate(varied)))
    positions = np.arange(len(varied)).reshape(len(texts), len(removals))
    columns = slice(None) if rule.label is None else [classes.index(rule.label)]
    combine, n_increased = torch.tensor(signs, device=network.device), len(rule.increase)

    def loss(rng: Generator, size: int) -> Tensor:
        at = at_most(max(size // len(removals), 1), positions, rng)
        odds = log_odds(network.logits(network.batch(inputs[at.ravel()])))[:, columns]
        scores = combine @ odds.reshape(*at.shape, -1)  # (texts, terms, classes)
        misses = torch.cat([(MARGIN - scores[:, :n_increased]).relu(), scores[:, n_increased:]], 1)
        return strength * (misses**2).sum(dim=1).mean()

    return loss


def _subsets(term: tuple[str, ...]) -> list[frozenset[str]]:
    return [frozenset(each) for n in range(len(term) + 1) for each in combinations(term, n)]
