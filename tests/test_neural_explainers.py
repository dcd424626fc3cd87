"""Attributions against known values, on modules whose function is set by hand."""

from functools import partial

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import PCA
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import xglkit as xk
from xglkit import neural
from xglkit.neural.drawings import Span
from xglkit.testing import check_explainer

torch = pytest.importorskip("torch")
nn = torch.nn

EXACT = [neural.InputGradients(50), neural.IntegratedGradients(50)]


class Fixed(nn.Module):
    """Gives the second of two classes these log-odds, whatever it is trained on."""

    def __init__(self, log_odds, embedding=None):
        super().__init__()
        self.log_odds, self.idle = log_odds, nn.Parameter(torch.zeros(()))
        if embedding is not None:
            self.embedding = nn.Embedding.from_pretrained(torch.tensor(embedding))

    def forward(self, batch):
        odds = self.log_odds(self.embedding(batch) if hasattr(self, "embedding") else batch)
        return torch.stack([0 * self.idle.expand(len(odds)), odds], dim=1)


def fixed(X, log_odds, *steps, embedding=None):
    network = neural.NeuralClassifier(Fixed(log_odds, embedding), epochs=1, scale=False)
    model = make_pipeline(*steps, network) if steps else network
    return xk.Session(X, model, labels=[0, 1] + [0] * (len(X) - 2))


def weights(session, explainer, row):
    return session.explain(explainer, rows=[row])[0].weights


@pytest.mark.parametrize("explainer", EXACT)
def test_a_column_of_a_linear_network_gets_its_weight_times_its_offset(explainer):
    X = pd.DataFrame({"a": [0.0, 4.0], "b": [1.0, 3.0], "c": [5.0, 9.0]})
    session = fixed(X, lambda x: 3 * x[:, 0] - 2 * x[:, 1] - 1)
    assert weights(session, explainer, 1) == pytest.approx({"a": 6, "b": -2})
    # The other row is of the other class, whose log-odds are the opposite.
    assert weights(session, explainer, 0) == pytest.approx({"a": 6, "b": -2})


def test_only_integrated_gradients_see_past_saturation():
    session = fixed([[-2.0], [2.0]], lambda x: 1 - (1 - x[:, 0]).relu())
    assert weights(session, "integrated-gradients", 1) == pytest.approx({"x0": 1})
    [flat] = session.explain("gradients", rows=[1])
    assert flat.weights == {}
    assert "add up to 0.00, but the features move the log-odds by 1.00" in flat.notes[-1]


def test_integrated_gradients_split_a_product_evenly():
    session = fixed([[-2.0, -3.0], [2.0, 3.0]], lambda x: x[:, 0] * x[:, 1])
    assert weights(session, "integrated-gradients", 1) == pytest.approx({"x0": 3, "x1": 3})
    assert weights(session, "gradients", 1) == pytest.approx({"x0": 6, "x1": 6})


@pytest.mark.parametrize("explainer", EXACT)
def test_a_patch_gets_the_sum_of_its_pixels_in_every_channel(explainer):
    X = np.stack([-np.ones((4, 4, 3)), np.ones((4, 4, 3))])
    session = fixed(
        xk.data.Images(X, patches=2), lambda x: x[:, :, 0, 3].sum(1) + 2 * x[:, 1, 3, :2].sum(1)
    )
    expected = {"pixels[2:4, 0:2]": 4, "pixels[0:2, 2:4]": 3}
    assert weights(session, explainer, 1) == pytest.approx(expected)


#: Words get their ids in order of frequency, after those for padding and for unknown words.
TEXTS = ["good good good not not film", "Not a good, good film"]
EMBEDDING = [[0.0, 0.0], [0.0, 0.0], [1.0, 0.0], [0.0, 1.0], [0.0, 0.0], [0.0, 0.0]]


@pytest.mark.parametrize("explainer", EXACT)
def test_a_word_gets_the_sum_of_its_occurrences(explainer):
    session = fixed(TEXTS, lambda x: x.sum(1) @ torch.tensor([2.0, -1.0]), embedding=EMBEDDING)
    assert weights(session, explainer, 1) == pytest.approx({"good": 4, "not": -1})


def test_phrases_find_a_known_interaction():
    def log_odds(x):
        good, negated = x.amax(dim=1).T
        return good - 4 * good * negated

    session = fixed([*TEXTS, "a film, not good"], log_odds, embedding=EMBEDDING)
    [explanation] = session.explain("phrases", rows=[2])
    heat = explanation.drawing
    assert explanation.prediction == 0
    assert explanation.weights == pytest.approx({"not": 4, "good": 3})
    assert heat.interactions == ((2, 3, pytest.approx(4)),)
    assert {heat.phrase(span): span.score for span in heat.levels[1]}["not good"] == 3
    assert [heat.phrase(span) for span in heat.levels[-1]] == ["a film not good"]
    assert '"not" and "good" interact by +4.00.' in str(explanation)
    assert "not good<br><small>+3.00" in explanation._repr_html_()
    assert "not good\n+3.00" in [
        each.get_text() for each in xk.plots.plot_heat_map(explanation).texts
    ]
    plt.close("all")


