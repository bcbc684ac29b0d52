"""One run of the GitHub Action. Its database comes from a cache that may be old or missing."""

import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta
from itertools import islice
from typing import Any

from bot.answering.alerts import update_alerts
from bot.answering.reactions import poll_reactions
from bot.answering.wording import as_read
from bot.clock import now
from bot.commands.catalogue import COMMANDS
from bot.commands.running import RETRAIN_FAILED, report_retrain
from bot.errors import UserError
from bot.github.errors import Forbidden, GitHubError, Gone, Moved, NotFound, RateLimited, Unsupported
from bot.github.remote import SETTINGS_PATH
from bot.hosting.action_cache import is_cache, open_cache, prepare_for_saving
from bot.ingest import deletions, events
from bot.ingest.mirror import Mirror
from bot.ingest.payloads import Event, parse_event
from bot.ingest.sync import sync, take_in_listed
from bot.learning.retraining import describe, train_and_store
from bot.service import Service
from bot.store import answers, given_commands, issues, jobs, repositories
from bot.store.tables import Job, Repository
from bot.work.runner import run

HOURLY_LIMIT = 1000  # for all of the repository's workflows together
REQUESTS_FOR_AN_EVENT = 120
REQUESTS_FOR_A_SCHEDULED_RUN = 700
REQUESTS_KEPT_FOR_ANSWERING = 60
REQUESTS_FOR_AN_EDIT = 8
PATIENCE = timedelta(minutes=3)


class _SpentError(Exception):
    pass


