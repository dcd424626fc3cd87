"""Scoring a text's neighbours without writing them out, for models that only count words."""

from typing import Any

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer, TfidfVectorizer
from sklearn.frozen import FrozenEstimator

from xglkit.core.data import Neighbours
from xglkit.core.inputs import Inputs
from xglkit.core.models import probabilities, split, transform
from xglkit.data.words import Document, erase_words, is_unspaced, terms

N_CHECKED = 8


def score_in_vector_space(model: Any, text: str, neighbours: Neighbours) -> np.ndarray | None:
    """Return the neighbours' class probabilities, or None if the model needs real texts."""
    steps, final = split(model)
    steps = [step.estimator if isinstance(step, FrozenEstimator) else step for step in steps]
    by_word: Any = Document(text).occurrences()
    checked = neighbours.inputs(slice(N_CHECKED))
    if steps and getattr(getattr(steps[0], "func", None), "func", None) is erase_words:
        eraser = steps.pop(0)
        by_word, checked = eraser.transform(by_word), eraser.transform(checked)
    if not steps or not _counts_single_words(steps[0], text):
        return None

    vectoriser, *rest = steps
    # The counts of a text are the sum of the counts of the words that it keeps.
    counts = CountVectorizer.transform(vectoriser, by_word)
    X = _weigh(vectoriser, sparse.csr_matrix(neighbours.kept, dtype=counts.dtype) @ counts)
    # A token pattern may cut the text elsewhere than between its words.
    if abs(X[:N_CHECKED] - vectoriser.transform(checked)).max() > 1e-6:
        return None
    return probabilities(final, transform(rest, X))


def _counts_single_words(step: Any, text: str) -> bool:
    if type(step) not in (CountVectorizer, TfidfVectorizer):
        return False
    if step.analyzer is terms:
        return not is_unspaced(text)
    plain = step.preprocessor is None and step.tokenizer is None
    return plain and step.analyzer == "word" and tuple(step.ngram_range) == (1, 1)


def _weigh(vectoriser: CountVectorizer, counts: Inputs) -> Inputs:
    if vectoriser.binary:
        counts.data[:] = 1
    if not isinstance(vectoriser, TfidfVectorizer):
        return counts
    weigher = TfidfTransformer(
        norm=vectoriser.norm, use_idf=vectoriser.use_idf, sublinear_tf=vectoriser.sublinear_tf
    ).fit(counts[:1])
    if vectoriser.use_idf:
        weigher.idf_ = vectoriser.idf_
    return weigher.transform(counts, copy=False)
