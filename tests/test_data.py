import datetime
import tracemalloc
import unicodedata
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

import xglkit as xk
from xglkit.data import Table, Text, as_data
from xglkit.data.text.bag_of_words import score_in_vector_space
from xglkit.data.text.words import Document, erase_words, words
from xglkit.models.scores import probabilities

RNG = np.random.default_rng


def test_neighbours_hold_only_real_values_in_their_own_dtypes(people):
    data = as_data(people.X)
    neighbours = data.neighbours(3, 500, RNG(0))
    frame = neighbours.inputs(slice(None))

    assert frame.dtypes.equals(people.X.dtypes)
    assert frame.iloc[0].equals(people.X.iloc[3])
    for name in frame:
        assert frame[name].isin(people.X[name]).all()
    same_size = frame["size"] == people.X["size"].iloc[3]
    assert neighbours.kept[:, neighbours.features.index("size")].tolist() == same_size.tolist()


@pytest.mark.parametrize(
    "values",
    [
        pd.array([1, None, 3, 4], dtype="Int64"),
        pd.array([True, None, False, True], dtype="boolean"),
        pd.array(["a", None, "b", "a"], dtype="string"),
        pd.Categorical([1, None, 2, 1]),
        pd.to_timedelta([1, None, 3, 4], unit="h"),
        pd.to_datetime(["2020-01-01", None, "2021-03-04", "2022-05-06"]).tz_localize("Asia/Tokyo"),
        pd.period_range("2020", periods=4, freq="M"),
        np.array([0.1, np.nan, 0.2, 0.3], dtype=np.float32),
        np.array([1, 2, 250, 3], dtype=np.uint8),
        [datetime.date(2020, 1, 1), None, datetime.date(2021, 1, 1), datetime.date(1500, 1, 1)],
        [Decimal("1.5"), None, Decimal(2), Decimal(3)],
        np.array([1, pd.NA, 2.5, 4], dtype=object),
        [1, "1", "two", None],
        [np.inf, 1, -np.inf, 2],
        [1e300, -1e300, 1e-300, 0],
        [1e-9, 2e-9, 3e-9, 4e-9],
        [np.nan] * 4,
        [None] * 4,
        [7] * 4,
    ],
)
def test_any_column_goes_through_every_step(values):
    X = pd.DataFrame({"odd": values, "plain": [1, 2, 3, 4]})
    X = pd.concat([X] * 5, ignore_index=True)
    session = xk.Session(X, labels=[0, 1, 1, 0] * 5)
    session.tell([xk.Irrelevant(["odd"], row=0), xk.Irrelevant(["plain"])])

    for row in range(4):
        assert session.state.data.describe(row, "odd").startswith("odd ")
        assert str(session.explain("lime", rows=[row])[0])
    for explainer in ("tree", "rules", "medoids"):
        regions = session.explain(explainer)
        assert sorted(row for region in regions for row in region.rows) == list(range(20))
    session.tell([xk.Irrelevant(["odd"])])
    assert len(set(session.model.predict(X))) == 1


@pytest.mark.parametrize(
    ("values", "row", "expected"),
    [
        ([1e-5, 2e-5, 3e-5, 4e-5, 5e-5, 6e-5, 7e-5, 8e-5], 2, "x > 2e-05 and x <= 4e-05"),
        ([1, 1, 1, 1, 1, 1, 1, 0], 0, "x is 1"),
        ([0] * 10 + [5, 900], 10, "x > 0"),
        ([1.5, None, 3], 1, "x is missing"),
        (["missing", None], 0, 'x is "missing"'),
        ([True, False], 0, "x is True"),
        (pd.date_range("2021-03-01", periods=8), 7, "x > 2021-03-06"),
    ],
)
def test_a_value_is_described_in_its_own_units(values, row, expected):
    assert Table(pd.DataFrame({"x": values})).describe(row, "x") == expected


def test_integer_column_names_are_names_and_not_positions():
    X = pd.DataFrame({2: [0, 0, 1, 1], 0: [5, 6, 5, 6]})
    session = xk.Session(X, labels=[0, 0, 1, 1])
    session.tell([xk.Irrelevant([0])])
    assert list(session.explain("lime", rows=[0])[0].weights) == ["2"]


def test_text_columns_are_told_from_categories_dates_and_names(tickets):
    X = tickets.X.assign(
        history=["no known savings", "critical or other credit"] * 60,
        day=pd.date_range("2020-01-01", periods=120).astype(str),
        name=[f"Ann Smith{i}" for i in range(120)],
    )
    assert Table(X).text_columns == ["body"]


def test_a_word_and_a_column_of_one_name_stay_apart():
    X = pd.DataFrame({"age": [1, 2, 3, 4], "note": ["age", "youth", "age", "youth"]})
    session = xk.Session(Table(X, text=["note"]), labels=[0, 1, 0, 1])
    assert set(session.explain("lime", rows=[0])[0].weights) == {"age", '"age"'}
    session.tell([xk.Irrelevant(['"age"'])])
    assert list(session.explain("lime", rows=[0])[0].weights) == ["age"]


