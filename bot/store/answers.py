"""What seenit said on each issue, and how that turned out."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, Literal

from pydantic import TypeAdapter
from sqlalchemy import Text, cast, delete, func, select, update
from sqlalchemy.orm import Session, defer

from bot.clock import now
from bot.store import citations, corrections, issues
from bot.store.answer_states import SILENCE, State, Transition
from bot.store.database import upsert
from bot.store.tables import Answer, Citation, GivenCommand, Ruling, StoredIssue
from models.policy import Corrections
from models.verdict import Verdict
from training_data.marks import find_marks
from training_data.records import Comment, Issue

# On an issue that is older than this, seenit starts no comment unasked.
MAX_AGE = timedelta(days=2)

_VERDICT = TypeAdapter(Verdict)
_WAS_SEEN = func.coalesce(Answer.resumes, Answer.state) != State.UNSEEN
# Until then its triage has not run, or its comment has not got through to GitHub.
_IS_SETTLED = Answer.posted_at.is_not(None) | Answer.silence.is_not(None)
# A comment or a draft, even one that has been withdrawn since.
HAS_SPOKEN = Answer.posted_at.is_not(None) | Answer.body.is_not(None) | (cast(Answer.ever_listed, Text) != "[]")


@dataclass(frozen=True, slots=True)
class Record:
    answered: int
    comments: int
    confirmed: int
    rejected: int
    drafts: int = 0  # never posted. `confirmed` and `rejected` count them too
    waiting: int = 0  # not among the answered


def find(session: Session, repository_id: int, number: int) -> Answer | None:
    return session.get(Answer, (repository_id, number))


def ensure(session: Session, repository_id: int, number: int, /, **initial: Any) -> Answer:
    key = {"repository_id": repository_id, "number": number}
    session.execute(upsert(session, Answer).values(**key, **initial).on_conflict_do_nothing())
    return session.get_one(Answer, (repository_id, number))


def welcome(session: Session, repository_id: int, number: int) -> None:
    """Notes a newly filed issue, which seenit may comment on unasked."""
    move(session, ensure(session, repository_id, number), Transition.WELCOME)


def pass_silence_on(session: Session, repository_id: int, issue_number: int, discussion_number: int) -> None:
    """Where seenit was sent away, it stays away when the issue becomes a discussion."""
    if (answer := find(session, repository_id, issue_number)) and answer.state in SILENCE:
        change(session, ensure(session, repository_id, discussion_number), state=answer.state, resumes=answer.resumes)


def adopt(session: Session, repository_id: int, number: int, comment: Comment, sources: list[int]) -> None:
    """Takes up a comment that was posted or edited with another database, as every run of the Action has."""
    answer, said = find(session, repository_id, number), {"body": comment.body, "posted_body": comment.body}
    if answer is None:
        posted = {"comment_id": comment.id, "posted_at": comment.created_at, "created_at": comment.created_at}
        ensure(session, repository_id, number, **posted, **said, ever_listed=sources)
    elif not answer.in_doubt and answer.comment_id in (None, comment.id) and answer.posted_body != comment.body:
        if comment.id == answer.removed_id or (answer.resumes or answer.state) in SILENCE:
            return  # the listing is older than the comment's removal
        change(session, answer, **said, comment_id=comment.id, posted_at=answer.posted_at or comment.created_at)
    else:
        return
    citations.replace(session, repository_id, number, sources)


def settle_new_error(session: Session, answer: Answer) -> None:
    """Unless the reporter has brought another since this copy was read."""
    same = {"repository_id": answer.repository_id, "number": answer.number, "new_error_at": answer.new_error_at}
    session.execute(update(Answer).filter_by(**same).values(new_error_at=None))


def change(session: Session, answer: Answer, /, **values: Any) -> None:
    """Updates only these columns, so that a copy that was read earlier overwrites nothing else."""
    session.execute(update(Answer).filter_by(repository_id=answer.repository_id, number=answer.number).values(values))
    for column, value in values.items():
        setattr(answer, column, value)


def move(session: Session, answer: Answer, transition: Transition) -> None:
    """From the stored state, since a webhook may have changed it after this copy was read."""
    stored = select(Answer.state, Answer.resumes).filter_by(repository_id=answer.repository_id, number=answer.number)
    if row := session.execute(stored.with_for_update()).one_or_none():
        state, resumes = transition.apply(row.state, row.resumes)
        change(session, answer, state=state, resumes=resumes)


def begin_write(session: Session, answer: Answer, *, removing: bool = False) -> None:
    """Until `end_write`, GitHub may hold something other than what is recorded."""
    change(session, answer, in_doubt=True, removed_id=answer.comment_id if removing else answer.removed_id)


def record_comment(session: Session, answer: Answer, comment_id: int | None, body: str | None) -> None:
    """What GitHub shows now."""
    posted_at = answer.posted_at or (now() if comment_id else None)
    change(session, answer, comment_id=comment_id, posted_body=body, posted_at=posted_at)


def end_write(session: Session, answer: Answer, listed: Collection[int]) -> None:
    change(session, answer, in_doubt=False, ever_listed=sorted({*listed, *answer.ever_listed}))


def record_draft(session: Session, answer: Answer, listed: Collection[int]) -> None:
    """A dry run's matches can be confirmed and rejected too."""
    change(session, answer, ever_listed=sorted({*listed, *answer.ever_listed}))


