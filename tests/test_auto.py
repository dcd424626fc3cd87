"""The default strategy, its pages, and the simulated person who answers them."""

from functools import partial

import numpy as np
import pytest
from conftest import TOPICS
from sklearn.linear_model import LogisticRegression
from sklearn.svm import SVC

import xglkit as xk
from xglkit.experiments import Method
from xglkit.stopping import DiminishingReturns
from xglkit.strategies import Auto
from xglkit.updates import Keywords

SVM = SVC(gamma=100, C=100)
GRID_START = {0: 1, 12: 1, 200: 0, 500: 0, 800: 0}


def actions(feedback):
    return sum(item.actions for item in feedback)


def run(session, oracle, rounds=100, **options):
    return xk.run(session, oracle, rounds, progress=False, **options)


def of_kind(session, kind):
    return [item for item in session.state.feedback if isinstance(item, kind)]


def test_a_page_costs_one_action_and_one_for_each_exception(task):
    session = xk.Session(task.X, labels=task.start())
    query, before = session.ask(), session.labels
    assert query.page == {row: session.state.predictions[row] for row in query.rows}
    assert len(query.rows) == 10

    feedback = xk.confirm_page(query.page, {row: task.y[row] for row in query.rows})
    assert actions(feedback) == 1 + sum(task.y[row] != query.page[row] for row in query.rows)
    session.tell(feedback)
    assert session.labels == before | {row: task.y[row] for row in query.rows}
    session.undo()
    assert session.ask() == query


def test_a_page_with_nothing_to_confirm_costs_only_its_exceptions():
    assert xk.confirm_page({1: "a", 2: "a"}, {1: "b", 2: None}) == [xk.Label(1, "b"), xk.Skip(2)]


def test_labels_cannot_be_had_for_free(texts):
    with pytest.raises(xk.InputError, match="needs a ConfirmPage"):
        xk.Session(texts.X).tell([xk.ConfirmedLabel(0, "billing")])
    with pytest.raises(xk.InputError, match="Row 7 is not on this page"):
        xk.confirm_page({1: "a"}, {7: "b"})


def test_renaming_a_class_does_not_turn_old_confirmations_into_mistakes():
    X, y = xk.datasets.make_grid()
    labels = {row: "ab"[label] for row, label in GRID_START.items()}
    plain, renamed = (xk.Session(X, SVM, labels=labels) for _ in range(2))
    for session in (plain, renamed):
        run(session, xk.FairOracle(np.array(["a", "b"])[y]), 3)
    plain.tell([xk.AddClass("z")])
    renamed.tell([xk.RenameClass("a", "A")])
    assert renamed.ask().rows == plain.ask().rows


@pytest.mark.parametrize("n_rows", [3, 4, 13])
def test_a_small_pool_of_copies_is_labelled_to_its_end(n_rows):
    X, y = np.arange(n_rows)[:, None] % 2, np.arange(n_rows) % 2
    session = xk.Session(X)
    assert run(session, xk.FairOracle(y)).reason == "Nothing is left to ask."
    assert session.labels == dict(enumerate(y))


def test_an_oracle_that_only_labels_rows_pays_for_each_and_keeps_to_the_budget(people):
    class Labeller(xk.Oracle):
        def answer(self, state, query, rng):
            return [xk.Label(row, people.y[row]) for row in query.rows]

    session = xk.Session(people.X, labels=people.start())
    assert run(session, Labeller(), budget=25).actions == 25
    assert len(session.labels) == 6 + 25


