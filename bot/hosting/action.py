"""One run of the GitHub Action. Its database comes from a cache that may be old or missing."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from bot.answering.alerts import update_alerts
from bot.answering.reactions import poll_reactions
from bot.clock import now
from bot.commands.running import RETRAIN_FAILED, report_retrain
from bot.errors import UserError
from bot.github.errors import GitHubError
from bot.hosting.action_budget import Budget
from bot.hosting.action_cache import guests_of, is_cache, open_cache, prepare_for_saving
from bot.hosting.action_jobs import edit_comments, finish_job, replay_other_issues, run_once
from bot.hosting.action_log import summary, warning
from bot.hosting.action_patience import Patience
from bot.hosting.action_reading import (
    catch_up,
    look_for_deletions,
    read_cited_discussions,
    read_thread,
    read_what_the_comment_names,
)
from bot.hosting.action_siblings import catch_up_with_siblings
from bot.ingest import attachments, events
from bot.ingest.mirror import Mirror
from bot.ingest.payloads import THREAD_EVENTS, Event, parse_event
from bot.learning.retraining import describe, train_and_store
from bot.service import Service
from bot.store import answers, given_commands, issues, jobs
from bot.store.answer_states import State
from bot.store.tables import Repository


def run_action(service: Service, name: str, payload: Mapping[str, Any], repository_name: str) -> str:
    """Returns what it did, for the run's log."""
    event = parse_event(name, payload) if name in THREAD_EVENTS else None
    if event and event.is_pull_request:
        return "Nothing to do: this is a pull request."
    started, patience = now(), Patience()
    repository = patience.insist(open_cache, service, repository_name, event)
    mirror, budget = service.mirror(repository), Budget(service.github.requests_left, event is not None)
    if event is None:
        return _scheduled_run(service, mirror, budget, patience)
    number = event.issue.number
    if event.action == "labeled":
        patience.insist(mirror.refresh_settings)
        if not events.adds_a_wanted_label(event, repository):
            return "Nothing to do: this label is not one of only_labels."
    delivery = events.Delivery(None, now(), service.database, service.mirror, service.github)
    patience.insist(_take_event, mirror, name, event, delivery)
    if event.issue.is_discussion and (reason := _reason_to_leave(mirror, event)):
        return f"Nothing to do: {reason}."
    catch_up(mirror, budget, patience, may_start_history=False)
    patience.insist(read_cited_discussions, mirror, number)
    if is_behind := bool(patience.failures):
        patience.insist(read_what_the_comment_names, mirror, number)
    catch_up_with_siblings(mirror, service.siblings(repository), budget, patience, is_scheduled=False)
    attachments.read_for_issue(mirror, number)  # before the next step, since its error may call for a comment
    attachments.read_earlier(mirror, attachments.BEFORE_AN_EVENT)
    # A new issue has a deleted comment only if its run is late or repeated, so its answer need not wait to be sure.
    if event.action == "opened":
        patience.attempt(_heed_deletion, mirror, number)
    else:
        patience.insist(_heed_deletion, mirror, number)
    replay_other_issues(service, repository, number, budget, patience)
    with suppress(GitHubError):  # the issue's own job reports what is wrong
        changed = service.database.query(issues.changed_since, repository.id, repository.followed_revision)
        update_alerts(service.context(repository, lambda: None), changed)
    finish_job(service, jobs.key_of("issue", repository, number))
    _retrain_if_asked(service, repository, number)
    if not is_behind:
        edit_comments(service, repository, budget, patience, since=started)  # those that quote what has just changed
    elif _is_unanswered(mirror, number):
        raise UserError(f"{patience.failures[0]}. seenit may have missed a match for #{number}: re-run this job")
    warnings = (warning(f"seenit went on without something: {failure}") for failure in patience.failures)
    comment_id = (payload.get("comment") or {}).get("id")
    return "\n".join([*warnings, *summary(service, repository, number, comment_id)])


