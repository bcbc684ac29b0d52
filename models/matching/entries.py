"""What the model remembers of each issue besides its terms. Times are in seconds since 1970."""

import math
from collections.abc import Sequence
from dataclasses import astuple, dataclass, field
from datetime import UTC, datetime
from typing import Any, NamedTuple

from models.errors import Error
from models.verdict import Outcome

NEVER = math.inf


class Traits(NamedTuple):
    """What tells two reports of one error apart, or joins one that only describes it."""

    topic: list[int]  # the keys of its title and opening words, or none if its error is a passing warning
    has_code: bool  # the reporter's own, or a trace without frames: either may hide another trigger
    symbols: list[str]  # in its root error or, with none, in its description
    mentions_a_cure: bool
    particulars: Sequence[str] = ()


NO_TRAITS = Traits([], False, [], False)


@dataclass(slots=True)
class Entry:
    number: int
    created: float
    document: int  # its row in the index of reports
    errors: tuple[Error, ...]  # without their text, since a comment only ever quotes the new report's
    url: str = ""
    title: str = ""
    author: str = ""
    outcome: Outcome = "open"
    closed: float = NEVER
    labels: list[str] = field(default_factory=list)  # case-folded
    comments: list[int] = field(default_factory=list)  # rows in the index of comments
    comment_times: list[float] = field(default_factory=list)  # ascending
    cites: dict[int, float] = field(default_factory=dict)  # issue -> when this thread first named it
    marks: list[tuple[int, int, float]] = field(default_factory=list)  # duplicate, original, when
    marked_by_reporter: bool = False  # its mark as a duplicate is only its reporter's
    locked: bool = False
    closed_by_reporter: bool = False
    later_errors: tuple[Error, ...] = ()  # from the reporter's comments, if the report has no specific one
    traits: Traits | None = None  # None only in a model that an earlier version stored

    @property
    def filing_order(self) -> tuple[float, int]:
        return self.created, self.number

    @property
    def known_errors(self) -> tuple[Error, ...]:
        """Root cause first, or none if no error of this reporter is specific."""
        errors = self.later_errors or self.errors
        return errors if errors and errors[0].specific else ()

    @property
    def closed_at(self) -> datetime | None:
        return None if self.closed == NEVER else datetime.fromtimestamp(self.closed, UTC)

    def to_json(self) -> dict[str, Any]:
        plain = {name: getattr(self, name) for name in self.__slots__}
        closed = None if self.closed == NEVER else self.closed
        errors = {name: list(map(astuple, getattr(self, name))) for name in ("errors", "later_errors")}
        return plain | errors | {"closed": closed, "cites": list(self.cites.items())}

    @classmethod
    def from_json(cls, row: dict[str, Any]) -> "Entry":
        entry = cls(**row)
        entry.closed = NEVER if row["closed"] is None else row["closed"]
        entry.errors, entry.later_errors = _errors(row["errors"]), _errors(row.get("later_errors", ()))
        entry.cites, entry.marks = dict(row["cites"]), list(map(tuple, row["marks"]))
        entry.traits = Traits(*row["traits"]) if row.get("traits") else None
        return entry


def _errors(rows: list[Any]) -> tuple[Error, ...]:
    return tuple(
        Error(text, chain, root, weight, tuple(names), tuple(frames), *later)
        for text, chain, root, weight, names, frames, *later in rows
    )
