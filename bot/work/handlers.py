"""What each kind of job does."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta

from bot.answering.closing import close_as_chosen
from bot.answering.context import Context
from bot.answering.following import follow_changes
from bot.answering.posting import answer_issue, look_for_comment
from bot.answering.reactions import poll_reactions
from bot.clock import now
from bot.commands.running import RETRAIN_FAILED, acknowledge_commands, report_retrain, run_commands
from bot.github.errors import GitHubError, Gone, Moved
from bot.ingest import events
from bot.ingest.payloads import parse_event
from bot.ingest.sync import sync
from bot.learning.retraining import train_in_child
from bot.service import Service
from bot.store import answers, jobs, pacing, repositories
from bot.store.tables import Job, Repository
from bot.work.lease import JobTakenOverError, NotNow, await_turn_to_write

# Syncs and edits stand back when this few of the hour's requests are left, and keep them for triage.
REQUESTS_KEPT_FOR_TRIAGE = 300
STAND_BACK_FOR = timedelta(minutes=10)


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
    context = _context(service, job)
    number = job.payload["number"]
    answer = context.database.query(answers.find, context.repository.id, number)
    try:
        if answer and answer.in_doubt and context.remote.has_credentials:
            look_for_comment(context, answer)  # commands need to know what is listed
        run_commands(context, number)
        answer_issue(context, number)
        if context.may_explain:
            acknowledge_commands(context, number)
    except (Gone, Moved):
        context.mirror.delete_issue(number)


def _follow(service: Service, job: Job) -> None:
    follow_changes(_context(service, job))


def _close(service: Service, job: Job) -> None:
    close_as_chosen(_context(service, job), job.payload["number"])


def _reactions(service: Service, job: Job) -> None:
    poll_reactions(service.mirror(_repository(service, job)))


def _sync(service: Service, job: Job) -> None:
    if not service.has_credentials:
        return
    repository = _repository(service, job)
    info = service.mirror(repository).remote.info()
    if not service.database.commit(repositories.follow, repository, info.name, info.id, info.installation_id):
        raise JobTakenOverError  # it was forgotten while GitHub answered
    sync(service.mirror(repository), lambda *_: _leave_room_for_triage(service))
    if repository.model_id is None:
        service.database.commit(jobs.add, "retrain", repository)


def _retrain(service: Service, job: Job) -> None:
    repository = _repository(service, job)
    is_first, note = repository.model_id is None, ""
    if repository.github_id and service.has_credentials:
        try:
            sync(service.mirror(repository))
        except GitHubError as error:
            if is_first:
                raise
            note = f" The sync before it failed ({type(error).__name__}), so it may lack the newest issues."
    report = train_in_child(service.settings, repository.id)
    with service.database.write() as session:
        report_retrain(session, repository, report + note)
        # Issues filed during the first sync were compared with only part of the tracker.
        for answer in answers.since(session, repository.id, now() - answers.MAX_AGE) if is_first else ():
            jobs.add(session, "issue", repository, answer.number)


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
    "issue": Handler(_issue),
    "follow": Handler(_follow),
    "close": Handler(_close),
    "reactions": Handler(_reactions),
    "sync": Handler(_sync),
    "retrain": Handler(_retrain, give_up=_retrain_failed),
}