def note_strays(session: Session, repository_id: int, number: int, comment_ids: Collection[int]) -> bool:
    """False if none of these comments of seenit's can be one too many."""
    answer = session.get(Answer, (repository_id, number), with_for_update=True)
    if answer is None or not (strays := set(comment_ids) - {answer.comment_id}):
        return False
    change(session, answer, strays=sorted(strays.union(answer.strays)))
    return True


def settle_strays(session: Session, answer: Answer, comment_ids: Collection[int]) -> None:
    """Another may have been noticed since this copy was read."""
    stored = select(Answer.strays).filter_by(repository_id=answer.repository_id, number=answer.number)
    left = set(session.scalar(stored.with_for_update()) or ()).difference(comment_ids)
    change(session, answer, strays=sorted(left))


def lose_comment(session: Session, answer: Answer) -> None:
    """Someone else deleted the comment, so it is not to come back."""
    move(session, answer, Transition.LOSE_COMMENT)
    change(session, answer, silence=SILENCE[State.DELETED], comment_id=None, posted_body=None, in_doubt=False)


def record_verdict(session: Session, answer: Answer, verdict: Verdict, body: str | None, silence: str | None) -> None:
    change(session, answer, verdict=_VERDICT.dump_python(verdict, mode="json"), body=body, silence=silence)
    sources = {number for match in verdict.matches for number in ((match.number,) if match.left_out else match.group)}
    sources.update(workaround.number for workaround in verdict.workarounds)
    citations.replace(session, answer.repository_id, answer.number, sources)


def take_back(session: Session, answer: Answer, listed: Collection[int]) -> None:
    """These matches are in the comment again. Another may have been set aside since this copy was read."""
    stored = select(Answer.set_aside).filter_by(repository_id=answer.repository_id, number=answer.number)
    back = set(answer.set_aside).intersection(listed)
    change(session, answer, set_aside=[n for n in session.scalar(stored.with_for_update()) or () if n not in back])


def verdict_of(answer: Answer) -> Verdict | None:
    return _VERDICT.validate_python(answer.verdict) if answer.verdict else None


def remove(session: Session, repository_id: int, number: int) -> None:
    for table in (Answer, Citation, GivenCommand, Ruling):
        session.execute(delete(table).filter_by(repository_id=repository_id, number=number))


def unanswered_since(session: Session, repository_id: int, since: datetime) -> list[int]:
    answered = select(Answer.number).filter_by(repository_id=repository_id).where(_WAS_SEEN)
    recent = select(StoredIssue.number).filter_by(repository_id=repository_id, kind="issue", deleted=False)
    return list(session.scalars(recent.where(StoredIssue.created_at >= since, StoredIssue.number.not_in(answered))))


