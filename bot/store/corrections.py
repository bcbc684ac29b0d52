"""What people have corrected. It is kept apart from the threads, so it survives every import and retrain."""

from collections import defaultdict
from datetime import datetime
from typing import Any, Literal

from sqlalchemy import Connection, bindparam, delete, select, update
from sqlalchemy.orm import Session

from bot.clock import now
from bot.store import issues
from bot.store.tables import Correction
from models.policy import Corrections, Pin

Kind = Literal["duplicate", "distinct", "pin", "ended_pin", "ban", "sibling_duplicate"]
MARKS = ("duplicate", "sibling_duplicate")
OF_PAIRS = ("duplicate", "distinct")
PAGES = "the pages"  # as an author. No login has a space.

# Built once, because every triage runs it.
_ALL = (
    select(
        Correction.kind,
        Correction.number,
        Correction.target,
        Correction.text,
        Correction.by_reporter,
        Correction.created_at,
    )
    .filter_by(repository_id=bindparam("id"))
    .order_by(Correction.created_at)
)


def load(connection: Connection, repository_id: int) -> Corrections:
    rows: defaultdict[str, list[Any]] = defaultdict(list)
    for row in connection.execute(_ALL, {"id": repository_id}):
        rows[row.kind].append(row)
    pins: dict[int, tuple[Pin, ...]] = {}
    for row in rows["pin"]:
        pins[row.number] = (Pin(row.target, row.created_at, row.text), *pins.get(row.number, ()))
    # A reporter's own mark must be the one in `duplicates`, since `by_reporter` speaks of that one.
    duplicates = {row.number: int(row.target) for row in sorted(rows["duplicate"], key=lambda row: row.by_reporter)}
    confirmed = {(row.number, int(row.target)) for row in rows["duplicate"] if not row.by_reporter}
    return Corrections(
        duplicates=duplicates,
        also_confirmed=frozenset(confirmed - duplicates.items()),
        by_reporter=frozenset(row.number for row in rows["duplicate"] if row.by_reporter),
        distinct=frozenset((row.number, int(row.target)) for row in rows["distinct"]),
        pins=pins,
        ended_pins=frozenset(row.target for row in rows["ended_pin"]),
        banned=frozenset(row.target for row in rows["ban"]),
    )


def find(session: Session, repository_id: int, kind: Kind, number: int) -> list[Correction]:
    return list(session.scalars(select(Correction).filter_by(repository_id=repository_id, kind=kind, number=number)))


def record(
    session: Session,
    repository_id: int,
    kind: Kind,
    number: int,
    target: int | str,
    author: str,
    *,
    text: str | None = None,
    closed_the_issue: bool = False,
    by_reporter: bool = False,
    at: datetime | None = None,
) -> Correction:
    """The latest word stands: a correction replaces those that it contradicts.

    A second /duplicate corrects the first. On the pages each match is judged by itself, so those add up.
    """
    issues.touch(session, repository_id, [number, int(target)] if kind in OF_PAIRS else [number])
    ours = delete(Correction).filter_by(repository_id=repository_id)
    if kind in ("pin", "ended_pin", "ban"):
        session.execute(ours.filter_by(target=target))
    else:
        for one, other in ((number, target), (int(target), number)):
            session.execute(ours.filter_by(number=one, target=str(other)))
    if kind == "duplicate" and author != PAGES:
        session.execute(ours.filter_by(number=number).where(Correction.kind.in_(MARKS), Correction.author != PAGES))
    key = {"repository_id": repository_id, "kind": kind, "number": number, "target": str(target)}
    details = {"text": text, "closed_the_issue": closed_the_issue, "by_reporter": by_reporter}
    session.add(row := Correction(**key, **details, author=author, created_at=at or now()))
    return row


def closed_by_a_mark(session: Session, repository_id: int, number: int) -> bool:
    """If an attempt died after closing the issue, its record already says that seenit did."""
    marks = select(Correction.closed_the_issue).filter_by(repository_id=repository_id, number=number)
    return any(session.scalars(marks.where(Correction.kind.in_(MARKS))))


def note_closing(session: Session, repository_id: int, number: int, original: int | None) -> None:
    """For which of its originals seenit closes the issue, if for any."""
    marks = update(Correction).filter_by(repository_id=repository_id, kind="duplicate", number=number)
    session.execute(marks.values(closed_the_issue=Correction.target == str(original)))


def drop_rewritten_pins(session: Session, repository_id: int, number: int, url: str, body: str) -> None:
    """A pin that holds a comment's own words goes when the comment no longer says them."""
    for pin in find(session, repository_id, "pin", number):
        if pin.target == url and pin.text and pin.text not in body.replace("\r", ""):
            session.delete(pin)


def end_pins(session: Session, repository_id: int, url: str) -> None:
    """For a post whose advice has been edited."""
    pins = update(Correction).filter_by(repository_id=repository_id, kind="pin", target=url, text=None)
    session.execute(pins.values(kind="ended_pin"))


def drop_pins(session: Session, repository_id: int, number: int) -> None:
    session.execute(
        delete(Correction)
        .filter_by(repository_id=repository_id, number=number)
        .where(Correction.kind.in_(["pin", "ended_pin"]))
    )
