"""/duplicate, /not-duplicate and /similar."""

import re

from bot.answering.posting import answer_issue
from bot.answering.safe_markdown import inline_text
from bot.answering.wording import read_marker
from bot.commands.registry import Call, Command, Refusal
from bot.github import Gone, IsPullRequest, Moved, NotFound, Role
from bot.ingest import threads as intake
from bot.store import answers, corrections
from bot.store.tables import Answer
from training_data.links import cited_issues
from training_data.records import Issue


def duplicate(call: Call) -> None:
    visit, issue, order = call.visit, call.issue, call.order
    number = _number_in(call, "`/duplicate #12`")
    if number == issue.number:
        raise Refusal("An issue cannot be a duplicate of itself. Name the other one, as in `/duplicate #12`.")
    if order.quiet and issue.is_open:
        return  # it was refused at the time, or the issue has been reopened since
    original = visit.thread(number) if order.quiet else _fetch(call, number)
    if _leads_back(call, number):
        raise Refusal(f"`#{number}` is already marked as a duplicate of this issue. Use `/not-duplicate` there first.")
    closes = issue.is_open and call.may_write
    with visit.service.database.write() as session:
        # If an attempt died after closing, the earlier record already says who closed it.
        closed_before = any(
            row.closed_the_issue for row in corrections.find(session, order.repository_id, "duplicate", issue.number)
        )
        closed_by_us = closes or closed_before or (order.quiet and issue.state_reason == "duplicate")
        corrections.record(
            session, order.repository_id, "duplicate", issue.number, number, order.author, closed_the_issue=closed_by_us
        )
    if closes and original and original.id:
        visit.remote.close_as_duplicate(issue.number, original.id)
        _store_state(call)


def not_duplicate(call: Call) -> None:
    visit, issue, order = call.visit, call.issue, call.order
    named = {_number_in(call, "`/not-duplicate #12`")} if re.search(r"\d", order.argument) else None
    with visit.service.database.read() as session:
        marked = corrections.find(session, order.repository_id, "duplicate", issue.number)
    posted = read_marker(call.answer.posted_body or call.answer.body or "")
    claimed = {
        *(posted.matches if posted else ()),
        *(int(row.target) for row in marked),
        *_originals(call, issue.number),
    }
    if not order.quiet and not (named or claimed or posted):
        raise Refusal("Nothing is listed or marked as a duplicate here, so there is nothing to withdraw.")
    if named and not order.quiet and named.isdisjoint({*claimed, *call.answer.ever_listed}):
        listed = ", ".join(f"`#{number}`" for number in sorted(claimed)) or "none"
        raise Refusal(f"`#{min(named)}` is not listed or marked here. These are: {listed}.")
    withdrawn = named or claimed
    if call.may_write and any(row.closed_the_issue and int(row.target) in withdrawn for row in marked):
        visit.remote.reopen(issue.number)
        _store_state(call)
    with visit.service.database.write() as session:
        for number in withdrawn:
            corrections.record(session, order.repository_id, "distinct", issue.number, number, order.author)
        if not named:
            answers.change(session, call.answer, dismissed="the comment was withdrawn with /not-duplicate")


def similar(call: Call) -> str | None:
    if call.answer.muted:
        raise Refusal("seenit is muted on this issue. A maintainer can lift that with `/seenit unmute`.")
    with call.visit.service.database.write() as session:
        answers.change(session, call.answer, requested=True)
    answer_issue(call.visit, call.issue.number)
    with call.visit.service.database.read() as session:
        answer = session.get_one(Answer, (call.answer.repository_id, call.answer.number))
    return None if answer.body else f"Nothing to show: {inline_text(answer.silence or '')}."


def _number_in(call: Call, example: str) -> int:
    words = re.sub(r"^of\s+", "", call.order.argument, flags=re.IGNORECASE).strip()
    if "/pull/" in words:
        raise Refusal(f"That is a pull request. Name an issue, as in {example}.")
    numbers = cited_issues(f"#{words}" if words[:1].isdecimal() else words, call.issue.url)
    if len(numbers) != 1:
        raise Refusal(f"Name one issue of this repository by its number or its address, as in {example}.")
    return numbers.pop()


def _fetch(call: Call, number: int) -> Issue | None:
    if not call.visit.service.has_credentials:
        return call.visit.thread(number)
    try:
        original = call.visit.remote.issue(number)
    except IsPullRequest:
        raise Refusal(f"`#{number}` is a pull request. Name an issue, as in `/duplicate #12`.") from None
    except (NotFound, Gone, Moved):
        raise Refusal(f"This repository has no issue `#{number}`. Check the number.") from None
    with call.visit.service.database.write() as session:
        intake.store(session, call.visit.repository, [original])
    return original


def _store_state(call: Call) -> None:
    """The next command may come before the webhook about this one."""
    issue = call.visit.remote.issue(call.issue.number)
    with call.visit.service.database.write() as session:
        intake.store(session, call.visit.repository, [issue])


def _marks(call: Call) -> list[tuple[int, int]]:
    service, repository = call.visit.service, call.visit.repository
    corrected = service.corrections(repository)
    with service.shelf.model(repository.id, call.visit.config.policy) as model:
        return list(model.marks(corrected))


def _originals(call: Call, number: int) -> set[int]:
    return {original for marked, original in _marks(call) if marked == number}


def _leads_back(call: Call, start: int) -> bool:
    marks, reached = _marks(call), {start}
    while further := {original for marked, original in marks if marked in reached} - reached:
        reached |= further
    return call.issue.number in reached


COMMANDS = (
    Command(
        "duplicate",
        "#N",
        "Closes this issue as a duplicate of that one. Takes its address too.",
        Role.TRIAGE,
        duplicate,
        reporter_too=True,
        corrects=True,
    ),
    Command(
        "not-duplicate",
        "[#N]",
        "Withdraws that match, or all, for good. Undoes a `/duplicate`, and reopens the issue if seenit closed it.",
        Role.TRIAGE,
        not_duplicate,
        reporter_too=True,
        corrects=True,
    ),
    Command(
        "similar",
        "",
        "Looks again now, and shows the best matches even when unsure.",
        Role.TRIAGE,
        similar,
        reporter_too=True,
    ),
)
