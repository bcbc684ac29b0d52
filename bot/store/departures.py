"""Which repositories and installations have left, by GitHub's id. No name or text is kept."""

from typing import Literal

from sqlalchemy import delete, text
from sqlalchemy.orm import Session

from bot.clock import now
from bot.store.tables import Departure

Kind = Literal["repository", "installation"]
Reason = Literal["forgotten", "removed", "deleted"]  # by `seenit forget`, from an installation, on GitHub

_LOCK = 0x5EE218


def take_turn(session: Session) -> None:
    """Until this transaction ends, no other admits or forgets a repository. SQLite has one writer anyway."""
    if session.get_bind().dialect.name == "postgresql":
        session.execute(text("SELECT pg_advisory_xact_lock(:key)"), {"key": _LOCK})


def record(session: Session, kind: Kind, github_id: int, reason: Reason) -> None:
    take_turn(session)
    session.merge(Departure(kind=kind, github_id=github_id, reason=reason, at=now()))


def find(session: Session, kind: Kind, github_id: int | None) -> Departure | None:
    return session.get(Departure, (kind, github_id)) if github_id else None


def clear(session: Session, kind: Kind, github_id: int | None) -> None:
    session.execute(delete(Departure).filter_by(kind=kind, github_id=github_id))
