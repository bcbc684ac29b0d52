"""What the model remembers of each issue besides its terms. Times are in seconds since 1970."""

import math
from dataclasses import astuple, dataclass, field, replace
from typing import Any

from models.errors import Error
from models.errors.identity import COMPARED_ERRORS

NEVER = math.inf


@dataclass(slots=True)
class Entry:
    number: int
    created: float
    document: int  # its row in the index of reports
    errors: tuple[Error, ...]
    author: str = ""
    closed: float = NEVER
    labels: tuple[str, ...] = ()  # case-folded
    comments: list[int] = field(default_factory=list)  # rows in the index of comments
    comment_times: list[float] = field(default_factory=list)  # ascending
    cites: dict[int, float] = field(default_factory=dict)  # issue -> when this thread first named it
    marks: list[tuple[int, int, float]] = field(default_factory=list)  # duplicate, original, when

    def to_json(self) -> list[Any]:
        closed = None if self.closed == NEVER else self.closed
        errors, cites = [astuple(error) for error in self.errors], list(self.cites.items())
        facts = [self.number, self.created, self.document, errors, self.author, closed, self.labels]
        return [*facts, self.comments, self.comment_times, cites, self.marks]

    @classmethod
    def from_json(cls, row: list[Any]) -> "Entry":
        number, created, document, errors, author, closed, labels, comments, comment_times, cites, marks = row
        return cls(
            number,
            created,
            document,
            tuple(
                Error(text, chain, root, weight, tuple(names), tuple(frames))
                for text, chain, root, weight, names, frames in errors
            ),
            author,
            NEVER if closed is None else closed,
            tuple(labels),
            comments,
            comment_times,
            dict(cites),
            [(duplicate, original, at) for duplicate, original, at in marks],
        )


def worth_keeping(errors: list[Error]) -> tuple[Error, ...]:
    """Enough to compare with a new report's errors, which are the ones that get shown."""
    return tuple(replace(error, text="") for error in errors[:COMPARED_ERRORS])
