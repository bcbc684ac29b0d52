"""What a run of the Action reads from GitHub to make up for a cache that is old or missing."""

from contextlib import suppress
from itertools import islice

from bot.github.errors import Gone, Moved, NoDiscussions, NotFound, Unsupported
from bot.hosting.action_budget import REQUESTS_FOR_AN_EVENT, Budget, SpentError
from bot.hosting.action_patience import Patience
from bot.ingest import deletions
from bot.ingest.maintainers import quotes_in
from bot.ingest.marker import read_marker
from bot.ingest.mirror import Mirror
from bot.ingest.sync import discussion_sync, sync_issues, take_in_listed
from bot.store import answers, discussions

DISCUSSION_PAGES_FOR_AN_EVENT = 4
MOST_CITED_READ = 250


def catch_up(mirror: Mirror, budget: Budget, patience: Patience, *, may_start_history: bool) -> None:
    """Until a scheduled run has copied the whole history, the newest issues are the ones most worth knowing."""
    if mirror.repository.synced_at is None:
        pages = max(min(budget.left, REQUESTS_FOR_AN_EVENT) * 2 // 5, 1)
        for read_newest in (_newest_issues, _newest_comments):
            with suppress(SpentError):
                patience.attempt(read_newest, mirror, pages, budget)
    if mirror.repository.synced_at or may_start_history:
        with suppress(SpentError):
            patience.attempt(sync_issues, mirror, budget.spend, catch_up=False)
    else:
        patience.attempt(mirror.refresh_settings)  # as the sync does. They say what else may be read
    if may_start_history:
        patience.attempt(discussion_sync(mirror).run)
    else:
        patience.attempt(discussion_sync(mirror).glance, DISCUSSION_PAGES_FOR_AN_EVENT)


def read_cited_discussions(mirror: Mirror, number: int | None = None) -> None:
    """Those that a comment names and the cache lacks, or they would be taken out of it."""
    missing = mirror.database.query(discussions.cited_but_missing, mirror.repository.id, number)
    mirror.refresh_discussions(missing[-MOST_CITED_READ:])


def look_for_deletions(mirror: Mirror, budget: Budget, patience: Patience) -> None:
    """Each check has a share, so that none starves the next, and some is left to update the comments."""
    for check in (deletions.check_recent, deletions.check_onward):
        for kind in ("issues", "comments"):
            with budget.share(parts=3 if kind == "issues" else 2):
                patience.attempt(check, mirror, kind, budget.spend)
    patience.attempt(deletions.check_discussions, mirror)


def read_what_the_comment_names(mirror: Mirror, number: int) -> None:
    """A match or a quote that is not stored would be taken out of it."""
    answer = mirror.database.query(answers.find, mirror.repository.id, number)
    if answer and (marker := read_marker(answer.posted_body)):
        quoted = (source for source, _, _ in quotes_in(answer.posted_body))
        for source in {*marker.matches, *quoted}:
            mirror.refresh_issue(source)
            read_thread(mirror, source)


def read_thread(mirror: Mirror, number: int) -> None:
    with suppress(NotFound, Gone, Moved, NoDiscussions):
        take_in_listed(mirror, [(number, comment) for comment in mirror.conversation(number).comments()])


def _newest_issues(mirror: Mirror, pages: int, budget: Budget) -> None:
    for page in islice(mirror.remote.newest_issue_pages(), pages):
        mirror.save(mirror.with_originals(page.items))
        budget.spend()


def _newest_comments(mirror: Mirror, pages: int, budget: Budget) -> None:
    with suppress(Unsupported):
        for comments in islice(mirror.remote.newest_comment_pages(), pages):
            take_in_listed(mirror, comments.items)
            budget.spend()
