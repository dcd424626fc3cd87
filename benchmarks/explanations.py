"""Whether explanations pay, with simulated people.

    python benchmarks/explanations.py DATA_FOLDER [PART ...] [--seeds N]

The parts are xgl, grid, discovery, marks, columns, xal, purity and ranking.
"""

from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from defaults import TABLES, TEXTS, Scores, banking, main, quality, split, task_named, teach
from sklearn.svm import SVC
from tasks import start

import xglkit as xk
from xglkit.explainers import Lime
from xglkit.oracles.marks import Background, careless_marks, words_on_screen, words_to_mark
from xglkit.strategies import XGL, Auto

XGLS = ("xgl", "xgl-tree", "xgl-rules")


class AnyMistake(xk.Oracle):
    """A simulated person who picks one of all the model's mistakes at random."""

    def __init__(self, y: np.ndarray):
        self.y = y

    def answer(self, state, query, rng):
        rows = np.array(query.rows)
        wrong = rows[state.predictions_at(rows) != self.y[rows]]
        row = rng.choice(wrong if len(wrong) else rows)
        return [xk.Label(row, self.y[row])]


def begun(folder: Path, name: str, seed: int):
    """Return what starts a session with two labels a class, the pool's labels, and a test set."""
    X, y, test = split(task_named(folder, name), seed)
    labels = {row: y[row] for row in start(X, y).tolist()}
    return partial(xk.Session, X, labels=labels, seed=seed), y, test


def taught(session: xk.Session, person: xk.Oracle, rounds: int) -> xk.Session:
    """Return the session after some answers."""
    xk.run(session, person, rounds, progress=False)
    return session


def xgl(folder: Path, name: str, seed: int) -> Scores:
    """Give 60 answers as the paper's user, and as one who picks any mistake."""
    new, y, test = begun(folder, name, seed)
    runs = {each: (each, xk.SimulatedOracle) for each in ("random", "uncertainty", *XGLS)}
    runs |= {f"{each}, any": (each, AnyMistake) for each in XGLS}
    models = {n: taught(new(strategy=s), person(y), 60).model for n, (s, person) in runs.items()}
    yield {"actions": 60} | {n: quality(model, *test)["f1"] for n, model in models.items()}


def grid(folder: Path, name: str, seed: int) -> Scores:
    """Give 100 answers on the paper's grid with its SVM, by the paper's method and by `xgl`."""
    new, y, (X_test, y_test) = begun(folder, name, seed)
    strategies = {"plain": XGL(plain=True), "xgl": XGL()}
    sessions = {n: new(SVC(gamma=100, C=100), strategy=s) for n, s in strategies.items()}
    models = {n: taught(s, xk.SimulatedOracle(y), 100).model for n, s in sessions.items()}
    score = xk.experiments.measures.f1_macro
    yield {"actions": 100} | {n: score(y_test, m.predict(X_test)) for n, m in models.items()}


def discovery(folder: Path, name: str, seed: int) -> Scores:
    """Count the answers until 70 of the 77 intents have a label. No names are given at first."""
    X, y, _ = banking(folder, seed)
    session = xk.Session(X, strategy="xgl", seed=seed)
    is_done = lambda state: len(set(state.labels.values())) >= 70  # noqa: E731
    outcome = xk.run(session, xk.SimulatedOracle(y), None, stop=is_done, progress=False)
    orders = (np.random.default_rng(i).permutation(y) for i in range(100))
    at_random = np.mean([np.sort(np.unique(each, return_index=True)[1])[69] + 1 for each in orders])
    yield {"actions": 0, "xgl": outcome.actions, "random": at_random}


def marks(folder: Path, name: str, seed: int) -> Scores:
    """Add twelve marked words to the same 20 or 60 random labels, with and without embeddings."""
    X, y, test = split(task_named(folder, name), seed)
    for n_labels in (20, 60):
        rows = np.union1d(start(X, y), np.arange(n_labels - 4)).tolist()
        found = {}
        for kind, embed in (("embedded", None), ("words", False)):
            session = xk.Session(X, labels={row: y[row] for row in rows}, embed=embed, seed=seed)
            found[kind] = alone = quality(session.model, *test)["f1"]
            for who, items in _marks(session.state, y, np.random.default_rng(seed)).items():
                model = session.preview(items).model if items else session.model
                found[f"{kind}, {who}"] = quality(model, *test)["f1"] - alone
        yield {"actions": n_labels, **found}


