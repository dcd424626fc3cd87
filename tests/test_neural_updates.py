"""The penalty, reasoning rules and FIND each mend a planted bug."""

from functools import partial, partialmethod

import matplotlib.pyplot as plt
import numpy as np
import pytest
from conftest import make_task, make_texts
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.preprocessing import FunctionTransformer
from test_properties import assert_undone_and_resumed_exactly

import xglkit as xk
from xglkit import neural
from xglkit._utils.progress import watching
from xglkit._utils.records import dumps, loads
from xglkit.neural import DisableFeature, ReasoningRule, ReasoningRules
from xglkit.strategies import Review
from xglkit.testing import check_update
from xglkit.testing.scenarios import Scenario

torch = pytest.importorskip("torch")
nn = torch.nn

MLP = neural.NeuralClassifier(partial(neural.MLP, hidden=(32,)), epochs=25, learning_rate=0.01)
CNN = neural.NeuralClassifier(neural.TextCNN, epochs=20)


def odds(session, texts):
    return session.model.decision_function(texts)


def test_the_penalty_on_one_column_in_a_few_rows_removes_a_shortcut():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(400, 2))
    y = X[:, 0] + 0.3 * rng.normal(size=400) > 0
    decoyed, _ = xk.bugs.decoy_column(X[:100], y[:100])
    test, _ = xk.bugs.decoy_column(X[100:], y[100:], strength=0)
    session = xk.Session(decoyed, MLP, labels=y[:100], updates=["penalty"])
    assert session.model.score(test, y[100:]) < 0.7
    session.tell([xk.Irrelevant(["x2"], row=row) for row in range(30)])
    assert session.model.score(test, y[100:]) > 0.82


def test_the_penalty_flattens_the_marked_patch_and_no_other():
    X, y, _ = make_task("images")
    patch, other = "pixels[2:4, 2:4]", "pixels[4:6, 4:6]"

    def reliance(feature):
        found = session.explain(neural.IntegratedGradients(16), rows=range(10))
        return sum(abs(each.weights.get(feature, 0)) for each in found)

    session = xk.Session(X, MLP, labels=y, updates=[xk.updates.Penalty(10)])
    before = reliance(patch), reliance(other)
    session.tell([xk.Irrelevant([patch])])
    assert reliance(patch) < before[0] / 10
    assert reliance(other) > before[1] / 2


def test_the_penalty_moves_words_both_ways(texts):
    session = xk.Session(texts.X, CNN, labels=texts.y, updates=["penalty"])

    def worth(word):
        return -np.diff(odds(session, [f"{word} please help", "please help"])).item()

    before = worth("refund")
    assert before < -1
    session.tell([xk.Irrelevant(["refund"]), xk.Relevant(["urgent"], "technical")])
    assert abs(worth("refund")) < abs(before) / 3
    assert worth("urgent") > 1


def test_a_relevant_column_is_rewarded():
    X = np.repeat([[-1.0, -1.0], [1.0, 1.0]], 4, axis=0)  # either column would do
    model = neural.NeuralClassifier(nn.Linear, epochs=100, learning_rate=0.1)
    session = xk.Session(X, model, labels=list("aaabbbba"), updates=["penalty"])
    for column, favoured in (("x0", "b"), ("x1", "a")):
        assert session.preview([xk.Relevant([column], "b")]).model.predict([[1, -1]]) == favoured
    with pytest.raises(xk.InputError, match="no class 'c'"):
        session.tell([xk.Relevant(["x0"], "c")])


class Attentive(nn.Module):
    def __init__(self, n_inputs, n_classes):
        super().__init__()
        self.embedding = nn.Embedding(n_inputs, 8, padding_idx=0)
        self.query, self.head = nn.Linear(8, 1), nn.Linear(8, n_classes)

    def attention(self, ids):
        return self.query(self.embedding(ids))[..., 0].masked_fill(ids == 0, -1e9).softmax(dim=1)

    def forward(self, ids):
        return self.head((self.attention(ids)[..., None] * self.embedding(ids)).sum(dim=1))


