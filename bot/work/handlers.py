"""What each kind of job does."""

from collections.abc import Callable
from datetime import timedelta

from bot.answering.context import begin_visit
from bot.answering.posting import answer_issue, look_for_comment
from bot.answering.reactions import poll_reactions
from bot.answering.silence import MAX_AGE
from bot.commands.running import acknowledge_orders, report_retrain, run_orders
from bot.github import GitHubError, Gone, Moved
from bot.ingest import events
from bot.ingest import threads as intake
from bot.ingest.sync import locate, sync
from bot.learning.retraining import train_in_child
from bot.service import Service
from bot.store import answers, jobs
from bot.store.tables import Job, Repository, now

# A sync stands back when this few of the hour's requests are left, and keeps them for triage.
REQUESTS_KEPT_FOR_TRIAGE = 300
STAND_BACK_FOR = timedelta(minutes=10)


class NotNow(Exception):  # noqa: N818 - nothing has gone wrong
    """The job is to carry on later."""

    def __init__(self, delay: timedelta) -> None:
        self.until = now() + delay


def perform(service: Service, job: Job, before_write: Callable[[], None]) -> None:
    if job.kind == "delivery":
        events.handle(service, job.payload["event"], job.payload["body"], job.delivery, job.run_at)
    elif (repository := service.repository(job.repository_id)) is None:
        return
    elif job.kind == "issue":
        _tend_issue(service, repository, job.payload["number"], before_write)
    elif job.kind == "reactions":
        poll_reactions(service, repository, service.remote(repository))
    elif job.kind == "sync":
        _sync(service, repository)
    elif job.kind == "retrain":
        _retrain(service, repository)


def give_up(service: Service, job: Job) -> None:
    if job.kind == "retrain" and (repository := service.repository(job.repository_id)):
        with service.database.write() as session:
            report_retrain(session, repository, "The retrain failed, and the last model stays in use.")


def _tend_issue(service: Service, repository: Repository, number: int, before_write: Callable[[], None]) -> None:
    """All writing on one issue happens in this one job, so no two workers ever write there at once."""
    visit = begin_visit(service, repository, service.remote(repository, before_write))
    with service.database.read() as session:
        answer = answers.find(session, repository.id, number)
    try:
        if answer and answer.in_doubt and service.has_credentials:
            look_for_comment(visit, answer)  # commands need to know what is listed
        run_orders(visit, number)
        answer_issue(visit, number)
        if visit.may_explain:
            acknowledge_orders(visit, number)
    except (Gone, Moved):
        with service.database.write() as session:
            intake.delete_issue(session, repository, number)


def _sync(service: Service, repository: Repository) -> None:
    if not service.has_credentials:
        return

    def leave_room_for_triage(*_: object) -> None:
        left = service.github.requests_left
        if left is not None and left < REQUESTS_KEPT_FOR_TRIAGE:
            raise NotNow(STAND_BACK_FOR)

    repository = locate(service, repository.name)
    sync(service, repository, leave_room_for_triage)
    if repository.model_id is None:
        with service.database.write() as session:
            jobs.add(session, "retrain", repository)


def _retrain(service: Service, repository: Repository) -> None:
    is_first, note = repository.model_id is None, ""
    if repository.github_id and service.has_credentials:
        try:
            sync(service, repository)
        except GitHubError as error:
            if is_first:
                raise
            note = f" The sync before it failed ({type(error).__name__}), so it may lack the newest issues."
    report = train_in_child(service, repository)
    with service.database.write() as session:
        report_retrain(session, repository, report + note)
        # Issues filed during the first sync were compared with only part of the tracker.
        for answer in answers.since(session, repository.id, now() - MAX_AGE) if is_first else ():
            jobs.add(session, "issue", repository, answer.number)
