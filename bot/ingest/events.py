"""What each webhook means for the store. Nothing here writes to GitHub, and all of it is safe to repeat."""

from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial
from typing import Any

from bot.github.client import GitHub
from bot.github.errors import NotFound
from bot.ingest import doubles, new_errors, threads
from bot.ingest.discussion_events import follow_discussion, read_discussion
from bot.ingest.installations import Installations
from bot.ingest.maintainers import heed_comments, learn_deciding_roles
from bot.ingest.marker import read_marker
from bot.ingest.mirror import Mirror
from bot.ingest.payloads import Event
from bot.store import Session, answers, departures, issues, jobs, repositories, siblings
from bot.store.database import Database
from bot.store.tables import Repository
from training_data.records import Issue


@dataclass(frozen=True, slots=True)
class Delivery:
    id: str | None
    received_at: datetime
    database: Database
    mirror_of: Callable[[Repository], Mirror]
    github: GitHub

    @property
    def installations(self) -> Installations:
        return Installations(self.database, self.github)


class _DepartedError(Exception):
    """The event's repository has left, and nothing of it may be stored."""


Handler = Callable[[Event, Delivery], None]

# By event, and then by action. None stands for every action that has no handler of its own.
HANDLERS: defaultdict[str, dict[str | None, Handler]] = defaultdict(dict)


def handles(name: str, *actions: str) -> Callable[[Handler], Handler]:
    def register(handler: Handler) -> Handler:
        HANDLERS[name].update(dict.fromkeys(actions or [None], handler))
        return handler

    return register


def handle(name: str, event: Event, delivery: Delivery) -> None:
    by_action = HANDLERS.get(name, {})
    with suppress(_DepartedError):
        if event.is_pull_request:
            _switch_on(event, delivery)
        elif handler := by_action.get(event.action) or by_action.get(None):
            handler(event, delivery)


@handles("issues")
def _issue_changed(event: Event, delivery: Delivery) -> None:
    mirror, number = _switch_on(event, delivery), event.issue.number
    with delivery.database.write() as session:
        issue = _with_later_labels(session, mirror.repository, event.issue) if event.action == "opened" else event.issue
        earlier = threads.save(session, mirror.repository, [issue]).earlier_reports
        if event.action == "opened":
            answers.welcome(session, mirror.repository.id, number)
        elif before := _report_before(event) or next(iter(earlier), None):
            new_errors.heed_edit(session, mirror.repository, before)
        is_news = event.action in ("opened", "edited") or adds_a_wanted_label(event, mirror.repository)
        if is_news and answers.find(session, mirror.repository.id, number):
            jobs.add(session, "issue", mirror.repository, number, delivery.id)
    if event.issue.state_reason == "duplicate" and mirror.remote.has_credentials:
        mirror.save(named := mirror.with_originals([event.issue]))
        learn_deciding_roles(mirror, named)


@handles("issues", "deleted", "transferred")
def _issue_went(event: Event, delivery: Delivery) -> None:
    _switch_on(event, delivery).delete_issue(event.issue.number)


@handles("issue_comment")
def _comment_written(event: Event, delivery: Delivery) -> None:
    mirror = _switch_on(event, delivery)
    note_commands = _noting_commands(mirror, event, delivery)
    with delivery.database.write() as session:
        threads.save(session, mirror.repository, [event.issue], [(event.issue.number, event.comment)])
        note_commands(session)
        _heed_new_error(session, mirror.repository, event)
    _heed_comment(mirror, event)


@handles("issue_comment", "deleted")
def _comment_deleted(event: Event, delivery: Delivery) -> None:
    mirror = _switch_on(event, delivery)
    mirror.save([event.issue])
    _forget_comment(mirror, event)


@handles("discussion")
def _discussion_changed(event: Event, delivery: Delivery) -> None:
    follow_discussion(_switch_on(event, delivery), event, delivery.id)


@handles("discussion", "deleted", "transferred")
def _discussion_went(event: Event, delivery: Delivery) -> None:
    delivery.database.commit(
        threads.delete_issue, _switch_on(event, delivery).repository, event.issue.number, "discussion"
    )


@handles("discussion_comment")
def _discussion_comment_written(event: Event, delivery: Delivery) -> None:
    mirror = _switch_on(event, delivery)
    if event.comment.author == event.issue.author and mirror.remote.has_credentials:
        mirror.refresh_settings()  # they say whether a new error matters, and the Action may have no copy
    if not read_discussion(mirror, event):
        return
    note_commands = _noting_commands(mirror, event, delivery)
    with delivery.database.write() as session:
        note_commands(session)
        _heed_new_error(session, mirror.repository, event)
    _heed_comment(mirror, event)


@handles("discussion_comment", "deleted")
def _discussion_comment_deleted(event: Event, delivery: Delivery) -> None:
    if (mirror := _switch_on(event, delivery)).is_discussion(event.issue.number):
        _forget_comment(mirror, event)