def test_the_same_feedback_supervises_attention(texts):
    def attention():
        network = session.model.network_
        batch = network.batch(network.reader.read(["refund regards crash"]))
        return network.module.attention(batch)[0].tolist()

    model = neural.NeuralClassifier(Attentive, 15, learning_rate=0.05, supervise="attention")
    session = xk.Session(texts.X, model, labels=texts.y, updates=["penalty"])
    assert attention()[0] > 0.1
    session.tell([xk.Irrelevant(["refund"]), xk.Relevant(["crash"], "technical")])
    assert attention()[0] < 0.01
    assert attention()[2] > 0.9


@pytest.mark.parametrize(
    ("supervise", "cause"),
    [("attention", "TextCNN exposes no attention"), ("all", "Unknown value")],
)
def test_what_cannot_be_supervised_is_named(texts, supervise, cause):
    model = neural.NeuralClassifier(neural.TextCNN, epochs=1, supervise=supervise)
    session = xk.Session(texts.X, model, labels=texts.start(), updates=["penalty"])
    with pytest.raises(xk.InputError, match=cause):
        session.tell([xk.Irrelevant(["regards"])])


@pytest.fixture(scope="module")
def planted():
    """Texts whose decoy is more reliable than their own words, and a test set without that."""
    texts, y = make_texts(500)
    noisy = xk.bugs.flip_labels(y[:200], 0.1)
    decoyed, decoys = xk.bugs.decoy_word(texts[:200], noisy)
    test, _ = xk.bugs.decoy_word(texts[200:], y[200:], strength=0)
    return decoyed, noisy, neural.SimulatedReviewer(noisy, decoys), (test, y[200:])


@pytest.mark.parametrize("explainer", ["hidden-features", "phrases"])
def test_a_simulated_review_removes_a_decoy_word_and_resumes(explainer, planted, tmp_path):
    X, y, user, test = planted
    opened = partial(xk.Session, X, CNN, labels=y, path=tmp_path / "session")
    session = opened(strategy=Review(explainer, batch_size=150 if explainer != "phrases" else 6))
    assert session.model.score(*test) < 0.7
    xk.run(session, user, rounds=1, progress=False)
    assert session.model.score(*test) > 0.85
    np.testing.assert_array_equal(opened().state.probabilities, session.state.probabilities)


def test_find_retrains_only_the_last_layer_and_can_be_undone(planted):
    session = xk.Session(planted[0], CNN, labels=planted[1])
    before, features = session.model, session.explain("hidden-features")
    probabilities, heard = before.predict_proba(planted[0]), []
    assert "decoy" in features[0].summary
    assert xk.plots.plot_word_cloud(features[0]).texts[0].get_text() in features[0].summary
    plt.close("all")
    with watching(heard.append):
        session.tell(features[0].choices.values())
    after = session.model.module_
    assert "Training" not in {each.task for each in heard}
    assert torch.equal(after.embedding.weight, before.module_.embedding.weight)
    left = [each.drawing for each in session.explain("hidden-features")]
    assert set(left) == {each.drawing for each in features} - {features[0].drawing}
    session.undo()
    np.testing.assert_array_equal(session.model.predict_proba(planted[0]), probabilities)


def test_disabled_features_stay_disabled_when_new_labels_retrain_the_network(planted):
    X, y, user, test = planted
    strategy = Review("hidden-features", batch_size=150)
    session = xk.Session(X, CNN, labels=dict(enumerate(y[:180])), strategy=strategy)
    xk.run(session, user, rounds=1, progress=False)
    session.tell([xk.Label(row, y[row]) for row in range(180, 200)])
    assert session.model.score(*test) > 0.8


def test_find_refuses_what_it_cannot_do(texts):
    model = neural.NeuralClassifier(partial(neural.TextCNN, widths=(1,), n_filters=1), epochs=5)
    session = xk.Session(texts.X, model, labels=texts.y)
    with pytest.raises(xk.InputError, match="every hidden feature"):
        session.tell(session.explain("hidden-features")[0].choices.values())
    with pytest.raises(xk.InputError, match='No hidden feature responds to "zebra"'):
        session.tell([DisableFeature({"zebra": 1})])
    with pytest.raises(xk.InputError, match="takes a feature's word cloud"):
        DisableFeature(3)
    with pytest.raises(xk.InputError, match="FIND needs"):
        xk.Session(texts.X, MLP, labels=texts.start()).tell([DisableFeature({"refund": 1})])


