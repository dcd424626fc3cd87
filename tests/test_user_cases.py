"""Faults that users of similar tools have met, tried on the default strategy.

Other files hold these cases for the strategies that ask about single rows or regions.
"""

import tracemalloc

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

import xglkit as xk
from xglkit.strategies import XAL


def answer(session, y):
    page = session.ask().page
    return session.tell(xk.confirm_page(page, {row: y[row] for row in page}))


def test_the_first_page_describes_a_trained_pipeline_in_its_raw_categories():
    X = pd.DataFrame({"colour": ["red", "blue"] * 10, "weight": np.arange(20.0)})
    columns = make_column_transformer((OneHotEncoder(), ["colour"]), remainder="passthrough")
    model = make_pipeline(columns, LogisticRegression()).fit(X, ["ripe", "raw"] * 10)

    query = xk.Session(X, model).ask()

    assert list(query.page.values()) == model.predict(X.iloc[query.rows]).tolist()
    assert f"colour is {X['colour'][query.rows[0]]}" in str(query)


def test_a_page_leaves_a_sparse_pool_sparse():
    X = sparse.random(200, 50_000, density=0.001, rng=0, format="csr")
    session = xk.Session(X, labels={0: 0, 1: 1})
    tracemalloc.start()
    answer(session, np.arange(200) % 2)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 200 * 50_000 * 8 / 2


def test_a_batch_from_a_mixed_table_is_spread_over_its_encoded_rows():
    # In raw units the amount would outweigh the three categories.
    X = pd.DataFrame({"queue": ["a", "b", "c"] * 10, "amount": np.arange(30) // 15 * 1000})
    X["desk"] = X["queue"].str.upper()
    X["floor"] = X["queue"] * 2
    columns = make_column_transformer((OneHotEncoder(), ["queue"]), remainder="drop")
    estimator = make_pipeline(columns, LogisticRegression())

    query = xk.Session(X, estimator, strategy=XAL(batch_size=3), labels={0: 0, 1: 1}).ask()

    assert sorted(X["queue"][query.rows]) == ["a", "b", "c"]


def test_a_page_is_not_made_of_near_copies():
    copies = [f"the parcel came on day {i} as it was said to" for i in range(50)]
    others = ["great phone", "awful soup", "lost match", "sad song", "long book"]
    X = [*copies, *others, "great fun", "awful mess"]
    page = xk.Session(X, labels={55: "good", 56: "bad"}).ask().page
    assert sum(row >= 50 for row in page) >= 3


def test_a_class_that_first_appears_on_a_page_is_predicted_and_scored():
    X, y = np.arange(60.0)[:, None], np.repeat(["cat", "dog", "bird"], 20)
    session = xk.Session(X, labels={0: "cat", 30: "dog"})

    answer(session, y)
    answer(session, y)
    session.tell([xk.AuditLabel(row, y[row]) for row in session.audit(10)])

    assert session.model.predict([[0], [30], [59]]).tolist() == ["cat", "dog", "bird"]
    assert session.accuracy().classes["bird"].recall.estimate > 0.5


def test_a_pending_page_comes_back_on_resuming_and_after_an_undo(people, tmp_path):
    session = xk.Session(people.X, labels=people.start(), path=tmp_path / "s")
    answer(session, people.y)
    pending, labels = str(session.ask()), session.labels

    resumed = xk.Session(people.X, path=tmp_path / "s")
    assert str(resumed.ask()) == pending

    answer(resumed, people.y)
    resumed.undo()
    assert (str(resumed.ask()), resumed.labels) == (pending, labels)


def test_a_page_of_a_wide_table_explains_one_row_with_few_predictions(watched):
    model, sizes = watched
    X = np.random.default_rng(0).normal(size=(50, 1800))
    [_] = xk.Session(X, model, labels={0: 0, 1: 1}).ask().explanations
    assert sum(sizes) <= 500 + len(X)
