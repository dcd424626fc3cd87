"""Debug trained models with a simulated user: shortcuts, header artifacts, few labels, bad labels.

Usage: python benchmarks/debugging.py FOLDER [shortcuts | headers | weights | suspects]...
The folder holds the public data sets that are named below, as CSV files.
"""

import sys
from collections import Counter
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_predict, train_test_split
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.utils import shuffle
from tasks import read

import xglkit as xk
from xglkit._utils.inputs import dense
from xglkit.data.text.words import words
from xglkit.explainers import Reliance, Suspects
from xglkit.oracles import SimulatedEngineer
from xglkit.strategies import CAIPI, Review
from xglkit.updates import DEFAULT_UPDATES

LABELS = {"german_credit": "class", "segment": "class", "car": "class", "banknote": "class"}
LABELS |= {"breast_cancer_wdbc": "diagnosis", "australian": "A15", "adult": "income"}


def load(folder, name):
    """Return a data set's input, its labels, and the whole table."""
    table = read(folder, name)
    if name in LABELS:
        return table.drop(columns=LABELS[name]), table[LABELS[name]].to_numpy(str), table
    return table["text"].to_numpy(object), table["label"].to_numpy(str), table


def pipeline(X, final):
    """Return the pipeline that an engineer would write for a table or for texts."""
    if X.ndim == 1:
        return make_pipeline(TfidfVectorizer(), final)
    columns = make_column_transformer(
        (StandardScaler(), make_column_selector(dtype_include="number")),
        remainder=OneHotEncoder(handle_unknown="ignore"),
    )
    return make_pipeline(columns, final)


def review(session, y, is_wrong, rounds):
    """Let a simulated user go through what the model relies on, and reject what is wrong."""
    features = set(session.state.data.vector_features())
    oracle = xk.SimulatedOracle(y, relevant=[name for name in features if not is_wrong(name)])
    return xk.run(session, oracle, rounds, progress=False)


def shortcuts(folder):
    """Plant a shortcut that always holds in training and never in the test set."""
    finals = {"linear": LogisticRegression(C=10, max_iter=999)}
    finals["forest"] = RandomForestClassifier(50, random_state=0)
    results = []
    for name in ("german_credit", "segment", "youtube_spam"):
        X, y, _ = load(folder, name)
        plant = xk.bugs.decoy_word if X.ndim == 1 else xk.bugs.decoy_column
        for (kind, final), seed in ((each, seed) for each in finals.items() for seed in range(3)):
            A, B, a, b = train_test_split(X, y, test_size=0.3, stratify=y, random_state=seed)
            clean = pipeline(X, final).fit(A, a).score(B, b)
            train, test = plant(A, a)[0], plant(B, b, strength=0, seed=1)[0]
            session = xk.Session(
                train, pipeline(X, final).fit(train, a), labels=a, strategy="review"
            )
            actions = review(session, a, lambda feature: feature.startswith("decoy"), 1).actions
            report = xk.report(session, test, b)
            line = {"data": name, "model": kind, "actions": actions, "never saw it": clean}
            line |= report.scores.loc["accuracy"].to_dict()
            results.append(line | report.dependence.max()[:2].add_prefix("depends ").to_dict())
    return pd.DataFrame(results).groupby(["data", "model"], sort=False).mean()


def headers(folder):
    """Reject the words that are mostly in headers, and test on posts without headers."""
    X, y, table = load(folder, "20ng_atheism_christian")
    train = (table["split"] == "train").to_numpy()
    heads, _, bodies = zip(*(text.partition("\n\n") for text in X), strict=True)
    heads, bodies = np.array(heads, object), np.array(bodies, object)
    in_heads, in_bodies = (
        Counter(word for text in part[train] for word in set(words(text)))
        for part in (heads, bodies)
    )
    models = {
        "logistic regression": make_pipeline(TfidfVectorizer(), LogisticRegression(C=10)),
        "naive Bayes": make_pipeline(CountVectorizer(), MultinomialNB()),
        "forest": make_pipeline(TfidfVectorizer(), RandomForestClassifier(100, random_state=0)),
    }
    results = {}
    for name, model in models.items():
        headerless = model.fit(bodies[train], y[train]).score(bodies[~train], y[~train])
        strategy = Review(Reliance(100), batch_size=25)
        session = xk.Session(
            X[train], model.fit(X[train], y[train]), labels=y[train], strategy=strategy
        )
        review(session, y[train], lambda word: in_heads[word] > in_bodies[word], rounds=6)
        report = xk.report(session, bodies[~train], y[~train])
        results[name] = {
            "words read": sum(len(turn.query.explanations) for turn in session.state.turns),
            "words rejected": len(session.state.ignored),
            **report.scores.loc["accuracy"],
            "p": report.p_value,
            "trained without headers": headerless,
        }
    return pd.DataFrame(results).T


