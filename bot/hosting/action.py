"""One run of the GitHub Action. Its database comes from a cache that may be old or missing."""

import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta
from itertools import islice
from typing import Any

from bot.answering.alerts import update_alerts
from bot.answering.reactions import poll_reactions
from bot.clock import now
from bot.commands.running import RETRAIN_FAILED, report_retrain
from bot.errors import UserError
from bot.github.errors import Forbidden, GitHubError, Gone, Moved, NotFound, Unavailable, Unsupported
from bot.hosting.action_cache import is_cache, open_cache, prepare_for_saving
from bot.hosting.action_log import summary, warning
from bot.hosting.action_patience import Patience
from bot.ingest import deletions, events
from bot.ingest.maintainers import quotes_in
from bot.ingest.marker import read_marker
from bot.ingest.mirror import Mirror
from bot.ingest.payloads import Event, parse_event
from bot.ingest.sync import sync, take_in_listed
from bot.learning.retraining import describe, train_and_store
from bot.service import Service
from bot.store import answers, given_commands, issues, jobs
from bot.store.answer_states import State
from bot.store.tables import Job, Repository
from bot.work.runner import run

HOURLY_LIMIT = 1000  # for all of the repository's workflows together
REQUESTS_FOR_AN_EVENT = 120
REQUESTS_FOR_A_SCHEDULED_RUN = 700
REQUESTS_KEPT_FOR_ANSWERING = 60
REQUESTS_FOR_AN_EDIT = 8
LONGEST_WAIT = timedelta(minutes=3)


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
        with suppress(_SpentError):
            yield
        self.left += kept


def run_action(service: Service, name: str, payload: Mapping[str, Any], repository_name: str) -> str:
    """Returns what it did, for the run's log."""
    event = parse_event(name, payload) if name in ("issues", "issue_comment") else None
    if event and event.is_pull_request:
        return "Nothing to do: this is a pull request."
    started, patience = now(), Patience()
    repository = patience.insist(open_cache, service, repository_name, event)
    mirror, budget = service.mirror(repository), _Budget(service.github.requests_left, event is not None)
    if event is None:
        return _scheduled_run(service, mirror, budget, patience)
    number = event.issue.number
    if event.action == "labeled":
        patience.insist(mirror.refresh_settings)
        if not events.adds_a_wanted_label(event, repository):
            return "Nothing to do: this label is not one of only_labels."
    delivery = events.Delivery(None, now(), service.database, service.mirror, service.github)
    patience.insist(_take_event, mirror, name, event, delivery)
    _catch_up(mirror, budget, patience, may_start_history=False)
    if is_behind := bool(patience.failures):
        patience.insist(_read_what_the_comment_names, mirror, number)
    # A new issue has a deleted comment only if its run is late or repeated, so its answer need not wait to be sure.
    (patience.attempt if event.action == "opened" else patience.insist)(_heed_deletion, mirror, number)
    _replay_other_issues(service, repository, number, budget, patience)
    with suppress(GitHubError):  # the issue's own job reports what is wrong
        changed = service.database.query(issues.changed_since, repository.id, repository.followed_revision)
        update_alerts(service.context(repository, lambda: None), changed)
    _finish(service, jobs.key_of("issue", repository, number))
    _retrain_if_asked(service, repository, number)
    if not is_behind:
        _edit_comments(service, repository, budget, patience, since=started)  # those that quote what has just changed
    elif _is_unanswered(mirror, number):
        raise UserError(f"{patience.failures[0]}. seenit may have missed a match for #{number}: re-run this job")
    warnings = (warning(f"seenit went on without something: {failure}") for failure in patience.failures)
    return "\n".join([*warnings, *summary(service, repository, number, (payload.get("comment") or {}).get("id"))])


def _scheduled_run(service: Service, mirror: Mirror, budget: _Budget, patience: Patience) -> str:
    repository, trained = mirror.repository, None
    try:
        _catch_up(mirror, budget, patience, may_start_history=True)
        is_behind = bool(patience.failures)
        if is_cache(service):
            _look_for_deletions(mirror, budget, patience)
        _replay_other_issues(service, repository, None, budget, patience)
        patience.attempt(poll_reactions, mirror)
        trained = train_and_store(service.database, repository.id)
        if not is_behind:  # or a comment would lose the matches and quotes that are not stored yet
            patience.attempt(_run_job, service, service.database.commit(jobs.add, "follow", repository))
            _edit_comments(service, repository, budget, patience, since=None)
    finally:
        if is_cache(service):
            prepare_for_saving(service, repository.id, trained)
    if patience.failures:
        raise UserError(f"{patience.failures[0]}. What was fetched is kept, and the next run carries on from there")
    return describe(trained)


def _take_event(mirror: Mirror, name: str, event: Event, delivery: events.Delivery) -> None:
    """Call this before the sync, which would mistake the event's commands for old ones and run them quietly."""
    repository, number = mirror.repository, event.issue.number
    if name == "issue_comment":
        mirror.database.commit(given_commands.drop_quiet, repository.id, event.comment.id)
    events.handle(name, event, delivery)
    if name == "issues" and event.action in ("deleted", "transferred"):
        return
    if event.action == "labeled":  # nothing remembers the run that saw it being filed
        mirror.database.commit(answers.welcome, repository.id, number)
    _read_thread(mirror, number)
    with mirror.database.write() as session:
        if answer := answers.find(session, repository.id, number):
            answers.begin_write(session, answer)  # an earlier run may have written what this cache does not know
            jobs.add(session, "issue", repository, number)


