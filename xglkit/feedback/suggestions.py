"""Labels that come from a machine."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Self

from xglkit._utils.errors import InputError
from xglkit._utils.labels import LabelValue, check_label
from xglkit._utils.records import record
from xglkit.data.base import Data
from xglkit.feedback.base import Feedback
from xglkit.feedback.probe import Claim, Probe


@record
class Suggestion(Feedback):
    """A label from a machine, such as an LLM, an old model or a script.

    It trains lightly. It is never a person's label, a vote or evidence in an audit, and its row can
    still be offered.

    Parameters
    ----------
    row : int
    label : str, int or bool
    source : str
        What made it. A source's later suggestion for a row replaces its earlier one.

    Examples
    --------
    >>> import xglkit as xk
    >>> session = xk.Session([[0], [1], [8], [9]])
    >>> _ = session.tell([xk.Suggestion(0, "low", "script"), xk.Suggestion(3, "high", "script")])
    >>> session.labels, session.state.predictions.tolist()
    ({}, ['low', 'low', 'high', 'high'])
    """

    row: int
    label: LabelValue
    source: str
    row_fields = ("row",)

    @property
    def actions(self) -> int:
        """None, since no person enters it."""
        return 0

    @property
    def subject_rows(self) -> tuple[int, ...]:
        return ()  # it is no answer, so it outlasts an Unlabel

    def describe(self) -> str:
        return f"{self.source} suggests that row {self.row} is {self.label}"

    def checked(self, data: Data) -> Self:
        if not isinstance(self.source, str) or self.source.strip().casefold() in ("", "person"):
            raise InputError(
                f"A suggestion's source must name the machine that made it; got {self.source!r}. "
                "Give a person's answer with Label(row, label)."
            )
        return replace(self, row=data.check_row(self.row), label=check_label(self.label))

    def claims(self, probe: Probe) -> Iterable[Claim]:
        return ()