@handles("repository", "deleted", "renamed", "transferred", "privatized", "publicized")
def _repository_changed(event: Event, delivery: Delivery) -> None:
    named = event.repository
    with delivery.database.write() as session:
        if named and named.id and event.action == "deleted":
            departures.record(session, "repository", named.id, "deleted")
        if named and named.id and (repository := repositories.by_github_id(session, named.id)):
            if event.action == "deleted":
                repositories.forget(session, repository, "deleted")
            else:
                if event.action in ("renamed", "transferred"):
                    repositories.rename(session, repository, named.full_name)
                siblings.doubt(session, repository)
                if event.action in ("privatized", "publicized"):
                    siblings.suspend(session, repository, is_private_now=event.action == "privatized")


@handles("installation", "created", "unsuspend")
@handles("installation_repositories")
def _selection_changed(event: Event, delivery: Delivery) -> None:
    """Going from all repositories to some names none as removed, so an App goes by GitHub's list."""
    installations, installation_id, at = delivery.installations, event.installation_id, delivery.received_at
    if delivery.github.is_app and installation_id:
        installations.reconcile(installation_id, at)
    elif installation_id:
        installations.remove(installation_id, {named.id for named in event.repositories_removed if named.id})
    for named in event.repositories or event.repositories_added:
        if repository := installations.admit(named, installation_id, at, is_added=True):
            delivery.database.commit(jobs.add, "retrain", repository)


@handles("installation", "deleted")
def _uninstalled(event: Event, delivery: Delivery) -> None:
    if event.installation_id:
        delivery.installations.uninstall(event.installation_id)


@handles("ping")
def _pinged(event: Event, delivery: Delivery) -> None:
    if event.repository:
        _switch_on(event, delivery)


def adds_a_wanted_label(event: Event, repository: Repository) -> bool:
    """One of `only_labels`, which a labeller or a maintainer often adds just after the issue is filed."""
    added = [event.label] if event.label else event.issue.labels
    return event.action == "labeled" and any(label.casefold() in repository.config.only_labels for label in added)


def _noting_commands(mirror: Mirror, event: Event, delivery: Delivery) -> Callable[[Session], None]:
    """It may ask GitHub for the App's name, which must not happen inside a transaction."""
    about, before = (mirror.repository, event.issue.number, event.comment), _text_before(event, "body")
    app_name = mirror.remote.app_name if "@" in event.comment.body else None
    note_commands = partial(mirror.note_commands, delivery=delivery.id, app_name=app_name)

    def note(session: Session) -> None:
        if event.action == "created":
            note_commands(session, *about)
        elif event.action == "edited" and before is not None:
            # Whoever edits a comment gives its new commands, whoever wrote it.
            note_commands(session, *about, editor=event.sender, before=before)

    return note


def _heed_new_error(session: Session, repository: Repository, event: Event) -> None:
    before = _text_before(event, "body")
    if event.action == "created" or (event.action == "edited" and before is not None):
        new_errors.heed_comment(session, repository, event.issue.number, event.comment, before or "")


def _heed_comment(mirror: Mirror, event: Event) -> None:
    saved = [(event.issue.number, event.comment)]
    heed_comments(mirror, saved)
    doubles.notice(mirror, saved, replies_since=event.comment.created_at)


def _forget_comment(mirror: Mirror, event: Event) -> None:
    number, comment = event.issue.number, event.comment
    was_ours = read_marker(comment.body) and mirror.remote.is_mine(comment)
    with mirror.database.write() as session:
        if not was_ours:
            threads.delete_comment(session, mirror.repository, number, comment)
            return
        answer = answers.ensure(session, mirror.repository.id, number)
        if comment.id != answer.removed_id and answer.comment_id in (None, comment.id):
            answers.lose_comment(session, answer)


def _with_later_labels(session: Session, repository: Repository, filed: Issue) -> Issue:
    """A label's event may overtake the filing's, and within one second their times do not tell which is newer."""
    issues.lock(session, repository.id)
    stored = issues.threads(session, repository.id, [filed.number])
    return replace(filed, labels=stored[0].labels) if stored and stored[0].updated_at >= filed.updated_at else filed


def _report_before(event: Event) -> Issue | None:
    """As the event tells it, since the Action may have no earlier copy."""
    was: dict[str, Any] = {part: text for part in ("title", "body") if (text := _text_before(event, part)) is not None}
    return replace(event.issue, **was) if was else None


def _text_before(event: Event, part: str) -> str | None:
    """None if the edit left that part alone."""
    change = (event.changes or {}).get(part)
    return str(change.get("from") or "") if isinstance(change, dict) else None


def _switch_on(event: Event, delivery: Delivery) -> Mirror:
    """Any event from a repository shows that its maintainers want seenit there, unless it has left since."""
    assert event.repository
    name = event.repository.full_name
    repository = delivery.installations.admit(event.repository, event.installation_id, delivery.received_at)
    if repository is None:
        raise _DepartedError
    if name.lower() != repository.name_key:
        remote = delivery.mirror_of(repository).remote
        with suppress(NotFound):  # a late event carries the old name, so GitHub is asked which is right
            name = remote.info().name if remote.has_credentials else name
        delivery.database.commit(repositories.rename, repository, name)
    return delivery.mirror_of(repository)
