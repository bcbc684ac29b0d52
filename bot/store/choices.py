"""A maintainer's Confirm and Reject on the pages. Each is a correction that remembers what it replaced."""

from collections.abc import Collection
from datetime import datetime
from typing import Any, Literal

from sqlalchemy import func, select, update
from sqlalchemy.orm import Session

from bot.store import answers, corrections, issues, jobs
from bot.store.corrections import PAGES
from bot.store.tables import Answer, Correction, Repository, StoredIssue

Choice = Literal["duplicate", "distinct"]

MOST_REMEMBERED = 20

_KEPT = ("kind", "number", "target", "author", "closed_the_issue", "by_reporter")


def choose(session: Session, repository: Repository, choice: Choice, number: int, match: int) -> None:
    """It edits or removes a posted comment, and never leads to a new one. Saying it again changes nothing."""
    issues.lock(session, repository.id)
    earlier = _between(session, repository.id, number, match)
    is_repeated = earlier is not None and (earlier.kind, earlier.number) == (choice, number)
    if earlier and is_repeated and earlier.author == PAGES:
        return
    replaced = [*earlier.replaced, _as_json(earlier)] if earlier else []
    del replaced[1:-MOST_REMEMBERED]  # the first may be someone's command
    closed = bool(earlier and is_repeated and earlier.closed_the_issue)
    row = corrections.record(session, repository.id, choice, number, match, PAGES, closed_the_issue=closed)
    row.replaced = replaced
    _follow(session, repository, number, match)


def undo(session: Session, repository: Repository, number: int, match: int, choice: str | None = None) -> bool:
    """False unless the last word on the pair is a choice on the pages, and that `choice` if one is named."""
    issues.lock(session, repository.id)
    last = _between(session, repository.id, number, match)
    if last is None or (last.author, last.number, last.kind) != (PAGES, number, choice or last.kind):
        return False
    session.delete(last)
    session.flush()
    if last.replaced:
        *older, before = last.replaced
        values = before | {"created_at": datetime.fromisoformat(before["created_at"]), "replaced": older}
        session.add(Correction(repository_id=repository.id, **values))
    issues.touch(session, repository.id, [number, match])
    _follow(session, repository, number, match)
    return True


def about(session: Session, repository_id: int, numbers: Collection[int]) -> list[Correction]:
    """What has been said of these issues' matches, on the pages or by a command. Oldest first."""
    ours = select(Correction).filter_by(repository_id=repository_id).order_by(Correction.created_at)
    return list(session.scalars(ours.where(Correction.number.in_(numbers), Correction.kind.in_(corrections.OF_PAIRS))))


def totals(session: Session, repository_id: int) -> dict[str, int]:
    """How many there are of each `Choice`."""
    counts = select(Correction.kind, func.count()).filter_by(repository_id=repository_id, author=PAGES)
    return dict.fromkeys(corrections.OF_PAIRS, 0) | dict(session.execute(counts.group_by(Correction.kind)).all())


def last_changed_by_one(session: Session, repository_id: int, since_revision: int) -> set[int]:
    changed = select(StoredIssue.number).filter_by(repository_id=repository_id)
    changed = changed.where(StoredIssue.revision > since_revision, StoredIssue.judged_revision == StoredIssue.revision)
    return set(session.scalars(changed))


def _between(session: Session, repository_id: int, one: int, other: int) -> Correction | None:
    said = about(session, repository_id, [one, other])
    return next((row for row in reversed(said) if {row.number, int(row.target)} == {one, other}), None)


def _as_json(row: Correction) -> dict[str, Any]:
    return {name: getattr(row, name) for name in _KEPT} | {"created_at": row.created_at.isoformat()}


def _follow(session: Session, repository: Repository, number: int, match: int) -> None:
    pair = update(StoredIssue).filter_by(repository_id=repository.id).where(StoredIssue.number.in_([number, match]))
    session.execute(pair.values(judged_revision=StoredIssue.revision))
    if answer := answers.find(session, repository.id, number):
        answers.change(session, answer, judged=True, set_aside=_set_aside(session, answer))
        if answer.body or answer.comment_id or answer.set_aside:
            jobs.add(session, "issue", repository, number)


def _set_aside(session: Session, answer: Answer) -> list[int]:
    rejected = {int(row.target) for row in corrections.find(session, answer.repository_id, "distinct", answer.number)}
    verdict = answers.verdict_of(answer)
    listed = verdict.listed if verdict else ()
    return sorted({*answer.set_aside, *(match.number for match in listed if not rejected.isdisjoint(match.group))})
