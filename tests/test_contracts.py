"""Every built-in passes the contract checks, and each check can fail."""

import random

import httpx
import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.preprocessing import FunctionTransformer, StandardScaler, scale

import xglkit as xk
from xglkit._utils.plugins import load, registered
from xglkit.testing import (
    check_data_type,
    check_explainer,
    check_oracle,
    check_strategy,
    check_update,
)


def built_in(interface):
    names = [entry.name for entry in registered(interface.group) if entry.dist.name == "xglkit"]
    # The neural ones need a network, with which their own tests check them.
    names = [name for name in names if ".neural." not in load(name, interface).__module__]
    return list({load(name, interface): name for name in names}.values())


@pytest.mark.parametrize("name", built_in(xk.Strategy))
def test_built_in_strategies(name):
    check_strategy(name)


@pytest.mark.parametrize("name", built_in(xk.Explainer))
def test_built_in_explainers(name):
    kind = load(name, xk.Explainer)
    is_pick = issubclass(kind, xk.explainers.SubmodularPick)
    check_explainer(kind(xk.explainers.Lime(3, 50), n_candidates=2) if is_pick else name)


@pytest.mark.parametrize("name", [name for name in built_in(xk.Update) if name != "zero-shot"])
def test_built_in_updates(name):
    check_update(name)


@pytest.mark.parametrize("name", built_in(xk.data.Data))
def test_built_in_data_types(name):
    check_data_type(name)


class Plain(xk.data.Data):
    """The least that a data type must have."""

    @classmethod
    def example(cls, classes, rng):
        return cls(rng.normal(size=(len(classes), 3)) + 2 * np.eye(3)[classes])

    def fit_encoder(self):
        return StandardScaler().fit(self.X)

    def content(self):
        yield self.X.tobytes()


def test_a_data_type_needs_two_methods_and_says_which_others_it_lacks():
    rng = np.random.default_rng(0)
    session = xk.Session(Plain.example(np.arange(30) % 3, rng), labels={0: 0, 1: 1})
    assert session.ask().page
    with pytest.raises(xk.InputError, match=r"Plain data does not support.*`neighbours`"):
        session.explain("lime", [0])
    with xk.serve(session, port=0, browser=False, block=False) as server:
        for path in ("case", "page", "regions", "explainers", "rows?search=1"):
            httpx.get(f"{server.url}api/{path}", trust_env=False).raise_for_status()


@pytest.mark.parametrize(
    ("methods", "cause"),
    [
        ({"content": lambda self: [b""]}, "order of the rows"),
        ({"fit_encoder": lambda self: FunctionTransformer(scale)}, "rows beside it"),
        ({"vary": lambda self, features, n, seed: self.X[:n]}, "n copies"),
        ({"make_eraser": lambda self, features: np.ndarray.sort}, "in place"),
    ],
)
def test_a_broken_data_type_fails(methods, cause):
    with pytest.raises(AssertionError, match=f"Broken.*{cause}"):
        check_data_type(type("Broken", (Plain,), {"columns": ("a",), **methods}))


def test_an_explainer_that_never_ran_fails_until_it_gets_a_model_that_it_suits():
    class OfForests(xk.LocalExplainer):
        def suits(self, state):
            return hasattr(state.model, "estimators_")

        def explain_row(self, state, row, rng):
            return xk.Explanation([row])

    with pytest.raises(AssertionError, match="never ran"):
        check_explainer(OfForests(), data_types=["array"])
    check_explainer(OfForests(), estimator=RandomForestClassifier(2), data_types=["array"])


def test_the_simulated_oracle():
    check_oracle(lambda y: xk.SimulatedOracle(y, noise=0.2, batch_size=2))


def test_the_terminal_oracle(monkeypatch):
    typed = {"Class": "ant", "Irrel": "1", "> ": "label 35 ant", "'ant'": "y"}
    monkeypatch.setattr("builtins.input", lambda question: typed[question[:5]])
    check_oracle("terminal")


def component(interface, method, **attributes):
    [name] = interface.__abstractmethods__
    return type("Broken", (interface,), {name: staticmethod(method), **attributes})()


def first(state):
    return xk.Query(state.unlabelled[:1])


def scribble(state, rng):
    state.data.vectors.flags.writeable = True
    state.data.vectors[0] += 1
    return first(state)


def retrain(state, rng):
    if state.model is not None:
        state.model.fit(state.data.take([3, 4]), ["ant", "bee"])
    return first(state)


