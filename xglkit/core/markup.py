"""Explanations as HTML, for notebooks and reports. All of users' text is escaped."""

import base64
from collections.abc import Iterable
from html import escape
from typing import Any

#: From Okabe and Ito's palette, which colour-blind people can tell apart.
FOR, AGAINST = "#0072B2", "#D55E00"
MOST_ROWS_SHOWN = 20
STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; max-width: 64em; margin: 2em auto; padding: 0 1em;
       color: #1c2128; background: white }
h3 { font-size: 1.1em; margin-top: 2em }
div { overflow-x: auto }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: 0.3em 0.8em; border-bottom: 1px solid #d8dee4 }
.dataframe :is(th, td) { text-align: right; white-space: nowrap }
.dataframe tbody th { text-align: left }
img { max-width: 100% }
"""


def page(title: str, body: str) -> str:
    """Return a whole page, given its title as text and its body as HTML."""
    head = f'<meta charset="utf-8"><title>{escape(title)}</title><style>{STYLE}</style>'
    return f'<!doctype html><html lang="en">{head}<h1>{escape(title)}</h1>{body}</html>'


def text(value: Any) -> str:
    """Return a value as inert text."""
    # Notebooks would typeset whatever lies between two dollar signs of one element.
    return escape(str(value)).replace("$", "<span>$</span>")


def tint(weight: float) -> str:
    """Return a background colour whose strength is the weight, from -1 to 1."""
    return f"{FOR if weight > 0 else AGAINST}{round(40 + 120 * abs(weight)):02x}"


def highlighted(word: str, weight: float) -> str:
    """Return a word on a background whose strength is the weight, from -1 to 1."""
    return f'<span style="background:{tint(weight)};border-radius:3px">{text(word)}</span>'


def png_address(png: bytes) -> str:
    """Return an address that holds the picture itself, so that a page needs no other file."""
    return f"data:image/png;base64,{base64.b64encode(png).decode()}"


def table(header: Iterable[str], rows: Iterable[Iterable[str]]) -> str:
    """Return a table of cells that are HTML already."""

    def line(tag: str, cells: Iterable[str]) -> str:
        style = "text-align:left;padding:2px 10px;vertical-align:middle"
        return "<tr>" + "".join(f'<{tag} style="{style}">{c}</{tag}>' for c in cells) + "</tr>"

    return f"<table>{line('th', header)}{''.join(line('td', row) for row in rows)}</table>"


def explanations(shown: Iterable[Any]) -> str:
    """Return local explanations one under another, and regions as one table."""
    shown = list(shown)
    regions = [each for each in shown if each.is_region]
    blocks = [_local(each) for each in shown if not each.is_region]
    if regions:
        header = ["Rule", "Predicts", "Rows", "Fidelity", "Constant guess", "Prototype"]
        blocks.append(table(header, map(_region, regions)))
    return "".join(blocks)


def query(shown: Any, data: Any) -> str:
    """Return a query's reason, and its explanations or else its rows."""
    rows = shown.page or ([] if shown.explanations else shown.rows[:MOST_ROWS_SHOWN])
    names = [f"{row}: {shown.page[row]}" if shown.page else str(row) for row in rows]
    contents = [data.html(row, {}) if data else "" for row in rows]
    listed = [[text(name), content] for name, content in zip(names, contents, strict=True)]
    body = table(["Row", ""], listed) if listed else ""
    body += explanations(shown.explanations) if shown.explanations else ""
    return f"<p>{text(shown.reason)}</p>{body}"


def _local(explanation: Any) -> str:
    largest = max(map(abs, explanation.weights.values()), default=0) or 1
    scaled = {name: weight / largest for name, weight in explanation.weights.items()}
    bars = [
        [text(explanation.descriptions.get(name, name)), f"{weight:+.3f}", _bar(scaled[name])]
        for name, weight in explanation.weights.items()
    ]
    data = explanation.data
    row = data.html(explanation.prototype, scaled) if data else ""
    row = explanation.drawing.html() if explanation.drawing else row
    examples = [
        [f"{score:+.3f}", data.thumbnail(example) if data else f"row {example}"]
        for example, score in explanation.examples.items()
    ]
    tables = "".join(table([], lines) for lines in (bars, examples) if lines)
    return f"<p><b>{text(explanation.heading)}</b></p><p>{row}</p>{tables}{_notes(explanation)}"


def _region(region: Any) -> list[str]:
    shares = [region.fidelity, region.baseline]
    prototype = region.data.thumbnail(region.prototype) if region.data else ""
    return [
        text(region.summary or region.rule or "") + _notes(region),
        f"<b>{text(region.prediction)}</b>",
        f"{len(region.rows):,}",
        *("" if share is None else f"{share:.0%}" for share in shares),
        prototype or f"row {region.prototype}",
    ]


def _bar(weight: float) -> str:
    width, colour = round(100 * abs(weight)), FOR if weight > 0 else AGAINST
    left = 100 if weight > 0 else 100 - width
    return (
        f'<div style="margin-left:{left}px;width:{width}px;height:1em;background:{colour}"></div>'
    )


def _notes(explanation: Any) -> str:
    return "".join(f"<div><small>{text(note)}</small></div>" for note in explanation.notes)
