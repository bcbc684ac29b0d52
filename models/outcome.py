"""How an issue ended, and what fixed it."""

import re
from collections.abc import Sequence
from datetime import timedelta

from models.stated_fix import stated_fix
from models.verdict import Fix, Outcome
from models.version_numbers import most_exact, version_in_title
from training_data.marks import Mark, find_marks
from training_data.people import is_bot
from training_data.prose import sentences
from training_data.records import Issue
from training_data.standing import CLOSING_WINDOW, SAME_ACTION, has_duplicate_status

_STALE_LABEL = re.compile(r"(?<!not )(?<!never )(?<!no )\b(?:stale|rotten|inactive|abandoned|no (?:issue )?activity)$")
_DECLINED_LABEL = re.compile(
    r"\b(?:won'?t ?(?:fix|do|implement)|will not fix|not planned|invalid|not a ?bug|by design|as (?:designed|intended)"
    r"|out of scope|declined|rejected|works ?for ?me|can(?:no|')?t repro(?:duce)?|not reproducible)$"
)
_BOT_INACTIVITY = re.compile(
    r"\b(?:stale|rotten|stalled|inactiv|(?:no|any|recent) (?:\w+ )?(?:activity|response))", re.I
)
_CLOSED_FOR_INACTIVITY = re.compile(
    r"\bclos(?:e|ed|ing)\b[^.\n]{0,40}\b(?:stale|inactiv|(?:no|lack of) (?:\w+ )?(?:activity|response|reply|feedback))",
    re.IGNORECASE,
)
# Stale bots warn, wait, and often close without another word.
_STALE_BOT_PATIENCE = timedelta(days=60)


def outcome_of(issue: Issue, marks: Sequence[Mark] | None = None) -> Outcome:
    """`marks` saves finding the thread's marks again."""
    if issue.accepted_answer:
        return "answered"
    if issue.is_open:
        return "open"
    if has_duplicate_status(issue) or _closed_on_a_mark(issue, find_marks(issue) if marks is None else marks):
        return "duplicate"
    labels = [" ".join(re.findall(r"[a-z']+", label.lower().replace("’", "'"))) for label in issue.labels]
    if any(map(_DECLINED_LABEL.search, labels)):
        return "not_planned"
    # GitHub calls every closing "completed" unless told otherwise, and older stale bots never told it.
    if _closed_for_inactivity(issue) or (any(map(_STALE_LABEL.search, labels)) and not stated_fix(issue)):
        return "stale"
    return "not_planned" if issue.state_reason == "not_planned" else "completed"


def fix_of(issue: Issue) -> Fix | None:
    """The pull request and version that fixed a completed issue. It has no version if the sources disagree."""
    if issue.is_open or issue.is_discussion:
        return None
    stated = stated_fix(issue) or Fix()
    # An open milestone is only a plan, and one closed before the report can't hold its fix.
    was_reached = issue.milestone_closed_at and issue.milestone_closed_at > issue.created_at
    titles = (issue.release, issue.milestone if was_reached else None)
    versions = [*(version_in_title(title, issue.url) for title in titles if title), stated.version]
    fix = Fix(
        pull_request=issue.closing_pull_request or stated.pull_request,
        version=most_exact([version for version in versions if version]),
    )
    return fix if fix != Fix() and outcome_of(issue) == "completed" else None


def _closed_on_a_mark(issue: Issue, marks: Sequence[Mark]) -> bool:
    """A mark long before the closing, or beside a fix, is not why the issue was closed."""
    assert issue.closed_at
    last_word = issue.comments[-1].created_at if issue.comments else issue.created_at
    recent = min(issue.closed_at - CLOSING_WINDOW, last_word)
    return any(mark.duplicate == issue.number and mark.at >= recent for mark in marks) and not stated_fix(issue)


def _closed_for_inactivity(issue: Issue) -> bool:
    assert issue.closed_at
    for comment in reversed(issue.comments):
        waited = issue.closed_at - comment.created_at
        if waited < -SAME_ACTION:
            continue
        if not is_bot(comment):
            may_say_so = waited <= CLOSING_WINDOW and bool(_CLOSED_FOR_INACTIVITY.search(comment.body))
            return may_say_so and any(map(_CLOSED_FOR_INACTIVITY.search, sentences(comment.body, issue.url)))
        if _BOT_INACTIVITY.search(comment.body) and waited <= _STALE_BOT_PATIENCE:
            return True
    return False
