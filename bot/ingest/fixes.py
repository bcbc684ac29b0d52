"""Asks GitHub what closed an issue, and which release first held it. No webhook tells either."""

from dataclasses import replace
from datetime import timedelta

import structlog

from bot.clock import now
from bot.github.errors import GitHubError
from bot.github.graphql import Change
from bot.github.remote import Release, Remote
from bot.ingest.mirror import Mirror
from bot.store import fixes, issues
from models.outcome import fix_of, outcome_of
from models.version_numbers import version_in_title
from training_data.records import Issue

ASK_AGAIN_AFTER = timedelta(hours=1)
MOST_RELEASES_TRIED = 8  # each costs a request

log = structlog.get_logger(__name__)


def learn_fix(mirror: Mirror, number: int) -> bool:
    """Whether the stored issue changed. If GitHub can't or won't answer, only that knowledge is lost."""
    stored = issues.thread(mirror.database, mirror.repository.id, number)
    if stored is None or not mirror.remote.has_credentials or not _is_worth_asking(stored):
        return False
    issue = stored
    try:
        if closing := mirror.remote.closing(number):
            issue = replace(issue, milestone=closing.milestone, milestone_closed_at=closing.milestone_closed_at)
        if closing and closing.change:
            issue = replace(issue, closing_pull_request=closing.change.pull_request)
            if release := _first_release_with(closing.change, mirror.remote, issue.url):
                issue = replace(issue, release=release.tag, released_at=release.published_at)
    except GitHubError as error:
        log.info("cannot learn the fix", repository=mirror.repository.name, number=number, problem=str(error))
    return mirror.database.commit(fixes.record, mirror.repository.id, stored, issue)


def _is_worth_asking(issue: Issue) -> bool:
    if issue.release or issue.is_discussion or outcome_of(issue) != "completed":
        return False
    if issue.fix_checked_at is None:
        return True
    fix = fix_of(issue)
    return now() - issue.fix_checked_at >= ASK_AGAIN_AFTER and not (fix and fix.version)


def _first_release_with(change: Change, remote: Remote, issue_url: str) -> Release | None:
    """A later release need not hold the change: it may come from an older branch."""
    if change.commit is None:
        return None
    versions = [release for release in remote.releases_since(change.at) if version_in_title(release.tag, issue_url)]
    return next((each for each in versions[:MOST_RELEASES_TRIED] if remote.contains(each.tag, change.commit)), None)
