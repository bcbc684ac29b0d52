"""What GitHub was asked about an issue's fix. `issues.save` keeps it for as long as that closing lasts."""

from sqlalchemy import update
from sqlalchemy.orm import Session

from bot.clock import now
from bot.store import issues
from bot.store.tables import StoredIssue
from training_data.records import Issue

_LEARNT = ("closing_pull_request", "release", "released_at", "milestone", "milestone_closed_at")


def record(session: Session, repository_id: int, before: Issue, after: Issue) -> bool:
    """Whether anything new was stored. Nothing is, if the issue has been reopened or closed again meanwhile."""
    issues.lock(session, repository_id)
    news = {name: getattr(after, name) for name in _LEARNT if getattr(after, name) != getattr(before, name)}
    same_closing = update(StoredIssue).filter_by(
        repository_id=repository_id, number=before.number, closed_at=before.closed_at
    )
    stored = session.scalar(same_closing.values(fix_checked_at=now(), **news).returning(StoredIssue.number))
    if stored is None or not news:
        return False
    issues.touch(session, repository_id, [before.number])
    return True
