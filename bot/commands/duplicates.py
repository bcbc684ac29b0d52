"""/duplicate, /not-duplicate and /similar."""

import re
from functools import partial

from bot.answering.context import Context
from bot.answering.posting import answer_issue
from bot.commands.registry import Call, Refusal, command
from bot.github.errors import Gone, IsPullRequest, Moved, NotFound
from bot.github.roles import Role
from bot.ingest.marker import read_marker
from bot.store import answers, corrections
from bot.store.answer_states import State, Transition
from models.safe_markdown import inline_text
from training_data.links import cited_issues
from training_data.records import Issue


@command("duplicate", "#N", Role.TRIAGE, reporter_too=True, corrects=True)
def duplicate(context: Context, call: Call) -> None:
    """Closes this issue as a duplicate of that one. Takes its address too."""
    issue, given = call.issue, call.given
    number = _number_in(call, "`/duplicate #12`")
    if number == issue.number:
        raise Refusal("An issue cannot be a duplicate of itself. Name the other one, as in `/duplicate #12`.")
    if given.quiet and issue.is_open:
        return  # it was refused at the time, or the issue has been reopened since
    original = context.knowledge.thread(number) if given.quiet else _fetch(context, number)
    if _leads_back(context, call, number):
        raise Refusal(f"`#{number}` is already marked as a duplicate of this issue. Use `/not-duplicate` there first.")
    closes = issue.is_open and call.may_write
    by_reporter = given.author.casefold() == issue.author.casefold() and not issue.by_maintainer
    by_reporter = by_reporter and not context.mirror.learn_roles([issue.author])  # which can only be a promotion
    with context.database.write() as session:
        # If an attempt died after closing, the earlier record already says who closed it.
        earlier = corrections.find(session, given.repository_id, "duplicate", issue.number)
        closed_before = any(row.closed_the_issue for row in earlier)
        closed_by_us = closes or closed_before or (given.quiet and issue.state_reason == "duplicate")
        record = partial(corrections.record, closed_the_issue=closed_by_us, by_reporter=by_reporter)
        record(session, given.repository_id, "duplicate", issue.number, number, given.author)
    if closes and original and original.id:
        context.remote.close_as_duplicate(issue.number, original.id)
        context.mirror.refresh_issue(issue.number)  # the next command may come before this one's webhook


@command("not-duplicate", "[#N]", Role.TRIAGE, reporter_too=True, corrects=True)
def not_duplicate(context: Context, call: Call) -> None:
    """Withdraws that match, or all, for good. Undoes a `/duplicate`, and reopens the issue if seenit closed it."""
    issue, given = call.issue, call.given
    named = {_number_in(call, "`/not-duplicate #12`")} if re.search(r"\d", given.argument) else None
    marked = context.database.query(corrections.find, given.repository_id, "duplicate", issue.number)
    posted = read_marker(call.answer.posted_body or call.answer.body)
    claimed = {
        *(posted.matches if posted else ()),
        *(int(row.target) for row in marked),
        *(original for duplicate, original in context.knowledge.marks() if duplicate == issue.number),
    }
    if not given.quiet and not (named or claimed or posted):
        raise Refusal("Nothing is listed or marked as a duplicate here, so there is nothing to withdraw.")
    if named and not given.quiet and named.isdisjoint({*claimed, *call.answer.ever_listed}):
        listed = ", ".join(f"`#{number}`" for number in sorted(claimed)) or "none"
        raise Refusal(f"`#{min(named)}` is not listed or marked here. These are: {listed}.")
    withdrawn = named or claimed
    if call.may_write and any(row.closed_the_issue and int(row.target) in withdrawn for row in marked):
        context.remote.reopen(issue.number)
        context.mirror.refresh_issue(issue.number)
    with context.database.write() as session:
        for number in withdrawn:
            corrections.record(session, given.repository_id, "distinct", issue.number, number, given.author)
        if not named:
            answers.move(session, call.answer, Transition.WITHDRAW)


@command("similar", "", Role.TRIAGE, reporter_too=True)
def similar(context: Context, call: Call) -> str | None:
    """Looks again now, and shows the best matches even when unsure."""
    if call.answer.state == State.MUTED:
        raise Refusal("seenit is muted on this issue. A maintainer can lift that with `/seenit unmute`.")
    context.database.commit(answers.move, call.answer, Transition.REQUEST)
    answer = answer_issue(context, call.issue.number) or call.answer
    return None if answer.body else f"Nothing to show: {inline_text(answer.silence or '')}."


def _number_in(call: Call, example: str) -> int:
    words = re.sub(r"^of\s+", "", call.given.argument, flags=re.IGNORECASE).strip()
    if words.lower().startswith("close"):
        raise Refusal("Nothing was closed. To close reports of this issue, write `/duplicates`, with an s.")
    if "/pull/" in words:
        raise Refusal(f"That is a pull request. Name an issue, as in {example}.")
    numbers = cited_issues(f"#{words}" if words[:1].isdecimal() else words, call.issue.url)
    if len(numbers) != 1:
        raise Refusal(f"Name one issue of this repository by its number or its address, as in {example}.")
    return numbers.pop()


def _fetch(context: Context, number: int) -> Issue | None:
    if not context.remote.has_credentials:
        return context.knowledge.thread(number)
    try:
        original = context.remote.issue(number)
    except IsPullRequest:
        raise Refusal(f"`#{number}` is a pull request. Name an issue, as in `/duplicate #12`.") from None
    except (NotFound, Gone, Moved):
        raise Refusal(f"This repository has no issue `#{number}`. Check the number.") from None
    context.mirror.save([original])
    return original


def _leads_back(context: Context, call: Call, start: int) -> bool:
    marks, reached = context.knowledge.marks(), {start}
    while further := {original for marked, original in marks if marked in reached} - reached:
        reached |= further
    return call.issue.number in reached


COMMANDS = (duplicate, not_duplicate, similar)
