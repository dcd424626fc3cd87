import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

import matplotlib
import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import HealthCheck, Phase, settings
from sklearn.datasets import load_digits
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression

import xglkit as xk

matplotlib.use("agg")
os.environ["XGLKIT_CACHE"] = (_cache := tempfile.TemporaryDirectory()).name
settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    phases=[Phase.generate],  # shrinking refits a model thousands of times
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

STRATEGIES = [
    *("random", "uncertainty", "density", "committee", "guided", "xal", "caipi"),
    *(
        "xgl",
        "xgl-tree",
        "xgl-rules",
        "xgl-figs",
        "margin",
        "entropy",
        "ranked-batch",
        "mixed",
        "auto",
    ),
]
TOPICS = {
    "billing": ["refund", "invoice", "charge", "payment"],
    "technical": ["crash", "error", "freeze", "login"],
}
FILLER = ["please", "help", "today", "thanks", "hello", "again", "account", "urgent"]


class Task(NamedTuple):
    X: Any
    y: np.ndarray
    #: A feature that every row has, and that has nothing to do with the label.
    noise: str

    def start(self, n_each=3):
        """Return a few true labels of each class."""
        by_class = (np.flatnonzero(self.y == label)[:n_each] for label in np.unique(self.y))
        return {int(row): self.y[row].item() for rows in by_class for row in rows}


def resume(path, data=None, trust=False):
    return xk.Project.of_session(path, data, trust).open()


def make_people(n=120, seed=0):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(
        {
            "age": rng.integers(18, 70, n),
            "job": rng.choice(["part-time", "full-time", "retired", "student"], n),
            "size": pd.Categorical(rng.choice(["S", "M", "L"], n)),
            "member": rng.random(n) < 0.5,
            "joined": pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(0, 900, n), "D"),
            "income": rng.normal(3000, 900, n).round(2),
        },
        index=rng.permutation(n) + 1000,
    )
    y = np.where((X["age"] > 40) | (X["job"] == "student"), "bad", "good")
    for column in ("job", "joined", "income"):
        X[column] = X[column].mask(rng.random(n) < 0.08)
    return X, y


def make_texts(n=120, seed=0):
    rng = np.random.default_rng(seed)
    y = rng.choice(list(TOPICS), n)
    words = ([*rng.choice(TOPICS[label], 2), *rng.choice(FILLER, 4), "regards"] for label in y)
    return [" ".join(rng.permutation(each)).capitalize() + "." for each in words], y


def make_task(kind):
    rng = np.random.default_rng(1)
    people, outcome = make_people()
    texts, topic = make_texts()
    if kind == "frame":
        return Task(people, outcome, "size")
    if kind == "polars":
        cells = people.astype(object).where(people.notna(), None)
        return Task(pl.DataFrame(cells.to_dict("list")), outcome, "size")
    if kind == "array":
        X = rng.normal(size=(120, 4))
        return Task(X, np.digitize(X[:, 0] + X[:, 1], [-0.7, 0.7]), "x3")
    if kind == "images":
        digits = load_digits(n_class=3)
        return Task(digits.images[:120], digits.target[:120], "pixels[0:2, 2:4]")
    if kind == "text":
        return Task(texts, topic, "regards")
    if kind == "sparse":
        counter = CountVectorizer().fit(texts)
        return Task(counter.transform(texts), topic, f"x{counter.vocabulary_['regards']}")
    queue = rng.choice(["north", "south"], len(texts))
    X = pd.DataFrame({"body": texts, "queue": queue, "age": rng.integers(0, 30, len(texts))})
    return Task(X, topic, "regards")


@pytest.fixture(
    params=["frame", "polars", "array", "sparse", "text", "mixed", "images"], scope="session"
)
def task(request):
    return make_task(request.param)


@pytest.fixture
def people():
    return make_task("frame")


@pytest.fixture
def texts():
    return make_task("text")


@pytest.fixture
def tickets():
    return make_task("mixed")


@pytest.fixture
def watched():
    """A model, and the number of rows in each call of its predict_proba."""
    sizes = []

    class Watched(LogisticRegression):
        def predict_proba(self, X):
            sizes.append(len(X))
            return super().predict_proba(X)

    return Watched(), sizes


@pytest.fixture(scope="session")
def example_plugin(tmp_path_factory):
    """The folder in which the example plugin is installed."""
    folder, example = tmp_path_factory.mktemp("site"), Path(__file__).parents[1] / "examples/plugin"
    offline = ["--no-deps", "--no-index", "--no-build-isolation", "--quiet"]
    subprocess.check_call([sys.executable, "-m", "pip", "install", *offline, "-t", folder, example])
    return folder
