"""Scoring a text's neighbours without writing them out, for models that only count words."""

from typing import Any

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.frozen import FrozenEstimator

from xglkit._utils.inputs import Inputs
from xglkit.data.features import CELLS_AT_ONCE, Neighbours
from xglkit.data.text.words import Document, erase_words, is_unspaced, terms, words
from xglkit.models.pipelines import split, transform
from xglkit.models.scores import probabilities
from xglkit.models.transform_cache import is_stock_vectoriser, weighed

N_CHECKED = 8


def score_in_vector_space(model: Any, text: str, neighbours: Neighbours) -> np.ndarray | None:
    """Return the neighbours' class probabilities, or None if the model needs real texts."""
    steps, final = split(model)
    steps = [step.estimator if isinstance(step, FrozenEstimator) else step for step in steps]
    by_word: Any = Document(text).occurrences()
    checked = neighbours.inputs(slice(N_CHECKED))
    if steps and getattr(getattr(steps[0], "func", None), "func", None) is erase_words:
        eraser = steps.pop(0)
        if any(words(each) != [each] for each in eraser.func.keywords["erased"]):
            return None
        by_word, checked = eraser.transform(by_word), eraser.transform(checked)
    if not steps or not _counts_single_words(steps[0], text):
        return None

    vectoriser, *rest = steps
    counts = CountVectorizer.transform(vectoriser, [*by_word, *checked])
    counts, expected = counts[: len(by_word)], counts[len(by_word) :]

    def counted(kept: np.ndarray) -> Inputs:
        # The counts of a text are the sum of the counts of the words that it keeps.
        return sparse.csr_matrix(kept, dtype=counts.dtype) @ counts

    # A token pattern may cut the text elsewhere than between its words.
    found = counted(neighbours.kept[:N_CHECKED])
    if ((found.sign() if vectoriser.binary else found) != expected).nnz:
        return None
    chunks = np.array_split(neighbours.kept, neighbours.kept.size // CELLS_AT_ONCE + 1)
    inputs = (transform(rest, weighed(vectoriser, counted(kept))) for kept in chunks)
    return np.vstack([probabilities(final, X) for X in inputs])


def _counts_single_words(step: Any, text: str) -> bool:
    if not is_stock_vectoriser(step):
        return False
    if step.analyzer is terms:
        return not is_unspaced(text)
    plain = step.preprocessor is None and step.tokenizer is None
    return plain and step.analyzer == "word" and tuple(step.ngram_range) == (1, 1)
