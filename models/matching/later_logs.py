"""The log that a reporter attaches, or pastes when asked for it, as a part of their report."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import timedelta

from models.errors import Error
from models.logs.failures import fenced
from models.matching.boilerplate import clip
from training_data.records import GHOST, Comment, Issue

STILL_ASKING = timedelta(days=30)
MOST_READ = 5

ErrorsIn = Callable[[str, str], Sequence[Error]]


def reporters_comments(issue: Issue) -> list[Comment]:
    """Newest first."""
    own = (each for each in reversed(issue.comments) if each.author == issue.author != GHOST and not each.hidden)
    return [each for each in own if each.created_at - issue.created_at <= STILL_ASKING][:MOST_READ]


def with_later_logs(issue: Issue, errors_in: ErrorsIn) -> Issue:
    """The newest log comes first, so its error is the root."""
    issue = with_attached_error(issue, errors_in)
    logs = [body for comment in reporters_comments(issue) if errors_in("", body := clip(comment.body))]
    return replace(issue, body="\n\n".join([*logs, issue.body])) if logs else issue


def with_attached_error(issue: Issue, errors_in: ErrorsIn) -> Issue:
    """What a reporter pasted is their own choice, so a file adds to it only the crash that ends its log."""
    if issue.attached is None:
        return issue

    def has_an_error(post: Issue | Comment) -> bool:
        return any(error.specific for error in errors_in("", clip(post.body)))

    log = fenced(issue.attached.text)
    if any(map(has_an_error, reporters_comments(issue))):
        return issue
    if not has_an_error(issue):
        return replace(issue, body=f"{log}\n\n{issue.body}")
    return replace(issue, body=f"{issue.body}\n\n{log}") if issue.attached.is_crash else issue
