import json
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from http.client import HTTPConnection

import httpx
import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

import xglkit as xk
from xglkit._utils.limits import MOST_BYTES_IN_A_REQUEST as MOST_BYTES


class Client(httpx.Client):
    def read(self, path, **parameters):
        return self.get(f"api/{path}", params=parameters).raise_for_status().json()

    def tell(self, *feedback, path="tell", **more):
        return self.post(f"api/{path}", json={"feedback": feedback, **more})


def label(row, label):
    return {"type": "Label", "row": row, "label": label}


@pytest.fixture
def connect():
    with ExitStack() as stack:

        def connect(session):
            server = stack.enter_context(xk.serve(session, port=0, browser=False, block=False))
            return stack.enter_context(Client(base_url=server.url, trust_env=False, timeout=60))

        yield connect


@pytest.fixture
def session(tickets, tmp_path):
    return xk.Session(tickets.X, labels=tickets.start(), path=tmp_path / "s.xglkit")


@pytest.fixture
def client(connect, session):
    return connect(session)


@pytest.mark.parametrize("strategy", ["auto", "xgl"])
def test_turns_over_http_equal_run(connect, task, strategy, tmp_path):
    """A simulated user labels the first row on offer, and rejects its weakest reason."""

    class User(xk.Oracle):
        def answer(self, state, query, rng):
            row = query.rows[0]
            weakest = [name for each in query.explanations for name in each.weights][-1:]
            return [xk.Label(row, task.y[row]), *(xk.Irrelevant(name, row) for name in weakest)]

    direct = xk.Session(task.X, strategy=strategy, labels=task.start(1))
    xk.run(direct, User(), 3, progress=False)

    served = xk.Session(task.X, strategy=strategy, labels=task.start(1), path=tmp_path / "s")
    client = connect(served)
    for _ in range(3):
        query = client.read("ask")
        row = query["rows"][0]
        weakest = [w["feature"] for each in query["explanations"] for w in each["weights"]][-1:]
        marks = [{"type": "Irrelevant", "features": [name], "row": row} for name in weakest]
        # Looking around must not change what comes next.
        region = client.read("regions")["regions"][0]["id"]
        assert client.read("rows", region=region)["rows"]
        assert client.read("case")["explanation"]
        client.tell(label(row, task.y[row].item()), *marks).raise_for_status()

    assert served.state.turns == direct.state.turns
    assert (served.state.probabilities == direct.state.probabilities).all()


def test_every_request_needs_the_token(client):
    root = client.base_url.copy_with(path="/")
    for path in ("", "js/main.js", "api/status", "openapi.json"):
        assert client.get(path).status_code == 200
        for wrong in ("", "token-0/", "é/"):
            assert client.get(f"{root}{wrong}{path}").status_code == 403
    assert (
        client.get(str(client.base_url).rstrip("/"), follow_redirects=True).url == client.base_url
    )


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "other.example"},
        {"Host": "a b.example"},
        {"Origin": "http://other.example"},
        {"Origin": "null"},
    ],
)
def test_other_hosts_and_origins_are_refused(client, session, headers):
    reply = client.post("api/tell", json={"feedback": [label(50, "billing")]}, headers=headers)
    assert reply.status_code == 403
    assert 50 not in session.labels


def test_a_request_that_is_too_large_is_refused_unread(client):
    connection = HTTPConnection(client.base_url.host, client.base_url.port)
    headers = {"Content-Length": str(MOST_BYTES + 1)}
    connection.request("POST", f"{client.base_url.path}api/tell", headers=headers)
    assert connection.getresponse().status == 413
    connection.close()
    assert client.post("api/tell", content=iter([b"{}"])).status_code == 411


@pytest.mark.parametrize(
    ("item", "cause"),
    [
        (label(999, "billing"), "Unknown row 999"),
        (label(1, ["a"]), "A label must be"),
        ({"type": "Label", "row": 1}, "label"),
        ({"type": "os.system"}, "unknown kind"),
        ({"type": ["Label"]}, "not well formed"),
        ({"type": "Undone", "turn": 1}, "Expected feedback"),
        ({"type": "Irrelevant", "features": ["quue"]}, "Did you mean 'queue'"),
    ],
)
def test_bad_feedback_is_named_and_nothing_is_recorded(client, session, item, cause):
    reply = client.tell(label(50, "billing"), item, revision=0)
    assert reply.status_code == 400
    assert cause in reply.json()["error"]
    assert not session.state.turns


@pytest.mark.parametrize(
    "path",
    [
        "rows?limit=5000",
        "rows?region=old",
        "rows?rule=7",
        "case?row=-1",
        "rows/0/image",
        "export/x",
    ],
)
def test_a_bad_question_gets_a_message(client, path):
    reply = client.get(f"api/{path}")
    assert (reply.status_code, list(reply.json())) == (400, ["error"])


