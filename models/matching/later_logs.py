"""The log that a reporter pastes when asked for it, as a part of their report."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import timedelta

from models.errors import Error
from models.matching.boilerplate import clip
from training_data.records import GHOST, Comment, Issue

STILL_ASKING = timedelta(days=30)
MOST_READ = 5


def reporters_comments(issue: Issue) -> list[Comment]:
    """Newest first."""
    own = (each for each in reversed(issue.comments) if each.author == issue.author != GHOST and not each.hidden)
    return [each for each in own if each.created_at - issue.created_at <= STILL_ASKING][:MOST_READ]


def with_later_logs(issue: Issue, errors_in: Callable[[str, str], Sequence[Error]]) -> Issue:
    """The newest log comes first, so its error is the root."""
    logs = [body for comment in reporters_comments(issue) if errors_in("", body := clip(comment.body))]
    return replace(issue, body="\n\n".join([*logs, issue.body])) if logs else issue
