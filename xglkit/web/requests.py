"""What requests may hold."""

from typing import Annotated, Any, Literal

from fastapi import Query
from pydantic import BaseModel, Field, StringConstraints

Name = Annotated[str, StringConstraints(max_length=200)]


class Setup(BaseModel, extra="forbid"):
    """The first screen, filled in."""

    columns: dict[str, str] = Field({}, description="The kinds that differ from the guesses.")
    classes: list[Name] = Field([], max_length=1000)


class Answer(BaseModel, extra="forbid"):
    """One turn of feedback."""

    feedback: list[dict[str, Any]] = Field(max_length=100_000)
    author: Name | None = None
    key: Name | None = Field(None, description="With a key, repeating the request is harmless.")
    revision: int | None = Field(None, description="The revision whose class names are used.")


class Undo(BaseModel, extra="forbid"):
    """The turn to take back."""

    turn: int = Field(description="Its id.")


class Slice(BaseModel, extra="forbid"):
    """A part of a long list."""

    offset: int = Field(0, ge=0)
    limit: int = Field(20, ge=1, le=200)

    def of(self, items: Any) -> Any:
        """Return this part of a sequence."""
        return items[self.offset : self.offset + self.limit]


Sliced = Annotated[Slice, Query()]


class RowFilter(Slice):
    """Which rows to list. A row must pass every filter that is given."""

    region: str | None = Field(None, description="The id of a region.")
    search: Name = Field("", description="Words that the row holds.")
    rule: str | None = Field(None, max_length=10_000, description="A rule, as JSON.")
    predicted: str | None = None
    show: Literal["all", "unlabelled", "labelled", "mistaken", "skipped"] = "all"
