"""The roles that GitHub has been asked for, because a post's association can hide a maintainer."""

from collections.abc import Collection
from datetime import timedelta

from sqlalchemy import select, union
from sqlalchemy.orm import Session

from bot.clock import now
from bot.store import issues
from bot.store.tables import KnownRole, StoredComment, StoredIssue

GOOD_FOR = timedelta(days=1)


def unknown(session: Session, repository_id: int, logins: Collection[str]) -> list[str]:
    """Those never asked about come first, so that a crowd cannot keep one of them waiting for ever."""
    known = select(KnownRole).filter_by(repository_id=repository_id).where(KnownRole.login.in_(logins))
    rows = session.scalars(known.order_by(KnownRole.checked_at)).all()
    stale = [row.login for row in rows if row.checked_at < now() - GOOD_FOR]
    return [*sorted(set(logins).difference(row.login for row in rows)), *stale]


def maintainers(session: Session, repository_id: int, logins: Collection[str]) -> set[str]:
    known = select(KnownRole.login).filter_by(repository_id=repository_id, is_maintainer=True)
    return set(session.scalars(known.where(KnownRole.login.in_(logins))))


def record(session: Session, repository_id: int, login: str, is_maintainer: bool) -> list[int]:
    """Returns the issues whose threads now read differently."""
    issues.lock(session, repository_id)
    was_maintainer = bool(maintainers(session, repository_id, [login]))
    session.merge(KnownRole(repository_id=repository_id, login=login, is_maintainer=is_maintainer, checked_at=now()))
    if was_maintainer == is_maintainer:
        return []
    written = (select(StoredIssue.number), select(StoredComment.number))
    numbers = list(session.scalars(union(*(q.filter_by(repository_id=repository_id, author=login) for q in written))))
    for batch in issues.batches(numbers):
        issues.touch(session, repository_id, batch)
    return numbers
