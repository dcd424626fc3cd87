"""A session's values as JSON. Users' text is sent as it is, never as HTML."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

import numpy as np

from xglkit._utils.limits import MOST_CLASSES
from xglkit._utils.records import encode
from xglkit.core.change import Change
from xglkit.core.conflicts import Contradiction
from xglkit.core.explanation import Explanation
from xglkit.core.log import Turn
from xglkit.core.regions import is_exact
from xglkit.core.state import State
from xglkit.data.rules import Rule
from xglkit.io.parsing import as_labels
from xglkit.io.reading import find_column
from xglkit.io.schema import READINGS
from xglkit.models.linear import has_weights
from xglkit.project.opening import Project
from xglkit.updates.rule_labels import claims
from xglkit.updates.suggestions import best_suggestions

Json = dict[str, Any]

#: What a list shows of one row.
CELLS_SHOWN, CHARACTERS_SHOWN = 60, 400
N_EXAMPLES, N_TYPICAL, N_GLIMPSED = 5, 4, 2
ITEMS_OF_A_TURN = 50


def setup(project: Project, label: str | None) -> Json:
    """Describe a file's columns, for a person to check."""
    guesses = (
        project.guesses_with(find_column(project.file.cells, label)) if label else project.guesses
    )

    def column(name: str) -> Json:
        cells = project.file.cells[name]
        distinct = cells[cells != ""].drop_duplicates()
        classes = as_labels(cells).unique() if len(distinct) <= MOST_CLASSES else []
        return {
            "name": name,
            "kind": guesses[name].kind,
            "note": guesses[name].note,
            "reading": guesses[name].reading,
            "readings": [each for each in READINGS if each in guesses[name].note],
            "examples": [_shortened(value, 70) for value in distinct.head(N_EXAMPLES)],
            "n_distinct": len(distinct),
            "n_empty": int((cells == "").sum()),
            "classes": sorted(classes) if len(classes) <= 100 else [],
        }

    return {
        "name": project.file.path.resolve().name,
        "n_rows": len(project.file.cells),
        "images": project.file.images is not None,
        "notes": project.notes,
        "session_file": str(project.session_path),
        "columns": list(map(column, guesses)),
    }


def status(state: State) -> Json:
    """Sum up a session. There is no accuracy here, since the labelled rows are no fair sample."""
    history, labelled = state.history, Counter(state.labels.values())
    predicted = Counter({} if state.model is None else state.predict().counts)
    # In order of appearance, so that a class keeps its key and colour when another is added.
    ordered = [
        each
        for each in dict.fromkeys([*history.log.names.ids, *state.classes])
        if each in state.classes
    ]
    return {
        "revision": history.revision,
        "n_rows": len(state.data),
        "n_sampled": state.data.n_sampled,
        "n_labelled": len(state.labels),
        "n_unlabelled": int(np.count_nonzero(state.is_unlabelled)),
        "n_turns": len(state.turns),
        "n_conflicts": len(history.conflicts) + len(beyond_labels(state.contradictions)),
        "has_model": state.model is not None,
        "has_weights": state.model is not None and has_weights(state.model),
        "images": state.data.supports("picture"),
        "classes": [
            {"label": label, "n_labelled": labelled[label], "n_predicted": predicted[label]}
            for label in ordered
        ],
        "ignored": sorted(state.ignored),
    }


def rows(state: State, numbers: Iterable[int]) -> list[Json]:
    """Describe rows briefly, each with the model's own prediction."""
    listed = [int(number) for number in numbers]
    by_rule = list(claims(state.feedback, state))
    suggested = best_suggestions(state.feedback, state.labels)
    guesses: Iterable[tuple[Any, Any]] = [(None, None)] * len(listed)
    if state.model is not None and listed:
        confidence = state.probabilities_at(listed)[
            range(len(listed)), state.predict(listed).columns
        ]
        guesses = zip(state.predictions_at(listed).tolist(), confidence.tolist(), strict=True)

    def row(number: int, cells: dict[str, str], guess: tuple[Any, Any]) -> Json:
        label = state.labels.get(number, state.history.audit.get(number))
        return {
            "row": number,
            "cells": [[name, _shortened(value)] for name, value in cells.items()],
            "prediction": guess[0],
            "confidence": guess[1],
            "label": label,
            "audited": label is not None and number not in state.labels,
            "rule_label": next((item.label for item, mask in by_rule if mask[number]), None),
            "suggestion": encode(suggested[number][0]) if number in suggested else None,
            "skipped": label is None and not state.is_unlabelled[number],
        }

    return list(map(row, listed, (state.data.cells(each, CELLS_SHOWN) for each in listed), guesses))