def weights(folder):
    """Teach naive Bayes from ten labels, which count among the actions."""
    X, y, table = load(folder, "20ng_baseball_hockey")
    train = (table["split"] == "train").to_numpy()
    strategy, Method = CAIPI("weights"), xk.experiments.Method

    def engineer(means):
        return partial(SimulatedEngineer, means=means, completeness=0)

    methods = {
        "labels alone": "uncertainty",
        "weight edits": Method(strategy, engineer("weights")),
        "keywords": Method(strategy, engineer("keywords")),
        "co-training": Method(strategy, engineer("keywords"), [*DEFAULT_UPDATES, "co-training"]),
    }
    model = make_pipeline(CountVectorizer(stop_words="english"), MultinomialNB())
    splits = [(np.flatnonzero(train), np.flatnonzero(~train))] * 10
    options = {"cv": splits, "rounds": 37, "start": 5, "progress": False}
    curves = xk.compare(X, y, model, methods=methods, **options).curves
    within = curves[curves.actions <= 47].groupby(["method", "fold"], sort=False).f1_macro
    scores = pd.DataFrame({"F1 at 10": within.first(), "F1 at 47": within.last()})
    by_method = scores.groupby("method", sort=False)
    return by_method.mean().assign(worst=by_method["F1 at 47"].min())


def _cleanlab(Z, noisy):
    """Yield cleanlab's ranking of the rows, with each of the models that a user would try."""
    from cleanlab.rank import get_label_quality_scores

    codes, peers = (
        np.unique(noisy, return_inverse=True)[1],
        {"linear": LogisticRegression(max_iter=1000)},
    )
    if Z.shape[1] < 1000:
        Z, peers["boosting"] = dense(Z), HistGradientBoostingClassifier()
    else:
        peers["linear"].set_params(C=10)
    for name, model in peers.items():
        folds = StratifiedKFold(5, shuffle=True, random_state=0)
        probabilities = cross_val_predict(model, Z, codes, cv=folds, method="predict_proba")
        yield f"cleanlab, {name}", np.argsort(get_label_quality_scores(codes, probabilities))


def suspects(folder):
    """Flip a tenth of the labels, and check a tenth of the rows in the order listed."""
    results = []
    for name in (*LABELS, "sms_spam", "20ng_baseball_hockey"):
        X, y = (each[:1500] for each in shuffle(*load(folder, name)[:2], random_state=0))
        X = X.drop(columns="split", errors="ignore") if X.ndim > 1 else X
        for seed in range(3):
            noisy, n_checked = xk.bugs.flip_labels(y, 0.1, seed=seed), len(y) // 10
            found = xk.Session(X, labels=noisy).explain(Suspects(n_checked))
            n_flipped = sum(noisy[each.prototype] != y[each.prototype] for each in found)
            by_chance = n_checked * np.mean(noisy != y)
            line = {"data": name, "found": n_flipped, "times random": n_flipped / by_chance}
            ranked = _cleanlab(xk.data.as_data(X).vectors, noisy)
            results.append(line | {n: (noisy != y)[rows[:n_checked]].sum() for n, rows in ranked})
    return pd.DataFrame(results).groupby("data", sort=False).mean()


if __name__ == "__main__":
    for part in (shortcuts, headers, weights, suspects):
        if part.__name__ in sys.argv[2:] or not sys.argv[2:]:
            print(f"{part.__doc__}\n{part(Path(sys.argv[1])).round(3).to_string()}\n", flush=True)
