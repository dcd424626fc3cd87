"""Regions keep their wording from turn to turn, and stay true."""

from itertools import pairwise

import numpy as np
import pytest
from conftest import make_people

import xglkit as xk
from xglkit.explainers import Figs, RuleList, Tree
from xglkit.strategies import HumanInitiated

X, y = make_people(400)
y = xk.bugs.flip_labels(y, 0.1)
LABELS = dict(enumerate(y[:30]))


def wording(regions):
    return {str(each.rule) for each in regions}


def share_kept(shown):
    return np.mean([len(wording(a) & wording(b)) / len(b) for a, b in pairwise(shown)])


def fidelity(regions):
    return sum(each.fidelity * each.coverage for each in regions)


@pytest.mark.parametrize("explainer", [Tree, Figs, RuleList])
@pytest.mark.parametrize("is_asked", [True, False])
def test_rules_keep_their_wording_at_a_bounded_cost(explainer, is_asked):
    strategy = HumanInitiated(explainer(6)) if is_asked else "random"
    session, steady, fresh = xk.Session(X, strategy=strategy, labels=LABELS), [], []
    for row in range(30, 42):
        steady.append(session.ask().regions if is_asked else session.explain(explainer(6)))
        fresh.append(session.explain(explainer(6, steadiness=0)))
        assert fidelity(steady[-1]) >= fidelity(fresh[-1]) - 0.06
        assert len(steady[-1]) <= 6
        assert sorted(row for each in steady[-1] for row in each.rows) == list(range(len(y)))
        for each in steady[-1]:
            assert (
                sorted(each.rows) == np.flatnonzero(session.state.data.select(each.rule)).tolist()
            )
        session.tell([xk.Label(row, y[row])])
    assert share_kept(steady) >= max(0.75, share_kept(fresh) + 0.15)


def test_looking_changes_no_query_and_undo_brings_the_same_regions_back():
    looking, blind = (xk.Session(X, strategy="xgl-tree", labels=LABELS) for _ in range(2))
    for row in range(30, 34):
        before = looking.explain("tree")
        for session in (looking, blind):
            session.tell([xk.Label(row, y[row])])
    assert looking.ask() == blind.ask()
    looking.explain("tree")
    looking.undo()
    assert looking.explain("tree") == before


@pytest.mark.parametrize("strategy", ["xgl", "xgl-tree", "xgl-rules"])
def test_no_rule_goes_on_citing_a_column_that_was_struck_out(strategy):
    session = xk.Session(X, strategy=strategy, labels=LABELS)
    assert "age" in str(wording(session.ask().regions))
    session.tell([xk.Irrelevant("age")])
    assert "age" not in str(wording(session.ask().regions))


def test_a_new_rare_class_gets_a_region_although_it_hardly_counts_for_fidelity():
    line = np.append(np.linspace(0, 1, 300), [5, 5])[:, None]
    session = xk.Session(line, strategy="xgl-tree", labels={0: "low", 299: "high"})
    session.ask()
    session.tell([xk.Label(300, "far")])
    assert {each.prediction for each in session.ask().regions} == {"low", "high", "far"}
