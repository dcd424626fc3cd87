"""Answering a page of rows at once."""

from collections.abc import Mapping

from xglkit.core.errors import InputError
from xglkit.core.feedback import ConfirmedLabel, ConfirmPage, Feedback, Label, Skip
from xglkit.core.labels import LabelValue


def confirm_page(
    page: Mapping[int, LabelValue], corrections: Mapping[int, LabelValue | None] | None = None
) -> list[Feedback]:
    """Return the feedback that accepts the predictions on a page, but for some exceptions.

    It costs one action, and one more for each exception.

    Parameters
    ----------
    page : mapping of int to label
        The prediction shown for each row, such as ``query.page``.
    corrections : mapping of int to label or None, optional
        The labels that differ. None skips a row, and a label equal to the prediction costs nothing.

    Returns
    -------
    list of Feedback

    Examples
    --------
    >>> feedback = confirm_page({3: "ham", 5: "ham", 8: "spam", 9: "ham"}, {5: "spam"})
    >>> sum(item.actions for item in feedback)
    2
    """
    answers = {**page, **(corrections or {})}
    if strays := [row for row in answers if row not in page]:
        raise InputError(
            f"Row {strays[0]!r} is not on this page, whose rows are {list(page)}. "
            "Give its class with Label(row, label)."
        )
    feedback: list[Feedback] = [
        Skip(row)
        if label is None
        else (ConfirmedLabel if label == page[row] else Label)(row, label)
        for row, label in answers.items()
    ]
    any_confirmed = any(isinstance(item, ConfirmedLabel) for item in feedback)
    return [ConfirmPage(), *feedback] if any_confirmed else feedback
