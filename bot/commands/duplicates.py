"""/duplicate, /not-duplicate and /similar."""

from collections.abc import Collection
from contextlib import suppress
from datetime import timedelta
from functools import partial

from bot.answering.context import Context
from bot.answering.posting import answer_issue, look_for_comment
from bot.commands.registry import Call, Refusal, command
from bot.commands.sibling_marks import argument_of, claimed_elsewhere, closed_for, leads_back, mark_across
from bot.commands.sibling_targets import Target, at_home, label
from bot.commands.targets import is_bare
from bot.github.errors import Forbidden, Gone, IsPullRequest, Moved, NotFound
from bot.github.roles import Role
from bot.ingest.marker import read_marker
from bot.store import answers, corrections, given_commands, sibling_corrections
from bot.store.answer_states import State, Transition
from models.safe_markdown import inline_text
from training_data.people import is_bot
from training_data.records import Issue
from training_data.sibling_links import Reference


@command("duplicate", "[#N]", Role.TRIAGE, reporter_too=True, corrects=True)
def duplicate(context: Context, call: Call) -> None:
    """Closes this issue as a duplicate of that one, or of the one match that seenit lists. Takes an address too."""
    issue, given = call.issue, call.given
    if issue.is_discussion:
        raise Refusal("seenit closes no discussions. Use **Close discussion**, as a duplicate.")
    argument = argument_of(context, given.argument, issue.url)
    number = _only_match(context, call) if is_bare(given.argument) else argument.original()
    if _named_in_same_comment(context, call) - {number}:
        raise Refusal("Nothing was closed, since that comment names several originals. Name one issue.")
    if number == issue.number:
        raise Refusal("An issue cannot be a duplicate of itself. Name the other one, as in `/duplicate #12`.")
    if given.quiet and issue.is_open:
        return  # it was refused at the time, or the issue has been reopened since
    if isinstance(number, Reference):
        mark_across(context, call, number, by_reporter=_is_only_the_reporter(context, call))
        return
    original = context.knowledge.thread(number) if given.quiet else _fetch(context, number, issue.number)
    if leads_back(context, issue.number, number):
        raise Refusal(f"`#{number}` is already marked as a duplicate of this issue. Use `/not-duplicate` there first.")
    by_reporter = _is_only_the_reporter(context, call)
    with context.database.write() as session:
        closed_by_us = call.closes_or_has_closed(session)
        record = partial(corrections.record, closed_the_issue=closed_by_us, by_reporter=by_reporter)
        record(session, given.repository_id, "duplicate", issue.number, number, given.author)
    if call.may_close and original:
        context.remote.close_as_duplicate(issue.number, None if original.is_discussion else original.id)
        context.mirror.refresh_issue(issue.number)  # the next command may come before this one's webhook


@command("not-duplicate", "[#N]", Role.TRIAGE, reporter_too=True, corrects=True)
def not_duplicate(context: Context, call: Call) -> None:
    """Withdraws that match, or all, for good. Undoes a `/duplicate`, and reopens the issue if seenit closed it."""
    issue, given = call.issue, call.given
    marked = context.database.query(corrections.find, given.repository_id, "duplicate", issue.number)
    came_later = given.quiet and _is_answered_below(call)  # so it is not what the command was about
    posted = None if came_later else read_marker(call.answer.posted_body or call.answer.body)
    elsewhere, argument = claimed_elsewhere(context, issue, posted), argument_of(context, given.argument, issue.url)
    claimed: set[Target] = {
        *(posted.matches if posted else ()),
        *(int(row.target) for row in marked),
        *(original for duplicate, original in context.knowledge.marks() if duplicate == issue.number),
        *elsewhere,
    }
    known, named = {*claimed, *call.answer.ever_listed}, argument.named_first()
    if not given.quiet and not (named or claimed or posted):
        raise Refusal("Nothing is listed or marked as a duplicate here, so there is nothing to withdraw.")
    if not given.quiet and (unknown := named - known):
        raise Refusal(f"`{label(min(unknown, key=label))}` is not listed or marked here. These are: {_told(claimed)}.")
    # An explanation may cite other issues too. In a replay, a comment that is still there has lost the ones it meant.
    cited = argument.perhaps_named() - {issue.number}
    named = named or (cited if given.quiet and (posted or came_later) else cited & known)
    withdrawn = named or claimed
    closed_it = {*(int(row.target) for row in marked if row.closed_the_issue), *closed_for(context, issue)}
    if call.may_write and closed_it & withdrawn:
        context.remote.reopen(issue.number)
        context.mirror.refresh_issue(issue.number)
    with context.database.write() as session:
        for each in withdrawn.union(via for other, via in elsewhere.items() if via and other in withdrawn):
            if isinstance(each, Reference):
                sibling_corrections.record(
                    session, given.repository_id, "sibling_distinct", issue.number, each, given.author
                )
            else:
                corrections.record(session, given.repository_id, "distinct", issue.number, each, given.author)
        if not (named or came_later):
            answers.move(session, call.answer, Transition.WITHDRAW)


