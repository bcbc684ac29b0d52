"""/duplicates: lists a lead's open reports, and closes those that it listed."""

import re
from collections import defaultdict
from datetime import datetime
from enum import StrEnum
from typing import NamedTuple

from bot.answering.context import Context
from bot.commands.registry import Call, Refusal, command
from bot.commands.targets import is_bare, without_courtesy
from bot.github.errors import Gone, IsPullRequest, Moved, NotFound
from bot.github.roles import Role
from bot.store import corrections
from models.matching.entries import NEVER, Entry
from models.problems.problem import Reports
from models.safe_markdown import inline_text, link, shortened
from models.secrets import mask_secrets
from training_data.records import OWN_COMMENT_PREFIX, Issue

MOST_LISTED = 50
TITLE_LENGTH = 100

# A whole line. Borrowed text never opens a line of a reply, so a title or an error cannot pass for one.
_MARKER = re.compile(rf"^{OWN_COMMENT_PREFIX}listed reports=([\d,]*) -->\r?$", re.MULTILINE)
_NUMBER = re.compile(r"#?([0-9]{1,9})")
_USAGE = (
    "Nothing was closed. To close this issue as a duplicate of another, write `/duplicate #12`, without the s. "
    "`/duplicates` lists this issue's open reports, and then `/duplicates close 14 15` or `/duplicates close all` "
    "closes them."
)


class _Listing(NamedTuple):
    numbers: list[int]
    at: datetime


class _Fate(StrEnum):
    CLOSED = "Closed as duplicates of this one"
    UNLISTED = "Skipped, not in the last list here"
    WAS_CLOSED = "Skipped, closed already"
    REOPENED = "Skipped, reopened and changed since the list"
    LEFT = "Skipped, no longer part of this problem"
    GONE = "Skipped, deleted or transferred"


@command("duplicates", "[close NUMBERS or all]", Role.TRIAGE)
def duplicates(context: Context, call: Call) -> str | None:
    """Lists the open reports of the problem that this issue leads. `close` closes listed ones as its duplicates."""
    if not call.may_write:
        return None
    if is_bare(call.given.argument.rstrip("?")):
        return _list(context, call.issue)
    return _close(context, call, numbers_to_close(call.given.argument))


def numbers_to_close(argument: str) -> list[int] | None:
    """None for all that were listed. Anything unclear is refused."""
    match [word for word in without_courtesy(argument).rstrip(".! ").replace(",", " ").split() if word != "and"]:
        case ["close", "all"]:
            return None
        case ["close", *words] if words and all(map(_NUMBER.fullmatch, words)):
            if len(words) > MOST_LISTED:
                raise Refusal(f"Nothing was closed. Name at most {MOST_LISTED} issues at a time.")
            return list(dict.fromkeys(int(word.removeprefix("#")) for word in words))
    raise Refusal(_USAGE)


def _list(context: Context, issue: Issue) -> str:
    reports, lead = _problem(context, issue.number)
    if lead.number != issue.number:
        return _go_to(lead)
    still_open = [entry for entry in reports if entry.closed == NEVER and entry.number != issue.number]
    listed = still_open[:MOST_LISTED]
    marker = f"{OWN_COMMENT_PREFIX}listed reports={','.join(str(entry.number) for entry in listed)} -->"
    if not listed:
        return f"{marker}\nseenit knows of no other open report of this problem."
    rows = "\n".join(f"- {_link(entry)} {_title(entry)}" for entry in listed)
    advice = (
        f"Close them as duplicates with `/duplicates close all`, or some with `/duplicates close {listed[0].number}`."
    )
    if unlisted := len(still_open) - len(listed):
        advice += f" Then `/duplicates` lists the next of the {unlisted:,} that are not shown."
    return f"{marker}\nOpen reports of this problem, oldest first:\n\n{rows}\n\n{advice}"


def _close(context: Context, call: Call, named: list[int] | None) -> str:
    _, lead = _problem(context, call.issue.number)
    if lead.number != call.issue.number:
        raise Refusal(f"Nothing was closed. {_go_to(lead)}")
    listing = _last_listing(context, call)
    if listing is None or not listing.numbers:
        raise Refusal("Nothing was closed, because no reports are listed here. Write `/duplicates` first.")
    # An imported issue may lack GitHub's id.
    original = call.issue if call.issue.is_discussion else context.remote.issue(lead.number)
    fates = defaultdict(list)
    for number in named or listing.numbers:
        fate = _close_one(context, call, original, number, listing.at) if number in listing.numbers else _Fate.UNLISTED
        fates[fate].append(f"`#{number}`")
    lines = [f"{fate}: {', '.join(fates[fate])}." for fate in _Fate if fate in fates]
    return "\n\n".join(lines if _Fate.CLOSED in fates else ["Nothing was closed.", *lines])


def _close_one(context: Context, call: Call, original: Issue, number: int, listed_at: datetime) -> _Fate:
    """Goes by what GitHub says now, so it is safe to repeat wherever the last attempt stopped."""
    given = call.given
    try:
        report = context.remote.issue(number)
        context.mirror.save([report])
        is_ours = any(entry.number == number for entry in _problem(context, original.number)[0])
        if report.closed_at:
            by_earlier_attempt = is_ours and report.state_reason == "duplicate" and report.closed_at >= given.given_at
            return _Fate.CLOSED if by_earlier_attempt else _Fate.WAS_CLOSED
        if report.state_reason == "reopened" and report.updated_at >= listed_at:
            return _Fate.REOPENED
        if not is_ours:
            return _Fate.LEFT
        with context.database.write() as session:
            corrections.record(
                session, given.repository_id, "duplicate", number, original.number, given.author, closed_the_issue=True
            )
        context.remote.close_as_duplicate(number, None if original.is_discussion else original.id)
    except (Gone, IsPullRequest, Moved, NotFound):  # the job would take these to be about the lead
        return _Fate.GONE
    context.mirror.refresh_issue(number)  # the next command may come before this one's webhook
    return _Fate.CLOSED


def _last_listing(context: Context, call: Call) -> _Listing | None:
    """The last that the command's author could have read. It comes from GitHub, since the Action keeps no record."""
    for comment in reversed(context.mirror.conversation(call.issue.number).comments()):
        came_first = (comment.created_at, comment.id) < (call.given.given_at, call.given.comment_id)
        is_reply = comment.body.startswith(f"{OWN_COMMENT_PREFIX}reply ") and context.remote.is_mine(comment)
        if came_first and is_reply and (marker := _MARKER.search(comment.body)):
            return _Listing([int(number) for number in marker[1].split(",") if number], comment.created_at)
    return None


def _problem(context: Context, number: int) -> tuple[Reports, Entry]:
    with context.knowledge.problems() as problems:
        for reports in problems.holding([number]):
            return reports, problems.present_lead(reports).entry
    if context.mirror.is_discussion(number):
        raise Refusal("A discussion joins a problem once it has an accepted answer. Mark one first.")
    raise Refusal("seenit has not read this issue yet. Try again in a minute.")


def _go_to(lead: Entry) -> str:
    return f"The lead of this problem is {_link(lead)}. Write `/duplicates` there."


def _link(entry: Entry) -> str:
    return link(f"#{entry.number}", entry.url)


def _title(entry: Entry) -> str:
    return inline_text(shortened(mask_secrets(entry.title), TITLE_LENGTH))


COMMANDS = (duplicates,)
