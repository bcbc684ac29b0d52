"""Asks GitHub about everything that a comment is about to name or quote. Hiding and voting send no webhook."""

from contextlib import suppress
from dataclasses import replace

from bot.answering.context import Visit
from bot.github import Gone, IsPullRequest, Moved, NotFound
from bot.ingest import threads as intake
from bot.store import issues
from training_data.records import Comment


def refresh_issue(visit: Visit, number: int) -> bool:
    """Whether the store had to change."""
    try:
        issue = visit.remote.issue(number)
    except (Gone, Moved, IsPullRequest):
        with visit.service.database.write() as session:
            intake.delete_issue(session, visit.repository, number)
        return True
    except NotFound:  # GitHub also says this of an issue that its replicas have not seen yet
        return False
    with visit.service.database.write() as session:
        return bool(intake.store(session, visit.repository, [issue]).touched)


def refresh_comments(visit: Visit, number: int) -> bool:
    with suppress(NotFound, Gone, Moved):
        comments = visit.remote.comments(number)
        hidden = visit.remote.hidden_comments(number)
        return store_comments(visit, number, [replace(c, hidden=c.hidden or c.id in hidden) for c in comments])
    return False


def store_comments(visit: Visit, number: int, comments: list[Comment]) -> bool:
    with visit.service.database.write() as session:
        changes = issues.set_comments(session, visit.repository.id, number, comments)
        intake.follow(session, visit.repository, changes.rewritten)
    return bool(changes.touched)