def test_a_preview_records_nothing_and_equals_the_answer(client, session):
    rule = {
        "type": "Rule",
        "conditions": [{"type": "Condition", "feature": "age", "operator": ">", "value": 9}],
    }
    item = {"type": "RuleLabel", "rule": rule, "label": "billing"}
    preview = client.tell(item, path="preview").json()
    assert not session.state.turns
    assert preview.pop("rule_sizes") == [client.read("rows", rule=json.dumps(rule))["total"]]
    assert client.tell(item).json() == preview | {"turn": 1}
    assert sum(move["n_rows"] for move in preview["moves"]) == preview["n_changed"] > 0
    assert preview["moves"][0]["to"] == "billing"


def test_rows_are_searched_filtered_and_paged(client, session, tickets):
    X, predicted = tickets.X, session.state.predictions
    wanted = X["body"].str.contains("urgent", case=False) & (X["queue"] == "north")
    rows = np.flatnonzero(wanted & (predicted == "billing") & session.state.is_unlabelled)
    filters = {"search": "NORTH urgent", "predicted": "billing", "show": "unlabelled"}
    page = client.read("rows", **filters, offset=2, limit=3)
    assert page["total"] == len(rows)
    assert [each["row"] for each in page["rows"]] == rows[2:5].tolist()


def test_a_region_can_be_split_and_paged_after_the_model_moves_on(client):
    region = max(client.read("regions", explainer="tree")["regions"], key=lambda r: r["n_rows"])
    client.tell(label(region["prototype"], "technical"), label(51, "billing"))
    parts = client.read("regions", within=region["id"])["regions"]
    assert len(parts) > 1
    assert (
        sum(part["n_rows"] for part in parts) == client.read("rows", region=region["id"])["total"]
    )


def test_a_stale_tab_names_the_right_class_and_undoes_the_right_turn(client, session):
    first, second = (client.tell(label(row, "billing")).json()["turn"] for row in (50, 51))
    seen = client.read("status")["revision"]
    client.post("api/undo", json={"turn": first})
    for old, new in [("billing", "x"), ("technical", "billing"), ("x", "technical")]:
        client.tell({"type": "RenameClass", "old": old, "new": new}).raise_for_status()

    client.tell(label(52, "billing"), revision=seen)
    client.post("api/undo", json={"turn": second})

    assert [session.labels.get(row) for row in (50, 51, 52)] == [None, None, "technical"]
    assert client.post("api/undo", json={"turn": second}).status_code == 400


def test_people_answering_at_once_are_all_on_disk_once(client, session, tickets):
    def answer(i):
        name = ["billing", "technical"][i % 3 == 0]
        return client.tell(label(50, name), author=f"person {i}", key=str(i)).status_code

    with ThreadPoolExecutor(20) as pool:
        assert set(pool.map(answer, [*range(20), *range(20)])) == {200}

    assert len(xk.Session(tickets.X, path=session.path).state.turns) == 20
    [conflict] = client.read("conflicts")["rows"]
    assert (conflict["row"], conflict["label"], len(conflict["votes"])) == (50, "billing", 20)


def test_the_page_is_served_while_a_slow_model_refits(connect):
    fitting, may_finish = threading.Event(), threading.Event()

    class Slow(LogisticRegression):
        def fit(self, X, y):
            fitting.set()
            assert may_finish.wait(60)
            return super().fit(X, y)

    client = connect(xk.Session(np.eye(4), Slow(), labels={0: "a"}))
    with ThreadPoolExecutor(1) as pool:
        reply = pool.submit(client.tell, label(1, "b"))
        assert fitting.wait(60)
        assert (
            client.read("status")["n_labelled"]
            == client.read("rows", show="labelled")["total"]
            == 1
        )
        assert not reply.done()
        may_finish.set()
    assert reply.result().json()["has_model"]


def test_a_notebook_shows_the_workbench_inline_and_goes_on(session, monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "ipykernel", None)
    with xk.serve(session, port=0) as server:
        assert f'<iframe src="{server.url}"' in server._repr_html_()
        with pytest.raises(xk.InputError, match="another port"):
            xk.serve(session, port=httpx.URL(server.url).port)
    assert capsys.readouterr().out == f"The workbench is at {server.url}\n"
    assert server.url.startswith("http://127.0.0.1:")


def test_the_history_lists_the_exceptions_to_a_page_before_the_rest(connect, texts):
    session = xk.Session(texts.X, labels=texts.start())
    page = session.ask().page
    last = list(page)[-1]
    session.tell(xk.confirm_page(page, {last: "other"}))
    [turn] = connect(session).read("turns")["turns"]
    assert turn["feedback"][1]["text"] == f"Row {last} is other"


def test_an_audit_that_the_pool_has_outgrown_is_said_to_be(connect, texts, tmp_path):
    session = xk.Session(texts.X[:100], labels=texts.start(), path=tmp_path / "s")
    session.tell([xk.AuditLabel(row, texts.y[row]) for row in session.audit(5)])
    quality = connect(xk.Session(texts.X, path=tmp_path / "s")).read("quality")
    assert (quality["estimate"], quality["outgrown"]) == (None, True)


def test_an_audited_row_is_told_from_one_that_trains_the_model(connect, texts):
    session = xk.Session(texts.X, labels={0: "a", 1: "b"})
    session.tell(xk.AuditLabel(2, "a"))
    rows = connect(session).read("rows", limit=4)["rows"]
    assert [row["audited"] for row in rows] == [False, False, True, False]
