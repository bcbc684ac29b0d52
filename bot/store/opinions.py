"""The second opinion's answers, and each day's requests. No issue text is kept here."""

from datetime import timedelta

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from bot.clock import now
from bot.store.database import upsert
from bot.store.tables import Opinion, Repository, ReviewerDay

KEPT_FOR = timedelta(days=90)


def find(session: Session, digest: str) -> bool | None:
    return session.scalar(select(Opinion.same).where(Opinion.digest == digest, Opinion.at >= now() - KEPT_FOR))


def record(session: Session, digest: str, repository_id: int | None, number: int, other: int, same: bool) -> None:
    session.execute(delete(Opinion).where(Opinion.at < now() - KEPT_FOR))
    if repository_id is None or session.get(Repository, repository_id) is not None:  # unless it was just forgotten
        row = {"digest": digest, "repository_id": repository_id, "number": number, "other": other, "same": same}
        session.execute(upsert(session, Opinion).values(**row, at=now()).on_conflict_do_nothing())


def last_refused(session: Session, repository_id: int, number: int) -> set[int]:
    """The issues whose latest answer for this one was no, whatever the two said at the time."""
    rows = session.scalars(select(Opinion).filter_by(repository_id=repository_id, number=number).order_by(Opinion.at))
    return {other for other, same in {row.other: row.same for row in rows}.items() if not same}


def by_pair(session: Session, repository_id: int) -> dict[frozenset[int], bool]:
    """The latest answer about each pair, in either order."""
    kept = select(Opinion).filter_by(repository_id=repository_id).where(Opinion.at >= now() - KEPT_FOR)
    return {frozenset((row.number, row.other)): row.same for row in session.scalars(kept.order_by(Opinion.at))}


def count_request(session: Session, most: int) -> bool:
    """Whether the day had room for it."""
    today = _today(session)
    has_room = today.requests < most
    today.requests += has_room
    return has_room


def note_outcome(session: Session, trouble: str | None) -> None:
    today = _today(session)
    today.trouble, today.noted_at = trouble, now()
    today.unanswered += trouble is not None


def latest_day(session: Session) -> ReviewerDay | None:
    return session.scalar(select(ReviewerDay).order_by(ReviewerDay.day.desc()).limit(1))


def _today(session: Session) -> ReviewerDay:
    moment = now()
    fresh = {"day": moment.date(), "requests": 0, "unanswered": 0, "noted_at": moment}
    session.execute(upsert(session, ReviewerDay).values(**fresh).on_conflict_do_nothing())
    return session.get_one(ReviewerDay, moment.date(), with_for_update=True)
