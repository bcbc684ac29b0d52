"""Runs jobs: held while they run, retried when they fail, and parked when they keep failing."""

import time
from datetime import timedelta

import structlog

from bot.clock import now
from bot.github.errors import GitHubError, RateLimited, Unavailable
from bot.service import Service
from bot.store import DatabaseUnavailableError, jobs, pacing
from bot.store.tables import Job
from bot.work.handlers import HANDLERS
from bot.work.lease import NotNow, holding
from models.secrets import mask_secrets

FIRST_RETRY = timedelta(seconds=2)
LONGEST_RETRY = timedelta(minutes=10)
MAX_ATTEMPTS = 5
# An outage passes, so a job waits about four hours for GitHub or the database.
MAX_ATTEMPTS_IN_OUTAGE = 32

log = structlog.get_logger(__name__)


def drain(service: Service, lane: jobs.Lane) -> None:
    """Runs jobs in this thread until none is due. For the demo, which has no worker."""
    while True:
        due = service.database.query(jobs.due, lane, 1)
        if not due:
            return
        if job := jobs.claim(service.database, due[0].key):
            run(service, job)


def run(service: Service, job: Job) -> None:
    with structlog.contextvars.bound_contextvars(job=job.key, delivery=job.delivery):
        started = time.monotonic()
        try:
            if job.attempts > (MAX_ATTEMPTS_IN_OUTAGE if job.error else MAX_ATTEMPTS):
                raise RuntimeError("The worker died each time it ran this job")
            with holding(service, job):
                HANDLERS[job.kind].run(service, job)
        except Exception as error:
            _after_failure(service, job, error)
        else:
            service.database.commit(jobs.finish, job)
            log.info("job done", seconds=round(time.monotonic() - started, 3))


def _after_failure(service: Service, job: Job, error: Exception) -> None:
    message = mask_secrets(f"{type(error).__name__}: {error}").replace("\0", "")[:1000]
    is_outage = isinstance(error, Unavailable | DatabaseUnavailableError)
    if isinstance(error, RateLimited | NotNow):
        log.info("job waits", until=error.until.isoformat())
        with service.database.write() as session:
            jobs.postpone(session, job, error.until, job.error, counts=False)
            if isinstance(error, RateLimited) and job.account:
                pacing.pause(session, job.account, error.until)
    elif job.attempts < (MAX_ATTEMPTS_IN_OUTAGE if is_outage else MAX_ATTEMPTS):
        log.warning("job failed", error=message, attempt=job.attempts)
        with service.database.write() as session:
            delay = min(FIRST_RETRY * 2 ** (job.attempts - 1), LONGEST_RETRY)
            jobs.postpone(session, job, now() + delay, message, counts=True)
    else:
        log.error("job parked", error=message, exc_info=not isinstance(error, GitHubError))
        service.database.commit(jobs.park, job, message)
        HANDLERS[job.kind].give_up(service, job)
