"""The Action has no worker, so a run does the queued jobs that it can afford itself."""

import time
from datetime import datetime, timedelta

from bot.clock import now
from bot.errors import UserError
from bot.github.errors import Forbidden, Unavailable
from bot.hosting.action_budget import Budget
from bot.hosting.action_patience import Patience
from bot.service import Service
from bot.store import discussions, jobs
from bot.store.tables import Job, Repository
from bot.work.runner import run

REQUESTS_FOR_AN_EDIT = 8
REQUESTS_FOR_A_REPLAY = 2  # for the settings, and for the role of a command's author
FEWEST_JOBS = 5  # even with nothing left to spend, so that every run gets somewhere
LONGEST_WAIT = timedelta(minutes=3)


def replay_other_issues(
    service: Service, repository: Repository, number: int | None, budget: Budget, patience: Patience
) -> None:
    """Old commands are corrections, which the answer must heed."""
    waiting = (job.key for job in _pending_issue_jobs(service, repository) if job.urgency != jobs.Urgency.EDIT)
    others = [key for key in waiting if key != jobs.key_of("issue", repository, number)]
    affordable = max(budget.left // REQUESTS_FOR_A_REPLAY, FEWEST_JOBS)
    for key in others[:affordable]:
        patience.attempt(run_once, service, key)
    service.database.commit(jobs.put_off, others[affordable:], now() + LONGEST_WAIT)


def edit_comments(
    service: Service, repository: Repository, budget: Budget, patience: Patience, since: datetime | None
) -> None:
    """The newest reports first. What a run cannot afford waits for the next scheduled one."""
    waiting = [job for job in _pending_issue_jobs(service, repository) if since is None or job.run_at >= since]
    waiting.sort(key=lambda job: job.payload["number"], reverse=True)
    for job in waiting[: max(budget.left // REQUESTS_FOR_AN_EDIT, FEWEST_JOBS)]:
        patience.attempt(run_once, service, job.key)


def run_once(service: Service, key: str) -> None:
    """An outage is raised, and any other failure stays with the job."""
    if job := jobs.claim(service.database, key, even_if_early=True):
        run(service, job)
        after = service.database.query(jobs.find, key)
        if after and after.error:
            kind, _, message = after.error.partition(": ")
            if kind == Unavailable.__name__:
                raise Unavailable(message)


def finish_job(service: Service, key: str) -> None:
    """Waits out its retries, and fails the run if it cannot be done."""
    deadline = now() + LONGEST_WAIT
    while job := jobs.claim(service.database, key, even_if_early=True):
        run(service, job)
        after = service.database.query(jobs.find, key)
        if after is None or after.state == "done":
            return
        if (after.error or "").startswith(Forbidden.__name__):
            thread = job.repository_id or 0, job.payload["number"]
            needed = "discussions" if service.database.query(discussions.ever_was_one, *thread) else "issues"
            raise UserError(f"{after.error}. Give the workflow `permissions: {needed}: write`")
        if after.state == "parked" or after.run_at > deadline:
            raise UserError(f"Could not finish with the issue: {after.error or 'the rate limit is reached'}")
        time.sleep(max((after.run_at - now()).total_seconds(), 0))


def _pending_issue_jobs(service: Service, repository: Repository) -> list[Job]:
    """A database that is given by its address may hold other repositories, where this run's token has no say."""
    pending = service.database.query(jobs.pending, "issue")
    return [job for job in pending if job.repository_id == repository.id and job.run_at <= now()]