def test_scouts_find_clusters_that_uncertainty_and_chance_miss():
    X, y = xk.datasets.make_grid(3)

    def clusters(strategy):
        session = xk.Session(X, SVM, strategy=strategy, labels=GRID_START)
        run(session, xk.FairOracle(y), 10)
        return len(np.unique(X[[row for row in session.labels if y[row]]] // 0.2, axis=0))

    others = [xk.strategies.Random(batch_size=10), xk.strategies.Uncertainty(batch_size=10)]
    assert clusters("auto") >= 1.5 * max(map(clusters, others))


def test_a_remote_thousandth_of_a_large_pool_is_found_though_the_model_is_sure_of_it():
    X = np.random.default_rng(0).normal(size=(30_000, 3))
    X[:30] = X[:30] * 0.3 + [4, 4, 4]
    y = (X[:, 0] > 0) & (np.arange(len(X)) >= 30)
    model = LogisticRegression().fit(X[30:500], y[30:500])
    session = xk.Session(X, model, labels=dict(enumerate(y[30:70], 30)))
    run(session, xk.FairOracle(y, completeness=0), 8)
    assert min(session.labels) < 30


def test_regions_come_when_doubts_run_dry_and_pause_if_they_are_passed_over():
    X, y = xk.datasets.make_grid()

    def regions_shown(oracle):
        session = xk.Session(X, SVM, labels=GRID_START)
        run(session, oracle, 8)
        return session, [bool(turn.query.regions) for turn in session.state.turns]

    session, shown = regions_shown(xk.SimulatedOracle(y))
    picks = [turn.feedback for turn in session.state.turns if turn.query.regions]
    assert len(picks) >= 3
    assert all(label.label == 1 for [label] in picks)
    assert not any(np.array(shown[1:]) & shown[:-1])
    assert sum(regions_shown(xk.FairOracle(y))[1]) == 1


@pytest.mark.parametrize("strategy", ["auto", "xgl-tree", "guided", "xal"])
def test_the_fair_person_knows_nothing_of_the_rows_that_it_has_not_read(people, strategy):
    def taught(y):
        session = xk.Session(people.X, strategy=strategy, labels=people.start())
        person = xk.FairOracle(y, most_rows=4, relevant=["age", "job"], ideal=True)
        run(session, person, 3)
        assert person.rows_read == len(session.labels) - 6 <= 12
        return session

    session = taught(people.y)
    is_read = np.isin(np.arange(len(people.y)), list(session.labels))
    otherwise = np.where(is_read, people.y, np.where(people.y == "bad", "good", "bad"))
    assert taught(otherwise).state.feedback == session.state.feedback


def test_the_fair_person_passes_the_contract():
    xk.testing.check_oracle(xk.FairOracle, data_types=["table", "text"])


def test_the_fair_person_labels_a_rule_that_every_row_read_refutes():
    X = np.arange(40.0)[:, None]
    session = xk.Session(X, strategy="xgl-tree", labels={0: "a", 39: "b"})
    run(session, xk.FairOracle(["b"] * 20 + ["a"] * 20, ideal=True), 1)
    [verdict] = of_kind(session, xk.RuleLabel)
    assert (str(verdict.rule), verdict.label) in [("x0 <= 19", "b"), ("x0 > 19", "a")]


def test_only_telling_words_of_the_rows_read_are_marked(texts):
    session = xk.Session(texts.X, strategy=Auto(page_size=2), labels=texts.start())
    run(session, xk.FairOracle(texts.y, ideal=True), 3)
    for turn in session.state.turns:
        on_screen = " ".join(texts.X[row] for row in turn.query.rows).lower()
        for mark in (item for item in turn.feedback if isinstance(item, xk.Relevant)):
            assert mark.features[0] in on_screen
            assert mark.features[0] in TOPICS[mark.label]
    assert len(of_kind(session, xk.Relevant)) >= 3


def test_only_cited_columns_that_do_not_matter_are_struck_out(people):
    session = xk.Session(people.X, strategy=Auto(explainer="lime"), labels=people.start())
    cited = set(session.ask().explanations[0].weights)
    run(session, xk.FairOracle(people.y, relevant=["age", "job"]), 1)
    assert session.state.ignored == cited - {"age", "job"} != set()


def test_a_fallible_person_is_wrong_as_often_as_told():
    X, y = xk.datasets.make_grid()
    session = xk.Session(X, strategy=Auto(page_size=200), labels=GRID_START)
    run(session, xk.FairOracle(y, most_rows=200, noise=0.2, completeness=0), 2)
    wrong = [label != y[row] for row, label in session.labels.items()]
    assert np.mean(wrong) == pytest.approx(0.2, abs=0.05)


def test_compare_gives_auto_the_fair_person_and_holds_all_to_one_budget():
    X, y = xk.datasets.make_grid()
    knowing = Method("auto", partial(xk.SimulatedOracle), name="knowing")
    result = xk.compare(
        X, y, SVM, methods=["auto", knowing, "random"], cv=2, budget=20, progress=False
    )
    final = result.summary()
    assert final["actions"].tolist() == [20, 20, 20]
    assert final.loc["auto", "rows_read"] == final.loc["auto", "labels"] > 30
    assert final.loc["knowing", "rows_read"] > 300


def test_a_keyword_teaches_the_words_that_go_with_it():
    X = ["goal", "bat", *["puck ice rink"] * 5, *["pitcher mound"] * 5, "puck pitcher", "rink"]

    def taught(update):
        session = xk.Session(X, labels={0: "hockey", 1: "baseball"}, updates=[update], embed=False)
        session.tell([xk.AuditLabel(2, "hockey")])
        session.tell([xk.Relevant("puck", "hockey"), xk.Relevant("pitcher", "baseball")])
        return session

    session = taught(Keywords())
    assert session.model.predict(["rink", "mound"]).tolist() == ["hockey", "baseball"]
    assert set(session.state.recipe.rows) == {-1, *range(14)} - {2, 12}
    assert session.labels == {0: "hockey", 1: "baseball"}
    assert len(set(taught(Keywords(most_rows=0)).model.predict(["rink", "mound"]))) == 1


def test_teaching_is_said_to_stop_paying_only_once_the_model_is_good():
    X = np.random.default_rng(0).normal(size=(1000, 2))
    y = X[:, 0] > X[:, 1]
    session = xk.Session(X, strategy="uncertainty")
    outcome = run(session, xk.FairOracle(y), stop=DiminishingReturns(actions=10))
    assert "hardly paying off" in outcome.reason
    assert 12 < outcome.actions < 80
    assert np.mean(session.state.predictions == y) > 0.97


def test_a_person_at_the_prompt_types_only_the_exceptions(tickets, monkeypatch, capsys):
    session = xk.Session(tickets.X, labels=tickets.start())
    page = session.ask().page
    wrong, unsure, *rest = page
    other = next(label for label in TOPICS if label != page[wrong])
    lines = [f"{wrong} {other}", f"skip {unsure}", "999 billing", "word age billing"]
    lines = iter([*lines, "word refund billing", "never queue", ""])
    monkeypatch.setattr("builtins.input", lambda prompt: next(lines))

    assert xk.run(session, xk.TerminalOracle(), 1).actions == 5
    assert session.labels == tickets.start() | {row: page[row] for row in rest} | {wrong: other}
    assert session.state.ignored == {"queue"}
    said = capsys.readouterr().out
    assert "Row 999 is not on this page" in said
    assert "cannot be evidence by itself" in said


def test_quitting_within_a_page_keeps_its_corrections_and_confirms_nothing(texts, monkeypatch):
    session = xk.Session(texts.X, labels=texts.start())
    row, shown = next(iter(session.ask().page.items()))
    other = next(label for label in TOPICS if label != shown)
    lines = iter([f"{row} {other}", "/quit"])
    monkeypatch.setattr("builtins.input", lambda prompt: next(lines))
    xk.run(session, xk.TerminalOracle())
    assert session.state.feedback == (xk.Label(row, other),)
