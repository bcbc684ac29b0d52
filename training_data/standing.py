"""Whose word counts. Marks, quotes and pins all ask here, and docs/trust.md gives the reasons."""

import re
from datetime import datetime, timedelta
from enum import IntEnum

from training_data.records import GHOST, HAS_ROLE, UNKNOWN, Issue, Post

# A closing this soon after a comment is taken to act on it.
CLOSING_WINDOW = timedelta(days=2)
SAME_ACTION = timedelta(minutes=5)

_DUPLICATE_LABEL = re.compile(
    r"(?i)(?:.*[:/] ?|[a-z]-|(?:status|resolution|closed|type)[ _-])?\W*dup(?:e|licated?)?\W*"
)


class Backing(IntEnum):
    """Who stands behind a duplicate mark."""

    NOBODY = 0
    REPORTER = 1
    PROJECT = 2


def may_vouch(post: Post) -> bool:
    """Whether its author may vouch for code from outside the project."""
    return post.by_maintainer or post.association == "CONTRIBUTOR"


def is_a_stranger(post: Post, issue: Issue) -> bool:
    """Whether its author is known to be neither the reporter nor part of the project."""
    return not (may_vouch(post) or post.association == UNKNOWN or _is_the_reporters(post, issue))


def may_have_hidden_role(post: Post) -> bool:
    """GitHub shows private members of an organisation to Apps as strangers or contributors."""
    return post.author != GHOST and not post.author_is_app and (post.association == HAS_ROLE or not post.by_maintainer)


def still_stands(said_at: datetime, about: Post) -> bool:
    """A confirmation or a pin is for the advice as it stood then."""
    return about.advice_edited_at is None or about.advice_edited_at < said_at


def acceptance_of(discussion: Issue) -> Post | None:
    """The choosing of its answer, as a wordless reply.

    GitHub lets only the asker, and those with the triage role, choose. A bot may be obeying the asker.
    """
    chooser, at = discussion.accepted_by or GHOST, discussion.accepted_at
    if at is None or chooser == GHOST or chooser.endswith("[bot]"):
        return None
    association = HAS_ROLE if chooser != discussion.author or discussion.by_maintainer else "NONE"
    return Post(url=discussion.url, author=chooser, association=association, created_at=at, updated_at=at)


def has_duplicate_status(issue: Issue) -> bool:
    """Whether it is closed, and its reason for closing or a label says that it is a duplicate."""
    return not issue.is_open and bool(issue.state_reason == "duplicate" or issue.duplicate_of or _is_labelled(issue))


def backing_of_claim(post: Post, issue: Issue, *, about_another: bool) -> Backing:
    """For a post that calls this issue, or with `about_another` some other one, a duplicate."""
    if post.by_maintainer or post.association == UNKNOWN:
        return Backing.PROJECT
    if about_another:
        return Backing.NOBODY
    own = Backing.REPORTER if _is_the_reporters(post, issue) else Backing.NOBODY
    return max(own, backing_of_closing(issue, post)) if _was_closed_on(post, issue) else own


def backing_of_closing(issue: Issue, claim: Post | None = None) -> Backing:
    """GitHub lets only the reporter, and those with the triage role, close an issue."""
    if issue.by_maintainer or issue.association == UNKNOWN:
        is_projects = True
    elif issue.closed_by:
        # A bot may be obeying the reporter, as seenit does, unless it made the claim itself.
        is_proxy = issue.closed_by.endswith("[bot]") and not (claim and claim.author == issue.closed_by)
        is_projects = issue.closed_by != issue.author and not is_proxy
    else:
        at_hand = (c for c in issue.comments if issue.closed_at and abs(c.created_at - issue.closed_at) <= SAME_ACTION)
        was_theirs = claim is not None and may_vouch(claim) and not _is_the_reporters(claim, issue)
        is_projects = _is_labelled(issue) or was_theirs or any(comment.by_maintainer for comment in at_hand)
    return Backing.PROJECT if is_projects else Backing.REPORTER


def _was_closed_on(post: Post, issue: Issue) -> bool:
    """Anyone can write "Duplicate of" under an issue that is about to be fixed, or edit it into an old comment."""
    if issue.closed_at is None or issue.duplicate_of or post is issue:
        return False
    delay = issue.closed_at - (post.advice_edited_at or post.created_at)
    if post.author == issue.closed_by or (may_vouch(post) and not issue.closed_by):
        return delay >= -SAME_ACTION and (delay <= CLOSING_WINDOW or has_duplicate_status(issue))
    if delay < timedelta(0):
        return False
    if has_duplicate_status(issue):
        return True
    later = issue.comments[next(at for at, each in enumerate(issue.comments) if each is post) + 1 :]
    had_own_reason = any(comment.by_maintainer and comment.created_at <= issue.closed_at for comment in later)
    return not had_own_reason and delay <= SAME_ACTION


def _is_the_reporters(post: Post, issue: Issue) -> bool:
    return post is issue or post.author == issue.author != GHOST


def _is_labelled(issue: Issue) -> bool:
    return any(map(_DUPLICATE_LABEL.fullmatch, issue.labels))
