"""What the Action keeps about its cache, and the clearing out that a cache needs before it is saved."""

from datetime import datetime
from typing import Literal, NamedTuple

from sqlalchemy import delete, null, select, update
from sqlalchemy.orm import Session

from bot.store.database import Database
from bot.store.tables import ActionCache, Repository, StoredComment, StoredIssue, StoredModel

Kind = Literal["issues", "comments"]


class Post(NamedTuple):
    updated_at: datetime
    number: int
    comment_id: int | None


def find(session: Session, repository_id: int) -> ActionCache | None:
    return session.get(ActionCache, repository_id)


def begin(session: Session, repository_id: int, masking: str) -> None:
    session.add(ActionCache(repository_id=repository_id, masking=masking))


def extend_to(session: Session, repository_id: int, sibling_id: int) -> bool:
    """Gives a sibling's copy its own place in the search for deletions. False if this database is no cache."""
    cache = find(session, repository_id)
    if cache and not find(session, sibling_id):
        begin(session, sibling_id, cache.masking)
    return cache is not None


def cursor(session: Session, repository_id: int, kind: Kind) -> datetime | None:
    cache = session.get_one(ActionCache, repository_id)
    return cache.issues_cursor if kind == "issues" else cache.comments_cursor


def move_cursor(session: Session, repository_id: int, kind: Kind, to: datetime | None) -> None:
    session.execute(update(ActionCache).filter_by(repository_id=repository_id).values({f"{kind}_cursor": to}))


def discussion_checked(session: Session, repository_id: int) -> int | None:
    return session.get_one(ActionCache, repository_id).discussion_checked


def note_discussion_checked(session: Session, repository_id: int, number: int | None) -> None:
    session.execute(update(ActionCache).filter_by(repository_id=repository_id).values(discussion_checked=number))


def posts_since(session: Session, repository_id: int, kind: Kind, since: datetime | None) -> list[Post]:
    """Oldest update first, and none of a discussion, which the REST API would call missing."""
    table = StoredIssue if kind == "issues" else StoredComment
    query = select(table.updated_at, table.number, null() if kind == "issues" else StoredComment.id)
    query = query.where(table.repository_id == repository_id, ~table.deleted).order_by(table.updated_at)
    discussions = select(StoredIssue.number).filter_by(repository_id=repository_id, kind="discussion").correlate(None)
    query = query.where(table.number.not_in(discussions))
    return [Post(*row) for row in session.execute(query.where(table.updated_at >= since) if since else query)]


def drop_other_models(session: Session, repository_id: int) -> None:
    in_use = select(Repository.model_id).filter_by(id=repository_id).scalar_subquery()
    session.execute(delete(StoredModel).filter_by(repository_id=repository_id).where(StoredModel.id != in_use))


def compact(database: Database) -> None:
    """Leaves one SQLite file with only the present rows: no free pages, and no log of earlier writes."""
    with database.engine.connect() as connection:
        cursor = connection.connection.cursor()  # the driver's own, since neither may run in a transaction
        cursor.execute("VACUUM")
        cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    database.engine.dispose()
