"""Runs jobs: held while they run, retried when they fail, and parked when they keep failing."""

import time

import structlog

from bot.clock import now
from bot.github.errors import GitHubError, RateLimited
from bot.service import Service
from bot.store import jobs, pacing
from bot.store.tables import Job
from bot.work import retries
from bot.work.handlers import HANDLERS
from bot.work.lease import JobTakenOverError, NotNow, holding
from models.secrets import mask_secrets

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
            if retries.has_died_too_often(job):
                raise RuntimeError("The worker died each time it ran this job")
            with holding(service, job):
                HANDLERS[job.kind].run(service, job)
        except JobTakenOverError:
            log.warning("job taken over")
        except Exception as error:
            _after_failure(service, job, error)
        else:
            service.database.commit(jobs.finish, job)
            log.info("job done", seconds=round(time.monotonic() - started, 3))


def _after_failure(service: Service, job: Job, error: Exception) -> None:
    message = mask_secrets(f"{type(error).__name__}: {error}").replace("\0", "")[:1000]
    if isinstance(error, RateLimited | NotNow):
        log.info("job waits", until=error.until.isoformat())
        with service.database.write() as session:
            jobs.postpone(session, job, error.until, job.error, counts=False)
            if isinstance(error, RateLimited) and job.account:
                pacing.pause(session, job.account, error.until)
    elif not retries.is_final(job, error):
        log.warning("job failed", error=message, attempt=job.attempts)
        until, is_outage = now() + retries.delay(job, error), isinstance(error, retries.OUTAGES)
        service.database.commit(jobs.postpone, job, until, message, counts=True, is_outage=is_outage)
    else:
        log.error("job parked", error=message, exc_info=not isinstance(error, GitHubError))
        service.database.commit(jobs.park, job, message)
        HANDLERS[job.kind].give_up(service, job)