def lately_silent(session: Session, repository_id: int) -> set[int]:
    """New issues that were triaged, and have never had a comment."""
    silent = select(Answer.number).filter_by(repository_id=repository_id, state=State.OPEN, body=None, posted_at=None)
    return set(session.scalars(silent.where(Answer.silence.is_not(None), Answer.created_at >= now() - MAX_AGE)))


def since(session: Session, repository_id: int, moment: datetime) -> list[Answer]:
    recent = select(Answer).filter_by(repository_id=repository_id).where(Answer.created_at >= moment)
    return list(session.scalars(recent))


def among(session: Session, repository_id: int, numbers: Collection[int]) -> dict[int, Answer]:
    ours = select(Answer).filter_by(repository_id=repository_id).where(Answer.number.in_(numbers))
    return {answer.number: answer for answer in session.scalars(ours)}


def posted_since(session: Session, repository_id: int, moment: datetime, count: int) -> list[Answer]:
    recent = select(Answer).filter_by(repository_id=repository_id).where(Answer.posted_at > moment)
    return list(session.scalars(recent.order_by(Answer.posted_at.desc()).limit(count)))


def with_comment(session: Session, repository_id: int, numbers: Collection[int]) -> set[int]:
    """Those of the issues that have a comment or a draft."""
    ours = select(Answer.number).filter_by(repository_id=repository_id).where(Answer.body.is_not(None))
    return {n for batch in issues.batches(numbers) for n in session.scalars(ours.where(Answer.number.in_(batch)))}


def that_listed(session: Session, repository_id: int, numbers: Collection[int]) -> dict[int, Answer]:
    """Those of the issues on which a comment or a dry run's draft has ever listed a match."""
    ours = select(Answer).filter_by(repository_id=repository_id)
    found = (
        each for batch in issues.batches(numbers) for each in session.scalars(ours.where(Answer.number.in_(batch)))
    )
    return {answer.number: answer for answer in found if answer.ever_listed}


def totals(session: Session, repository_id: int) -> tuple[int, int]:
    """How many issues were triaged, and how many of them got a comment."""
    counts = select(func.count(Answer.number), func.count(Answer.posted_at)).filter_by(repository_id=repository_id)
    return session.execute(counts).one()


def live_record(session: Session, repository_id: int) -> Record:
    ours = select(Answer).filter_by(repository_id=repository_id)
    spoke = ours.where(_IS_SETTLED, HAS_SPOKEN)
    said = {answer.number: answer for answer in session.scalars(spoke.options(defer(Answer.verdict)))}
    corrected = corrections.load(session.connection(), repository_id)
    threads = (issue for batch in issues.batches(said) for issue in issues.threads(session, repository_id, batch))
    outcomes = [reception(said[issue.number], issue, corrected) for issue in threads]
    answered, waiting = (
        session.scalar(select(func.count()).select_from(ours.where(condition).subquery())) or 0
        for condition in (_IS_SETTLED & (_WAS_SEEN | HAS_SPOKEN), ~_IS_SETTLED & _WAS_SEEN)
    )
    comments = sum(answer.posted_at is not None for answer in said.values())
    confirmed, rejected = outcomes.count("confirmed"), outcomes.count("rejected")
    return Record(answered, comments, confirmed, rejected, drafts=len(said) - comments, waiting=waiting)


def reception(answer: Answer, issue: Issue, corrected: Corrections) -> Literal["confirmed", "rejected"] | None:
    """A mark or a command outweighs reactions."""
    withdrawn = {match for number, match in corrected.distinct if number == issue.number}
    marked = {original for number, original in corrected.marks if number == issue.number}
    marked.update(mark.original for mark in find_marks(issue))
    if not (marked - withdrawn).isdisjoint(answer.ever_listed):
        return "confirmed"
    is_dismissed = (answer.resumes or answer.state) in (State.WITHDRAWN, State.DELETED)
    if is_dismissed or not withdrawn.isdisjoint(answer.ever_listed) or answer.downvotes > answer.upvotes:
        return "rejected"
    return "confirmed" if answer.upvotes > answer.downvotes else None