def _heed_deletion(mirror: Mirror, number: int) -> None:
    """No cache knows of a comment that came and went since it was saved, but the issue's timeline does."""
    if _is_unanswered(mirror, number) and mirror.remote.had_my_comment_deleted(number):
        with mirror.database.write() as session:
            answers.lose_comment(session, answers.ensure(session, mirror.repository.id, number))


def _is_unanswered(mirror: Mirror, number: int) -> bool:
    """Whether seenit may start a comment there unasked."""
    answer = mirror.database.query(answers.find, mirror.repository.id, number)
    return bool(answer and answer.state == State.OPEN and not (answer.comment_id or answer.body))


def _catch_up(mirror: Mirror, budget: _Budget, patience: Patience, *, may_start_history: bool) -> None:
    """Until a scheduled run has copied the whole history, the newest issues are the ones most worth knowing."""
    if mirror.repository.synced_at is None:
        pages = max(min(budget.left, REQUESTS_FOR_AN_EVENT) * 2 // 5, 1)
        for read_newest in (_newest_issues, _newest_comments):
            with suppress(_SpentError):
                patience.attempt(read_newest, mirror, pages, budget)
    if mirror.repository.synced_at or may_start_history:
        with suppress(_SpentError):
            patience.attempt(sync, mirror, budget.spend, catch_up=False)


def _newest_issues(mirror: Mirror, pages: int, budget: _Budget) -> None:
    for page in islice(mirror.remote.newest_issue_pages(), pages):
        mirror.save(mirror.with_originals(page.items))
        budget.spend()


def _newest_comments(mirror: Mirror, pages: int, budget: _Budget) -> None:
    with suppress(Unsupported):
        for comments in islice(mirror.remote.newest_comment_pages(), pages):
            take_in_listed(mirror, comments.items)
            budget.spend()


def _read_what_the_comment_names(mirror: Mirror, number: int) -> None:
    """A match or a quote that is not stored would be taken out of it."""
    answer = mirror.database.query(answers.find, mirror.repository.id, number)
    if answer and (marker := read_marker(answer.posted_body)):
        for source in {*marker.matches, *(quote[0] for quote in quotes_in(answer.posted_body))}:
            mirror.refresh_issue(source)
            _read_thread(mirror, source)


def _read_thread(mirror: Mirror, number: int) -> None:
    with suppress(NotFound, Gone, Moved):
        take_in_listed(mirror, [(number, comment) for comment in mirror.remote.comments(number)])


def _look_for_deletions(mirror: Mirror, budget: _Budget, patience: Patience) -> None:
    """Each check has a share, so that none starves the next, and some is left to update the comments."""
    for check in (deletions.check_recent, deletions.check_onward):
        for kind in ("issues", "comments"):
            with budget.share(3 if kind == "issues" else 2):
                patience.attempt(check, mirror, kind, budget.spend)


def _replay_other_issues(
    service: Service, repository: Repository, number: int | None, budget: _Budget, patience: Patience
) -> None:
    """Old commands are corrections, and each costs a request for the settings and one for its author's role."""
    waiting = (job.key for job in _pending_issue_jobs(service, repository) if job.urgency != jobs.Urgency.EDIT)
    others = [key for key in waiting if key != jobs.key_of("issue", repository, number)]
    affordable = max(budget.left // 2, 5)
    for key in others[:affordable]:
        patience.attempt(_run_job, service, key)
    service.database.commit(jobs.put_off, others[affordable:], now() + LONGEST_WAIT)


def _edit_comments(
    service: Service, repository: Repository, budget: _Budget, patience: Patience, since: datetime | None
) -> None:
    """The newest reports first. What a run cannot afford waits for the next scheduled one."""
    waiting = [job for job in _pending_issue_jobs(service, repository) if since is None or job.run_at >= since]
    waiting.sort(key=lambda job: job.payload["number"], reverse=True)
    for job in waiting[: max(budget.left // REQUESTS_FOR_AN_EDIT, 5)]:
        patience.attempt(_run_job, service, job.key)


def _pending_issue_jobs(service: Service, repository: Repository) -> list[Job]:
    """A database that is given by its address may hold other repositories, where this run's token has no say."""
    pending = service.database.query(jobs.pending, "issue")
    return [job for job in pending if job.repository_id == repository.id and job.run_at <= now()]


def _run_job(service: Service, key: str) -> None:
    """Once. An outage is raised, and any other failure stays with the job."""
    if job := jobs.claim(service.database, key, even_if_early=True):
        run(service, job)
        after = service.database.query(jobs.find, key)
        kind, _, message = (after.error or "" if after else "").partition(": ")
        if kind == Unavailable.__name__:
            raise Unavailable(message)


def _finish(service: Service, key: str) -> None:
    deadline = now() + LONGEST_WAIT
    while job := jobs.claim(service.database, key, even_if_early=True):
        run(service, job)
        after = service.database.query(jobs.find, key)
        if after is None or after.state == "done":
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
