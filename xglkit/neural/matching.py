"""Finding the texts that a reasoning rule applies to."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from xglkit.data import Text
from xglkit.data.text.words import words

#: For each word of a rule, the word of a text that it matched.
Binding = dict[str, str]


def similar_words(
    data: Text, wanted: list[str], embedder: Any, least: float
) -> dict[str, set[str]]:
    """Return the words of the pool whose cosine with each of these words reaches a bound."""
    vocabulary = data.vector_features()
    vectors = np.asarray(embedder.transform([*wanted, *vocabulary]), dtype=float)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-12)
    cosines = vectors[: len(wanted)] @ vectors[len(wanted) :].T
    return {
        word: set(vocabulary[(near >= least) | (vocabulary == word)].tolist())
        for word, near in zip(wanted, cosines, strict=True)
    }


def matches(
    data: Text, accepted: Mapping[str, set[str]], within: int
) -> Iterator[tuple[int, Binding]]:
    """Yield each row that holds an accepted word for each word of a rule, near enough together."""
    held = np.ones(len(data), dtype=bool)
    for options in accepted.values():
        held &= data.having_any(options)
    anywhere = set().union(*accepted.values())
    for row in np.flatnonzero(held).tolist():
        text = words(data.X[row])
        windows = (text[i : i + within + 2] for i, word in enumerate(text) if word in anywhere)
        if binding := next(filter(None, (_bind(window, accepted) for window in windows)), None):
            yield row, binding


def _bind(window: list[str], accepted: Mapping[str, set[str]]) -> Binding | None:
    """Give each word of a rule its own word of the window, itself where that is there."""
    binding = {word: word for word in accepted if word in window}
    for word, options in accepted.items():
        if word not in binding:
            free = [each for each in window if each in options and each not in binding.values()]
            if not free:
                return None
            binding[word] = free[0]
    return binding
