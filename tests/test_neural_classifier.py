"""NeuralClassifier as a scikit-learn classifier, and on the loop."""

import pickle
import subprocess
import sys
from functools import partial

import numpy as np
import pytest
from conftest import STRATEGIES, make_task
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV

import xglkit as xk
from xglkit._utils.plugins import registered
from xglkit._utils.progress import watching

torch = pytest.importorskip("torch")
nn = torch.nn

from xglkit.neural import MLP, ImageCNN, NeuralClassifier, TextCNN  # noqa: E402

QUICK = NeuralClassifier(partial(MLP, hidden=(16,)), epochs=15, learning_rate=0.02)
SMALL_TEXT_CNN = partial(TextCNN, n_filters=4)


@pytest.mark.parametrize(
    ("module", "kind"),
    [(MLP, "array"), (MLP, "sparse"), (MLP, "images"), (ImageCNN, "images"), (TextCNN, "text")],
)
def test_each_ready_made_module_learns(module, kind):
    X, y, _ = make_task(kind)
    model = NeuralClassifier(module, epochs=25, learning_rate=0.01).fit(X[:80], y[:80])
    assert model.score(X[80:], y[80:]) >= 0.85
    assert model.loss_curve_[-1] < model.loss_curve_[0]
    np.testing.assert_allclose(model.predict_proba(X[:5]).sum(axis=1), 1)


def test_a_module_gets_colour_images_with_their_channels_first():
    X = np.zeros((8, 5, 7, 3), np.uint8)
    X[::2, ..., 2] = 255
    model = NeuralClassifier(ImageCNN, epochs=20, learning_rate=0.01).fit(X, ["blue", "black"] * 4)
    assert model.module_.body[0].in_channels == 3
    assert model.predict(X[:2]).tolist() == ["blue", "black"]


def test_a_fit_depends_on_its_seed_alone_and_leaves_global_state_as_it_was(texts):
    def fitted(seed):
        model = NeuralClassifier(SMALL_TEXT_CNN, epochs=1, random_state=seed)
        return clone(model).fit(texts.X, texts.y).predict_proba(texts.X)

    first = fitted(1)
    torch.rand(3)
    before, n_threads = torch.get_rng_state(), torch.get_num_threads()
    np.testing.assert_array_equal(fitted(1), first)
    assert not np.array_equal(fitted(2), first)
    assert torch.equal(torch.get_rng_state(), before)
    assert torch.get_num_threads() == n_threads


def test_sample_weights_set_the_odds_between_contradictory_examples():
    model = NeuralClassifier(nn.Linear, epochs=150, learning_rate=0.05)
    model.fit([[0], [0]], ["a", "b"], sample_weight=[1, 3])
    np.testing.assert_allclose(model.predict_proba([[0]]), [[0.25, 0.75]], atol=0.01)


def test_a_text_is_scored_alike_in_any_company(texts):
    model = NeuralClassifier(SMALL_TEXT_CNN, epochs=1).fit(texts.X, texts.y)
    together = model.predict_proba(["help " * 400, "refund", ""])
    alone = [model.predict_proba([text])[0] for text in ("help " * 400, "refund", "")]
    np.testing.assert_allclose(together, alone, atol=1e-6)


def test_it_takes_a_module_or_a_function_of_nothing_and_goes_through_a_search():
    X, y, _ = make_task("array")
    module = nn.Linear(4, 3)
    weights = module.weight.clone()
    for maker in (module, lambda: nn.Linear(4, 3)):
        model = NeuralClassifier(maker, epochs=10)
        search = GridSearchCV(model, {"learning_rate": [1e-9, 0.2]}, cv=2).fit(X, y)
        assert search.best_params_ == {"learning_rate": 0.2}
    assert torch.equal(module.weight, weights)


class Paired(nn.Linear):
    def forward(self, rows):
        return super().forward(rows), rows


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"make_module": "mlp"}, "cannot be called"),
        ({"make_module": lambda n: nn.Linear(n, 3)}, r"takes \(n\)"),
        ({"make_module": lambda: 3}, "returned int"),
        ({"make_module": lambda: nn.Linear(9, 3)}, r"Linear fails on a batch of shape \(2, 4\)"),
        ({"make_module": lambda: nn.Linear(4, 1)}, r"shape \(2, 3\).*got \(2, 1\)"),
        ({"make_module": Paired}, "got tuple"),
        ({"make_module": lambda: nn.Sequential(nn.Linear(4, 3), nn.Softmax(1))}, "softmax"),
        ({"make_module": lambda: nn.Linear(4, 3).requires_grad_(False)}, "no parameter to train"),
        ({"make_module": TextCNN}, "TextCNN fails on"),
        ({"make_module": ImageCNN}, "ImageCNN fails on"),
        ({"epochs": 0}, "epochs must be"),
        ({"learning_rate": -1}, "learning_rate must be"),
        ({"learning_rate": 1e30}, "diverged"),
        ({"device": "abacus"}, "cannot use the device"),
    ],
)
def test_an_unsuitable_module_or_option_is_named(options, cause):
    X, y, _ = make_task("array")
    with pytest.raises(xk.XglkitError, match=cause):
        xk.Session(X, clone(QUICK).set_params(**options), labels=y)