def _marks(state: xk.State, y: np.ndarray, rng: np.random.Generator) -> dict[str, list]:
    known, shown = Background(state.data, y), words_on_screen(state.data, state.labels)
    real = [mark for _ in range(6) for mark in careless_marks(state, known, state.labels, rng)]
    best = []
    for _ in range(6):
        best += words_to_mark(state, known.telling_words, shown - set(best))
    return {"real": real, "ideal": [xk.Relevant(word, known.telling_words[word]) for word in best]}


def columns(folder: Path, name: str, seed: int) -> Scores:
    """Answer pages for 50 actions, with three columns offered on each, or a dominant one only."""
    new, y, test = begun(folder, name, seed)
    pages = {"three offered": Auto(explainer=Lime(3, 500)), "dominant only": Auto()}
    runs = {n: teach(new(strategy=s), xk.FairOracle(y), test, (50,)) for n, s in pages.items()}
    yield {"actions": 50} | {name: next(run)["f1"] for name, run in runs.items()}


def xal(folder: Path, name: str, seed: int) -> Scores:
    """Give 40 answers. With a table, do it again with a column that gives the class away."""
    new, y, (X_test, y_test) = begun(folder, name, seed)
    session = taught(new(strategy="xal"), xk.SimulatedOracle(y), 40)
    found = {"actions a label": sum(item.actions for item in session.state.feedback) / 40}
    if isinstance(X := new.args[0], pd.DataFrame):
        shuffled = X_test.assign(leak=np.random.default_rng(seed).permutation(y_test).astype(str))
        leaky = partial(xk.Session, X.assign(leak=y.astype(str)), **new.keywords)
        for strategy in ("uncertainty", "xal", "caipi"):
            person = xk.SimulatedOracle(y, relevant=list(X))
            model = taught(leaky(strategy=strategy), person, 40).model
            found[f"leak, {strategy}"] = quality(model, shuffled, y_test)["f1"]
    yield {"actions": 40, **found}


def purity(folder: Path, name: str, seed: int) -> Scores:
    """Cluster ten intents, drawn at random, after eight labels."""
    X, y, _ = banking(folder, seed)
    kept = np.isin(y, np.random.default_rng(seed).choice(np.unique(y), 10, replace=False))
    X, y = X[kept], y[kept]
    regions = xk.Session(X, labels=dict(enumerate(y[:8])), seed=seed).explain("medoids")
    largest = sum(np.unique(y[each.rows], return_counts=True)[1].max() for each in regions)
    yield {"actions": 8, "purity": largest / len(y)}


def ranking(folder: Path, name: str, seed: int) -> Scores:
    """Compare the first three regions' share of the mistakes with their share of the rows."""
    X, y, _ = split(task_named(folder, name), seed)
    rows = np.union1d(start(X, y), np.arange(40)).tolist()
    session = xk.Session(X, labels={row: y[row] for row in rows}, seed=seed)
    is_open, found = session.state.is_unlabelled, {}
    is_wrong = session.state.predictions != y
    for explainer in ("medoids", "tree", "rules"):
        first = np.concatenate([each.rows for each in session.explain(explainer)[:3]])
        found[explainer] = is_wrong[first[is_open[first]]].mean() / is_wrong[is_open].mean()
    yield {"actions": 40, **found}


PARTS = {
    "xgl": (xgl, TABLES),
    "grid": (grid, ["grid"]),
    "discovery": (discovery, ["banking77"]),
    "marks": (marks, [*TEXTS, "xsid de"]),
    "columns": (columns, TABLES),
    "xal": (xal, ["adult", "german_credit", "heart_cleveland", "australian", "youtube_spam"]),
    "purity": (purity, ["banking77"]),
    "ranking": (ranking, [*TABLES, *TEXTS]),
}

if __name__ == "__main__":
    main(PARTS, __doc__)
