"""Questions about the stored threads that are discussions. They are written as issues are."""

from collections.abc import Collection
from datetime import datetime

from sqlalchemy import Select, func, select
from sqlalchemy.orm import Session

from bot.store.issues import batches
from bot.store.tables import Citation, StoredIssue
from training_data.records import Issue

LOOKALIKES_EACH = 3  # each costs a request


def filed_at(session: Session, repository_id: int, number: int) -> datetime | None:
    """None unless that number is a stored discussion's."""
    return session.scalar(_stored(repository_id).filter_by(number=number).with_only_columns(StoredIssue.created_at))


def ever_was_one(session: Session, repository_id: int, number: int) -> bool:
    """Even if it has been deleted or withdrawn."""
    kind = session.scalar(select(StoredIssue.kind).filter_by(repository_id=repository_id, number=number))
    return kind == "discussion"


def is_an_issues_number(session: Session, repository_id: int, number: int) -> bool:
    issue = select(StoredIssue.number).filter_by(repository_id=repository_id, kind="issue", deleted=False)
    return session.scalar(issue.filter_by(number=number)) is not None


def numbers(session: Session, repository_id: int, *, updated_since: datetime | None = None) -> list[int]:
    query = _stored(repository_id).order_by(StoredIssue.number)
    return list(session.scalars(query.where(StoredIssue.updated_at >= updated_since) if updated_since else query))


def among(session: Session, repository_id: int, wanted: Collection[int]) -> set[int]:
    queries = (_stored(repository_id).where(StoredIssue.number.in_(batch)) for batch in batches(wanted))
    return {number for query in queries for number in session.scalars(query)}


def counts(session: Session, repository_id: int) -> tuple[int, int]:
    """How many are stored, and how many of them are answered."""
    totals = _stored(repository_id).with_only_columns(func.count(StoredIssue.number), func.count(StoredIssue.answer_id))
    stored, answered = session.execute(totals).one()
    return stored, answered


def cited_but_missing(session: Session, repository_id: int, number: int | None = None) -> list[int]:
    """The numbers that seenit's comment on that issue names, or on any, and of which nothing is stored."""
    known = select(StoredIssue.number).filter_by(repository_id=repository_id)
    cited = select(Citation.source).filter_by(repository_id=repository_id).where(Citation.source.not_in(known))
    return sorted(set(session.scalars(cited.filter_by(number=number) if number else cited)))


def issues_like(session: Session, repository_id: int, found: Collection[Issue]) -> dict[int, int]:
    """The issues that these may have been converted from, each with its discussion's number.

    The two have the same author, and the same title or time of filing.
    """
    by_title = {(each.author, each.title): each.number for each in found}
    by_time = {(each.author, each.created_at): each.number for each in found}
    query = select(StoredIssue.number, StoredIssue.author, StoredIssue.title, StoredIssue.created_at)
    query = query.filter_by(repository_id=repository_id, kind="issue", deleted=False)
    query = query.where(StoredIssue.author.in_({each.author for each in found})).order_by(StoredIssue.number.desc())
    alike = [
        (number, discussion)
        for number, author, title, created_at in session.execute(query)
        if (discussion := by_time.get((author, created_at)) or by_title.get((author, title)))
    ]
    return dict(alike[: LOOKALIKES_EACH * len(found)])


def _stored(repository_id: int) -> Select[int]:
    return select(StoredIssue.number).filter_by(repository_id=repository_id, kind="discussion", deleted=False)