@command("similar", "", Role.TRIAGE, reporter_too=True, corrects=True)
def similar(context: Context, call: Call) -> str | None:
    """Looks again now, and shows the best matches even when unsure."""
    if call.answer.state == State.MUTED:
        raise Refusal("seenit is muted here. A maintainer can lift that with `/seenit unmute`.")
    if call.given.quiet:
        _keep_what_it_brought_back(context, call)
        return None
    context.database.commit(answers.move, call.answer, Transition.REQUEST)
    answer = answer_issue(context, call.issue.number) or call.answer
    return None if answer.body else f"Nothing to show: {inline_text(answer.silence or '')}."


def _is_only_the_reporter(context: Context, call: Call) -> bool:
    """Whether the command's author filed the issue, and has no role that would give their word more weight."""
    issue, author = call.issue, call.given.author.casefold()
    if author != issue.author.casefold() or issue.by_maintainer or author in context.repository.config.triagers:
        return False
    return not context.mirror.learn_roles([issue.author])  # anything new can only be a promotion


def _keep_what_it_brought_back(context: Context, call: Call) -> None:
    """A database that missed the command still has the comment as withdrawn or deleted, and would take it down."""
    if call.answer.state in (State.WITHDRAWN, State.DELETED):
        look_for_comment(context, call.answer)
        if _is_answered_below(call):
            context.database.commit(answers.move, call.answer, Transition.SERVE_REQUEST)


def _is_answered_below(call: Call) -> bool:
    return (call.answer.comment_id or 0) > call.given.comment_id


def _told(targets: Collection[Target]) -> str:
    """A sibling may turn private, and nothing takes a reply back."""
    ours = [f"`#{number}`" for number in sorted(at_home(targets))]
    return ", ".join([*ours, "what is named of other repositories"] if len(ours) < len(targets) else ours) or "none"


def _only_match(context: Context, call: Call) -> Target:
    """What a bare /duplicate means, if its author can have had nothing else in mind."""
    issue, given, comment_id = call.issue, call.given, call.answer.comment_id
    posted = read_marker(call.answer.posted_body)
    advice = "Name one issue, as in `/duplicate #12`."
    listed: list[Target] = [*posted.matches, *posted.siblings] if posted else []
    if not (listed and comment_id and comment_id < given.comment_id):
        raise Refusal(f"Nothing was closed, since seenit lists no match above. {advice}")
    if len(listed) > 1:
        ways = (f"#{each}" if isinstance(each, int) else "OWNER/NAME#NUMBER" for each in listed)
        choices = " or ".join(f"`/duplicate {each}`" for each in dict.fromkeys(ways))
        raise Refusal(f"Nothing was closed, since several matches are listed. Name one issue: {choices}.")
    (number,) = listed
    thread = context.remote.comments(issue.number) if call.may_write else issue.comments
    since = [each for each in thread if comment_id < each.id <= given.comment_id and not (each.is_own or is_bot(each))]
    distinct = context.database.query(corrections.find, given.repository_id, "distinct", issue.number)
    in_play = {number}.union(*(argument_of(context, each.body, issue.url).cited() for each in since))
    apart = {other for own, other in context.triager.home().corrections.distinct if own == issue.number}
    if in_play - {issue.number, *(int(row.target) for row in distinct), *apart} != {number}:
        raise Refusal(f"Nothing was closed, since that match was withdrawn or another issue was cited. {advice}")
    # GitHub's clock has whole seconds. An edit within the command's own is taken to have come first.
    read_by = given.given_at + timedelta(seconds=1)
    if issue.is_open and any(each.id == comment_id and each.updated_at > read_by for each in thread):
        raise Refusal(f"Nothing was closed, since seenit's comment has changed after your command. {advice}")
    if given.quiet and (issue.state_reason != "duplicate" or issue.duplicate_of not in (None, number)):
        raise Refusal(advice)  # it was refused at the time
    return number


def _named_in_same_comment(context: Context, call: Call) -> set[Target]:
    """By every /duplicate that was written, or edited in, together with this one."""
    given, numbers = call.given, set()
    together = {"comment_id": given.comment_id, "given_at": given.given_at, "name": given.name}
    for each in context.database.query(given_commands.find, given.repository_id, **together):
        with suppress(Refusal):
            numbers.add(argument_of(context, each.argument, call.issue.url).original())
    return numbers


def _fetch(context: Context, number: int, own_number: int) -> Issue | None:
    if not context.remote.has_credentials:
        return context.knowledge.thread(number)
    if context.mirror.is_discussion(number) and (discussion := _as_discussion(context, number)):
        return discussion
    try:
        original = context.remote.issue(number)
    except IsPullRequest:
        raise Refusal(f"`#{number}` is a pull request. Name an issue, as in `/duplicate #12`.") from None
    except Forbidden:
        context.remote.issue(own_number)  # raises if seenit may read no issue at all
        advice = "Name an issue, as in `/duplicate #12`."
        raise Refusal(f"seenit may not read `#{number}`, so it is probably a pull request. {advice}") from None
    except (NotFound, Gone, Moved):
        if discussion := _as_discussion(context, number):
            return discussion
        raise Refusal(f"This repository has no issue `#{number}`. Check the number.") from None
    context.mirror.save([original])
    return original


def _as_discussion(context: Context, number: int) -> Issue | None:
    context.mirror.refresh_discussions([number])
    return context.knowledge.thread(number) if context.mirror.is_discussion(number) else None


COMMANDS = (duplicate, not_duplicate, similar)
