"""Stores what GitHub says, and queues the work that follows from it. Webhooks, syncs and imports all come here."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from sqlalchemy.orm import Session

from bot.github import Remote
from bot.store import answers, corrections, issues, jobs
from bot.store.tables import Repository
from training_data.records import Comment, Issue


def store(
    session: Session,
    repository: Repository,
    new_issues: Sequence[Issue] = (),
    comments: Sequence[tuple[int, Comment]] = (),
) -> issues.Changes:
    changes = issues.save(session, repository.id, new_issues, comments)
    for number, comment in comments:
        if number in changes.rewritten:
            corrections.drop_rewritten_pins(session, repository.id, number, comment.url, comment.body)
    follow(session, repository, changes.rewritten)
    return changes


def delete_issue(session: Session, repository: Repository, number: int) -> None:
    issues.delete_issue(session, repository.id, number)
    answers.remove(session, repository.id, number)
    corrections.drop_pins(session, repository.id, number)
    for citing in answers.citing(session, repository.id, [number], drafts_too=True):
        jobs.add(session, "issue", repository, citing)


def delete_comment(session: Session, repository: Repository, number: int, comment: Comment) -> None:
    issues.delete_comment(session, repository.id, number, comment.id)
    answers.forget_orders(session, repository.id, number, comment.id)
    corrections.drop_rewritten_pins(session, repository.id, number, comment.url, "")
    follow(session, repository, [number])


def follow(session: Session, repository: Repository, sources: Collection[int]) -> None:
    """Brings up to date every comment that names or quotes one of these issues."""
    for number in answers.citing(session, repository.id, sources) if sources else ():
        jobs.add(session, "issue", repository, number)


def with_originals(found: Sequence[Issue], remote: Remote) -> list[Issue]:
    """Adds which issue each "closed as duplicate" names. Only GraphQL tells."""
    originals = remote.duplicate_originals(i.number for i in found if i.state_reason == "duplicate" and not i.is_open)
    return [replace(issue, duplicate_of=originals.get(issue.number)) for issue in found]
