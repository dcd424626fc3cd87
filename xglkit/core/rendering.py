"""Explanations and queries as HTML, for notebooks and reports."""

from collections.abc import Iterable
from typing import Any

from xglkit._utils import html

MOST_ROWS_SHOWN = 20


def explanations(shown: Iterable[Any]) -> str:
    """Return local explanations one under another, and regions as one table."""
    shown = list(shown)
    regions = [each for each in shown if each.is_region]
    # The findings of one list are there to be compared, so their bars share a scale.
    weights = (abs(w) for each in shown if each.kind == "finding" for w in each.weights.values())
    largest = max(weights, default=0)
    blocks = [_local(e, largest * (e.kind == "finding")) for e in shown if not e.is_region]
    if regions:
        header = ["Region", "Predicts", "Rows", "Fidelity", "Constant guess", "Examples"]
        blocks.append(html.table(header, map(_region, regions)))
    return "".join(blocks)


def query(shown: Any, data: Any) -> str:
    """Return a query's reason, and its explanations or else its rows."""
    rows = shown.page or ([] if shown.explanations else shown.rows[:MOST_ROWS_SHOWN])
    names = [f"{row}: {shown.page[row]}" if shown.page else str(row) for row in rows]
    contents = [data.html(row, {}) if data else "" for row in rows]
    listed = [[html.text(name), content] for name, content in zip(names, contents, strict=True)]
    body = html.table(["Row", ""], listed) if listed else ""
    body += explanations(shown.explanations) if shown.explanations else ""
    return f"<p>{html.text(shown.reason)}</p>{body}"


def _local(explanation: Any, largest: float) -> str:
    largest = largest or max(map(abs, explanation.weights.values()), default=0) or 1
    scaled = {name: weight / largest for name, weight in explanation.weights.items()}
    bars = [
        [html.text(explanation.descriptions.get(name, name)), f"{weight:+.3f}", _bar(scaled[name])]
        for name, weight in explanation.weights.items()
    ]
    data = explanation.data
    row = data.html(explanation.prototype, scaled) if data else ""
    row = explanation.drawing.html() if explanation.drawing else row
    examples = [
        [f"{score:+.3f}", data.thumbnail(example) if data else f"row {example}"]
        for example, score in explanation.examples.items()
    ]
    tables = "".join(html.table([], lines) for lines in (bars, examples) if lines)
    return (
        f"<p><b>{html.text(explanation.heading)}</b></p><p>{row}</p>{tables}{_notes(explanation)}"
    )


def _region(region: Any) -> list[str]:
    shares = [region.fidelity, region.baseline]
    return [
        html.text(region.summary or region.title) + _notes(region),
        f"<b>{html.text(region.prediction)}</b>",
        f"{len(region.rows):,}",
        *("" if share is None else f"{share:.0%}" for share in shares),
        "".join(_example(region, row) for row in region.typical or [region.prototype]),
    ]


def _example(region: Any, row: int) -> str:
    if region.data is None:
        return f"row {row} "
    if not region.keywords:
        return f'<span style="display:inline-block">{region.data.thumbnail(row)}</span> '
    pieces = region.data.excerpt(row, region.keywords)
    marked = (html.highlighted(piece, 0.6) if hit else html.text(piece) for piece, hit in pieces)
    return f"<div>{''.join(marked)}</div>"


def _bar(weight: float) -> str:
    width, colour = round(100 * abs(weight)), html.FOR if weight > 0 else html.AGAINST
    left = 100 if weight > 0 else 100 - width
    return (
        f'<div style="margin-left:{left}px;width:{width}px;height:1em;background:{colour}"></div>'
    )


def _notes(explanation: Any) -> str:
    return "".join(f"<div><small>{html.text(note)}</small></div>" for note in explanation.notes)
