"""What each kind of job does."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from functools import partial

from bot.answering.closing import close_as_chosen
from bot.answering.context import Context
from bot.answering.following import follow_changes
from bot.answering.posting import answer_issue, look_for_comment
from bot.answering.reactions import poll_reactions
from bot.answering.sibling_sources import prepare_siblings
from bot.clock import now
from bot.commands.running import (
    RETRAIN_FAILED,
    acknowledge_commands,
    give_up_next_command,
    report_retrain,
    run_commands,
)
from bot.github.errors import BadCredentials, GitHubError, Gone, IssuesOff, Moved, Unavailable
from bot.ingest import attachments, events
from bot.ingest.payloads import parse_event
from bot.ingest.sibling_sync import without_webhooks
from bot.ingest.sync import sync
from bot.learning.retraining import train_in_child
from bot.service import Service
from bot.store import DatabaseUnavailableError, answers, issues, jobs, pacing, repositories, siblings
from bot.store.tables import Job, Repository
from bot.work import retries
from bot.work.lease import JobTakenOverError, NotNow, await_turn_to_write
from bot.work.sibling_jobs import check_and_retract, sync_siblings

# Syncs and edits stand back when this few of the hour's requests are left, and keep them for triage.
REQUESTS_KEPT_FOR_TRIAGE = 300
STAND_BACK_FOR = timedelta(minutes=10)
OUTAGES_BEFORE_TRAINING = 5


@dataclass(frozen=True, slots=True)
class Handler:
    run: Callable[[Service, Job], None]
    give_up: Callable[[Service, Job], None] = lambda *_: None  # when the job is parked


def _delivery(service: Service, job: Job) -> None:
    name = job.payload["event"]
    delivery = events.Delivery(job.delivery, job.run_at, service.database, service.mirror, service.github)
    events.handle(name, parse_event(name, job.payload["body"]), delivery)


def _issue(service: Service, job: Job) -> None:
    """All writing on one issue happens in this one job, so no two workers ever write there at once."""
    if job.urgency == jobs.Urgency.EDIT:
        _leave_room_for_triage(service)
        if wait := service.database.query(pacing.wait_for_edits, job.account or "token"):
            raise NotNow(wait)
    number = job.payload["number"]
    context = _context(service, job).within(number)
    attachments.read_for_issue(context.mirror, number)
    answer = context.database.query(answers.find, context.repository.id, number)
    gives_up, gives_up_reply = partial(_is_lost_cause, job), partial(_is_refused_for_good, job)
    try:
        if answer and (answer.in_doubt or answer.strays) and context.remote.has_credentials:
            look_for_comment(context, answer)  # commands need to know what is listed
        prepare_siblings(context, answer, is_mere_edit=job.urgency == jobs.Urgency.EDIT)
        run_commands(context, number, gives_up)
        try:
            answer_issue(context, number)
        except Exception as error:
            if gives_up(error):  # the job is about to be parked, and the commands need not be
                acknowledge_commands(context, number, gives_up_reply)
            raise
        acknowledge_commands(context, number, gives_up_reply)
    except (Gone, Moved):
        context.mirror.delete_issue(number)


def _is_lost_cause(job: Job, error: Exception) -> bool:
    """Whether to carry on without the step that failed, which would otherwise block the later ones for good."""
    stops_every_step = isinstance(error, Gone | Moved | IssuesOff | BadCredentials | DatabaseUnavailableError)
    return retries.is_final(job, error) and not stops_every_step


def _is_refused_for_good(job: Job, error: Exception) -> bool:
    """A reply outlasts any outage, since it may be the only word that its command was given up."""
    return _is_lost_cause(job, error) and not isinstance(error, Unavailable)


def _issue_failed(service: Service, job: Job) -> None:
    if retries.has_died_too_often(job) and (repository := service.repository(job.repository_id)):
        service.database.commit(give_up_next_command, repository, job.payload["number"])


def _follow(service: Service, job: Job) -> None:
    context = _context(service, job)
    service.database.commit(siblings.ask_searchers_to_follow, context.repository.id)
    follow_changes(context)


def _check_siblings(service: Service, job: Job) -> None:
    repository = _repository(service, job)
    service.mirror(repository).refresh_settings()
    check_and_retract(service.siblings(repository))
    if without_webhooks(service.siblings(repository)):
        service.database.commit(jobs.add, "sync_siblings", repository)


def _sync_siblings(service: Service, job: Job) -> None:
    sync_siblings(service.siblings(_repository(service, job)), lambda *_: _leave_room_for_triage(service))


def _close(service: Service, job: Job) -> None:
    close_as_chosen(_context(service, job), job.payload["number"])


def _reactions(service: Service, job: Job) -> None:
    with suppress(IssuesOff):
        poll_reactions(service.mirror(_repository(service, job)))


def _sync(service: Service, job: Job) -> None:
    if not service.has_credentials:
        return
    repository = _repository(service, job)
    info = service.mirror(repository).remote.info()
    if not service.database.commit(repositories.follow, repository, info.name, info.id, info.installation_id):
        raise JobTakenOverError  # it was forgotten while GitHub answered
    try:
        sync(service.mirror(repository), lambda *_: _leave_room_for_triage(service))
    except IssuesOff:  # perhaps for good, as on most forks. The next hour's sync looks again
        return
    except Unavailable:
        if repository.model_id is None and job.outages >= OUTAGES_BEFORE_TRAINING:
            service.database.commit(jobs.add, "retrain", repository)
        raise
    service.database.commit(jobs.revive, repository.id, retries.CURED_BY_NOW)
    if repository.config.also_search or any(service.database.query(siblings.answers_naming_any, repository.id)):
        service.database.commit(jobs.add, "check_siblings", repository)
    if repository.model_id is None:
        service.database.commit(jobs.add, "retrain", repository)
    service.database.commit(jobs.add, "attachments", repository)


def _attachments(service: Service, job: Job) -> None:
    attachments.read_earlier(service.mirror(_repository(service, job)))


def _retrain(service: Service, job: Job) -> None:
    repository = _repository(service, job)
    is_first, note = repository.model_id is None, ""
    if repository.github_id and service.has_credentials and not repository.is_guest:
        try:
            sync(service.mirror(repository))
        except GitHubError as error:
            if is_first and isinstance(error, IssuesOff):
                return
            if is_first and not _must_make_do(service, repository, job, error):
                raise
            note = f" The sync before it failed ({type(error).__name__}), so it may lack the newest issues."
    report = train_in_child(service.settings, repository.id)
    with service.database.write() as session:
        report_retrain(session, repository, report + note)
        if is_first:  # issues filed during the first sync were compared with only part of the tracker
            for answer in answers.since(session, repository.id, now() - answers.MAX_AGE):
                jobs.add(session, "issue", repository, answer.number)


def _must_make_do(service: Service, repository: Repository, job: Job, error: GitHubError) -> bool:
    """A first model waits for the whole history, unless GitHub keeps failing to send the rest."""
    syncing = service.database.query(jobs.find, jobs.key_of("sync", repository))
    has_waited = max(job.outages, syncing.outages if syncing else 0) >= OUTAGES_BEFORE_TRAINING
    return isinstance(error, Unavailable) and has_waited and service.database.query(issues.count, repository.id) > 0


def _retrain_failed(service: Service, job: Job) -> None:
    if repository := service.repository(job.repository_id):
        service.database.commit(report_retrain, repository, RETRAIN_FAILED)


def _leave_room_for_triage(service: Service) -> None:
    left = service.github.requests_left
    if left is not None and left < REQUESTS_KEPT_FOR_TRIAGE:
        raise NotNow(STAND_BACK_FOR)


def _context(service: Service, job: Job) -> Context:
    return service.context(_repository(service, job), lambda: await_turn_to_write(service, job))


def _repository(service: Service, job: Job) -> Repository:
    if repository := service.repository(job.repository_id):
        return repository
    raise JobTakenOverError  # it was forgotten, and its jobs went with it


# `store.jobs` names the kinds, and says which go to the quick queue.
HANDLERS: dict[str, Handler] = {
    "delivery": Handler(_delivery),
    "issue": Handler(_issue, give_up=_issue_failed),
    "follow": Handler(_follow),
    "close": Handler(_close),
    "reactions": Handler(_reactions),
    "sync": Handler(_sync),
    "check_siblings": Handler(_check_siblings),
    "sync_siblings": Handler(_sync_siblings),
    "attachments": Handler(_attachments),
    "retrain": Handler(_retrain, give_up=_retrain_failed),
}
