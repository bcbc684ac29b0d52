"""Holding a job while it runs, and making sure of that before each write to GitHub."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta

from bot.clock import now
from bot.service import Service
from bot.store import DatabaseError, Session, jobs, pacing
from bot.store.tables import Job


class JobTakenOverError(Exception):
    pass


class NotNow(Exception):  # noqa: N818 - nothing has gone wrong
    """The job is to carry on later."""

    def __init__(self, delay: timedelta) -> None:
        self.until = now() + delay


@contextmanager
def holding(service: Service, job: Job) -> Iterator[None]:
    """Keeps renewing the job's lease. If another worker takes the job over, this one can store nothing more."""
    done = threading.Event()

    def check(session: Session) -> None:
        # A delivery is safe to repeat at any time, and one that forgets a repository ends its own job.
        if job.kind != "delivery" and not jobs.is_held(session, job):
            raise JobTakenOverError

    def renew() -> None:
        while not done.wait(jobs.LEASE.total_seconds() / 4):
            with suppress(DatabaseError), service.database.write() as session:
                jobs.renew(session, job)

    threading.Thread(target=renew, daemon=True).start()
    try:
        with service.database.guarded(check):
            yield
    finally:
        done.set()


def await_turn_to_write(service: Service, job: Job) -> None:
    turn = service.database.commit(pacing.next_write, job.account or "token", service.settings.write_interval)
    if turn - now() > pacing.LONGEST_WAIT:
        raise NotNow(turn - now())
    time.sleep(max((turn - now()).total_seconds(), 0))
    if not service.database.commit(jobs.renew, job):  # last, because the process may have stalled in any wait
        raise JobTakenOverError
