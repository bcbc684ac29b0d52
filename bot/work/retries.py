"""Which failures of a job are tried again, how soon and how often."""

from datetime import timedelta

from bot.github.errors import BadCredentials, IssuesOff, RateLimited, Unavailable
from bot.learning.retraining import RetrainHungError
from bot.store import DatabaseUnavailableError
from bot.store.tables import Job
from bot.work.lease import JobTakenOverError, NotNow

FIRST_RETRY = timedelta(seconds=2)
LONGEST_RETRY = timedelta(minutes=10)
MAX_ATTEMPTS = 5
# An outage passes, so a job waits about four hours for GitHub or the database. Those tries are counted apart.
MAX_OUTAGES = 32

OUTAGES = (Unavailable, IssuesOff, DatabaseUnavailableError)
# A sync that works shows that these are over.
CURED_BY_NOW = tuple(kind.__name__ for kind in (*OUTAGES, BadCredentials))


def has_died_too_often(job: Job) -> bool:
    """Any other failure would have parked it sooner."""
    return job.attempts - job.outages > MAX_ATTEMPTS


def is_final(job: Job, error: Exception) -> bool:
    if isinstance(error, RateLimited | NotNow | JobTakenOverError):
        return False
    most = MAX_OUTAGES if isinstance(error, OUTAGES) else MAX_ATTEMPTS
    return _failures_like(job, error) >= most or isinstance(error, RetrainHungError)


def delay(job: Job, error: Exception) -> timedelta:
    doubled: timedelta = FIRST_RETRY * 2 ** (_failures_like(job, error) - 1)
    return min(doubled, LONGEST_RETRY)


def _failures_like(job: Job, error: Exception) -> int:
    """This one included."""
    return job.outages + 1 if isinstance(error, OUTAGES) else max(job.attempts - job.outages, 1)