REVIEWS = [
    *("a good film", "good acting", "a dull film", "not fun", "not good"),
    *("Not very GOOD", "good, though not new", "not that I ever found it good", "not goodish"),
]
KNOWN = {0: "pos", 1: "pos", 2: "neg", 3: "neg"}
NEGATION = ReasoningRule("neg", increase=[("not", "good")], within=1)


def test_a_rule_matches_near_words_in_any_order():
    assert list(ReasoningRules().match(NEGATION, xk.data.Text(REVIEWS))) == [4, 5, 6]


def test_a_rule_can_match_similar_words():
    letters = CountVectorizer(analyzer="char", ngram_range=(2, 2)).fit(REVIEWS)
    embedder = FunctionTransformer(lambda words: letters.transform(words).toarray())
    rule = ReasoningRule("neg", increase=[("not", "good")], within=0, similar=True)
    assert ReasoningRules(embedder=embedder).match(rule, xk.data.Text(REVIEWS)) == {
        4: {"not": "not", "good": "good"},
        8: {"not": "not", "good": "goodish"},
    }


def test_a_rule_gives_weak_labels_but_never_over_a_persons():
    session = xk.Session(REVIEWS, CNN, labels=KNOWN | {6: "pos"})
    session.tell([NEGATION])
    recipe = session.state.recipe
    added = list(zip(recipe.rows[5:], recipe.labels[5:], recipe.weights[5:], strict=True))
    assert added == [(4, "neg", 0.2), (5, "neg", 0.2)]
    assert session.labels == KNOWN | {6: "pos"}


def test_the_losses_alone_move_an_interaction_and_an_attribution():
    def scores(strength):
        model = neural.NeuralClassifier(CNN.make_module, epochs=60)
        session = xk.Session(
            REVIEWS, model, labels=KNOWN, updates=[ReasoningRules(strength, weight=0)]
        )
        session.tell([NEGATION, ReasoningRule(decrease="dull")])
        found = -odds(session, ["not good", "good", "not", "", "a dull film", "a film"])
        return found[:4] @ [1, -1, -1, 1], found[4] - found[5]

    (interaction, attribution), unguided = scores(1), scores(0)
    assert unguided[0] < 1 < 1.5 < interaction
    assert abs(attribution) < 0.5 < 1 < unguided[1]


def test_the_contract_of_the_rules_update(monkeypatch):
    def rules(state):
        return [ReasoningRule("ant", increase="w0", decrease="w5", within=50)]

    network = neural.NeuralClassifier(partial(neural.TextCNN, n_filters=1), epochs=1)
    monkeypatch.setattr(Scenario, "session", partialmethod(Scenario.session, estimator=network))
    check_update("reasoning-rules", rules)


def test_a_rule_is_saved_as_given_and_follows_a_renamed_class():
    rule = ReasoningRule("neg", increase=["Dull", ["not", "good"]], decrease="film", similar=True)
    assert loads(dumps(rule)) == rule
    assert (rule.words, rule.actions) == (["dull", "not", "good", "film"], 3)
    assert rule.renamed("neg", "bad").label == "bad"


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({}, "needs a word"),
        ({"increase": "good"}, "needs the `label`"),
        ({"decrease": "not good"}, "Expected a word, or a pair"),
        ({"label": "pos", "increase": "good", "decrease": "good"}, "both increases and decreases"),
        ({"decrease": "goood"}, "Did you mean 'good'"),
        ({"decrease": [("dull", "acting")]}, "matches no text"),
        ({"label": "neg", "increase": "acting"}, "has another label"),
    ],
)
def test_a_rule_that_cannot_work_is_refused(options, cause):
    session = xk.Session(REVIEWS, neural.NeuralClassifier(neural.TextCNN, 1), labels=KNOWN)
    with pytest.raises(xk.InputError, match=cause):
        session.tell([ReasoningRule(**options)])


def test_neural_feedback_is_undone_and_resumed_exactly(texts, tmp_path):
    network = neural.NeuralClassifier(partial(neural.TextCNN, n_filters=2), epochs=2)
    start = partial(xk.Session, texts.X, network, labels=texts.start(), path=tmp_path / "s")
    [disable] = start().explain("hidden-features")[0].choices.values()
    for item in (ReasoningRule("billing", increase="refund"), disable):
        assert_undone_and_resumed_exactly(start, [item])