def case(state: State, row: int, explained: Explanation | None, unused: Json) -> Json:
    """Describe a row in full, with where its features lie and the explanation of it."""
    data, passages = state.data, state.data.passages(row)
    patches = None
    if data.supports("segments"):
        segments, names = data.segments(row)
        patches = {"segments": segments.tolist(), "features": names}
    return rows(state, [row])[0] | {
        "cells": [list(cell) for cell in data.cells(row).items() if cell[0] not in passages],
        "columns": [name for name in data.columns if name in data.kinds],
        "passages": list(passages.items()),
        "patches": patches,
        "unused": [[name, _shortened(value)] for name, value in unused.items()],
        "explanation": explained and explanation(explained) | _examples(state, explained),
        "rule": explained and encode(explained.rule),
    }


def explanation(shown: Explanation) -> Json:
    """Describe an explanation, without its list of rows."""
    return {
        "kind": shown.kind,
        "prototype": shown.prototype,
        "n_rows": len(shown.rows),
        "prediction": shown.prediction,
        "weights": [
            {"feature": name, "weight": weight, "description": shown.descriptions.get(name, name)}
            for name, weight in shown.weights.items()
        ],
        "rule": rule(shown.rule),
        "fidelity": shown.fidelity,
        "baseline": shown.baseline,
        "coverage": shown.coverage,
        "notes": shown.notes,
        "summary": shown.summary,
        "drawing": encode(shown.drawing),
        "choices": [
            {"title": title, "text": item.describe(), "feedback": encode(item)}
            for title, item in shown.choices.items()
        ],
    }


def region(state: State, shown: Explanation) -> Json:
    """Describe a region, with its prototype and whether its rule selects just its rows."""
    return explanation(shown) | {
        "n_rows": round(shown.coverage * len(state.data)) if shown.coverage else len(shown.rows),
        "example": rows(state, [shown.prototype])[0],
        "n_unlabelled": int(state.is_unlabelled[shown.rows].sum()),
        "title": shown.title if shown.keywords else None,
        "typical": shown.typical or shown.rows[:N_TYPICAL],
        "excerpts": [
            state.data.excerpt(row, shown.keywords) for row in shown.typical if shown.keywords
        ],
        "exact": shown.rule is not None and is_exact(state.data, shown.rule, shown.rows),
    }


def finding(state: State, shown: Explanation) -> Json:
    """Describe an explanation for a list, with its first few rows."""
    described = region(state, shown) if shown.is_region else explanation(shown)
    return described | {"rows": rows(state, shown.rows[:N_GLIMPSED])}


def beyond_labels(found: list[Contradiction]) -> list[Contradiction]:
    """Leave out authors' disagreements on a row, which are listed row by row."""
    return [each for each in found if each.first.needs_update or each.second.needs_update]


def contradiction(shown: Contradiction) -> Json:
    """Describe two pieces of feedback that pull against each other."""
    sides = zip((shown.first, shown.second), shown.turns, strict=True)
    return {
        "sides": [{"text": item.describe(), "turn": turn or None} for item, turn in sides],
        "outcome": shown.outcome,
    }


def rule(shown: Rule | None) -> Json | None:
    """Describe a rule in words."""
    if shown is None:
        return None
    return {
        "text": str(shown),
        "conditions": list(map(str, shown.conditions)),
        "features": [condition.feature for condition in shown.conditions],
    }


def change(state: State, changed: Change) -> Json:
    """Describe what an answer does to the predictions, with a few rows as they were before."""
    found, scale = changed.sampled_rows, len(state.data) / state.data.n_sampled
    spread = found[:: max(len(found) // N_EXAMPLES, 1)][:N_EXAMPLES]
    examples = rows(state, spread)
    if examples:
        after = changed.predictions_at(spread).tolist()
        examples = [each | {"after": now} for each, now in zip(examples, after, strict=True)]
    moves = changed.moves_of(found).items()
    return {
        "has_model": changed.model is not None,
        "n_changed": round(scale * len(found)),
        "share": changed.share,
        "moves": [{"from": a, "to": b, "n_rows": round(scale * n)} for (a, b), n in moves],
        "examples": examples,
        "contradictions": list(map(str, changed.contradictions[:N_EXAMPLES])),
    }


def turn(told: Turn) -> Json:
    """Describe a turn, with the first of its items: a page's exceptions before the rest of it."""
    items = sorted(told.feedback, key=lambda item: not item.actions)
    return {
        "id": told.id,
        "author": told.author,
        "change": told.change,
        "n_items": len(told.feedback),
        "feedback": [
            encode(item)
            | ({"rule": rule(item.rules[0])} if item.rules else {})
            | {"text": item.describe()}
            for item in items[:ITEMS_OF_A_TURN]
        ],
    }


def _examples(state: State, shown: Explanation) -> Json:
    scored = zip(rows(state, shown.examples), shown.examples.values(), strict=True)
    return {"examples": [row | {"score": score} for row, score in scored]}


def _shortened(text: str, most: int = CHARACTERS_SHOWN) -> str:
    return text if len(text) <= most else f"{text[:most]}…"
