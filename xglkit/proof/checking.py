"""Saved feedback as a test of any model."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from xglkit.core import models
from xglkit.core.advice import ConstrainSign, SameMeaning, ScaleWeight, ShiftWeight
from xglkit.core.errors import InputError, check_number
from xglkit.core.feedback import Feedback, Irrelevant, Label, Relevant, RuleLabel
from xglkit.core.history import History, Started
from xglkit.core.randomness import at_most, generator
from xglkit.core.state import State
from xglkit.core.wording import in_words
from xglkit.proof.dependence import dependence, rows_to_try
from xglkit.proof.saved import Saved, saved_turns
from xglkit.session import Session


class Check(NamedTuple):
    """One claim of the feedback, the share of trials that go against it, and the most allowed."""

    claim: str
    against: float
    allowed: float

    @property
    def passed(self) -> bool:
        """Whether the model respects the claim."""
        return self.against <= self.allowed


@dataclass(frozen=True)
class Checks:
    """Whether a model respects saved feedback. It is true if every check passed.

    Attributes
    ----------
    results : list of Check
        Each has ``claim``, ``against``, ``allowed`` and ``passed``.
    unchecked : list of str
        Feedback that says how to train and makes no claim about predictions, such as a rating.
    """

    results: list[Check]
    unchecked: list[str]

    def __bool__(self) -> bool:
        return all(each.passed for each in self.results)

    def __str__(self) -> str:
        lines = [
            f"{'ok  ' if each.passed else 'FAIL'}  {each.claim} "
            f"({each.against:.1%} against, {each.allowed:.0%} allowed)"
            for each in sorted(self.results, key=lambda each: not each.passed)
        ]
        lines += [f"--    {claim} (cannot be checked)" for claim in self.unchecked]
        n_passed = sum(each.passed for each in self.results)
        return "\n".join([*lines, f"{n_passed} of {len(self.results)} checks passed."])


def check(
    saved: Saved,
    model: Any,
    X: Any,
    *,
    tolerance: float = 0.01,
    row_tolerance: float = 0.2,
    rows: bool = True,
) -> Checks:
    """Test whether a trained model respects saved feedback, without training it.

    Parameters
    ----------
    saved : Session, str or path
        A session, a session file, or the ``feedback.jsonl`` of an export.
    model : fitted classifier
    X : any input of a session
        The rows to try it on.
    tolerance : float, default=0.01
        The share of rows that may go against a claim about a feature: that it is irrelevant
        everywhere, counts for a class, has a sign, or means the same as another.
    row_tolerance : float, default=0.2
        The same for the labels taken together, for the marks on single rows taken together, and
        for each labelled rule. A good model does not fit every label.
    rows : bool, default=True
        As in `replay`.

    Returns
    -------
    Checks

    Examples
    --------
    >>> import xglkit as xk
    >>> X = ["good, by ann", "bad, by bob", "by ann", "by bob"]
    >>> session = xk.Session(X, labels=["yes", "no", None, None])
    >>> buggy, _ = session.model, session.tell(xk.Irrelevant(["ann", "bob"]))
    >>> bool(check(session, buggy, X)), bool(check(session, session.model, X))
    (False, True)
    """
    if not models.is_fitted(model):
        raise InputError("The model is not trained. To train it with the feedback, use `replay`.")
    strict, loose = (
        check_number("tolerance", tolerance),
        check_number("row_tolerance", row_tolerance),
    )
    state = Session(X, model).state
    turns = tuple(saved_turns(saved, state, rows))
    history = History(Started(0, (), {}, len(state.data), ""), turns)
    tried = rows_to_try(state, len(history.ignored))
    results, unchecked, in_rows = [], [], []
    for item in dict.fromkeys(item for item in history.feedback if item.teaches):
        if isinstance(item, Irrelevant) and item.row is not None:
            at = np.array([item.row])
            in_rows += [dependence(state, name, at).changed for name in item.features]
        elif isinstance(item, RuleLabel):
            selected = state.data.select(item.rule)
            selected[list(history.labels)] = False
            wrong = state.predictions[selected] != item.label
            results.append(Check(in_words(item), float(wrong.sum() / max(len(wrong), 1)), loose))
        elif not isinstance(item, Label):
            claims = _tried(state, item, tried)
            found = [Check(in_words(part), share, strict) for part, share in claims]
            results += found
            unchecked += [] if found else [in_words(item)]
    if history.labels:
        wrong = np.array([state.predictions[row] != each for row, each in history.labels.items()])
        results.append(Check(f"{len(wrong):,} labels", float(wrong.mean()), loose))
    if in_rows:
        claim = f"{len(in_rows):,} features irrelevant in single rows"
        results.append(Check(claim, float(np.mean(in_rows)), loose))
    if not results:
        raise InputError("There is nothing to check: no feedback makes a claim on predictions.")
    return Checks(results, unchecked)


def _tried(state: State, item: Feedback, rows: np.ndarray) -> Iterator[tuple[Feedback, float]]:
    """Yield each claim about features in an item, with the share of rows that go against it."""
    match item:
        case Irrelevant(features):
            for name in features:
                yield Irrelevant(name), dependence(state, name, rows).changed
        case ScaleWeight(feature, 0):
            yield item, dependence(state, feature, rows).changed
        case Relevant(features, label):
            for name in features:
                yield Relevant(name, label), float(np.mean(_gains(state, name, None, label) <= 0))
        case ShiftWeight(feature, label, by, level) if by > 0:
            yield item, float(np.mean(_gains(state, feature, level, label) <= 0))
        case ConstrainSign(feature, label, sign, level):
            yield item, float(np.mean(sign * _gains(state, feature, level, label) < -1e-9))
        case SameMeaning(word, replacement, True):
            at, reworded = state.data.reworded(state.data.X, word, replacement)
            flips = state.model.predict(reworded) != state.predictions[at] if len(at) else [0]
            yield item, float(np.mean(flips))


def _gains(state: State, feature: str, level: str | None, label: Any) -> np.ndarray:
    """Return how far a class's lead grows with more of a feature, in some rows."""
    data, rng, classes = state.data, generator(0, "gains"), list(state.model.classes_)
    if label not in classes:
        raise InputError(f"The feedback names the class {label!r}, and the model has {classes}.")
    if data.is_word(feature):
        # Beside other words, a new one dilutes them, which would pass for its own effect.
        alone = data.isolate([feature])
        more, less, signs = alone, data.erase([feature], alone), np.ones(1)
    else:
        amounts = data.amounts(feature, level)
        rows = at_most(1000, np.flatnonzero(~np.isnan(amounts)), rng)
        donors = rng.permutation(rows)
        is_apart = amounts[donors] != amounts[rows]
        rows, donors = rows[is_apart], donors[is_apart]
        more, less = data.alter(rows, [feature], donors[:, None]), data.take(rows)
        signs = np.sign(amounts[donors] - amounts[rows])
    gains = models.log_odds(state.model, more) - models.log_odds(state.model, less)
    return signs * gains[:, classes.index(label)]
