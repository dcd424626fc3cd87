import numpy as np
import pytest
from PIL import Image
from sklearn.datasets import load_digits
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler

import xglkit as xk
from xglkit.cli import main
from xglkit.core.events import Layout
from xglkit.data import Images
from xglkit.io.image_folder import read_images

RNG = np.random.default_rng
DIGITS = load_digits()


def squares(shape=(12, 12), n=60, dtype=np.uint8):
    """Return noise in which class 1 has a bright square at rows and columns 4 to 8."""
    X, y = RNG(0).integers(0, 100, size=(n, *shape)), np.arange(n) % 2
    X[y == 1, 4:8, 4:8] = 255
    return X.astype(dtype), y


def test_eight_by_eight_digits_get_explanations_that_matter():
    X = DIGITS.images
    session = xk.Session(X, labels=dict(enumerate(DIGITS.target[:500])))
    data, rng = session.state.data, RNG(0)
    assert session.model.score(X[500:], DIGITS.target[500:]) > 0.85

    def drop(explanation, patches):
        hidden = np.where(data.mask(patches), X.mean(axis=0), X[explanation.prototype])
        before, after = session.model.predict_proba([X[explanation.prototype], hidden])
        return (before - after)[explanation.prediction]

    found = session.explain(xk.explainers.Lime(3), rows=range(500, 520))
    cited = np.mean([drop(each, each.weights) for each in found])
    random = np.mean([drop(each, rng.choice(data.columns, 3)) for each in found])
    assert cited > 0.3
    assert cited > 3 * random


@pytest.mark.parametrize("shape", [(12, 12), (12, 12, 1), (12, 12, 3), (12, 12, 4), (40, 70, 3)])
@pytest.mark.parametrize("options", [{}, {"patches": "superpixels"}, {"patches": 4, "fill": 0}])
def test_saliency_lands_on_what_decides_the_class(shape, options):
    X, y = squares(shape)
    session = xk.Session(Images(X, **options), labels=y)
    [explanation] = session.explain(xk.explainers.Lime(1, 500), rows=[1])
    data = session.state.data

    marked = data.mask(explanation.weights, 1)

    assert marked[4:8, 4:8].any()
    tinted = (data.picture(1, explanation.weights) != data.picture(1)).any(axis=2)
    assert np.array_equal(tinted, marked)


@pytest.mark.parametrize(
    ("patches", "feature"), [(None, "pixels[1:5, -3:]"), ("superpixels", "superpixel 3")]
)
def test_counterexamples_change_the_marked_pixels_only(patches, feature):
    X, y = squares((12, 12, 3))
    session = xk.Session(Images(X, patches), labels={0: 0, 1: 1})
    session.tell([xk.Irrelevant([feature], row=1)])
    copies = session.state.recipe.examples[2:]
    assert (copies.shape, copies.dtype) == ((5, 12, 12, 3), np.uint8)
    assert np.array_equal((copies != X[1]).any(axis=(0, 3)), session.state.data.mask([feature], 1))
    assert session.model.score(X, y) > 0.9


def test_a_region_ignored_everywhere_changes_no_prediction():
    X, y = squares()
    session = xk.Session(X, RandomForestClassifier(10), labels=y)
    session.tell([xk.Irrelevant(["pixels[3:8, 4:8]"])])
    blanked = X.copy()
    blanked[:, 3:8, 4:8] = 0
    assert np.array_equal(session.model.predict_proba(blanked), session.state.probabilities)
    cited = session.explain(xk.explainers.Lime(36), rows=[1])[0].weights
    assert "pixels[4:6, 4:6]" not in cited
    assert "pixels[2:4, 4:6]" in cited


def row_sums(X):
    assert X.ndim == 3
    return X.sum(axis=2)


@pytest.mark.parametrize(
    "estimator",
    [
        RandomForestClassifier(10),
        make_pipeline(StandardScaler(), LogisticRegression()),
        make_pipeline(FunctionTransformer(row_sums), StandardScaler(), LogisticRegression()),
    ],
)
def test_an_estimator_gets_images_flat_only_if_it_needs_them_so(estimator):
    X, y = squares()
    assert xk.Session(list(X), estimator, labels=y).model.score(X, y) == 1


def test_a_model_trained_on_flat_images_can_be_brought():
    X, y = squares()
    trained = RandomForestClassifier(5).fit(X.reshape(60, -1), y)
    found = xk.Session(X, trained).state.probabilities
    assert np.array_equal(found, trained.predict_proba(X.reshape(60, -1)))


def test_the_simulated_user_spares_patches_that_touch_a_relevant_region():
    X, y = squares()
    oracle = xk.SimulatedOracle(y, relevant=["pixels[5:7, 4:6]"])
    assert oracle.relevant_in(Images(X), 0) == ["pixels[4:6, 4:6]", "pixels[6:8, 4:6]"]


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: xk.Session(np.zeros((5, 3, 8, 8))), "channels last"),
        (lambda: xk.Session([np.zeros((8, 8)), np.zeros((9, 8))]), "differ in size"),
        (lambda: xk.Session(np.full((2, 4, 4), np.nan)), "NaN"),
        (lambda: Images(DIGITS.images, "superpixel"), "superpixels"),
        (lambda: Images(DIGITS.images).check_features(["pixels[0:9, 0:2]"]), "8 by 8"),
        (lambda: Images(DIGITS.images).check_features(["pixels[2:2, 0:2]"]), "8 by 8"),
        (
            lambda: Images(DIGITS.images, "superpixels").check_features(["superpixel 0"]),
            "own image",
        ),
    ],
)
def test_bad_input(call, cause):
    with pytest.raises(xk.InputError, match=cause):
        call()


@pytest.fixture
def folder(tmp_path):
    for i, (image, label) in enumerate(zip(*squares(n=20), strict=True)):
        path = tmp_path / "images" / ("plain", "square")[label] / f"{i:02}.PNG"
        path.parent.mkdir(exist_ok=True, parents=True)
        Image.fromarray(image).save(path)
    (path.parent / "notes.txt").write_text("not an image")
    (path.parent / "._00.png").write_text("left by another system")
    return tmp_path / "images"


def test_a_folder_reads_back_exactly(folder):
    images, (X, y) = read_images(folder, Layout()).images, squares(n=20)
    assert np.array_equal(images.X, X[np.argsort(y, kind="stable")])
    assert images.summary(0) == "plain/00.PNG"


def test_other_sizes_depths_and_modes_are_brought_into_line(folder):
    Image.new("RGB", (300, 200), (200, 0, 0)).save(folder / "a.png")
    Image.fromarray(np.full((12, 12), 128 * 257, np.uint16)).save(folder / "b.png")
    Image.new("RGBA", (12, 12), (0, 0, 0, 0)).save(folder / "c.png")
    X = read_images(folder, Layout()).images.X
    assert X.shape == (23, 12, 12, 3)
    assert X[:3, 0, 0].tolist() == [[200, 0, 0], [128] * 3, [255] * 3]


def test_simulate_on_a_folder(folder, capsys):
    quick = ["--rounds", "2", "--folds", "2", "--jobs", "1"]
    assert main(["simulate", str(folder), *quick]) == 0
    assert "20 rows, 2 classes, images of 12 by 12 pixels" in capsys.readouterr().out

    (folder / "plain" / "broken.png").write_text("no")
    assert main(["simulate", str(folder), *quick]) == 0
    assert "broken.png" in capsys.readouterr().out
