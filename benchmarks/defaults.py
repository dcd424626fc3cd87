"""What the default models learn from a simulated person who gives only labels and confirms pages.

    python benchmarks/defaults.py DATA_FOLDER [PART ...]

The parts are intents, suggestions, texts, tables, all-labels, rare and photos. With IDEAL=1 in the
environment, the person overlooks no mistake. `texts` and `tables` also run on release 0.1.0, whose
person is always the ideal one.
"""

import argparse
import os
import tarfile
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from sklearn.model_selection import train_test_split
from tasks import LABEL_COLUMNS, Task, load, read, start

import xglkit as xk

Scores = Iterator[dict[str, Any]]


def quality(model: Any, X: Any, y: np.ndarray) -> dict[str, float]:
    """Return the macro F1 on held-out rows, and how far mean confidence is above accuracy."""
    predicted, confidence = model.predict(X), model.predict_proba(X).max(axis=1)
    excess = confidence.mean() - np.mean(predicted == y)
    return {"f1": f1_score(y, predicted, average="macro"), "confidence - accuracy": excess}


def labeller(y: np.ndarray) -> xk.Oracle:
    """Return a person who gives only labels: a careless one, unless IDEAL is set."""
    return xk.FairOracle(y, completeness=0, **({"ideal": True} if os.getenv("IDEAL") else {}))


def teach(session: xk.Session, person: xk.Oracle, test: tuple, budgets: tuple[int, ...]) -> Scores:
    """Yield the quality of the last model within each budget of actions."""
    spent, last = len(session.labels), session.state
    for budget in budgets:
        while spent <= budget:
            last = session.state
            if (query := session.ask()) is None:
                break
            feedback = person.answer(last, query, session.rng("answer"))
            session.tell(feedback)
            spent += sum(item.actions for item in feedback)
        yield {"actions": budget, "rows read": len(last.labels), **quality(last.model, *test)}


def split(task: Task, seed: int) -> tuple[Any, np.ndarray, tuple]:
    """Return a pool, its labels, and the held-out rows with theirs."""
    train, test = task.splits[seed]
    data = xk.data.as_data(task.X)
    return data.take(train), task.y[train], (data.take(test), task.y[test])


def banking(folder: Path, seed: int) -> tuple[np.ndarray, np.ndarray, tuple]:
    """Return 4,000 messages of the training part as the pool, and 1,200 of the test part."""
    frame = read(folder, "banking77")
    pool, test = (
        frame[frame["split"] == part].sample(n, random_state=seed)[["text", "label"]].to_numpy().T
        for part, n in (("train", 4000), ("test", 1200))
    )
    return pool[0], pool[1].astype(str), (test[0], test[1].astype(str))


def intents(folder: Path, name: str, seed: int) -> Scores:
    """Teach 77 intents from no labels, under their names or under meaningless ones."""
    X, y, (X_test, y_test) = banking(folder, seed)
    classes = np.unique(y)
    names = classes if name == "names" else np.array([f"c{i + 1}" for i in range(len(classes))])
    y, y_test = (names[np.searchsorted(classes, each)] for each in (y, y_test))
    session = xk.Session(X, classes=names.tolist(), seed=seed)
    yield from teach(session, labeller(y), (X_test, y_test), (0, 70, 100, 200))


def suggestions(folder: Path, name: str, seed: int) -> Scores:
    """Teach them with a suggestion for each row, of which a quarter name a similar class."""
    X, y, test = banking(folder, seed)
    classes, codes = np.unique(y, return_inverse=True)
    vectors, rng = xk.data.as_data(X).vectors, np.random.default_rng(seed)
    centres = np.array([np.ravel(vectors[codes == k].mean(axis=0)) for k in range(len(classes))])
    centres /= np.linalg.norm(centres, axis=1, keepdims=True)
    rivals = np.argsort(-centres @ centres.T, axis=1)[:, 1:4]
    wrong = rivals[codes, rng.choice(3, len(y), p=[0.6, 0.25, 0.15])]
    suggested = classes[np.where(rng.random(len(y)) < 0.75, codes, wrong)]
    session = xk.Session(X, classes=classes.tolist(), seed=seed)
    session.tell([xk.Suggestion(row, label, name) for row, label in enumerate(suggested.tolist())])
    yield {"actions": -1, "f1": f1_score(y, suggested, average="macro")}
    yield from teach(session, labeller(y), test, (0, 100))


