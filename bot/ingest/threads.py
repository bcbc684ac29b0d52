"""Every write of a thread comes through here, so that what depends on its text follows it, whoever saw it first."""

from collections.abc import Collection, Sequence

from bot.store import (
    Session,
    answers,
    attachments,
    citations,
    corrections,
    discussions,
    given_commands,
    issues,
    jobs,
    repositories,
)
from bot.store.issues import Changes
from bot.store.tables import Repository
from models.workarounds.objections import objection_in
from training_data.records import Comment, Issue, ThreadKind

Comments = Sequence[tuple[int, Comment]]  # each with its issue's number


def save(session: Session, repository: Repository, found: Sequence[Issue] = (), comments: Comments = ()) -> Changes:
    return _follow(session, repository, issues.save(session, repository.id, found, comments))


def save_thread(
    session: Session, repository: Repository, number: int, comments: list[Comment], hidden: set[int] | None = None
) -> Changes:
    """`comments` are all that the issue has, so any other has been deleted."""
    return _follow(session, repository, issues.save_thread(session, repository.id, number, comments, hidden))


def save_discussion(session: Session, repository: Repository, discussion: Issue) -> Changes:
    """With all the comments that it has."""
    number, hidden = discussion.number, {comment.id for comment in discussion.comments if comment.hidden}
    if discussions.is_an_issues_number(session, repository.id, number):  # it was converted, and kept its number
        delete_issue(session, repository, number)
    changes = issues.save_thread(session, repository.id, number, discussion.comments, hidden, discussion)
    return _follow(session, repository, changes)


def withdraw_discussions(session: Session, repository: Repository) -> None:
    """Their text goes, and a later sync can bring it back. What seenit said in them, and the pins, are kept."""
    for numbers in issues.batches(discussions.numbers(session, repository.id)):
        for number in numbers:
            issues.delete_issue(session, repository.id, number, "discussion", for_good=False)
        jobs.add_edits(session, repository, citations.citing(session, repository.id, numbers, silent_too=True))
    repositories.change(session, repository, discussions_cursor=None, discussions_after=None, discussions_pass_at=None)


def delete_comment(session: Session, repository: Repository, number: int, comment: Comment) -> None:
    _follow(session, repository, issues.delete_comment(session, repository.id, number, comment))


def delete_issue(session: Session, repository: Repository, number: int, kind: ThreadKind = "issue") -> None:
    if kind == "issue" and discussions.among(session, repository.id, [number]):
        return  # the REST API knows nothing of discussions
    issues.delete_issue(session, repository.id, number, kind)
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
    attachments.drop_unlinked(session, repository.id, changes.rewritten)
    warned = (number for number, comment in changes.added if comment.by_maintainer and objection_in(comment))
    update_comments_citing(session, repository, changes.rewritten.union(warned))
    return changes
