"""The JSON API. Its handlers are plain functions, so each runs in a thread of its own."""

import mimetypes
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, FastAPI, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from xglkit import __version__
from xglkit._utils.errors import InputError, SessionFileError, XglkitError, unknown
from xglkit._utils.plugins import resolve
from xglkit._utils.records import encode
from xglkit.core.interfaces import Explainer
from xglkit.core.query import ROWS_KEPT
from xglkit.core.state import State
from xglkit.explainers.medoids import MANY_CLASSES
from xglkit.exports.folder import export_files
from xglkit.io.schema import columns_of
from xglkit.project.session import ProjectSession
from xglkit.session import Session
from xglkit.strategies import XAL
from xglkit.strategies.uncertainty import Uncertainty
from xglkit.web import debugging, replies, teaching
from xglkit.web.browsing import find_rows, picture
from xglkit.web.replies import Json
from xglkit.web.requests import Answer, RowFilter, Setup, Sliced, Undo
from xglkit.web.workbench import Bench, Workbench, read_feedback

router = APIRouter(prefix="/api")

#: The view that suits each kind of query.
VIEWS = {
    "rows": "case",
    "page": "page",
    "regions": "overview",
    "search": "search",
    "review": "debug",
}


def create_app(workbench: Workbench) -> FastAPI:
    """Return the workbench and its API, unguarded."""
    # The interactive docs would load their scripts from the network.
    app = FastAPI(title="xglkit", version=__version__, docs_url=None, redoc_url=None)
    app.state.workbench = workbench
    for routes in (router, debugging.router, teaching.router):
        app.include_router(routes)
    for kind in (XglkitError, RequestValidationError, HTTPException, Exception):
        app.add_exception_handler(kind, _explain_error)
    mimetypes.add_type("text/javascript", ".js")  # Windows' registry often says otherwise
    app.mount("/", StaticFiles(directory=Path(__file__).with_name("static"), html=True))
    return app


@router.get("/status")
def status(bench: Bench) -> Json:
    """Sum up the session."""
    if bench.project:
        return {"started": False}
    name = bench.session.data_path or bench.session.path
    return replies.status(bench.latest()) | {
        "started": True,
        "id": bench.id,
        "name": name.name if name else "Session",
        "saved": bench.session.path is not None,
        "exports": list(export_files(bench.session)),
    }


@router.get("/progress")
def progress(bench: Bench) -> Json:
    """Say how far a long refit has come, without waiting for it."""
    return {"progress": (now := bench.progress) and now._asdict()}


@router.get("/setup")
def setup(bench: Bench, label: str | None = None) -> Json:
    """Describe the columns of the file, before the session starts."""
    if bench.project is None:
        raise InputError("The session has started already.")
    return replies.setup(bench.project, label)


@router.post("/setup")
def start(bench: Bench, form: Setup) -> Json:
    """Start the session."""
    bench.start(form.columns, form.classes)
    return status(bench)


@router.get("/ask")
def ask(bench: Bench) -> Json:
    """Return the strategy's query, and the view that suits it."""
    with bench.exclusive() as session:
        query, revision = session.ask(), session.state.history.revision
    if query is None:
        return {"revision": revision, "view": None, "reason": "Nothing is left to ask."}
    return {
        "revision": revision,
        "view": VIEWS[query.kind],
        "reason": query.reason,
        "rows": query.rows[:ROWS_KEPT],
        "n_rows": len(query.rows),
        "explanations": list(map(replies.explanation, query.explanations)),
    }


@router.post("/tell")
def tell(bench: Bench, answer: Answer) -> Json:
    """Give one turn of feedback. It is saved before the reply is sent."""
    with bench.exclusive() as session:
        before = session.state
        feedback = read_feedback(answer.feedback, before.history, answer.revision)
        change = session.tell(feedback, answer.author, key=answer.key)
        turn = None if session.state is before else session.state.turns[-1].id
        return replies.change(before, change) | {"turn": turn}


@router.post("/preview")
def preview(bench: Bench, answer: Answer) -> Json:
    """Return what telling would change, and record nothing."""
    with bench.exclusive() as session:
        state = session.state
        feedback = read_feedback(answer.feedback, state.history, answer.revision)
        change = session.preview(feedback, answer.author)
        rules = (rule for item in feedback for rule in item.rules)
        sizes = [int(state.data.select(rule).sum()) for rule in rules]
        return replies.change(state, change) | {"rule_sizes": sizes}


@router.post("/undo")
def undo(bench: Bench, wanted: Undo) -> Json:
    """Take back a turn."""
    with bench.exclusive() as session:
        before = session.state
        return replies.change(before, session.undo(before.history.log.turn(wanted.turn)))


@router.get("/case")
def case(bench: Bench, row: int | None = None, explainer: str | None = None) -> Json:
    """Return a row in full with its explanation: this row, or the one to label next."""
    with bench.exclusive() as session:
        state, found, reason = session.state, [], ""
        can_explain = resolve("lime", Explainer).suits(state)
        if row is None:
            if (
                (query := session.ask())
                and not query.page
                and (query.oracle_picks or not query.rows)
            ):
                strategy = XAL() if can_explain else Uncertainty()
                query = (
                    strategy.propose(state, session.rng("ask")) if state.candidates.size else None
                )
            if query is None:
                return {"row": None}
            row, reason = query.rows[0], query.reason
            found = [
                each for each in query.explanations if each.prototype == row and not query.page
            ]
        if state.model is not None and (explainer or (can_explain and not found)):
            found = session.explain(explainer or "lime", [row])
    row = state.data.check_row(row)
    shown = replies.case(state, row, next(iter(found), None), _unused_cells(session, row))
    return shown | {"reason": reason, "status": replies.status(state)}


