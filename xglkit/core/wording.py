"""Feedback in words."""

from collections.abc import Sequence

from xglkit.core.advice import (
    ConstrainSign,
    Dismiss,
    RateExample,
    SameMeaning,
    ScaleWeight,
    ShiftWeight,
)
from xglkit.core.feedback import (
    AddClass,
    AuditLabel,
    ConfirmPage,
    Feedback,
    Irrelevant,
    Label,
    Relevant,
    RenameClass,
    RuleLabel,
    Skip,
)

MOST_LISTED = 6


def in_words(item: Feedback) -> str:
    """Say what a piece of feedback says. A kind that is not built in speaks through ``str``."""
    match item:
        case Label(row, label):
            return f"Row {row} is {label}"
        case AuditLabel(row, label):
            return f"Audited row {row} is {label}"
        case ConfirmPage():
            return "Confirmed a page"
        case Skip(row):
            return f"Skipped row {row}"
        case AddClass(label):
            return f"Added the class {label}"
        case RenameClass(old, new):
            return f"Renamed {old} to {new}"
        case Irrelevant(features, row):
            where = "everywhere" if row is None else f"in row {row}"
            return f"{_listed(features)}: irrelevant {where}"
        case Relevant(features, label):
            return f"{_listed(features)}: evidence for {label}"
        case RuleLabel(rule, label):
            return f"Rows where {rule} are {label}"
        case ShiftWeight(feature, label, by, level):
            return f"{_at(feature, level)}: weight for {label} {by:+g}"
        case ScaleWeight(feature, factor):
            return f"{feature}: weight {f'times {factor:g}' if factor else 'removed'}"
        case ConstrainSign(feature, label, sign, level):
            return f"{_at(feature, level)}: never counts {'against' if sign > 0 else 'for'} {label}"
        case SameMeaning(word, replacement, accepted):
            return f"{word} and {replacement} {'mean the same' if accepted else 'differ'}"
        case RateExample(row, example, rating):
            return f"Row {example} rated {rating} of 5 as an example for row {row}"
        case Dismiss():
            return "Nothing more was wrong"
    return str(item)


def _listed(features: Sequence[str]) -> str:
    return ", ".join(features) if len(features) <= MOST_LISTED else f"{len(features)} features"


def _at(feature: str, level: str | None) -> str:
    return feature if level is None else f"{feature} is {level}"