def test_the_default_model_takes_reordered_columns_and_unseen_levels(people):
    model = xk.Session(people.X, labels=people.y).model
    assert np.array_equal(model.predict(people.X.iloc[:, ::-1]), model.predict(people.X))
    assert len(model.predict(people.X.assign(job="astronaut"))) == 120
    with pytest.raises(xk.InputError, match="lacks the columns"):
        model.predict(people.X.drop(columns="age"))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Good, good and GOOD!", ["good", "good", "and", "good"]),
        (unicodedata.normalize("NFD", "Café fermé"), ["café", "fermé"]),
        ("यह फ़िल्म अच्छी है", ["यह", "फ़िल्म", "अच्छी", "है"]),
        ("فيلم جميل", ["فيلم", "جميل"]),
        ("我要退款ok。", ["我", "要", "退", "款", "ok"]),
        ("nice😀day", ["nice", "😀", "day"]),
        ("?!", []),
    ],
)
def test_words_in_any_script(text, expected):
    assert words(text) == [unicodedata.normalize("NFC", word) for word in expected]


@given(st.text(max_size=30) | st.text("aAΣςİé\u0301我ก้ 😀.", max_size=12), st.data())
def test_erasing_a_word_leaves_exactly_the_others(text, data):
    document = Document(text)
    everything = np.ones((1, len(document.words)), dtype=bool)
    assert document.keeping(document.words, everything)[0] == text
    assert document.words == list(dict.fromkeys(words(text)))
    if document.words:
        word = data.draw(st.sampled_from(document.words))
        assert words(erase_words([text], {word})[0]) == [w for w in words(text) if w != word]


@pytest.mark.parametrize(
    ("good", "bad", "frames"),
    [
        ("满意", "退款", ["我很{}了", "今天{}谢谢", "请{}吧", "他说{}"]),
        ("ดีมาก", "แย่สุด", ["อาหาร{}", "หนัง{}ครับ", "วันนี้{}", "บริการ{}"]),
        ("अच्छी", "बुरी", ["फ़िल्म {} है", "{} बात", "किताब {} थी", "यह {} जगह"]),
        ("👍", "👎", ["film {}", "{} food", "so {}", "ok{}"]),
    ],
)
def test_the_default_model_learns_and_explains_any_script(good, bad, frames):
    X = [frame.format(word) for frame in frames for word in (good, bad)]
    session = xk.Session(X, labels=["good", "bad"] * 3 + [None] * 2)
    [explanation] = session.explain("lime", rows=[7])
    assert explanation.prediction == "bad"
    assert next(iter(explanation.weights)) in bad


@pytest.mark.parametrize(
    ("vectoriser", "is_quick"),
    [
        (None, True),
        (TfidfVectorizer(sublinear_tf=True, stop_words="english"), True),
        (TfidfVectorizer(binary=True, use_idf=False, norm=None), True),
        (CountVectorizer(lowercase=False), True),
        (CountVectorizer(ngram_range=(1, 2)), False),
        (CountVectorizer(analyzer="char"), False),
        (CountVectorizer(token_pattern=r"\S+"), False),
    ],
)
@pytest.mark.parametrize("disabled", [False, True])
def test_scoring_in_vector_space_equals_scoring_texts(texts, vectoriser, is_quick, disabled):
    estimator = vectoriser and make_pipeline(vectoriser, LogisticRegression())
    X = [*texts.X[:-1], "Refund refund, the CRASH regards today."]
    session = xk.Session(X, estimator, labels=texts.y, embed=False)
    if disabled:
        session.tell([xk.Irrelevant(["crash"])])
    neighbours = session.state.data.neighbours(119, 300, RNG(0))

    plain = probabilities(session.model, neighbours.inputs(slice(None)))

    assert np.allclose(session.state.data.score(session.model, 119, neighbours), plain)
    if not session.state.data.symbols:
        assert (score_in_vector_space(session.model, X[119], neighbours) is not None) == is_quick


def test_gaps_among_texts_are_empty_texts():
    assert Text(pd.Series(["a", None])).X.tolist() == ["a", ""]


@pytest.mark.parametrize("container", [sparse.csr_matrix, sparse.coo_array])
@pytest.mark.parametrize(
    "strategy", ["xal", "xgl", "xgl-tree", "xgl-rules", "density", "committee"]
)
def test_a_sparse_pool_is_never_made_dense(container, strategy):
    X = container(sparse.random(200, 50_000, density=0.001, rng=0))
    y = np.arange(200) % 2
    session = xk.Session(X, strategy=strategy)
    xk.run(session, xk.SimulatedOracle(y), 4, progress=False)
    assert session.model is not None

    tracemalloc.start()
    xk.run(session, xk.SimulatedOracle(y), 1, progress=False)
    session.tell([xk.Irrelevant([7])])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()

    assert peak < 200 * 50_000 * 8 / 2
