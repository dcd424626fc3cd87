"""Transformers: a tiny random one from a folder, and a small pretrained one from the hub."""

import pickle

import numpy as np
import pandas as pd
import pytest
from conftest import FILLER, TOPICS, make_texts, resume
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import normalize

import xglkit as xk
from xglkit import neural
from xglkit._utils.inputs import dense
from xglkit.cli import main

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")

from xglkit.neural import embedding  # noqa: E402

PRETRAINED = "sentence-transformers/all-MiniLM-L6-v2"
TICKETS = {
    "Please refund my last payment": "billing",
    "The app crashes when I log in": "technical",
    "Why was my card charged twice?": "billing",
    "The page freezes with an error": "technical",
    "The invoice shows the wrong price": "billing",
    "My screen goes blank at startup": "technical",
    "I want my money back": "billing",
    "The program will not load": "technical",
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", ".", "regard", "##s", *FILLER]
    pieces += [word for words in TOPICS.values() for word in words]
    sizes = {"hidden_size": 16, "intermediate_size": 16, "max_position_embeddings": 32}
    config = transformers.BertConfig(
        vocab_size=len(pieces), num_hidden_layers=1, num_attention_heads=2, **sizes
    )
    path = tmp_path_factory.mktemp("bert")
    with torch.random.fork_rng():
        torch.manual_seed(0)
        transformers.BertModel(config).save_pretrained(path)
    transformers.BertTokenizer({piece: i for i, piece in enumerate(pieces)}).save_pretrained(path)
    return path


def tuned(folder, **options):
    return neural.NeuralClassifier(neural.HuggingFace(folder), 10, learning_rate=0.01, **options)


def test_a_transformer_from_a_folder_learns_and_is_explained_by_word(folder, texts):
    session = xk.Session([*texts.X, "refund " * 99, ""], tuned(folder), labels=texts.start(20))
    assert session.model.score(texts.X, texts.y) > 0.9
    owners = session.model.network_.reader.owners("Regards. Refund")
    assert owners == [None, "regards", "regards", None, "refund", None]
    explainer = neural.IntegratedGradients(20, n_steps=300)
    explanation, long, empty = session.explain(explainer, rows=[0, 120, 121])
    assert next(iter(explanation.weights)) in TOPICS[texts.y[0]]
    assert explanation.notes == []
    assert (list(long.weights), empty.weights) == (["refund"], {})
    copy = pickle.loads(pickle.dumps(session.model))
    np.testing.assert_array_equal(copy.predict_proba(texts.X), session.model.predict_proba(texts.X))


def test_a_transformers_gradients_and_attention_can_be_penalised(folder, texts):
    def attention():
        network = session.model.network_
        return network.module.attention(network.batch(network.reader.read(["refund help"])))[0, 1]

    model = tuned(folder, supervise="both")
    session = xk.Session(texts.X, model, labels=texts.start(20), updates=["penalty"])
    before = attention()
    session.tell([xk.Irrelevant(["refund"])])
    assert attention() < before / 3


def test_the_embedder_embeds_each_text_once_and_exports_none(folder, texts, monkeypatch, tmp_path):
    def counting(encoder, ids, padding):
        embedded.append(len(ids))
        return pooled(encoder, ids, padding)

    pooled, embedded = embedding.pooled, []
    monkeypatch.setattr(embedding, "pooled", counting)
    model = make_pipeline(neural.SentenceEmbedder(folder), LogisticRegression())
    session = xk.Session(texts.X, model, strategy="uncertainty", labels=texts.start())
    xk.run(session, xk.SimulatedOracle(texts.y), rounds=3, progress=False)
    assert sum(embedded) == len(set(texts.X))
    np.testing.assert_allclose(np.linalg.norm(session.state.model_inputs, axis=1), 1, 1e-5)

    saved = xk.export(session, tmp_path)[2].read_bytes()
    assert texts.X[0].encode() not in saved
    probabilities = pickle.loads(saved).predict_proba(texts.X)
    np.testing.assert_allclose(probabilities, session.state.probabilities, atol=1e-5)


def test_gradients_are_not_traced_through_an_embedder(folder, texts):
    model = make_pipeline(neural.SentenceEmbedder(folder), neural.NeuralClassifier(neural.MLP, 1))
    session = xk.Session(texts.X, model, labels=texts.start(), updates=["penalty"])
    with pytest.raises(xk.InputError, match="sentence embeddings"):
        session.tell([xk.Irrelevant(["regards"])])


def test_a_folder_without_a_model_is_named(tmp_path):
    with pytest.raises(xk.InputError, match="Cannot load the transformer"):
        neural.SentenceEmbedder(tmp_path).fit(["a text"])


def test_a_pretrained_transformer_goes_through_caipi():
    X, y = list(TICKETS), list(TICKETS.values())
    model = neural.NeuralClassifier(neural.HuggingFace(PRETRAINED), epochs=4)
    strategy = xk.strategies.CAIPI(xk.explainers.Lime(n_samples=30))
    session = xk.Session(X, model, strategy=strategy, labels=dict(enumerate(y[:4])))
    user = xk.SimulatedOracle(y, relevant=["invoice", "money", "screen", "program"])
    xk.run(session, user, rounds=1, progress=False)
    assert [type(item) for item in session.state.feedback] == [xk.Label, xk.Irrelevant]
    assert session.state.predictions.tolist() == y


def test_pretrained_embeddings_find_similar_words():
    data = xk.data.Text(["an awful film", "a terrible film", "a wooden table"])
    rule = neural.ReasoningRule("bad", increase="awful", similar=True)
    assert neural.ReasoningRules().match(rule, data) == {
        0: {"awful": "awful"},
        1: {"awful": "terrible"},
    }


@pytest.mark.parametrize("ignored", [["--ignore=age"], []], ids=["texts", "table"])
def test_teach_embeds_texts_and_its_session_remembers_that(folder, ignored, tmp_path, monkeypatch):
    texts, y = make_texts(40)
    pd.DataFrame({"body": texts, "age": np.arange(40) % 7, "y": y}).to_csv(
        path := tmp_path / "a.csv", index=False
    )
    monkeypatch.setattr("builtins.input", lambda _: "/quit")
    assert main(["teach", str(path), "--label=y", f"--embed={folder}", "--terminal", *ignored]) == 0
    state = resume(tmp_path / "a.csv.xglkit", trust=True).state
    embedded = neural.SentenceEmbedder(folder).transform(texts)
    centred = normalize(embedded - embedded.mean(axis=0))
    np.testing.assert_allclose(dense(state.model_inputs)[:, -16:], centred, atol=5e-3)


def test_teach_says_when_it_cannot_embed(folder, tmp_path, capsys):
    (path := tmp_path / "a.csv").write_text("age,y\n1,a\n1,a\n2,b\n2,b\n")
    teach = ["teach", str(path), "--label=y", "--terminal"]
    assert main([*teach, f"--embed={folder}"]) == 2
    assert "needs a column of text" in capsys.readouterr().err
    assert main(teach) == 0
    assert main([*teach, "--network"]) == 2
    assert "began with another model" in capsys.readouterr().err
