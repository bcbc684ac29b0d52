"""Runs jobs: held while they run, retried when they fail, and parked when they keep failing."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta

import structlog
from sqlalchemy.exc import OperationalError, SQLAlchemyError

from bot.github import GitHubError, RateLimited, Unavailable
from bot.service import Service
from bot.store import jobs, pacing
from bot.store.tables import Job, now
from bot.work.handlers import NotNow, give_up, perform
from models.secrets import mask_secrets

FIRST_RETRY = timedelta(seconds=2)
LONGEST_RETRY = timedelta(minutes=10)
MAX_ATTEMPTS = 5
# An outage passes, so a job waits about four hours for GitHub or the database.
MAX_ATTEMPTS_IN_OUTAGE = 32

log = structlog.get_logger(__name__)


class JobTakenOverError(Exception):
    pass


def drain(service: Service, lane: jobs.Lane, stopping: threading.Event | None = None) -> None:
    """Runs jobs until none is due."""
    while not (stopping and stopping.is_set()) and (job := jobs.claim(service.database, lane)):
        run(service, job)


def run(service: Service, job: Job) -> None:
    with structlog.contextvars.bound_contextvars(job=job.key, delivery=job.delivery):
        started = time.monotonic()
        try:
            if job.attempts > (MAX_ATTEMPTS_IN_OUTAGE if job.error else MAX_ATTEMPTS):
                raise RuntimeError("The worker died each time it ran this job")
            with holding(service, job):
                perform(service, job, lambda: _await_turn_to_write(service, job))
        except Exception as error:
            _after_failure(service, job, error)
        else:
            with service.database.write() as session:
                jobs.finish(session, job)
            log.info("job done", seconds=round(time.monotonic() - started, 3))


@contextmanager
def holding(service: Service, job: Job) -> Iterator[None]:
    """Keeps renewing the job's lease, for as long as this process lives."""
    done = threading.Event()

    def renew() -> None:
        while not done.wait(jobs.LEASE.total_seconds() / 4):
            with suppress(SQLAlchemyError), service.database.write() as session:
                jobs.renew(session, job)

    threading.Thread(target=renew, daemon=True).start()
    try:
        yield
    finally:
        done.set()


def _await_turn_to_write(service: Service, job: Job) -> None:
    with service.database.write() as session:
        if not jobs.renew(session, job):
            raise JobTakenOverError
        turn = pacing.next_write(session, job.account or "token", service.settings.write_interval)
    if turn - now() > pacing.LONGEST_WAIT:
        raise NotNow(turn - now())
    time.sleep(max((turn - now()).total_seconds(), 0))


def _after_failure(service: Service, job: Job, error: Exception) -> None:
    message = mask_secrets(f"{type(error).__name__}: {error}").replace("\0", "")[:1000]
    is_outage = isinstance(error, Unavailable | OperationalError)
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
        with service.database.write() as session:
            jobs.park(session, job, message)
        give_up(service, job)