def task_named(folder: Path, name: str) -> Task:
    """Return a data set, one language of xSID, or the XGL paper's grid."""
    if name == "grid":
        return Task(name, *xk.datasets.make_grid())
    if not name.startswith("xsid"):
        return load(folder, name)
    frame = read(folder, "xsid").query(f"language == '{name[-2:]}'")
    frame = frame[frame.groupby("label")["label"].transform("size") >= 10]
    return Task(name, frame["text"].tolist(), frame["label"].to_numpy(str))


def pages(folder: Path, name: str, seed: int) -> Scores:
    """Teach from two labels of each class, which count as actions."""
    task = task_named(folder, name)
    X, y, test = split(task, seed)
    session = xk.Session(X, labels={row: y[row] for row in start(X, y).tolist()}, seed=seed)
    yield from teach(
        session, labeller(y), test, (50, 100) if task.kind == "text" else (50, 100, 200)
    )


def all_labels(folder: Path, name: str, seed: int) -> Scores:
    """Compare the default model with two stock ones, on the same encoding."""
    X, y, (X_test, y_test) = split(task_named(folder, name), seed)
    session = xk.Session(X, labels=y, seed=seed)
    encoded = (session.state.data.encoder.transform(each) for each in (X, X_test))
    Z, Z_test = (each.toarray() if hasattr(each, "toarray") else each for each in encoded)
    stock = {
        "logistic": LogisticRegression(max_iter=1000),
        "boosting": HistGradientBoostingClassifier(),
    }
    rivals = {n: quality(model.fit(Z, y), Z_test, y_test)["f1"] for n, model in stock.items()}
    yield {"actions": len(y), **quality(session.model, X_test, y_test), **rivals}


def rare(folder: Path, name: str, seed: int) -> Scores:
    """Keep one text in 38 of one class, and label 60% of all at random."""
    task = task_named(folder, name)
    X, classes, rng = np.array(task.X, object), np.unique(task.y), np.random.default_rng(seed)
    common, scarce = (rng.permutation(np.flatnonzero(task.y == each))[:1655] for each in classes)
    rows = np.concatenate([common, scarce[: len(common) // 37]])
    train, test = train_test_split(rows, train_size=0.6, stratify=task.y[rows], random_state=seed)
    model = xk.Session(X[train], labels=task.y[train], seed=seed).model
    recall = np.mean(model.predict(X[test])[task.y[test] == classes[1]] == classes[1])
    yield {"actions": len(train), **quality(model, X[test], task.y[test]), "recall": recall}


def photos(folder: Path, name: str, seed: int) -> Scores:
    """Teach from no labels on 1,000 photos, and score on the other 500."""
    with tempfile.TemporaryDirectory() as place, tarfile.open(folder / f"{name}.tar.gz") as archive:
        archive.extractall(place, filter="data")
        images = xk.Project(place).file.images
    y = np.array([Path(each).parent.name for each in images.names])
    X, X_test, y, y_test = train_test_split(images.X, y, train_size=1000, random_state=seed)
    yield from teach(xk.Session(X, embed=True, seed=seed), labeller(y), (X_test, y_test), (60,))


TEXTS = ["20ng_atheism_christian", "sms_spam", "20ng_baseball_hockey", "youtube_spam"]
TABLES = [name for name in LABEL_COLUMNS if name not in TEXTS]
PARTS: dict[str, tuple[Callable[[Path, str, int], Scores], list[str]]] = {
    "intents": (intents, ["names", "c1 to c77"]),
    "suggestions": (suggestions, ["a simulated model"]),
    "texts": (pages, [*TEXTS, "xsid de", "xsid ar", "xsid zh"]),
    "tables": (pages, TABLES),
    "all-labels": (all_labels, [*TABLES, "grid"]),
    "rare": (rare, TEXTS),
    "photos": (photos, ["cifar10_sample"]),
}


def scores(measure: Callable, folder: Path, name: str, seed: int) -> pd.DataFrame:
    """Measure one data set with one seed."""
    return pd.DataFrame(measure(folder, name, seed)).assign(set=name)


def main(parts: dict[str, tuple[Callable, list[str]]], description: str | None) -> None:
    """Run the parts that the command line names, and print their means over the seeds."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--jobs", type=int, default=2)
    options = parser.parse_args()
    for part in options.parts:
        (measure, names), seeds = parts[part], range(options.seeds)
        runs = (delayed(scores)(measure, options.data, n, s) for n in names for s in seeds)
        table = pd.concat(Parallel(options.jobs)(runs))
        means = table.groupby(["set", "actions"], sort=False).mean()
        print(f"\n{part}\n{means.round(3).to_string()}")
        print(means.groupby("actions").mean().tail(4).round(3).to_string(), flush=True)


if __name__ == "__main__":
    main(PARTS, __doc__)
