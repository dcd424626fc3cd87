import re
import tracemalloc
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from conftest import make_people
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.dummy import DummyClassifier
from sklearn.tree import DecisionTreeClassifier

import xglkit as xk
from xglkit._utils.distances import distances
from xglkit._utils.kmedoids import k_medoids
from xglkit.explainers import Figs, Medoids, RuleList, Tree

EXPLAINERS = [Medoids, Tree, Figs, RuleList]


def rows_by_reading(rule, X):
    """Select rows from a rule's words alone, as a person would."""
    selected = np.ones(len(X), dtype=bool)
    for part in [] if str(rule) == "every row" else str(rule).split(" and "):
        pattern = r"\(?(\w+) (<=|>|is not|is) (.+?)( or missing\))?"
        name, operator, value, or_missing = re.fullmatch(pattern, part).groups()
        column = X[name]
        if operator.startswith("is"):
            same = column.isna() if value == "missing" else column.astype(str) == value
            selected &= (same if operator == "is" else ~same).to_numpy()
        else:
            bound = pd.Timestamp(value) if column.dtype.kind == "M" else float(value)
            passes = column <= bound if operator == "<=" else column > bound
            selected &= (passes | (column.isna() & bool(or_missing))).to_numpy()
    return np.flatnonzero(selected).tolist()


@pytest.mark.parametrize("explainer", EXPLAINERS)
def test_regions_partition_the_pool_and_report_true_figures(task, explainer):
    session = xk.Session(task.X, labels=task.start(8))
    predicted = pd.Series(session.model.predict(task.X))

    regions = session.explain(explainer(n_regions=6))

    assert 2 <= len(regions) <= 6
    assert sorted(row for region in regions for row in region.rows) == list(range(120))
    for region in regions:
        inside = predicted[region.rows]
        assert region.coverage == len(inside) / 120
        assert region.fidelity == np.mean(inside == region.prediction)
        assert region.fidelity == inside.value_counts(normalize=True).max()
        assert region.baseline == np.mean(inside == predicted.mode()[0])
        assert str(region).startswith(f"{region.title} -> {region.prediction}")
    assert sum(region.coverage * region.fidelity for region in regions) > 0.7


@pytest.mark.parametrize("explainer", [Tree, Figs, RuleList])
@settings(max_examples=20)
@given(seed=st.integers(0, 1000), scale=st.sampled_from([1e-7, 1, 1e9]), single=st.booleans())
def test_rules_select_exactly_the_rows_they_claim_with_no_spare_condition(
    explainer, seed, scale, single
):
    X, _ = make_people(150, seed)
    X["income"] = (X["income"] * scale).astype(np.float32 if single else float)
    session = xk.Session(X, labels=np.random.default_rng(seed).integers(3, size=150))
    regions = session.explain(explainer())

    for region in [*regions, *session.explain(explainer(), rows=regions[0])]:
        assert rows_by_reading(region.rule, X) == sorted(region.rows)
        conditions = region.rule.conditions
        for fewer in combinations(conditions, len(conditions) - 1) if conditions else ():
            assert len(rows_by_reading(xk.Rule(fewer), X)) > len(region.rows)


@pytest.mark.parametrize("explainer", ["tree", "figs", "rules"])
def test_a_rule_reads_in_plain_words(explainer):
    X, _ = make_people(600)
    X = X[["job", "age"]].fillna("retired")
    y = (X["job"] == "part-time") & (X["age"] > 40)
    onehot = xk.data.as_data(X).default_estimator().set_params(classify=DecisionTreeClassifier())

    regions = xk.Session(X, onehot, labels=y).explain(explainer)

    assert [str(each.rule) for each in regions if each.prediction] == [
        "job is part-time and age > 40"
    ]


@pytest.mark.parametrize("explainer", EXPLAINERS)
@pytest.mark.parametrize("n_classes", [3, 7])
def test_every_separable_class_appears(explainer, n_classes):
    y = np.arange(140) % n_classes
    X = np.column_stack([y + np.linspace(0, 0.5, 140), np.linspace(0, 1, 140)])
    regions = xk.Session(X, DecisionTreeClassifier(), labels=y).explain(explainer())
    assert {region.prediction for region in regions} == set(range(n_classes))
    assert all(region.fidelity == 1 for region in regions)


@pytest.mark.parametrize("explainer", ["tree", "figs", "rules"])
def test_rules_on_text_name_words(explainer, texts):
    for region in xk.Session(texts.X, labels=texts.y).explain(explainer):
        tests = re.findall(r'(has|lacks) "(\w+)"', str(region.rule))
        meet = [all((w in text.lower()) == (t == "has") for t, w in tests) for text in texts.X]
        assert np.flatnonzero(meet).tolist() == sorted(region.rows)


