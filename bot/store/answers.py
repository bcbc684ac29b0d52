"""What seenit said on each issue, and how that turned out."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

from pydantic import TypeAdapter
from sqlalchemy import delete, select, update
from sqlalchemy.orm import Session

from bot.store import corrections, issues
from bot.store.database import upsert
from bot.store.tables import Answer, Citation, Order, StoredIssue
from models.policy import Corrections
from models.verdict import Verdict
from training_data.marks import find_marks
from training_data.records import Comment, Issue

DELETED = "someone deleted the comment"

_VERDICT = TypeAdapter(Verdict)


@dataclass(frozen=True, slots=True)
class Record:
    answered: int
    comments: int
    confirmed: int
    rejected: int


def find(session: Session, repository_id: int, number: int) -> Answer | None:
    return session.get(Answer, (repository_id, number))


def ensure(session: Session, repository_id: int, number: int, **initial: Any) -> Answer:
    key = {"repository_id": repository_id, "number": number}
    session.execute(upsert(session, Answer).values(**key, **initial).on_conflict_do_nothing())
    return session.get_one(Answer, (repository_id, number))


def welcome(session: Session, repository_id: int, number: int) -> None:
    """Notes a newly filed issue, which seenit may comment on unasked."""
    change(session, ensure(session, repository_id, number), saw_filing=True)


def adopt(session: Session, repository_id: int, number: int, comment: Comment, matches: list[int]) -> None:
    """Takes up a comment that was posted with another database, as every run of the Action has."""
    if find(session, repository_id, number) is None:
        posted = {"comment_id": comment.id, "posted_body": comment.body, "posted_at": comment.created_at}
        ensure(
            session,
            repository_id,
            number,
            **posted,
            body=comment.body,
            ever_listed=matches,
            created_at=comment.created_at,
        )
        session.add_all(Citation(repository_id=repository_id, number=number, source=source) for source in set(matches))


def change(session: Session, answer: Answer, **values: Any) -> None:
    """Updates only these columns, so that a copy that was read earlier overwrites nothing else."""
    session.execute(update(Answer).filter_by(repository_id=answer.repository_id, number=answer.number).values(values))
    for column, value in values.items():
        setattr(answer, column, value)


def dismiss(session: Session, answer: Answer, reason: str) -> None:
    """The comment is gone from GitHub, and is not to come back."""
    change(session, answer, dismissed=reason, silence=reason, comment_id=None, posted_body=None, in_doubt=False)


def record_verdict(session: Session, answer: Answer, verdict: Verdict, body: str | None) -> None:
    change(session, answer, verdict=_VERDICT.dump_python(verdict, mode="json"), body=body)
    key = {"repository_id": answer.repository_id, "number": answer.number}
    session.execute(delete(Citation).filter_by(**key))
    sources = {number for match in verdict.matches for number in ((match.number,) if match.left_out else match.group)}
    session.add_all(Citation(**key, source=source) for source in sources)


def verdict_of(answer: Answer) -> Verdict | None:
    return _VERDICT.validate_python(answer.verdict) if answer.verdict else None


def citing(session: Session, repository_id: int, sources: Collection[int], *, drafts_too: bool = False) -> set[int]:
    """The issues whose comments name or quote any of `sources`."""
    same_answer = (Answer.repository_id == Citation.repository_id) & (Answer.number == Citation.number)
    query = select(Citation.number).filter_by(repository_id=repository_id).where(Citation.source.in_(sources))
    return set(
        session.scalars(query if drafts_too else query.join(Answer, same_answer).where(Answer.body.is_not(None)))
    )


def remove(session: Session, repository_id: int, number: int) -> None:
    for table in (Answer, Citation, Order):
        session.execute(delete(table).filter_by(repository_id=repository_id, number=number))


def forget_orders(session: Session, repository_id: int, number: int, comment_id: int) -> None:
    """Empties a deleted comment's commands. The rows stay, so that a late event cannot run them again."""
    given = update(Order).filter_by(repository_id=repository_id, number=number, comment_id=comment_id)
    session.execute(given.values(argument="", state="done"))


def unanswered_since(session: Session, repository_id: int, since: datetime) -> list[int]:
    answered = select(Answer.number).filter_by(repository_id=repository_id, saw_filing=True)
    recent = select(StoredIssue.number).filter_by(repository_id=repository_id, deleted=False)
    return list(session.scalars(recent.where(StoredIssue.created_at >= since, StoredIssue.number.not_in(answered))))


def since(session: Session, repository_id: int, moment: datetime) -> list[Answer]:
    return list(
        session.scalars(select(Answer).filter_by(repository_id=repository_id).where(Answer.created_at >= moment))
    )


def live_record(session: Session, repository_id: int) -> Record:
    ours = select(Answer).filter_by(repository_id=repository_id)
    posted = {answer.number: answer for answer in session.scalars(ours.where(Answer.posted_at.is_not(None)))}
    corrected = corrections.load(session.connection(), repository_id)
    threads = (issue for batch in issues.batches(posted) for issue in issues.threads(session, repository_id, batch))
    outcomes = [reception(posted[issue.number], issue, corrected) for issue in threads]
    answered = len(session.scalars(select(Answer.number).filter_by(repository_id=repository_id, saw_filing=True)).all())
    return Record(answered, len(posted), outcomes.count("confirmed"), outcomes.count("rejected"))


def reception(answer: Answer, issue: Issue, corrected: Corrections) -> Literal["confirmed", "rejected"] | None:
    """A mark or a command outweighs reactions."""
    withdrawn = {match for number, match in corrected.distinct if number == issue.number}
    marked = {corrected.duplicates.get(issue.number), *(mark.original for mark in find_marks(issue))} - withdrawn
    if not marked.isdisjoint(answer.ever_listed):
        return "confirmed"
    if answer.dismissed or not withdrawn.isdisjoint(answer.ever_listed) or answer.downvotes > answer.upvotes:
        return "rejected"
    return "confirmed" if answer.upvotes > answer.downvotes else None