def _scheduled_run(service: Service, mirror: Mirror, budget: Budget, patience: Patience) -> str:
    repository, trained, trained_guests = mirror.repository, None, []
    try:
        catch_up(mirror, budget, patience, may_start_history=True)
        patience.attempt(read_cited_discussions, mirror)
        is_behind = bool(patience.failures)
        catch_up_with_siblings(mirror, service.siblings(repository), budget, patience, is_scheduled=True)
        if is_cache(service):
            look_for_deletions(mirror, budget, patience)
        attachments.read_earlier(mirror)
        replay_other_issues(service, repository, None, budget, patience)
        patience.attempt(poll_reactions, mirror)
        trained = train_and_store(service.database, repository.id)
        for guest in guests_of(service, repository):
            trained_guests.append(train_and_store(service.database, guest.id))
        if not is_behind:  # or a comment would lose the matches and quotes that are not stored yet
            patience.attempt(run_once, service, service.database.commit(jobs.add, "follow", repository))
            edit_comments(service, repository, budget, patience, since=None)
    finally:
        if is_cache(service):
            prepare_for_saving(service, repository.id, [trained, *trained_guests])
    if patience.failures:
        raise UserError(f"{patience.failures[0]}. What was fetched is kept, and the next run carries on from there")
    return describe(trained)


def _take_event(mirror: Mirror, name: str, event: Event, delivery: events.Delivery) -> None:
    """Call this before the sync, which would mistake the event's commands for old ones and run them quietly."""
    repository, number = mirror.repository, event.issue.number
    if event.comment_json:
        mirror.database.commit(given_commands.drop_quiet, repository.id, event.comment.id)
    events.handle(name, event, delivery)
    has_gone = not event.comment_json and event.action in ("deleted", "transferred")
    if has_gone or (event.issue.is_discussion and not mirror.is_discussion(number)):
        return
    if event.action == "labeled":  # nothing remembers the run that saw it being filed
        mirror.database.commit(answers.welcome, repository.id, number)
    read_thread(mirror, number)
    with mirror.database.write() as session:
        if answer := answers.find(session, repository.id, number):
            answers.begin_write(session, answer)  # an earlier run may have written what this cache does not know
            jobs.add(session, "issue", repository, number)


def _reason_to_leave(mirror: Mirror, event: Event) -> str | None:
    """Most discussions are none of seenit's business, and a run for one should not spend the hour's requests."""
    number = event.issue.number
    if not mirror.is_discussion(number):
        mirror.refresh_settings()
        if mirror.repository.config.answers_in(event.issue) and event.action == "created":
            raise UserError("seenit may not read that discussion. Give the workflow `permissions: discussions: write`")
        return "seenit cannot read this discussion"
    job = mirror.database.query(jobs.find, jobs.key_of("issue", mirror.repository, number))
    return None if job and job.state == "pending" else "seenit has nothing to answer or carry out in this discussion"


def _heed_deletion(mirror: Mirror, number: int) -> None:
    """No cache knows of a comment that came and went since it was saved, but the issue's timeline does."""
    if mirror.is_discussion(number):  # it has no timeline
        return
    if _is_unanswered(mirror, number) and mirror.remote.had_my_comment_deleted(number):
        with mirror.database.write() as session:
            answers.lose_comment(session, answers.ensure(session, mirror.repository.id, number))


def _is_unanswered(mirror: Mirror, number: int) -> bool:
    """Whether seenit may start a comment there unasked."""
    answer = mirror.database.query(answers.find, mirror.repository.id, number)
    return bool(answer and answer.state == State.OPEN and not (answer.comment_id or answer.body))


def _retrain_if_asked(service: Service, repository: Repository, number: int) -> None:
    if not service.database.query(given_commands.find, repository.id, number=number, state="waiting"):
        return
    report = RETRAIN_FAILED
    try:
        result = describe(train_and_store(service.database, repository.id))
        report = f"{result} In the Action, only a scheduled or manual run keeps its model."
    finally:  # no later run would answer
        service.database.commit(report_retrain, repository, report)
        finish_job(service, jobs.key_of("issue", repository, number))