@router.get("/feature")
def feature(bench: Bench, row: int, name: str) -> Json:
    """Say what a feature is in a row, and give the rule for that if the feature is a column."""
    data = bench.state.data
    row = data.check_row(row)
    # A counterfactual may cite a word that the row lacks.
    name = data.check_features([name], None if data.is_word(name) else row)[0]
    rule = data.rule_for(row, name) if name in data.kinds else None
    return {
        "description": data.describe(row, name),
        "rule": encode(rule),
        "level": rule.conditions[0].value if rule and data.kinds[name] == "category" else None,
        "edits": debugging.possible_edits(bench.state, name),
    }


@router.get("/regions")
def regions(bench: Bench, explainer: str | None = None, within: str | None = None) -> Json:
    """Split the pool, or a region, into regions. By default they are the strategy's, if any."""
    with bench.exclusive() as session:
        state = session.state
        if state.model is None:
            found = []
        elif within is not None:
            region = bench.region(within)
            # A tree finds nothing to cut where the model says the same of every row.
            is_mixed = len(set(state.predict(region.rows).columns)) > 1
            found = session.explain(
                explainer or (_usual_overview(state) if is_mixed else "medoids"), region
            )
        else:
            query = None if explainer else session.ask()
            own = query.regions if query and not query.page else []
            found = own or session.explain(explainer or _usual_overview(state))
        shown = [replies.region(state, each) | {"id": bench.keep(each)} for each in found]
    return {"regions": shown, "status": replies.status(state)}


@router.get("/regions/{region}/rule")
def rule(bench: Bench, region: str) -> Json:
    """Return a region's rule in the form that feedback takes, which may list many rows."""
    return {"rule": encode(bench.region(region).rule)}


@router.get("/rows")
def rows(bench: Bench, wanted: Annotated[RowFilter, Query()]) -> Json:
    """Return some of the rows that pass some filters."""
    state = bench.state
    found = find_rows(state, wanted, bench.region(wanted.region) if wanted.region else None)
    shown = replies.rows(state, wanted.of(found))
    return {"total": len(found), "rows": shown, "status": replies.status(state)}


@router.get("/rows/{row}/image")
def image(bench: Bench, row: int, size: Annotated[int, Query(ge=1, le=1024)] = 128) -> Response:
    """Return a row's image as PNG, at most `size` pixels across."""
    png = picture(bench.state, row, bench.session.data_path, size)
    return Response(png, media_type="image/png")


@router.get("/columns")
def columns(bench: Bench) -> Json:
    """Return the columns that the model uses, with the levels of each category."""
    data = bench.state.data
    kinds = data.kinds.items()
    return {"columns": [{"name": n, "kind": kind, "levels": data.levels(n)} for n, kind in kinds]}


@router.get("/turns")
def turns(bench: Bench, part: Sliced) -> Json:
    """Return some of the turns in force, the latest first."""
    told = bench.state.turns
    return {"total": len(told), "turns": list(map(replies.turn, part.of(told[::-1])))}


@router.get("/conflicts")
def conflicts(bench: Bench, part: Sliced) -> Json:
    """Return some of the rows on which authors disagree, with each author's label."""
    state = bench.state
    votes = state.history.conflicts
    shown = replies.rows(state, part.of(list(votes)))
    listed = [each | {"votes": list(votes[each["row"]].items())} for each in shown]
    return {"total": len(votes), "rows": listed}


@router.get("/export/{name}")
def export(bench: Bench, name: str) -> Response:
    """Download one of the files that the status lists under `exports`."""
    with bench.exclusive() as session:
        files = export_files(session)
    if name not in files:
        raise unknown("export", name, files)
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    return Response(files[name](), headers=headers, media_type="application/octet-stream")


def _usual_overview(state: State) -> str:
    """Name the global explainer that reads best. Rules suit only tables with few classes."""
    return "medoids" if state.data.embeds or len(state.classes) > MANY_CLASSES else "tree"


def _unused_cells(session: Session, row: int) -> dict[str, str]:
    """Return what a row of the user's file has in the columns that the model does not use."""
    if not isinstance(session, ProjectSession):
        return {}
    cells, ignored = session.file.cells, columns_of(session.source.columns, "ignore")
    return {name: cells[name].iloc[row] for name in cells if name in ignored}


def _explain_error(request: Request, error: Exception) -> JSONResponse:
    match error:
        case RequestValidationError():
            faults = (f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors())
            code, message = 400, "; ".join(faults)
        case HTTPException():
            code, message = error.status_code, error.detail
        case SessionFileError():
            code, message = 503, str(error)  # the answer is sound, and worth sending again
        case XglkitError():
            code, message = 400, error.at_the_prompt or str(error)
        case _:
            code, message = 500, f"xglkit failed: {error!r}. Its terminal has the details."
    return JSONResponse({"error": message}, code)