@pytest.mark.parametrize(
    ("X", "weights", "cause"),
    [
        (["one", "two"], None, "no nn.Embedding"),
        ([[1.0], [np.nan]], None, "NaN"),
        ([["red"], ["blue"]], None, "takes numbers"),
        ([[1], [2], [3]], None, "X has 3 rows"),
        ([[1], [2]], [1, -1], "negative"),
    ],
)
def test_unsuitable_input_is_named(X, weights, cause):
    with pytest.raises(xk.InputError, match=cause):
        clone(QUICK).fit(X, [0, 1], weights)


def test_caipi_runs_on_every_data_type_and_resumes_exactly(task, tmp_path):
    def opened():
        strategy = xk.strategies.XAL(xk.explainers.Lime(n_samples=50))
        return xk.Session(task.X, QUICK, strategy=strategy, labels=task.start(), path=path)

    path = tmp_path / "session"
    session = opened()
    row = min(session.labels)
    session.tell([xk.Irrelevant([task.noise], row=row)])
    xk.run(session, xk.SimulatedOracle(task.y, relevant=[]), rounds=1, progress=False)
    session.tell([xk.Irrelevant([task.noise])])
    assert len(session.labels) == len(task.start()) + 1
    np.testing.assert_array_equal(opened().state.probabilities, session.state.probabilities)


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_every_strategy_works_with_a_network(strategy):
    task = make_task("array")
    session = xk.Session(task.X, QUICK, strategy=strategy, labels=task.start())
    xk.run(session, xk.SimulatedOracle(task.y, completeness=0), rounds=2, progress=False)
    assert len(session.state.turns) == 2
    assert len(session.labels) >= len(task.start()) + 2


@pytest.mark.parametrize("kind", ["frame", "text"])
def test_every_explainer_that_says_it_suits_a_network_explains_it(kind):
    X, y, _ = make_task(kind)
    model = NeuralClassifier(SMALL_TEXT_CNN, epochs=10) if kind == "text" else QUICK
    session = xk.Session(X[:30], model, labels=y[:30])
    explainers = {entry.name: entry.load()() for entry in registered(xk.Explainer.group)}
    few = xk.explainers.Lime(n_samples=20)
    for name in ("pick", "mistakes", "uncertain"):
        explainers[name] = type(explainers[name])(few, n_candidates=2)
    suited = {name: each for name, each in explainers.items() if each.suits(session.state)}
    found = {name: session.explain(each, rows=[0, 1]) for name, each in suited.items()}
    assert all(found[name] for name in ("lime", "tree", "gradients", "counterfactual"))
    assert "weights" not in found


def test_an_exported_network_can_be_debugged_further(texts, tmp_path):
    first = xk.Session(texts.X, NeuralClassifier(SMALL_TEXT_CNN, 20), labels=texts.start())
    model = pickle.loads(xk.export(first, tmp_path)[2].read_bytes())
    session = xk.Session(texts.X, model, updates=["penalty", "find"])
    assert session.explain("gradients", rows=[0]) == first.explain("gradients", rows=[0])
    features = session.explain("hidden-features")
    session.tell(features[0].choices.values())
    assert len(session.explain("hidden-features")) == len(features) - 1
    assert session.preview([xk.Irrelevant(["refund"])]).model.predict(["crash"]) == "technical"


def test_training_reports_its_progress(texts):
    heard = []
    with watching(heard.append):
        NeuralClassifier(SMALL_TEXT_CNN, epochs=2, batch_size=60).fit(texts.X, texts.y)
    assert heard == [("Training", done, 4) for done in range(4)]


def test_an_exported_network_loads_without_xglkit(texts, tmp_path):
    session = xk.Session(texts.X, NeuralClassifier(SMALL_TEXT_CNN, 5), labels=texts.start())
    session.tell([xk.neural.ReasoningRule(decrease="regards"), xk.Irrelevant(["hello"])])
    xk.export(session, tmp_path)
    script = (
        "import pickle, sys; sys.modules['xglkit'] = None; "
        "model = pickle.load(open('model.pkl', 'rb')); "
        f"pickle.dump(model.predict_proba({texts.X[:9]!r}), sys.stdout.buffer)"
    )
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True)
    assert not done.returncode, done.stderr.decode()
    np.testing.assert_allclose(pickle.loads(done.stdout), session.state.probabilities[:9], 1e-5)
