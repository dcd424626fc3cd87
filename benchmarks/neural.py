"""Debug neural models with a simulated user.

Usage: python benchmarks/neural.py {penalty,text,transformer} [FOLDER]

The folder holds the files in `TEXTS` as NAME.csv.gz, with the columns text and label: the YouTube
and SMS spam collections of the UCI repository, and the baseball and hockey posts of 20 Newsgroups.
Times are CPU seconds on one thread.
"""

import argparse
import time
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from tasks import read
from threadpoolctl import threadpool_limits

import xglkit as xk
from xglkit import neural
from xglkit.papers.sources import load_fashion
from xglkit.strategies import CAIPI, Review

SEEDS = range(3)
TEXTS = ("youtube_spam", "sms_spam", "20ng_baseball_hockey")
TRANSFORMER = "sentence-transformers/all-MiniLM-L6-v2"


def timed(function, *arguments, **options):
    """Return the CPU seconds that a call takes."""
    start = time.process_time()
    function(*arguments, **options)
    return time.process_time() - start


def penalty(folder):
    """Train one network on decoy Fashion-MNIST, with the patch marked in every training image."""
    X, y, X_test, y_test = load_fashion(folder)
    network = neural.NeuralClassifier(partial(neural.MLP, hidden=(50, 30)), 30, batch_size=128)
    corrections = {
        **{f"counterexamples, c = {c}": xk.updates.Counterexamples(c, weight=1) for c in (1, 5)},
        "penalty": "penalty",
    }
    runs = []
    for seed in SEEDS:
        rows = np.random.default_rng(seed).choice(len(y), 10_000, replace=False)
        labels = [xk.Label(row, label) for row, label in enumerate(y[rows])]
        decoyed, patches = xk.bugs.decoy_patch(X[rows], y[rows], seed=seed)
        misleading, _ = xk.bugs.decoy_patch(X_test, y_test, strength=0, seed=seed + 1)
        marks = [xk.Irrelevant([patch], row=row) for row, patch in enumerate(patches)]
        for name in ("no decoy", "no corrections", *corrections):
            pool, test = (X[rows], X_test) if name == "no decoy" else (decoyed, misleading)
            updates = [corrections[name]] if name in corrections else []
            session = xk.Session(pool, network, updates=updates, seed=seed)
            seconds = timed(session.tell, labels + (marks if updates else []))
            runs.append((name, session.model.score(test, y_test), seconds))
    table = pd.DataFrame(runs, columns=["condition", "accuracy", "seconds"])
    summary = {"accuracy": ["mean", "min", "max"], "seconds": "mean"}
    return table.groupby("condition", sort=False).agg(summary)


def text(folder):
    """Plant a word that gives the class away, and have it found and corrected in one round."""
    network = neural.NeuralClassifier(neural.TextCNN)
    reviews = {
        "FIND": Review("hidden-features", batch_size=150),
        "reasoning rules": Review("phrases", batch_size=30),
    }
    runs = []
    for name, seed in ((name, seed) for name in TEXTS for seed in SEEDS):
        X, X_test, y, y_test = read_texts(folder, name, 1200, seed)
        decoyed, decoys = xk.bugs.decoy_word(X, y, seed=seed)
        misleading, _ = xk.bugs.decoy_word(X_test, y_test, strength=0, seed=seed + 1)
        clean = xk.Session(X, network, labels=y, seed=seed).model.score(X_test, y_test)
        session = xk.Session(decoyed, network, labels=y, seed=seed)
        fooled = session.model.score(misleading, y_test)
        for method, session.strategy in reviews.items():
            user = neural.SimulatedReviewer(y, decoys)
            seconds = timed(xk.run, session, user, rounds=1, progress=False)
            accuracy, actions = session.model.score(misleading, y_test), len(session.state.feedback)
            recovered = (accuracy - fooled) / (clean - fooled)
            runs.append((name, method, clean, fooled, accuracy, recovered, actions, seconds))
            session.undo()
    measures = ["no decoy", "decoy", "corrected", "recovered", "actions", "seconds"]
    by_method = pd.DataFrame(runs, columns=["data", "method", *measures]).groupby(
        ["data", "method"], sort=False
    )
    return by_method.mean().assign(least_recovered=by_method["recovered"].min())


def transformer(folder):
    """Teach a pretrained transformer with CAIPI, fine-tuned and as an embedder."""
    X, X_test, y, y_test = read_texts(folder, "youtube_spam", 300, seed=0)
    start = {int(row): label for label in np.unique(y) for row in np.flatnonzero(y == label)[:3]}
    models = {
        "fine-tuned": neural.NeuralClassifier(
            neural.HuggingFace(TRANSFORMER), batch_size=8, max_length=32
        ),
        "embedded": make_pipeline(
            neural.SentenceEmbedder(TRANSFORMER, max_length=32), LogisticRegression(C=10)
        ),
    }
    runs = {}
    for name, model in models.items():
        session = xk.Session(X, model, strategy=CAIPI(batch_size=2), labels=start)
        before, rounds = session.model.score(X_test, y_test), 6
        seconds = timed(xk.run, session, xk.SimulatedOracle(y), rounds, progress=False)
        runs[name] = {
            "before": before,
            "after": session.model.score(X_test, y_test),
            "labels": len(session.labels),
            "corrections": sum(isinstance(each, xk.Irrelevant) for each in session.state.feedback),
            "seconds a round": seconds / rounds,
        }
    return pd.DataFrame(runs).T


def read_texts(folder, name, n_train, seed):
    """Split distinct texts, each cut to its last 100 words, into a pool and 500 for testing."""
    table = read(folder, name).dropna(subset="text")
    table["text"] = [" ".join(text.split()[-100:]) for text in table["text"]]
    table = table.drop_duplicates("text")
    X, y = table["text"].tolist(), table["label"].to_numpy(str)
    return train_test_split(X, y, train_size=n_train, test_size=500, stratify=y, random_state=seed)


def main():
    """Print one benchmark's table."""
    benchmarks = {each.__name__: each for each in (penalty, text, transformer)}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("benchmark", choices=benchmarks)
    parser.add_argument("folder", type=Path, nargs="?")
    given = parser.parse_args()
    if given.folder is None and given.benchmark != "penalty":
        parser.error(f"name the folder that holds {', '.join(TEXTS)}")
    torch.set_num_threads(1)
    with threadpool_limits(1):
        print(benchmarks[given.benchmark](given.folder).round(3).to_string())


if __name__ == "__main__":
    main()
