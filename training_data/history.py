"""Issues as they stood earlier, so that a backtest cannot learn from the future.

An export holds only the last state of a title, body or label, and no dates for reactions, hiding, locking or reopening.
Texts are kept. Labels are kept once an issue is closed, since they seldom change afterwards, and a milestone once it
too is closed. The rest is dropped.
"""

from dataclasses import replace
from datetime import datetime

from training_data.records import Comment, Issue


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
        milestone=None,
        milestone_closed_at=None,
        closing_pull_request=None,
        release=None,
        released_at=None,
        fix_checked_at=None,
        locked=False,
        labels=(),
        comments=(),
        attached=issue.attached if issue.attached and issue.attached.posted_at <= issue.created_at else None,
    )


def as_of(issue: Issue, moment: datetime) -> Issue:
    """The issue just before `moment`."""
    comments = tuple(_as_posted(comment) for comment in issue.comments if comment.created_at < moment)
    updated_at = max([issue.created_at, *(comment.created_at for comment in comments)])
    if issue.attached and issue.attached.posted_at >= moment:
        issue = replace(issue, attached=None)
    if issue.closed_at is None or issue.closed_at >= moment:
        return replace(as_filed(issue), comments=comments, updated_at=updated_at, attached=issue.attached)
    updated_at = max(updated_at, issue.closed_at)
    if issue.milestone and not (issue.milestone_closed_at and issue.milestone_closed_at < moment):
        issue = replace(issue, milestone=None, milestone_closed_at=None)
    if issue.released_at and issue.released_at >= moment:
        issue = replace(issue, release=None, released_at=None)
    return replace(issue, comments=comments, updated_at=updated_at, upvotes=0, downvotes=0, locked=False)


def _as_posted(comment: Comment) -> Comment:
    """Most are unchanged, and a copy of each would take much of a replay's time and memory."""
    is_edited = comment.advice_edited_at or comment.updated_at != comment.created_at
    if not (is_edited or comment.upvotes or comment.downvotes or comment.hidden):
        return comment
    return replace(comment, updated_at=comment.created_at, advice_edited_at=None, upvotes=0, downvotes=0, hidden=False)
