"""Issues as they stood earlier, so that a backtest cannot learn from the future.

An export holds only the last state of a title, body or label, and no dates for reactions, hiding, locking or reopening.
Texts are kept. Labels are kept once an issue is closed, since they seldom change afterwards. The rest is dropped.
"""

from dataclasses import replace
from datetime import datetime

from training_data.records import Issue


def as_filed(issue: Issue) -> Issue:
    return replace(
        issue,
        updated_at=issue.created_at,
        upvotes=0,
        downvotes=0,
        closed_at=None,
        closed_by=None,
        state_reason=None,
        duplicate_of=None,
        locked=False,
        labels=(),
        comments=(),
    )


def as_of(issue: Issue, moment: datetime) -> Issue:
    """The issue just before `moment`."""
    comments = tuple(
        replace(comment, updated_at=comment.created_at, advice_edited_at=None, upvotes=0, downvotes=0, hidden=False)
        for comment in issue.comments
        if comment.created_at < moment
    )
    updated_at = max([issue.created_at, *(comment.created_at for comment in comments)])
    if issue.closed_at is None or issue.closed_at >= moment:
        return replace(as_filed(issue), comments=comments, updated_at=updated_at)
    updated_at = max(updated_at, issue.closed_at)
    return replace(issue, comments=comments, updated_at=updated_at, upvotes=0, downvotes=0, locked=False)
