"""Saved feedback as a test of any model."""

from dataclasses import dataclass, field
from itertools import starmap
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from xglkit import models
from xglkit._utils.errors import InputError, PluginError, check_number
from xglkit.feedback.labels import Label
from xglkit.feedback.probe import Claim, Probe
from xglkit.feedback.tally import Tally
from xglkit.io.data_file import DataFile
from xglkit.session import Session
from xglkit.verification.saved import Saved, saved_feedback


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
    undeclared : list of str
        Feedback whose class has no `Feedback.claims`. Nothing shows that the model respects it, so
        the checks do not pass.
    """

    results: list[Check]
    unchecked: list[str]
    undeclared: list[str] = field(default_factory=list)

    def __bool__(self) -> bool:
        return all(each.passed for each in self.results) and not self.undeclared

    def __str__(self) -> str:
        lines = [
            f"{'ok  ' if each.passed else 'FAIL'}  {each.claim} "
            f"({each.against:.1%} against, {each.allowed:.0%} allowed)"
            for each in sorted(self.results, key=lambda each: not each.passed)
        ]
        lines += [f"--    {claim} (cannot be checked)" for claim in self.unchecked]
        lines += [f"FAIL  {each} (its class needs a method `claims`)" for each in self.undeclared]
        n_checks = len(self.results) + len(self.undeclared)
        n_passed = sum(each.passed for each in self.results)
        return "\n".join([*lines, f"{n_passed} of {n_checks} checks passed."])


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
    return check_on(saved, model, X, None, tolerance, row_tolerance, rows)


def check_on(
    saved: Saved,
    model: Any,
    X: Any,
    file: DataFile | None,
    tolerance: float,
    row_tolerance: float,
    rows: bool,
) -> Checks:
    """Do as `check`. If `X` was read from a file, the feedback's rows are looked for in that."""
    if not models.is_fitted(model):
        raise InputError("The model is not trained. To train it with the feedback, use `replay`.")
    strict = check_number("tolerance", tolerance)
    loose = check_number("row_tolerance", row_tolerance)
    session = Session(X, model)
    renamings, feedback = saved_feedback(saved, session.state, rows, file)
    for each in renamings:
        session.tell(each.item)
    state, tally = session.state, Tally({}, (), {}, feedback)
    labels, classes = tally.labels, {*tally.classes, *tally.labels.values()}
    probe = Probe(state.data, state.model, len(tally.ignored), labels, classes)
    # Of the labels, only the one that wins each row counts. The rest go by their
    # spelling, since an item may have no hash.
    others = {repr(e.item): e.item for e in tally.entries if not isinstance(e.item, Label)}
    results, unchecked, undeclared = [], [], []
    pooled: dict[tuple[str, float], list[float]] = {}
    for item in [*starmap(Label, labels.items()), *filter(lambda e: e.teaches, others.values())]:
        if (claims := item.claims(probe)) is None:
            undeclared.append(item.describe())
            continue
        unchecked += [] if (claims := list(claims)) else [item.describe()]
        for claim in claims:
            if not isinstance(claim, Claim) or not isinstance(claim.against, Real | np.bool_):
                name = type(item).__name__
                raise PluginError(f"{name}.claims must yield Claim(text, share); got {claim!r}.")
            allowed = loose if claim.of_rows else strict
            if claim.pooled:
                pooled.setdefault((claim.text, allowed), []).append(claim.against)
            else:
                results.append(Check(claim.text, float(claim.against), allowed))
    for (text, allowed), shares in pooled.items():
        results.append(Check(f"{len(shares):,} {text}", float(np.mean(shares)), allowed))
    if not results and not undeclared:
        raise InputError("There is nothing to check: no feedback makes a claim on predictions.")
    return Checks(results, unchecked, undeclared)