def test_of_a_long_text_the_telling_passage_is_shown():
    text = "film " * 40 + "good " + "film " * 40
    session = fixed(
        ["good good " * 50, "not " * 90, text], lambda x: x[..., 0].sum(1), embedding=EMBEDDING
    )
    [explanation] = session.explain(neural.Phrases(n_words=5), rows=[2])
    assert explanation.drawing.words.count("good") == 1
    assert explanation.notes == ["The heat map shows 5 of the 81 words."]


def test_attributions_add_up_through_the_default_encoder(tickets):
    network = neural.NeuralClassifier(neural.MLP, epochs=10, learning_rate=0.01)
    session = xk.Session(tickets.X, network, labels=tickets.y)
    [explanation] = session.explain(neural.IntegratedGradients(100, n_steps=200), rows=[0])
    final, vector = session.model[-1], session.state.model_inputs[[0]]
    rise = (final.decision_function(vector) - final.decision_function(0 * vector)).item()
    assert {"queue", "age", "regards"} <= set(explanation.weights)
    assert sum(explanation.weights.values()) == pytest.approx(abs(rise), rel=0.01)


def test_gradients_are_traced_through_a_scaler_but_not_through_a_projection():
    X = np.random.default_rng(0).normal(size=(20, 3)) * [1, 100, 1]
    scaled = fixed(X, lambda x: x[:, 1], StandardScaler())
    expected = abs(X[0, 1] - X[:, 1].mean()) / X[:, 1].std()
    assert weights(scaled, "gradients", 0) == pytest.approx({"x1": expected}, rel=1e-4)
    with pytest.raises(xk.InputError, match="mixes or moves the features"):
        weights(fixed(X, lambda x: x[:, 1], PCA(2)), "gradients", 0)


def test_a_model_that_a_method_cannot_explain_is_named(texts, people):
    linear = xk.Session(texts.X, labels=texts.start())
    for name, cause in [
        ("gradients", "ends in KernelRidgeClassifier"),
        ("hidden-features", "TextCNN"),
    ]:
        with pytest.raises(xk.InputError, match=cause):
            linear.explain(name, rows=[0])
    with pytest.raises(xk.InputError, match="needs a pool of texts"):
        xk.Session(people.X, labels=people.start()).explain("phrases", rows=[0])
    with pytest.raises(xk.InputError, match="No gradient reaches"):
        weights(fixed([[0.0], [1.0]], lambda x: x.detach()[:, 0]), "gradients", 1)
    with pytest.raises(xk.InputError, match="'phrases'"):
        xk.plots.plot_heat_map(linear.explain("lime", rows=[0])[0])


def test_drawings_keep_text_inert():
    hostile, span = "<img src=x>", Span(0, 1, 1.0)
    for drawing in (
        neural.WordCloud(((hostile, 1.0),)),
        neural.HeatMap((hostile,), ((span,),), ()),
    ):
        assert "&lt;img src=x&gt;" in drawing.html()


@pytest.mark.parametrize(
    ("name", "module", "data_types"),
    [
        ("gradients", "MLP", ["table", "sparse", "image"]),
        ("integrated-gradients", "TextCNN", ["text"]),
        ("phrases", "TextCNN", None),
        ("hidden-features", "TextCNN", None),
    ],
)
def test_the_contract_with_a_network(name, module, data_types):
    small = {"MLP": {"hidden": (4,)}, "TextCNN": {"n_filters": 1}}[module]
    network = neural.NeuralClassifier(partial(getattr(neural, module), **small), epochs=1)
    check_explainer(name, network, data_types=data_types)


@pytest.mark.parametrize("name", ["gradients", "phrases", "hidden-features"])
def test_a_renaming_changes_only_the_names_in_an_explanation(name, texts):
    network = neural.NeuralClassifier(partial(neural.TextCNN, n_filters=2), epochs=2)
    session = xk.Session(texts.X, network, labels=texts.y)
    rows = None if name == "hidden-features" else [0, 1]
    before = session.explain(name, rows)
    session.tell(xk.RenameClass("billing", "upkeep"))
    after = session.explain(name, rows)
    assert [e.prediction.replace("billing", "upkeep") for e in before] == [
        e.prediction for e in after
    ]
    assert [each.weights for each in after] == [pytest.approx(each.weights) for each in before]
