"""What a run of the Action does for the repositories in `also_search`. Their copies are in its own cache."""

from bot.hosting.action_budget import Budget
from bot.hosting.action_patience import MOST_PAUSES, Patience
from bot.hosting.action_reading import DISCUSSION_PAGES_FOR_AN_EVENT, look_for_deletions
from bot.ingest.mirror import Mirror
from bot.ingest.sibling_sync import copy_issues, copy_newest, discussions_of, without_webhooks
from bot.ingest.siblings import Siblings
from bot.store import action_caches
from bot.work.sibling_jobs import check_and_retract, reread_sources

PAUSES_FOR_AN_EVENT = 2  # a reporter is waiting


def catch_up_with_siblings(
    home: Mirror, siblings: Siblings, budget: Budget, patience: Patience, *, is_scheduled: bool
) -> None:
    """Call this after `catch_up`, which reads the settings and finds the comments to retract."""
    patience = patience.apart(MOST_PAUSES if is_scheduled else PAUSES_FOR_AN_EVENT)
    patience.attempt(check_and_retract, siblings)
    mirrors = without_webhooks(siblings)
    for mirror in mirrors:
        patience.attempt(mirror.refresh_settings)
        if is_scheduled:
            patience.attempt(discussions_of(mirror).run)
        else:
            patience.attempt(discussions_of(mirror).glance, DISCUSSION_PAGES_FOR_AN_EVENT)
        with budget.share(parts=len(mirrors) + 1):
            if not mirror.repository.synced_at:
                patience.attempt(copy_newest, mirror, max(budget.left // 5, 1), budget.spend)
            if mirror.repository.synced_at or is_scheduled:
                patience.attempt(copy_issues, mirror, budget.spend)
            if is_scheduled and home.database.commit(action_caches.extend_to, home.repository.id, mirror.repository.id):
                look_for_deletions(mirror, budget, patience)
    if mirrors and is_scheduled:
        patience.attempt(reread_sources, siblings)
