"""A model before and after its feedback, on held-out rows."""

from dataclasses import dataclass, field, replace
from html import escape
from os import PathLike
from pathlib import Path
from textwrap import shorten
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import binomtest
from sklearn.metrics import f1_score

from xglkit._utils import html
from xglkit._utils.errors import InputError
from xglkit._utils.files import check_not_input, mode_like, write_whole
from xglkit._utils.labels import true_labels
from xglkit._utils.plugins import resolve
from xglkit._utils.printing import titled_tables
from xglkit.core.interfaces import Explainer
from xglkit.core.state import State
from xglkit.data.base import Data
from xglkit.feedback.base import applies
from xglkit.feedback.features import Irrelevant
from xglkit.feedback.probe import Probe
from xglkit.session import Session

MOST_LISTED = 20


@dataclass(frozen=True, eq=False)
class FixReport:
    """What feedback did to a model. ``str()`` gives its tables, and a notebook shows it whole.

    Attributes
    ----------
    scores : DataFrame
        Accuracy, macro F1 and each class's recall, with the columns ``before`` and ``after``.
    regions : DataFrame
        The number of ``rows`` in each region, and the accuracy ``before`` and ``after``.
    fixed, broken : ndarray of int
        The held-out rows that are newly right, and newly wrong.
    p_value : float
        The chance of so uneven a split between those two if the models were equally good.
    dependence : DataFrame
        For each rejected feature, the share of predictions that it can change ``before`` and
        ``after``, and how far it moves a probability on average (``moved_before`` and
        ``moved_after``). A word is both added and removed.
    feedback, contradictions : list of str
    """

    scores: pd.DataFrame
    regions: pd.DataFrame
    fixed: np.ndarray
    broken: np.ndarray
    p_value: float
    dependence: pd.DataFrame
    feedback: list[str]
    contradictions: list[str]
    _examples: dict[str, str] = field(repr=False)
    _inputs: list[Path] = field(repr=False)

    @property
    def summary(self) -> str:
        """The result in a sentence."""
        before, after = self.scores.loc["accuracy"]
        return (
            f"Accuracy went from {before:.1%} to {after:.1%} on {self.regions['rows'].sum():,} "
            f"held-out rows: {len(self.fixed):,} are newly right and {len(self.broken):,} newly "
            f"wrong (p = {self.p_value:.2g}, McNemar's exact test)."
        )

    def to_html(self, path: str | PathLike[str] | None = None) -> str:
        """Return the report as HTML that needs no other file, and write it if given a path."""
        document = html.document("Before and after the feedback", self._repr_html_())
        if path is not None:
            check_not_input(Path(path), *self._inputs)
            write_whole(Path(path), document, mode_like(self._inputs))
        return document

    def __str__(self) -> str:
        return "\n\n".join([self.summary, *self.contradictions, titled_tables(self._tables())])

    def __repr__(self) -> str:
        return f"<FixReport: {self.summary}>"

    def _repr_html_(self) -> str:
        def bullets(lines: list[str]) -> str:
            more = [f"and {len(lines) - 200:,} more"] * (len(lines) > 200)
            return "".join(f"<li>{html.text(line)}</li>" for line in [*lines[:200], *more])

        lists = {"Conflicting feedback": self.contradictions, "Feedback": self.feedback}
        blocks = {
            **{
                title: html.table(
                    ["", *table.columns], (map(html.text, line) for line in table.itertuples())
                )
                for title, table in self._tables().items()
            },
            **self._examples,
            **{title: f"<ul>{bullets(lines)}</ul>" for title, lines in lists.items() if lines},
        }
        sections = (f"<h3>{escape(title)}</h3><div>{body}</div>" for title, body in blocks.items())
        return f"<p>{html.text(self.summary)}</p>{''.join(sections)}"

    def _tables(self) -> dict[str, pd.DataFrame]:
        tables = {
            "Scores": self.scores,
            "Accuracy by region": self.regions,
            "Share of predictions that a rejected feature can change": self.dependence,
        }
        return {
            title: table.map(lambda value: f"{value:.3f}" if isinstance(value, float) else value)
            for title, table in tables.items()
            if len(table)
        }