@pytest.mark.parametrize("explainer", EXPLAINERS)
def test_drilling_down_stays_inside_the_region(task, explainer):
    session = xk.Session(task.X, labels=task.start(8))
    outer = max(session.explain(explainer(n_regions=2)), key=lambda region: region.coverage)

    for given_as in (outer, outer.rows):
        inner = session.explain(explainer(), rows=given_as)

        assert sorted(row for region in inner for row in region.rows) == sorted(outer.rows)
        for region in inner:
            selected = np.flatnonzero(session.state.data.select(region.rule)).tolist()
            assert set(selected) <= set(outer.rows)
            assert explainer is Medoids or selected == sorted(region.rows)


def test_a_surrogate_no_better_than_a_constant_guess_says_so():
    X = np.arange(60.0).reshape(-1, 1)
    session = xk.Session(X, DecisionTreeClassifier(), labels=np.arange(60) % 5 == 2)
    assert "no better than a constant guess" in str(session.explain(Tree(n_regions=2))[0])
    assert "no better" not in str(session.explain(Tree(n_regions=30))[0])


@pytest.mark.parametrize("explainer", EXPLAINERS)
def test_identical_rows_and_a_constant_model(explainer):
    session = xk.Session(np.ones((6, 2)), DummyClassifier(), labels={0: "a", 1: "b"})
    regions = session.explain(explainer())
    assert sorted(row for region in regions for row in region.rows) == list(range(6))


def test_clusters_keep_labels_apart_and_start_with_their_medoid():
    X, y = xk.datasets.make_grid()
    session = xk.Session(X[:400], DecisionTreeClassifier(), labels=y[:400])
    for region in session.explain("medoids"):
        assert set(y[region.rows]) == {region.prediction}
        D = distances(session.state.data.vectors[region.rows])
        assert np.all(np.diff(D[0]) > -1e-4)
        assert D[0].sum() <= 1.05 * D.sum(axis=1).min()


def test_a_class_of_three_rows_in_thousands_has_its_own_cluster():
    X = np.random.default_rng(0).normal(size=(5000, 2))
    y = np.where(X[:, 0] >= np.sort(X[:, 0])[-3], "rare", np.where(X[:, 1] > 0, "up", "down"))
    regions = xk.Session(X, DecisionTreeClassifier(), labels=y).explain("medoids")
    assert [len(each.rows) for each in regions if each.prediction == "rare"] == [3]


def test_a_clusters_rule_says_how_well_it_fits(people):
    session = xk.Session(people.X, labels=people.y)
    for region in session.explain("medoids"):
        selected = set(rows_by_reading(region.rule, people.X))
        shared = len(selected & set(region.rows))
        assert len(region.rule.conditions) <= 4
        assert shared > 0
        exact = selected == set(region.rows)
        recall, precision = shared / len(region.rows), shared / len(selected)
        assert exact or f"{recall:.0%} of these rows, which are {precision:.0%}" in str(region)


def test_prototypes_stay_from_turn_to_turn():
    X = np.random.default_rng(0).random((3000, 2))
    y = X[:, 0] > 0.5
    session = xk.Session(X, strategy="xgl", labels=dict(enumerate(y[:200])))
    kept = []
    for row in range(200, 208):
        before = {region.prototype for region in session.ask().regions}
        session.tell([xk.Label(row, y[row])])
        kept.append(len(before & {region.prototype for region in session.ask().regions}))
    assert np.mean(kept) >= 7


@pytest.mark.parametrize("seed", range(5))
def test_k_medoids_is_near_the_exhaustive_optimum(seed):
    D = distances(np.random.default_rng(seed).normal(size=(25, 3)))
    best = min(D[list(each)].min(axis=0).sum() for each in combinations(range(25), 3))
    assert D[k_medoids(D, 3, [0, 1])].min(axis=0).sum() <= 1.05 * best


def test_medoids_of_a_large_pool_need_little_memory():
    X = np.random.default_rng(0).normal(size=(100_000, 5))
    session = xk.Session(X, labels={0: 0, 1: 1})
    tracemalloc.start()
    regions = session.explain("medoids")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (len(regions), sum(len(region.rows) for region in regions)) == (10, 50_000)
    assert peak < 100e6


@pytest.mark.parametrize("explainer", ["tree", "figs", "rules"])
def test_the_telling_column_is_found_in_a_wide_table(explainer):
    X = np.random.default_rng(0).integers(10, size=(200, 1000))
    session = xk.Session(X, DecisionTreeClassifier(), labels=X[:, 777] > 4)
    assert {str(each.rule) for each in session.explain(explainer)} == {"x777 <= 4", "x777 > 4"}
