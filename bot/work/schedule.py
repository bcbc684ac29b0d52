"""Queues the recurring work that has come due. Running it twice, or late, does no harm."""

from datetime import datetime, timedelta

import structlog

from bot.clock import now
from bot.github.errors import GitHubError
from bot.ingest.installations import Installations
from bot.service import Service
from bot.store import jobs, repositories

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
            due: dict[jobs.Kind, datetime] = {}
            if (repository.trained_at or repository.switched_on_at or now()) < _last_night():
                due["retrain"] = _last_night()
            if repository.switched_on_at and service.has_credentials:
                due |= {"sync": now() if after_start else now() - HOURLY, "reactions": now() - HOURLY}
            for kind, last_due in due.items():
                job = jobs.find(session, jobs.key_of(kind, repository))
                if job is None or (job.state != "pending" and job.run_at < last_due):
                    jobs.add(session, kind, repository)


def _last_night() -> datetime:
    tonight = now().replace(hour=NIGHTLY_HOUR, minute=0, second=0, microsecond=0)
    return tonight if tonight <= now() else tonight - timedelta(days=1)


def _follow_installations(service: Service) -> None:
    """The App may have been installed, narrowed or removed while nothing was listening."""
    try:
        Installations(service.database, service.github).reconcile(None, now())
    except GitHubError as error:
        log.warning("could not list the App's installations", error=str(error))