def report(session: Session, X: Any, y: Any, *, explainer: str | Explainer = "tree") -> FixReport:
    """Compare a session's model with the one that it started from, on rows that neither has seen.

    Parameters
    ----------
    session : Session
        It must have started with a model: a trained estimator, or labels of two classes.
    X, y : array-like
        Held-out rows, in the form of the pool, and their true labels.
    explainer : str or Explainer, default="tree"
        The global explainer whose regions, of the starting model, the rows are broken down by.

    Returns
    -------
    FixReport

    Examples
    --------
    >>> import xglkit as xk
    >>> session = xk.Session(["good, by ann", "bad, by bob"], labels=["yes", "no"])
    >>> _ = session.tell(xk.Irrelevant(["ann", "bob"]))
    >>> report(session, ["good, by bob, bob"], ["yes"]).fixed.tolist()
    [0]
    """
    session.refresh()
    if session.first_state.model is None or session.model is None:
        raise InputError(
            "There is no model to compare with. Start the session with a trained estimator, or "
            "with labels of two classes."
        )
    test, history = session.state.data.like(X), session.state.history
    before, after = session.first_state.on(test), session.state.on(test)
    truth = true_labels(y, len(test))
    # Held-out labels and the first model may still have the names from before any renaming.
    truth, was = (
        np.array([each if each in history.classes else history.present_name(each) for each in old])
        for old in (truth.tolist(), before.predictions.tolist())
    )
    if not set(truth.tolist()) & set(session.state.classes):
        raise InputError(
            f"None of the labels, such as {truth[0].item()!r}, is among the model's classes, "
            f"{list(session.state.classes)}. Spell them in the same way."
        )
    predicted = {"before": was, "after": after.predictions}
    right = pd.DataFrame({when: each == truth for when, each in predicted.items()})
    fixed, broken = (np.flatnonzero(right[a] & ~right[b]) for a, b in _BOTH_WAYS)
    # What was rejected may be private, such as an address, so no region or example shows it.
    rejected = session.state.ignored
    unciting = replace(before, erased=before.erased | rejected)
    regions = resolve(explainer, Explainer).explain(unciting, None, session.rng("report"))
    n_changed = len(fixed) + len(broken)
    return FixReport(
        scores=pd.DataFrame({when: _scores(truth, each) for when, each in predicted.items()}),
        regions=pd.DataFrame(
            [{"rows": len(each.rows), **right.iloc[each.rows].mean()} for each in regions],
            index=[each.title for each in regions],
        ),
        fixed=fixed,
        broken=broken,
        p_value=float(binomtest(len(fixed), n_changed).pvalue) if n_changed else 1.0,
        dependence=_dependence(before, after),
        feedback=[item.describe() for item in history.feedback if item.teaches],
        contradictions=list(map(str, session.contradictions)),
        _examples={
            f"{title} ({len(rows):,})": _listing(test, rejected, rows, truth, *predicted.values())
            for title, rows in (("Newly wrong", broken), ("Newly right", fixed))
            if len(rows)
        },
        _inputs=session.files,
    )


_BOTH_WAYS = (("after", "before"), ("before", "after"))


def _scores(truth: np.ndarray, predicted: np.ndarray) -> dict[str, float]:
    right = predicted == truth
    return {
        "accuracy": right.mean(),
        "macro F1": f1_score(truth, predicted, average="macro", zero_division=0),
        **{f"recall of {label}": right[truth == label].mean() for label in np.unique(truth)},
    }


def _dependence(before: State, after: State) -> pd.DataFrame:
    named = dict.fromkeys(name for item in after.feedback for name in item.rejected_features)
    named = named if after.data.supports("alter") else {}
    # A superpixel exists only in the image in which it was marked.
    rejected = [n for n in named if after.data.is_word(n) or applies(Irrelevant(n), after.data)]
    probes = [Probe(each.data, each.model, len(rejected)) for each in (before, after)]
    lines = {}
    for name in rejected:
        was, now = (probe.dependence(name) for probe in probes)
        lines[name] = [was.changed, now.changed, was.moved, now.moved]
    columns = ["before", "after", "moved_before", "moved_after"]
    return pd.DataFrame(list(lines.values()), index=list(lines), columns=columns)


def _listing(data: Data, rejected: frozenset[str], rows: np.ndarray, *labels: np.ndarray) -> str:
    def shown(row: int) -> str:
        if rejected.isdisjoint(data.kinds):
            return data.thumbnail(row)
        cells = (
            f"{name}: {each}" for name, each in data.cells(row).items() if name not in rejected
        )
        return html.text(shorten(f"row {row}: {', '.join(cells)}", 120, placeholder=" ..."))

    lines = (
        [shown(row), *(html.text(each[row]) for each in labels)]
        for row in rows[:MOST_LISTED].tolist()
    )
    return html.table(["", "Label", "Before", "After"], lines)
