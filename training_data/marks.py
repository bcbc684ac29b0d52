"""Duplicate marks: where a tracker's own people said that one issue repeats another."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta

from training_data.claims import Claim, Stance, claims_in
from training_data.people import is_bot
from training_data.prose import sentences
from training_data.records import GHOST, Issue, Post

# A closing this soon after a comment is taken to act on it.
CLOSING_WINDOW = timedelta(days=2)
_SAME_ACTION = timedelta(minutes=5)

# A post with none of these is not worth parsing.
_CUES = ("dup", "dubl", "in favo", "supers", "superc", "subsum", "same ", "identical", "already", "tracked", "covered")
_CUE_NEAR_REFERENCE = re.compile(rf"(?:{'|'.join(_CUES)})[^\n]{{0,150}}\n{{0,2}}.{{0,150}}?(?:[#/ -]\d|this)|#\d+ as ")
_DUPLICATE_LABEL = re.compile(
    r"(?:.*[:/] ?|[a-z]-|(?:status|resolution|closed|type)[ _-])?\W*dup(?:e|licated?)?\W*", re.I
)


@dataclass(frozen=True, slots=True)
class Mark:
    duplicate: int
    original: int
    at: datetime


def has_duplicate_status(issue: Issue) -> bool:
    """Whether it is closed, and its reason for closing or a label says that it is a duplicate."""
    return not issue.is_open and (
        issue.state_reason == "duplicate"
        or issue.duplicate_of is not None
        or any(map(_DUPLICATE_LABEL.fullmatch, issue.labels))
    )


def find_marks(issue: Issue) -> list[Mark]:
    """The marks that stand in this thread, oldest first. For those that stood earlier, pass `history.as_of`."""
    standing: dict[int, tuple[Mark, Post]] = {}
    for post, claim in _claims(issue):
        if claim.stance is Stance.DENYING:
            if claim.other in standing and _may_withdraw(post, standing[claim.other][1], issue):
                del standing[claim.other]
        elif at := _takes_effect(claim, post, issue):
            pair = (claim.other, issue.number) if claim.this_is_original else (issue.number, claim.other)
            standing.setdefault(claim.other, (Mark(*pair, at), post))
    marks = [mark for mark, _ in standing.values()]
    if issue.closed_at and issue.duplicate_of and issue.duplicate_of != issue.number:
        named = Mark(issue.number, issue.duplicate_of, issue.closed_at)
        if not any((mark.duplicate, mark.original) == (named.duplicate, named.original) for mark in marks):
            marks.append(named)
    if issue.is_open and issue.state_reason == "reopened":
        marks = [mark for mark in marks if mark.duplicate != issue.number]
    return sorted(marks, key=lambda mark: mark.at)


def _claims(issue: Issue) -> Iterator[tuple[Post, Claim]]:
    texts = [(issue, issue.title), *((post, post.body) for post in (issue, *issue.comments))]
    for post, text in texts:
        if _CUE_NEAR_REFERENCE.search(text.lower()):
            for sentence in sentences(text, issue.url):
                # A slash command counts only once the bot has checked who gave it.
                if not sentence.startswith("/"):
                    yield from ((post, claim) for claim in claims_in(sentence) if claim.other != issue.number)


def _takes_effect(claim: Claim, post: Post, issue: Issue) -> datetime | None:
    """When the claim became a mark: at once if it is plain, else when the issue's closing confirmed it, else never."""
    bot = is_bot(post)
    if claim.stance is Stance.SURE and not bot:
        return post.created_at
    if claim.this_is_original or issue.closed_at is None:
        return None
    delay = issue.closed_at - post.created_at
    closed_on_it = -_SAME_ACTION <= delay <= (_SAME_ACTION if bot else CLOSING_WINDOW)
    if bot:
        borne_out = claim.stance is Stance.SURE and closed_on_it
    elif claim.stance is Stance.LEANING:
        borne_out = has_duplicate_status(issue) or (closed_on_it and post is not issue)
    else:
        borne_out = has_duplicate_status(issue)
    return max(post.created_at, issue.closed_at) if borne_out else None


def _may_withdraw(denial: Post, marking: Post, issue: Issue) -> bool:
    """A reporter's protest does not undo a maintainer's decision."""
    same_author = denial.author == marking.author != GHOST
    return denial.by_maintainer or same_author or (issue.is_open and not marking.by_maintainer)
