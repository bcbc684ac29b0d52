"""The slash commands that people have given. Each is stored once, and goes from new by way of ran to done.

One that waits for a retrain is "waiting" before it is "ran".
"""

from datetime import datetime
from typing import Any

from sqlalchemy import delete, func, select, update
from sqlalchemy.orm import Session

from bot.store.database import upsert
from bot.store.tables import GivenCommand


def add(session: Session, **values: Any) -> bool:
    """False if it is here already."""
    insert = upsert(session, GivenCommand).values(values).on_conflict_do_nothing()
    return session.scalar(insert.returning(GivenCommand.id)) is not None


def find(session: Session, repository_id: int, /, **columns: object) -> list[GivenCommand]:
    """In the order in which they were given."""
    query = select(GivenCommand).filter_by(repository_id=repository_id, **columns)
    return list(session.scalars(query.order_by(GivenCommand.given_at, GivenCommand.comment_id, GivenCommand.id)))


def change(session: Session, given: GivenCommand, /, **values: object) -> None:
    """Only while it is in the state in which it was read: its comment may have been deleted since."""
    session.execute(update(GivenCommand).filter_by(id=given.id, state=given.state).values(values))
    for column, value in values.items():
        setattr(given, column, value)


def replies_since(session: Session, given: GivenCommand, moment: datetime) -> int:
    """How many replies its author has had in that repository."""
    replied = select(func.count()).select_from(GivenCommand).where(GivenCommand.replied_at > moment)
    return session.scalar(replied.filter_by(repository_id=given.repository_id, author=given.author)) or 0


def empty(session: Session, repository_id: int, number: int, comment_id: int) -> None:
    """For a deleted comment. The rows stay, so that a late event cannot run its commands again."""
    given = update(GivenCommand).filter_by(repository_id=repository_id, number=number, comment_id=comment_id)
    session.execute(given.values(argument="", state="done"))


def drop_quiet(session: Session, repository_id: int, comment_id: int) -> None:
    session.execute(delete(GivenCommand).filter_by(repository_id=repository_id, comment_id=comment_id, quiet=True))
