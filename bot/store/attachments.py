"""The files that reporters attached: which are yet to be read, and the masked errors of those that were."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import delete, func, or_, select, update
from sqlalchemy.orm import Session

from bot.clock import now
from bot.store import issues
from bot.store.database import upsert
from bot.store.tables import Attachment, Repository
from models.logs.background import Logged, Seen, choose, learn_background, seen_of
from models.logs.failures import Failure
from training_data.file_links import file_links

MOST_TRIES = 4
RETRY_AFTER = timedelta(minutes=20)


def add(
    session: Session, repository_id: int, number: int, links: Mapping[str, datetime], *, news: bool = False
) -> None:
    """With `news`, an error in one of them opens the question again."""
    for url, posted_at in links.items():
        key = {"repository_id": repository_id, "number": number, "url": url}
        insert = upsert(session, Attachment).values(**key, posted_at=posted_at, is_news=news)
        again = insert.on_conflict_do_update(index_elements=list(key), set_={"is_news": True})
        session.execute(again if news else insert.on_conflict_do_nothing())


def keep_only(session: Session, repository_id: int, number: int, urls: Collection[str]) -> None:
    its = delete(Attachment).filter_by(repository_id=repository_id, number=number).where(Attachment.url.not_in(urls))
    if any(list(session.scalars(its.returning(Attachment.error)))):
        issues.touch(session, repository_id, [number])


def drop_unlinked(session: Session, repository_id: int, numbers: Collection[int]) -> None:
    """For threads whose text has changed."""
    ours = select(Attachment.number).filter_by(repository_id=repository_id)
    for batch in issues.batches(numbers):
        holders = set(session.scalars(ours.where(Attachment.number.in_(batch))))
        for issue in issues.threads(session, repository_id, holders) if holders else ():
            keep_only(session, repository_id, issue.number, list(file_links(issue)))


def drop_all(session: Session, repository_id: int) -> set[int]:
    """Returns the issues that had files."""
    issues.lock(session, repository_id)
    dropped = session.scalars(delete(Attachment).filter_by(repository_id=repository_id).returning(Attachment.number))
    for batch in issues.batches(numbers := set(dropped)):
        issues.touch(session, repository_id, batch)
    session.execute(update(Repository).filter_by(id=repository_id).values(linked_revision=-1))
    return numbers


def waiting(session: Session, repository_id: int, count: int, number: int | None = None) -> list[Attachment]:
    """Newest first. One that has just failed is tried again at once only for its own issue."""
    unread = select(Attachment).filter_by(repository_id=repository_id, is_settled=False)
    has_rested = or_(Attachment.tried_at.is_(None), Attachment.tried_at < now() - RETRY_AFTER)
    unread = unread.filter_by(number=number) if number else unread.where(has_rested)
    return list(session.scalars(unread.order_by(Attachment.posted_at.desc(), Attachment.url).limit(count)))


def record_errors(session: Session, file: Attachment, found: Sequence[tuple[str, Failure]]) -> None:
    """Each comes with the name of its file. If the link has gone meanwhile, nothing is stored."""
    seen = [seen_of(each) for _, each in found]
    excerpts = [{"file": name, "text": each.excerpt} for name, each in found]
    _change(session, file, is_settled=True, problem=None, seen=seen, excerpts=excerpts)


def record_problem(session: Session, file: Attachment, problem: str, *, may_pass: bool) -> None:
    is_settled = not may_pass or file.tries + 1 >= MOST_TRIES
    _change(session, file, is_settled=is_settled, problem=problem, tries=file.tries + 1, tried_at=now())


def choose_errors(session: Session, repository_id: int) -> set[int]:
    """Each new log may show that an earlier one's error is background. Returns the issues whose errors changed."""
    issues.lock(session, repository_id)
    columns = Attachment.number, Attachment.url, Attachment.posted_at, Attachment.seen, Attachment.chosen
    rows = session.execute(select(*columns).filter_by(repository_id=repository_id, is_settled=True, problem=None)).all()
    logs = [Logged(row.number, row.posted_at, [Seen(*each) for each in row.seen]) for row in rows]
    background, changed = learn_background(logs), set()
    for row, log in zip(rows, logs, strict=True):
        if (chosen := choose(log.errors, background)) != row.chosen:
            file = session.get_one(Attachment, (repository_id, row.number, row.url), populate_existing=True)
            error = None
            if chosen is not None:
                seen = log.errors[chosen]
                error = file.excerpts[chosen] | {"standing": seen.standing, "is_crash": seen.is_fatal and seen.is_last}
            _change(session, file, chosen=chosen, error=error)
            changed.add(row.number)
    for batch in issues.batches(changed):
        issues.touch(session, repository_id, batch)
    return changed


def take_news(session: Session, repository_id: int, number: int) -> tuple[list[str], list[str]]:
    """The errors of the issue's newly linked files, each of which is news only once, and those of its other files."""
    read = {"repository_id": repository_id, "number": number, "is_settled": True}
    rows = session.execute(select(Attachment.is_news, Attachment.error).filter_by(**read)).all()
    session.execute(update(Attachment).filter_by(**read, is_news=True).values(is_news=False))
    found = [(is_news, error["text"]) for is_news, error in rows if error]
    return [text for is_news, text in found if is_news], [text for is_news, text in found if not is_news]


def tally(session: Session, repository_id: int) -> tuple[int, int, Counter[str]]:
    """How many were read, how many wait, and how many failed for each reason at their last try."""
    kinds = Attachment.is_settled, Attachment.problem
    rows = session.execute(select(*kinds, func.count()).filter_by(repository_id=repository_id).group_by(*kinds)).all()
    read = sum(count for is_settled, problem, count in rows if is_settled and not problem)
    waiting = sum(count for is_settled, problem, count in rows if not (is_settled or problem))
    return read, waiting, sum((Counter({problem: count}) for _, problem, count in rows if problem), Counter[str]())


def _change(session: Session, file: Attachment, /, **values: Any) -> None:
    key = {"repository_id": file.repository_id, "number": file.number, "url": file.url}
    session.execute(update(Attachment).filter_by(**key).values(values))
