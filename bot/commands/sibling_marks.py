"""What /duplicate and /not-duplicate do with a sibling's issue. Nothing takes a reply back, so none tells of one."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial

from bot.answering.context import Context
from bot.commands.registry import Call, Refusal
from bot.commands.sibling_targets import Argument, Target
from bot.github.errors import Forbidden, Gone, IsPullRequest, IssuesOff, Moved, NotFound, Rejected
from bot.ingest.marker import Marker
from bot.store import corrections, sibling_corrections
from bot.store.siblings import Sibling
from models.siblings import originals_in
from training_data.records import Issue
from training_data.sibling_links import Reference


def argument_of(context: Context, text: str, issue_url: str) -> Argument:
    return Argument(text, issue_url, _present_names(context))


def mark_across(context: Context, call: Call, target: Reference, *, by_reporter: bool) -> None:
    issue, given = call.issue, call.given
    if (sibling := context.siblings.named(target.repository)) is None:
        raise Refusal("Nothing was closed, since seenit may not search that repository. `seenit doctor` says why.")
    original = None if given.quiet else _fetch(context, sibling, target.number)
    if leads_back(context, issue.number, target):
        raise Refusal("That issue is already marked as a duplicate of this one. Use `/not-duplicate` there first.")
    with context.database.write() as session:
        closed_by_us = call.closes_or_has_closed(session)
        record = partial(sibling_corrections.record, closed_the_issue=closed_by_us, by_reporter=by_reporter)
        record(session, given.repository_id, "sibling_duplicate", issue.number, target, given.author)
    if call.may_close and original:
        try:
            context.remote.close_as_duplicate(issue.number, None if original.is_discussion else original.id)
        except (Rejected, Forbidden, NotFound):  # GitHub may not let these credentials name an issue over there
            context.remote.close_as_duplicate(issue.number, None)
        context.mirror.refresh_issue(issue.number)


def leads_back(context: Context, number: int, start: Target) -> bool:
    """Whether marks lead from `start` to that issue of this repository, through any of those that are searched."""
    home, searcher = context.repository, context.triager
    trackers = {home.name_key: searcher.home()}
    knowledge = {home.name_key: context.knowledge}
    for each in context.siblings.searched():
        trackers[each.repository.name_key] = searcher.tracker(each)
        knowledge[each.repository.name_key] = replace(context.knowledge, repository=each.repository)
    marks_in = cache(lambda name: knowledge[name].marks())

    def originals_of(issue: Reference) -> Iterator[Reference]:
        name = issue.repository
        yield from (Reference(name, original) for marked, original in marks_in(name) if marked == issue.number)
        for other in trackers.keys() - {name}:
            thread = trackers[name].threads(issue.number)
            found = originals_in(trackers[other], trackers[name], thread) if thread else {}
            yield from (Reference(other, original) for original in found)

    reached = newest = {Reference(home.name_key, start) if isinstance(start, int) else start}
    while newest:
        newest = {each for issue in newest if issue.repository in trackers for each in originals_of(issue)} - reached
        reached = reached | newest
    return Reference(home.name_key, number) in reached


def claimed_elsewhere(context: Context, issue: Issue, posted: Marker | None) -> dict[Reference, int | None]:
    """The siblings' issues that are listed here or marked as its original, each with the match that led to it."""
    names, searcher = _present_names(context), context.triager
    claimed: dict[Reference, int | None] = {}
    for sibling in context.siblings.searched():
        originals = originals_in(searcher.tracker(sibling), searcher.home(), issue)
        claimed |= dict.fromkeys(Reference(sibling.repository.name_key, number) for number in originals)
    claimed |= dict.fromkeys(closed_for(context, issue))
    return claimed | {_renamed(each, names): via for each, via in (posted.siblings.items() if posted else ())}


def closed_for(context: Context, issue: Issue) -> set[Reference]:
    """The sibling's issue for which seenit closed this one, if it did."""
    marks = context.database.query(corrections.find, context.repository.id, "sibling_duplicate", issue.number)
    return {_renamed(Reference.parse(row.target), _present_names(context)) for row in marks if row.closed_the_issue}


def _present_names(context: Context) -> dict[str, str]:
    names = {name.lower(): name.lower() for name in context.repository.config.also_search}
    names.pop(context.repository.name_key, None)
    return names | {name: each.repository.name_key for each in context.siblings.searched() for name in each.names}


def _renamed(issue: Reference, names: dict[str, str]) -> Reference:
    return issue._replace(repository=names.get(issue.repository, issue.repository))


def _fetch(context: Context, sibling: Sibling, number: int) -> Issue:
    mirror = context.siblings.mirror(sibling.repository)
    with context.siblings.reading(sibling.repository):
        if not mirror.is_discussion(number):
            with suppress(IsPullRequest, Forbidden, NotFound, Gone, Moved, IssuesOff):
                mirror.save([original := mirror.remote.issue(number)])
                return original
        mirror.refresh_discussions([number])
    if mirror.is_discussion(number) and (discussion := context.triager.tracker(sibling).threads(number)):
        return discussion
    raise Refusal("Nothing was closed, since that is a pull request, or no issue that seenit can read.")
