"""Duplicate marks: where a tracker's own people said that one issue repeats another."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime

from training_data.claims import Claim, Stance, claims_in
from training_data.people import is_bot
from training_data.prose import sentences
from training_data.records import GHOST, Issue, Post
from training_data.standing import (
    CLOSING_WINDOW,
    SAME_ACTION,
    Backing,
    backing_of_claim,
    backing_of_closing,
    has_duplicate_status,
    is_a_stranger,
)

# A post with none of these is not worth parsing.
_CUES = ("dup", "dubl", "in favo", "supers", "superc", "subsum", "same ", "identical", "already", "tracked", "covered")
_CUE_NEAR_REFERENCE = re.compile(rf"(?:{'|'.join(_CUES)})[^\n]{{0,150}}\n{{0,2}}.{{0,150}}?(?:[#/ -]\d|this)|#\d+ as ")

ClaimReader = Callable[[str, str], tuple[Claim, ...]]


@dataclass(frozen=True, slots=True)
class Mark:
    duplicate: int
    original: int
    at: datetime
    by_reporter: bool = False  # nobody of the project stands behind it


def claims_of(text: str, issue_url: str) -> tuple[Claim, ...]:
    if not _may_hold_a_claim(text.lower()):
        return ()
    # A command counts only once the bot has checked who gave it.
    said = (each for each in sentences(text, issue_url) if not each.lower().startswith(("/", "@seenit")))
    return tuple(claim for sentence in said for claim in claims_in(sentence))


def find_marks(issue: Issue, read: ClaimReader = claims_of) -> list[Mark]:
    """The marks that count in this thread, oldest first. For those that did earlier, pass `history.as_of`."""
    found = _written_marks(issue, read)
    if issue.closed_at and issue.duplicate_of and issue.duplicate_of != issue.number:
        pair = issue.number, issue.duplicate_of
        if not any((mark.duplicate, mark.original) == pair and not mark.by_reporter for mark in found):
            found.append(Mark(*pair, issue.closed_at, backing_of_closing(issue) is Backing.REPORTER))
    if issue.is_open and issue.state_reason == "reopened":
        found = [mark for mark in found if mark.duplicate != issue.number]
    # A reporter gets one mark, so that they cannot tie two other issues together, and none beside the project's.
    counted = [mark for mark in found if not mark.by_reporter]
    if not any(mark.duplicate == issue.number for mark in counted):
        counted += [mark for mark in found if mark.by_reporter][-1:]
    return sorted(counted, key=lambda mark: mark.at)


def _written_marks(issue: Issue, read: ClaimReader) -> list[Mark]:
    """The claims that took effect, have someone behind them, and were not withdrawn."""
    marks: dict[int, Mark] = {}  # by the other issue
    written_in: dict[int, Post] = {}
    for post, claim in _claims(issue, read):
        earlier = marks.get(claim.other)
        if claim.stance is Stance.DENYING:
            if earlier and _may_withdraw(post, written_in[claim.other], issue):
                del marks[claim.other]
        elif (at := _takes_effect(claim, post, issue)) and (not earlier or earlier.by_reporter):
            pair = (claim.other, issue.number) if claim.this_is_original else (issue.number, claim.other)
            if backing := backing_of_claim(post, issue, about_another=claim.this_is_original):
                marks[claim.other] = Mark(*pair, earlier.at if earlier else at, backing is Backing.REPORTER)
                written_in[claim.other] = post
    return list(marks.values())


def claimants(issue: Issue) -> list[Post]:
    """The posts whose authors' roles decide which marks count."""
    posts = [post for post, _ in _claims(issue)]
    return [*posts, issue] if issue.duplicate_of else posts


def _claims(issue: Issue, read: ClaimReader = claims_of) -> Iterator[tuple[Post, Claim]]:
    for post, text in [(issue, issue.title), *((post, post.body) for post in (issue, *issue.comments))]:
        yield from ((post, claim) for claim in read(text, issue.url) if claim.other != issue.number)


def _may_hold_a_claim(lower: str) -> bool:
    has_a_cue = " as " in lower or any(map(lower.__contains__, _CUES))  # far quicker than the pattern
    return has_a_cue and bool(_CUE_NEAR_REFERENCE.search(lower))


def _takes_effect(claim: Claim, post: Post, issue: Issue) -> datetime | None:
    """When the claim became a mark: at once if it is plain, else when the issue's closing confirmed it, else never."""
    bot = is_bot(post)
    if claim.stance is Stance.SURE and not bot:
        return post.created_at
    if claim.this_is_original or issue.closed_at is None:
        return None
    delay = issue.closed_at - post.created_at
    closed_on_it = -SAME_ACTION <= delay <= (SAME_ACTION if bot else CLOSING_WINDOW)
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
    is_open_question = issue.is_open and not marking.by_maintainer and not is_a_stranger(denial, issue)
    return denial.by_maintainer or same_author or is_open_question
