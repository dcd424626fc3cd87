"""The part of the API that is for teaching by pages, and for knowing how far that has got."""

from fastapi import APIRouter

from xglkit.audit.estimate import Estimate, Interval, audited_rows
from xglkit.core.query import Query
from xglkit.core.state import State
from xglkit.stopping import DiminishingReturns
from xglkit.strategies import Auto
from xglkit.web import replies
from xglkit.web.replies import Json
from xglkit.web.workbench import Bench

router = APIRouter(prefix="/api")

AUDIT_PAGE = 10
CONFIDENCE = 0.9


@router.get("/page")
def page(bench: Bench) -> Json:
    """Return the page to confirm: the strategy's, or else the one that "auto" would show."""
    with bench.exclusive() as session:
        state, query = session.state, session.ask() or Query([])
        if not query.page:
            can_page = state.model is not None and state.unlabelled.size
            query = Auto().propose(state, session.rng("ask")) if can_page else Query([])
        regions = [replies.region(state, each) | {"id": bench.keep(each)} for each in query.regions]
    cited = [name for each in query.explanations if each.is_local for name in each.asked_about]
    return {
        "rows": _rows_in_full(state, query.rows),
        "columns": [name for name in dict.fromkeys(cited) if name in state.data.kinds],
        "regions": regions,
        "status": replies.status(state),
    }


@router.get("/audit")
def audit(bench: Bench) -> Json:
    """Draw rows to audit. They come without predictions, which would sway the answers."""
    with bench.exclusive() as session:
        state = session.state
        drawn = session.audit(AUDIT_PAGE)
    blind = dict.fromkeys(["prediction", "confidence", "rule_label", "suggestion"])
    rows = [row | blind for row in _rows_in_full(state, drawn)]
    return {"rows": rows, "status": replies.status(state)}


@router.get("/quality")
def quality(bench: Bench) -> Json:
    """Return the audit's estimate if there is one, and any reason to stop teaching."""
    with bench.exclusive() as session:
        state = session.state
        is_audited = state.model is not None and audited_rows(state)
        estimate = _estimate(session.accuracy(CONFIDENCE)) if is_audited else None
    return {
        "estimate": estimate,
        "outgrown": bool(state.history.audit) and not audited_rows(state),
        "advice": DiminishingReturns()(state),
    }


def _rows_in_full(state: State, numbers: list[int]) -> list[Json]:
    return [
        row | {"passages": list(state.data.passages(row["row"]).items())}
        for row in replies.rows(state, numbers)
    ]


def _estimate(shown: Estimate) -> Json:
    return {
        "n_rows": shown.n_rows,
        "confidence": CONFIDENCE,
        "accuracy": Interval(shown.accuracy, shown.low, shown.high),
        "classes": [
            {"label": label, "too_few": label in shown.too_few, **each._asdict()}
            for label, each in shown.classes.items()
        ],
        "thresholds": [each._asdict() for each in shown.thresholds],
    }
