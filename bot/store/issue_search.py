"""Finds stored issues, and the discussions that seenit has triaged, by the words in their reports."""

from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import and_, func, select
from sqlalchemy.orm import Session

from bot.store import answers
from bot.store.tables import Answer, StoredIssue


class Found(NamedTuple):
    numbers: list[int]
    total: int


def search(
    session: Session, repository_id: int, words: Sequence[str], start: int, count: int, *, with_comment: bool
) -> Found:
    """Those that hold every word. Newest first, but those that hold them in the title come before the rest."""
    query = select(StoredIssue.number).filter_by(repository_id=repository_id, deleted=False)
    triaged = select(Answer.number).filter_by(repository_id=repository_id)
    query = query.where((StoredIssue.kind == "issue") | StoredIssue.number.in_(triaged))
    if with_comment:
        spoke = select(Answer.number).filter_by(repository_id=repository_id).where(answers.HAS_SPOKEN)
        query = query.where(StoredIssue.number.in_(spoke))
    in_title = [StoredIssue.title.icontains(word, autoescape=True) for word in words]
    for word, is_in_title in zip(words, in_title, strict=True):
        query = query.where(is_in_title | StoredIssue.body.icontains(word, autoescape=True))
    total = session.scalar(select(func.count()).select_from(query.subquery())) or 0
    query = query.order_by(and_(*in_title).desc()) if words else query
    return Found(list(session.scalars(query.order_by(StoredIssue.number.desc()).offset(start).limit(count))), total)
