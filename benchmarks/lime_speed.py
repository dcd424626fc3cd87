"""Time xglkit's LIME against lime's own explainers, on the same model, rows and sample count."""

import time

import numpy as np
import pandas as pd
from lime.lime_tabular import LimeTabularExplainer
from lime.lime_text import LimeTextExplainer
from sklearn.datasets import load_breast_cancer
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

import xglkit as xk

N_ROWS = 15


def race(X, y, first_step, stock, n_features):
    """Return the median milliseconds for a row of each side, timed turn about."""
    session = xk.Session(X, make_pipeline(first_step, LogisticRegression()), labels=y)
    ours, model = xk.explainers.Lime(n_features), session.model
    sides = {
        "lime": lambda row: stock.explain_instance(
            X[row], model.predict_proba, [session.state.predictions[row]], num_features=n_features
        ),
        "xglkit": lambda row: session.explain(ours, rows=[row]),
    }
    times = {name: [] for name in sides}
    for row in range(N_ROWS):
        for name, explain in sides.items():
            start = time.perf_counter()
            explain(row)
            times[name].append(time.perf_counter() - start)
    return {name: 1000 * np.median(seconds) for name, seconds in times.items()}


def main():
    """Print the table."""
    X, y = load_breast_cancer(return_X_y=True)
    rng = np.random.default_rng(0)
    texts = [" ".join(f"w{k}" for k in rng.zipf(1.2, 300) % 5000) for _ in range(500)]
    # xglkit limits its own linear algebra to one thread, which makes lime faster here too.
    with threadpool_limits(1):
        results = {
            f"30 columns, {k} features": race(X, y, StandardScaler(), LimeTabularExplainer(X), k)
            for k in (10, 5)
        }
        results["300 words, 10 features"] = race(
            texts, rng.integers(2, size=500), TfidfVectorizer(), LimeTextExplainer(), 10
        )
    table = pd.DataFrame(results).T
    print(table.assign(ratio=table["lime"] / table["xglkit"]).round(1))


if __name__ == "__main__":
    main()
