"""Queues the recurring work that has come due. Running it twice, or late, does no harm."""

from datetime import datetime, timedelta

import structlog

from bot.clock import now
from bot.github.errors import GitHubError
from bot.ingest.installations import Installations
from bot.service import Service
from bot.store import jobs, repositories
from bot.store.tables import Repository

EVERY = timedelta(minutes=5)
HOURLY = timedelta(hours=1)
NIGHTLY_HOUR = 3  # UTC

log = structlog.get_logger(__name__)


def queue_due_work(service: Service, *, after_start: bool = False) -> None:
    """`after_start` syncs at once, to catch up on the webhooks that came while nothing was listening."""
    if after_start:
        _follow_installations(service)
    with service.database.write() as session:
        jobs.prune(session)
        for repository in repositories.everyone(session):
            for kind, last_due in _last_due(repository, service.has_credentials, after_start).items():
                job = jobs.find(session, jobs.key_of(kind, repository))
                if job is None or (job.state != "pending" and job.run_at < last_due):
                    jobs.add(session, kind, repository)


def _last_due(repository: Repository, has_credentials: bool, after_start: bool) -> dict[jobs.Kind, datetime]:
    """When each of its recurring jobs last came due. One that has run since then is not queued again."""
    due: dict[jobs.Kind, datetime] = {}
    if (repository.trained_at or repository.switched_on_at or now()) < _last_night():
        due["retrain"] = _last_night()
    if repository.switched_on_at and has_credentials:
        due["sync"] = now() if after_start else now() - HOURLY
        due["reactions"] = now() - HOURLY
        if repository.config.also_search:  # a sync asks for it too, but may be held up for long
            due["check_siblings"] = due["sync"]
    return due


def _last_night() -> datetime:
    tonight = now().replace(hour=NIGHTLY_HOUR, minute=0, second=0, microsecond=0)
    return tonight if tonight <= now() else tonight - timedelta(days=1)


def _follow_installations(service: Service) -> None:
    """The App may have been installed, narrowed or removed while nothing was listening."""
    try:
        Installations(service.database, service.github).reconcile(None, now())
    except GitHubError as error:
        log.warning("could not list the App's installations", error=str(error))
