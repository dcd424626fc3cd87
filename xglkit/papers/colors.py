"""CAIPI on the colours task (Teso and Kersting 2019, after Ross et al. 2017)."""

from itertools import combinations

import numpy as np
import pandas as pd
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.svm import LinearSVC

from xglkit.data import Images
from xglkit.experiments import Method
from xglkit.experiments.report import Report, readable
from xglkit.explainers import Lime
from xglkit.loop import run
from xglkit.oracles import SimulatedOracle
from xglkit.papers.settings import Settings
from xglkit.plots import plot_learning_curves
from xglkit.session import Session
from xglkit.strategies import CAIPI

FOLDS, ROUNDS = 5, 100
COLOURS = np.array([[250, 250, 250], [20, 20, 20], [240, 228, 66], [0, 158, 115]], dtype=np.uint8)
CORNERS, TOP_MIDDLE = [0, 4, 20, 24], [1, 2, 3]
RULES = {"corners equal": CORNERS, "top middle differ": TOP_MIDDLE}


def make_colors(n_images: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Make 5 by 5 images in which both rules hold (class 1) or neither does (class 0)."""
    rng = np.random.default_rng(seed)
    y = rng.permutation(n_images) % 2
    pixels = np.empty((n_images, 25), dtype=int)
    wrong = np.ones(n_images, dtype=bool)
    while wrong.any():
        pixels[wrong] = rng.integers(len(COLOURS), size=(wrong.sum(), 25))
        equal = np.ptp(pixels[:, CORNERS], axis=1) == 0
        differ = np.diff(np.sort(pixels[:, TOP_MIDDLE]), axis=1).all(axis=1)
        wrong = (equal != y) | (differ != y)
    return COLOURS[pixels].reshape(n_images, 5, 5, 3), y


def pixel_equalities(images: np.ndarray) -> np.ndarray:
    """Tell for each of the 300 pairs of pixels whether they have one colour."""
    red = images[..., 0].reshape(len(images), 25)  # no two of the colours share it
    first, second = np.array(list(combinations(range(25), 2))).T
    return (red[:, first] == red[:, second]).astype(float)


def reproduce(settings: Settings) -> Report:
    """Teach each of two rules that the labels cannot tell apart."""
    X, y = make_colors(1000, settings.seed)
    images = Images(X, patches=1)
    svm = LinearSVC(penalty="l1", tol=1e-2, max_iter=100_000)
    estimator = make_pipeline(FunctionTransformer(pixel_equalities), svm)
    report = Report(
        "CAIPI on colours",
        "Two rules give the same label to every image, so only corrections can say which is meant. "
        f"Means of {settings.folds} folds with a simulated user.",
    )
    axes = report.figure("curves", "Explanations against the intended rule", (1, 2), (11, 3.8))
    pictures = report.figure(
        "explanations", "How often a final model's explanations cite each pixel", (1, 4), (11, 3.3)
    )
    curves, summaries = {}, {}
    for i, (rule, pixels) in enumerate(RULES.items()):
        relevant, lime = [images.columns[pixel] for pixel in pixels], Lime(len(pixels), 2000)
        methods = {"labels alone": Method("uncertainty"), "caipi": Method(CAIPI(lime))}
        result = settings.compare(
            images, y, estimator, methods=methods, start=3, relevant=relevant, explainer=lime
        )
        curves[rule], summaries[rule] = result.curves, result.summary()
        plot_learning_curves(result, y="explanation_f1", ax=axes[i]).set_title(rule)

        for ax, (name, method) in zip(pictures[2 * i :], methods.items(), strict=False):
            session = Session(images, estimator, strategy=method.strategy, seed=settings.seed)
            run(session, SimulatedOracle(y, relevant=relevant), settings.rounds, progress=False)
            if session.model is not None:
                ax.imshow(_cited(session, images, lime), cmap="Blues", vmin=0, vmax=1)
            ax.set(xticks=[], yticks=[])
            ax.set_title(f"{rule}:\n{name}")

    table = pd.concat(summaries, names=["rule"])
    shown = table[["f1_macro", "explanation_f1", "labels", "actions"]]
    report.tables[f"After {settings.rounds} queries"] = readable(shown)
    report.files = {
        "table": table.reset_index(),
        "curves": pd.concat(curves, names=["rule"]).reset_index(0),
    }
    return report


def _cited(session: Session, images: Images, lime: Lime) -> np.ndarray:
    return np.mean([images.mask(each.weights) for each in session.explain(lime, range(30))], axis=0)
