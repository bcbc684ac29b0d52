"""Every write of a thread comes through here, so that what depends on its text follows it, whoever saw it first."""

from collections.abc import Collection, Sequence

from bot.store import Session, answers, citations, corrections, given_commands, issues, jobs
from bot.store.issues import Changes
from bot.store.tables import Repository
from models.workarounds.objections import objection_in
from training_data.records import Comment, Issue

Comments = Sequence[tuple[int, Comment]]  # each with its issue's number


def save(session: Session, repository: Repository, found: Sequence[Issue] = (), comments: Comments = ()) -> Changes:
    return _follow(session, repository, issues.save(session, repository.id, found, comments))


def save_thread(
    session: Session, repository: Repository, number: int, comments: list[Comment], hidden: set[int] | None = None
) -> Changes:
    """`comments` are all that the issue has, so any other has been deleted."""
    return _follow(session, repository, issues.save_thread(session, repository.id, number, comments, hidden))


def delete_comment(session: Session, repository: Repository, number: int, comment: Comment) -> None:
    _follow(session, repository, issues.delete_comment(session, repository.id, number, comment))


def delete_issue(session: Session, repository: Repository, number: int) -> None:
    issues.delete_issue(session, repository.id, number)
    answers.remove(session, repository.id, number)
    corrections.drop_pins(session, repository.id, number)
    jobs.add_edits(session, repository, citations.citing(session, repository.id, [number], silent_too=True))


def update_comments_citing(session: Session, repository: Repository, sources: Collection[int]) -> None:
    """For a change that may take words out of a comment. Other news travels by `answering.following`."""
    if sources:
        jobs.add_edits(session, repository, citations.citing(session, repository.id, sources))


def _follow(session: Session, repository: Repository, changes: Changes) -> Changes:
    for number, comment in changes.edited:
        corrections.drop_rewritten_pins(session, repository.id, number, comment.url, comment.body)
    for number, comment in changes.deleted:
        corrections.drop_rewritten_pins(session, repository.id, number, comment.url, "")
        given_commands.empty(session, repository.id, number, comment.id)
    for post in changes.readvised:
        corrections.end_pins(session, repository.id, post.url)
    warned = (number for number, comment in changes.added if comment.by_maintainer and objection_in(comment))
    update_comments_citing(session, repository, changes.rewritten.union(warned))
    return changes
