"""What the model remembers of each issue besides its terms. Times are in seconds since 1970."""

import math
from dataclasses import astuple, dataclass, field
from datetime import UTC, datetime
from typing import Any

from models.errors import Error
from models.verdict import Outcome

NEVER = math.inf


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

    @property
    def filing_order(self) -> tuple[float, int]:
        return self.created, self.number

    @property
    def closed_at(self) -> datetime | None:
        return None if self.closed == NEVER else datetime.fromtimestamp(self.closed, UTC)

    def to_json(self) -> dict[str, Any]:
        plain = {name: getattr(self, name) for name in self.__slots__}
        closed = None if self.closed == NEVER else self.closed
        return plain | {"closed": closed, "errors": list(map(astuple, self.errors)), "cites": list(self.cites.items())}

    @classmethod
    def from_json(cls, row: dict[str, Any]) -> "Entry":
        entry = cls(**row)
        entry.closed = NEVER if row["closed"] is None else row["closed"]
        entry.errors = tuple(
            Error(text, chain, root, weight, tuple(names), tuple(frames))
            for text, chain, root, weight, names, frames in row["errors"]
        )
        entry.cites, entry.marks = dict(row["cites"]), list(map(tuple, row["marks"]))
        return entry