class _Budget:
    def __init__(self, left_this_hour: int | None, is_event: bool) -> None:
        spare = (HOURLY_LIMIT if left_this_hour is None else left_this_hour) - REQUESTS_KEPT_FOR_ANSWERING
        # One event never takes more than a third, so that the next ones find some left.
        self.left = min(REQUESTS_FOR_AN_EVENT, spare // 3) if is_event else min(REQUESTS_FOR_A_SCHEDULED_RUN, spare)

    def spend(self, *_: object) -> None:
        self.left -= 1
        if self.left <= 0:
            raise _SpentError

    @contextmanager
    def share(self, parts: int) -> Iterator[None]:
        """The block ends when it has spent that part of what is left."""
        kept = self.left - self.left // parts
        self.left -= kept
        with suppress(_SpentError, RateLimited):
            yield
        self.left += kept


def run_action(service: Service, name: str, payload: Mapping[str, Any], repository_name: str) -> str:
    """Returns what it did, for the run's log."""
    event = parse_event(name, payload) if name in ("issues", "issue_comment") else None
    if event and event.is_pull_request:
        return "Nothing to do: this is a pull request."
    started, repository = now(), open_cache(service, repository_name, event)
    mirror, budget = service.mirror(repository), _Budget(service.github.requests_left, event is not None)
    number = event.issue.number if event else None
    if event:
        _take_event(mirror, name, event, events.Delivery(None, now(), service.database, service.mirror, service.github))
    with suppress(_SpentError, RateLimited):
        if repository.synced_at is None:
            _newest_first(mirror, budget)
        if repository.synced_at or not event:
            sync(mirror, budget.spend, catch_up=False)
    if number is None and is_cache(service):
        _look_for_deletions(mirror, budget)
    _replay_other_issues(service, repository, number, budget)
    if number is None:
        with suppress(RateLimited):
            poll_reactions(mirror)
        trained = train_and_store(service.database, repository.id)
        _finish(service, service.database.commit(jobs.add, "follow", repository), must=False)
        _edit_comments(service, budget, since=None)
        if is_cache(service):
            prepare_for_saving(service, trained)
        return describe(trained)
    with suppress(GitHubError):  # the issue's own job reports what is wrong
        changed = service.database.query(issues.changed_since, repository.id, repository.followed_revision)
        update_alerts(service.context(repository, lambda: None), changed)
    _finish(service, jobs.key_of("issue", repository, number))
    _retrain_if_asked(service, repository, number)
    _edit_comments(service, budget, since=started)  # those that quote what has just changed
    return "\n".join(_summary(service, repository, number, (payload.get("comment") or {}).get("id")))


def _summary(service: Service, repository: Repository, number: int, comment_id: int | None) -> Iterator[str]:
    """Issue text comes only after "| ", because the runner obeys a line that starts with "::"."""
    with service.database.read() as session:
        answer = answers.find(session, repository.id, number)
        commands = given_commands.find(session, repository.id, comment_id=comment_id)
        problem = repositories.get(session, repository.id).settings_error
    if problem:
        yield f"::warning file={SETTINGS_PATH}::{' '.join(problem.split()).replace('%', '%25')}"
    for given in commands:
        name = f"/{given.name}" if given.name in COMMANDS else "A command"
        yield f"{name} was {'carried out' if given.succeeded else 'refused'}."
    if answer and answer.comment_id:
        yield f"#{number} has seenit's comment."
    elif answer and answer.body:
        yield f"This is a dry run. On #{number}, seenit would have said:"
        yield from (f"| {line}".replace("##[", "## [") for line in as_read(answer.body).splitlines())
    else:
        yield f"No comment on #{number}{f': {answer.silence}' if answer and answer.silence else ''}."


def _take_event(mirror: Mirror, name: str, event: Event, delivery: events.Delivery) -> None:
    """Call this before the sync, which would mistake the event's commands for old ones and run them quietly."""
    repository, number = mirror.repository, event.issue.number
    if name == "issue_comment":
        mirror.database.commit(given_commands.drop_quiet, repository.id, event.comment.id)
    events.handle(name, event, delivery)
    if name == "issues" and event.action in ("deleted", "transferred"):
        return
    if event.action == "labeled":
        mirror.refresh_settings()
        if events.adds_a_wanted_label(event, repository):  # nothing remembers the run that saw it being filed
            mirror.database.commit(answers.welcome, repository.id, number)
    with suppress(NotFound, Gone, Moved):
        take_in_listed(mirror, [(number, comment) for comment in mirror.remote.comments(number)])
    with mirror.database.write() as session:
        if answer := answers.find(session, repository.id, number):
            answers.begin_write(session, answer)  # an earlier run may have written what this cache does not know
            jobs.add(session, "issue", repository, number)


def _newest_first(mirror: Mirror, budget: _Budget) -> None:
    """Until a scheduled run has copied the whole history, the newest issues are the ones most worth knowing."""
    pages = max(min(budget.left, REQUESTS_FOR_AN_EVENT) * 2 // 5, 1)
    for page in islice(mirror.remote.newest_issue_pages(), pages):
        mirror.save(mirror.with_originals(page.items))
        budget.left -= 1
    with suppress(Unsupported):
        for comments in islice(mirror.remote.newest_comment_pages(), pages):
            take_in_listed(mirror, comments.items)
            budget.left -= 1


def _look_for_deletions(mirror: Mirror, budget: _Budget) -> None:
    """Each check has a share, so that none starves the next, and some is left to update the comments."""
    for check in (deletions.check_recent, deletions.check_onward):
        for kind in ("issues", "comments"):
            with budget.share(3 if kind == "issues" else 2):
                check(mirror, kind, budget.spend)


def _replay_other_issues(service: Service, repository: Repository, number: int | None, budget: _Budget) -> None:
    """Old commands are corrections, and each costs a request for the settings and one for its author's role."""
    waiting = (job.key for job in _pending_issue_jobs(service) if job.urgency != jobs.Urgency.EDIT)
    others = [key for key in waiting if key != jobs.key_of("issue", repository, number)]
    affordable = max(budget.left // 2, 5)
    for key in others[:affordable]:
        _finish(service, key, must=False)
    service.database.commit(jobs.put_off, others[affordable:], now() + PATIENCE)


def _edit_comments(service: Service, budget: _Budget, since: datetime | None) -> None:
    """The newest reports first. What a run cannot afford waits for the next scheduled one."""
    waiting = [job for job in _pending_issue_jobs(service) if since is None or job.run_at >= since]
    waiting.sort(key=lambda job: job.payload["number"], reverse=True)
    for job in waiting[: max(budget.left // REQUESTS_FOR_AN_EDIT, 5)]:
        _finish(service, job.key, must=False)


def _pending_issue_jobs(service: Service) -> list[Job]:
    return [job for job in service.database.query(jobs.pending, "issue") if job.run_at <= now()]


def _finish(service: Service, key: str, *, must: bool = True) -> None:
    deadline = now() + PATIENCE
    while job := jobs.claim(service.database, key, even_if_early=True):
        run(service, job)
        after = service.database.query(jobs.find, key)
        if after is None or after.state == "done" or not must:
            return
        if (after.error or "").startswith(Forbidden.__name__):
            raise UserError(f"{after.error}. Give the workflow `permissions: issues: write`")
        if after.state == "parked" or after.run_at > deadline:
            raise UserError(f"Could not finish with the issue: {after.error or 'the rate limit is reached'}")
        time.sleep(max((after.run_at - now()).total_seconds(), 0))


def _retrain_if_asked(service: Service, repository: Repository, number: int) -> None:
    if not service.database.query(given_commands.find, repository.id, number=number, state="waiting"):
        return
    report = RETRAIN_FAILED
    try:
        result = describe(train_and_store(service.database, repository.id))
        report = f"{result} In the Action, only a scheduled or manual run keeps its model."
    finally:  # no later run would answer
        service.database.commit(report_retrain, repository, report)
        _finish(service, jobs.key_of("issue", repository, number))
