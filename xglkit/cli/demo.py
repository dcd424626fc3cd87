"""``xglkit demo``."""

from functools import partial
from textwrap import indent

import numpy as np
from sklearn.datasets import load_breast_cancer
from sklearn.model_selection import StratifiedShuffleSplit, train_test_split
from sklearn.svm import SVC

from xglkit.datasets import make_grid
from xglkit.experiments import compare
from xglkit.feedback.features import Irrelevant
from xglkit.loop import run
from xglkit.oracles import SimulatedOracle
from xglkit.session import Session


def demo() -> None:
    """Show each method on the kind of fault that it is for."""
    _xgl_finds_unknown_unknowns()
    _caipi_removes_a_shortcut()


def _xgl_finds_unknown_unknowns() -> None:
    print(
        "1. XGL finds what the model does not know that it does not know\n\n"
        "25 small red clusters lie among blue points. With uncertainty sampling the machine picks\n"
        "the rows. With XGL a simulated user picks mistakes from a global explanation.\n",
        flush=True,
    )
    X, y = make_grid()
    folds = StratifiedShuffleSplit(2, test_size=0.2, random_state=0)
    result = compare(
        X, y, SVC(gamma=100, C=100), methods=["uncertainty", "xgl"], cv=folds, rounds=95
    )
    summary = result.summary()
    print(f"\n{'':14}{'macro F1':>10}{'labels':>8}{'rows read':>11}{'narrative bias':>16}")
    for method, row in summary.iterrows():
        costs = f"{row.labels:8.0f}{row.rows_read:11.0f}"
        print(f"  {method:12}{row.f1_macro:10.2f}{costs}{row.narrative_bias:+16.2f}")
    print(
        "\nA positive bias means that the rows asked about make the model look better than it is."
    )


def _caipi_removes_a_shortcut() -> None:
    print(
        "\n2. CAIPI removes a shortcut\n\n"
        "Wisconsin breast cancer data, with a planted column: in training the scanner gives the\n"
        "diagnosis away, and in the test set it is random. A simulated user answers 30 queries.\n",
        flush=True,
    )
    cancer = load_breast_cancer(as_frame=True)
    real = [name for name in cancer.data if name.startswith("mean")]
    X, X_test, y, y_test = train_test_split(
        cancer.data[real], cancer.target_names[cancer.target], test_size=0.4, random_state=0
    )
    X["scanner"] = np.where(y == "malignant", "A", "B")
    X_test["scanner"] = np.random.default_rng(0).choice(["A", "B"], len(X_test))
    X_swapped = X_test.assign(scanner=X_test["scanner"].map({"A": "B", "B": "A"}))

    def report(title: str, session: Session) -> str:
        swayed = np.mean(session.model.predict(X_test) != session.model.predict(X_swapped))
        return f"  {title:34}{session.model.score(X_test, y_test):8.2f}{swayed:22.0%}"

    user = partial(SimulatedOracle, y, relevant=real)
    alone, caipi = Session(X, strategy="uncertainty"), Session(X, strategy="caipi")
    run(alone, user(), 30, progress=False)
    run(caipi, user(), 30, progress=False)
    [explanation] = alone.explain("lime", rows=alone.state.unlabelled[:1])
    print(f"With labels alone, the model leans on it:\n\n{indent(str(explanation), '  ')}\n")
    print(f"{'':31}test accuracy  swayed by the scanner")
    print(report("labels alone", alone))
    print(report("CAIPI: labels and corrections", caipi))
    caipi.tell([Irrelevant(["scanner"])])
    print(report("then irrelevant everywhere", caipi))