@pytest.mark.parametrize(
    ("propose", "cause"),
    [
        (lambda state, rng: xk.Query([0]), "row 0, which is not in state.unlabelled"),
        (lambda state, rng: xk.Query(state.unlabelled[[0, 0]]), "twice"),
        (lambda state, rng: xk.Query(rng.choice(state.unlabelled, 2, False)), "two rows left"),
        (
            lambda state, rng: state.model.classes_ and first(state),
            "with no labels.*AttributeError",
        ),
        (lambda state, rng: np.random.rand() and first(state), "global randomness"),  # noqa: NPY002
        (lambda state, rng: random.random() and first(state), "global randomness"),
        (
            lambda state, rng: xk.Query(np.random.default_rng().permutation(state.unlabelled)),
            "repeatable",
        ),
        (lambda state, rng: None, "never asks"),
        (scribble, "changes what it is given"),
        (retrain, "changes what it is given"),
    ],
)
def test_a_broken_strategy_fails(propose, cause):
    with pytest.raises(AssertionError, match=f"Broken.*{cause}"):
        check_strategy(component(xk.Strategy, propose), data_types=["array"])


def test_only_the_data_types_that_are_claimed_are_checked():
    def shortest(state, rng):
        return xk.Query([min(state.unlabelled, key=lambda row: len(state.data.X[row].split()))])

    check_strategy(component(xk.Strategy, shortest, data_types=("text",)))
    with pytest.raises(AssertionError, match="on table data"):
        check_strategy(component(xk.Strategy, shortest))


@pytest.mark.parametrize(
    ("explain", "cause"),
    [
        (lambda state, rows, rng: [], "no explanation"),
        (lambda state, rows, rng: xk.Explanation(rows), "list of Explanation"),
        (lambda state, rows, rng: [xk.Explanation([0])], "not asked for"),
        (lambda state, rows, rng: [xk.Explanation([r], "bee") for r in rows], "does not predict"),
        (lambda state, rows, rng: [xk.Explanation(rows, weights={"no": 1})], "Unknown column"),
        (lambda state, rows, rng: [xk.Explanation(rows, weights={"x0": np.inf})], "infinite"),
        (lambda state, rows, rng: [xk.Explanation(rows, fidelity=random.random())], "global"),
    ],
)
def test_a_broken_explainer_fails(explain, cause):
    with pytest.raises(AssertionError, match=f"Broken.*{cause}"):
        check_explainer(component(xk.Explainer, explain), data_types=["array"])


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (lambda state, query, rng: xk.Label(query.rows[0], "a"), "must return a list"),
        (lambda state, query, rng: [xk.Label(99, "a")], "not on offer"),
        (lambda state, query, rng: [xk.Label(query.rows[0], "a")] * 2, "twice"),
        (lambda state, query, rng: [xk.Irrelevant(["nothing"])], "Unknown column"),
        (lambda state, query, rng: [xk.Label(query.explanations[0].rows[0], "a")], "no labels"),
        (lambda state, query, rng: query.rows.clear() or [], "changes what it is given"),
        (lambda state, query, rng: [], "never answers"),
    ],
)
def test_a_broken_oracle_fails(answer, cause):
    with pytest.raises(AssertionError, match=f"Broken.*{cause}"):
        check_oracle(component(xk.Oracle, answer), data_types=["array"])


def in_place(recipe, feedback, state, rng):
    recipe.weights[:] *= 2
    return recipe


@pytest.mark.parametrize(
    ("apply", "cause"),
    [
        (lambda recipe, feedback, state, rng: None, "must return a Recipe"),
        (lambda recipe, feedback, state, rng: recipe, "never changes the recipe"),
        (lambda recipe, *_: recipe.replace(weights=np.ones(3)), "differ in length"),
        (lambda recipe, *_: recipe.replace(weights=-recipe.weights), "weight is invalid"),
        (lambda recipe, *_: recipe.replace(rows=recipe.rows + 99), "row is invalid"),
        (
            lambda recipe, *_: recipe.replace(weights=recipe.weights / recipe.weights.max()),
            "no labels",
        ),
        (
            lambda recipe, *_: recipe.replace(
                weights=np.random.default_rng().random(len(recipe.rows))
            ),
            "repeatable",
        ),
        (in_place, "changes what it is given"),
    ],
)
def test_a_broken_update_fails(apply, cause):
    with pytest.raises(AssertionError, match=f"Broken.*{cause}"):
        check_update(component(xk.Update, apply, kinds=(xk.Irrelevant,)), data_types=["array"])
