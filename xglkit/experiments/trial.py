"""One method on one fold."""

import inspect
import time
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.random import Generator

from xglkit._utils.plugins import resolve
from xglkit._utils.randomness import at_most, generator
from xglkit.core.interfaces import Explainer, Oracle
from xglkit.core.query import Query
from xglkit.core.state import State
from xglkit.data.base import Data
from xglkit.embedding import Embed
from xglkit.experiments.measures import AskedRow, explanation_scores, f1_macro, narrative_bias
from xglkit.experiments.methods import PASSIVE, Method
from xglkit.feedback.base import Feedback
from xglkit.feedback.labels import Label
from xglkit.loop import run
from xglkit.oracles.fair import FairOracle
from xglkit.oracles.simulated import SimulatedOracle
from xglkit.session import Session
from xglkit.strategies.auto import Auto

RelevantFeatures = Collection[str] | Callable[[int], Collection[str]]
Measure = Callable[[State, np.ndarray], float]

#: Explanations are scored on this many held-out rows, every so many rounds and at the end.
ROWS_EXPLAINED = 20
EXPLAIN_EVERY = 10


@dataclass(frozen=True, eq=False)
class Trial:
    """All that decides the curve of one method on one fold, apart from the data."""

    method: Method
    train: np.ndarray
    test: np.ndarray
    #: The positions in `train` that start with a label.
    start: np.ndarray
    estimator: Any
    embed: Embed
    rounds: int
    budget: int | None
    seed: int
    relevant: RelevantFeatures | None
    explainer: Explainer
    measures: Mapping[str, Measure]

    def run(self, data: Data, y: np.ndarray) -> pd.DataFrame:
        """Return the measures after each round."""
        pool, truth = data.subset(self.train), y[self.train]
        passive = self.method.strategy == PASSIVE
        recorder = _Recorder(self, self._oracle(truth), data.subset(self.test), y)
        session = Session(
            pool,
            self.estimator,
            strategy="random" if passive else self.method.strategy,
            labels=truth if passive else {row: truth[row] for row in self.start},
            embed=self.embed,
            updates=self.method.updates,
            seed=self.seed,
        )
        recorder.record(session)
        left = None if self.budget is None else max(self.budget - len(session.labels), 0)
        run(session, recorder, self.rounds, budget=left, callbacks=recorder.record, progress=False)
        recorder.score_explanations(session.state)
        curve = pd.DataFrame(recorder.records * (self.rounds + 1 if passive else 1))
        return curve.rename_axis("round").reset_index()

    def relevant_within(self, rows: np.ndarray) -> RelevantFeatures | None:
        """Return the relevant features, by the row numbers of a part of the data."""
        relevant = self.relevant
        return (lambda row: relevant(int(rows[row]))) if callable(relevant) else relevant

    def _oracle(self, truth: np.ndarray) -> Oracle:
        default = FairOracle if isinstance(self.method.strategy, Auto) else SimulatedOracle
        build: Any = self.method.oracle or default
        oracle = resolve(build(truth) if inspect.signature(build).parameters else build(), Oracle)
        if isinstance(oracle, SimulatedOracle) and oracle.relevant is None:
            oracle.relevant = self.relevant_within(self.train)
        return oracle


class _Recorder(Oracle):
    """Passes on an oracle's answers, and measures the session between them."""

    def __init__(self, trial: Trial, oracle: Oracle, test: Data, y: np.ndarray):
        self.trial, self.oracle, self.test = trial, oracle, test
        self.y_train, self.y_test = y[trial.train], y[trial.test]
        self.records: list[dict[str, float]] = []
        self._guesses: list[AskedRow] = []
        self._judge = SimulatedOracle(self.y_test, relevant=trial.relevant_within(trial.test))
        self._seconds, self._since = 0.0, time.perf_counter()

    def answer(self, state: State, query: Query, rng: Generator) -> list[Feedback]:
        self._seconds += time.perf_counter() - self._since
        feedback = self.oracle.answer(state, query, rng)
        if state.model is not None:
            self._guesses += [
                AskedRow(
                    item.label, state.predictions_at([item.row])[0], self.records[-1]["f1_macro"]
                )
                for item in feedback
                if isinstance(item, Label)
            ]
        self._since = time.perf_counter()
        return feedback

    def record(self, session: Session) -> None:
        """Measure the session as it is now."""
        self._seconds += time.perf_counter() - self._since
        state = session.state
        n_start = self.records[0]["labels"] if self.records else len(state.labels)
        n_read = getattr(self.oracle, "rows_read", len(state.labels) - n_start)
        self.records.append(
            {
                "labels": len(state.labels),
                "actions": n_start + sum(e.actions for turn in state.turns for e in turn.feedback),
                "rows_read": n_start + n_read,
                "f1_macro": f1_macro(self.y_test, self._predictions(state)),
                "narrative_bias": narrative_bias(self._guesses),
                "seconds": self._seconds,
                **{name: each(state, self.y_train) for name, each in self.trial.measures.items()},
            }
        )
        if len(state.turns) % EXPLAIN_EVERY == 0:
            self.score_explanations(state)
        self._since = time.perf_counter()

    def score_explanations(self, state: State) -> None:
        """Add to the last record how well held-out rows are explained, if that can be known."""
        if self.trial.relevant is None or state.model is None:
            return
        if "explanation_f1" in self.records[-1]:
            return
        rng = generator(self.trial.seed, "explained")
        rows = at_most(ROWS_EXPLAINED, np.arange(len(self.test)), rng)
        scores = [
            explanation_scores(each.weights, relevant)
            for each in self.trial.explainer.explain(state.on(self.test), rows, rng)
            if (relevant := self._judge.relevant_in(self.test, each.prototype))
        ]
        self.records[-1] |= pd.DataFrame(scores).mean().to_dict()

    def _predictions(self, state: State) -> np.ndarray:
        if state.model is not None:
            return state.on(self.test).predictions
        # With one class known, all that can be guessed is that class.
        return np.full(len(self.test), next(iter(state.labels.values()), None))
