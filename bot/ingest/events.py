"""What each webhook means for the store. Nothing here writes to GitHub, and all of it is safe to repeat."""

from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime
from typing import Any

from pydantic import BaseModel, Field, ValidationError
from sqlalchemy.orm import Session

from bot.answering.wording import read_marker
from bot.commands.running import take_orders
from bot.github import NotFound
from bot.ingest import threads as intake
from bot.service import Service
from bot.store import answers, jobs, repositories
from bot.store.tables import Repository
from training_data.github_json import MAX_ID, RecordError, is_pull_request, parse_comment, parse_issue
from training_data.records import Comment, Issue

Payload = Mapping[str, Any]

EVENTS = frozenset({"issues", "issue_comment", "installation", "installation_repositories", "repository", "ping"})


class PayloadError(ValueError):
    pass


class _Repository(BaseModel):
    id: int | None = Field(None, ge=0, le=MAX_ID)
    full_name: str = Field(pattern=r"^[\w.-]+/[\w.-]+$", max_length=300)


class _Installation(BaseModel):
    id: int = Field(ge=0, le=MAX_ID)


class _Sender(BaseModel):
    login: str = Field(pattern=r"^[^\x00]+$")


class _Event(BaseModel):
    action: str = ""
    repository: _Repository | None = None
    installation: _Installation | None = None
    sender: _Sender | None = None
    issue: dict[str, Any] | None = None
    comment: dict[str, Any] | None = None
    changes: dict[str, Any] | None = None
    repositories: list[_Repository] | None = None
    repositories_added: list[_Repository] = []
    repositories_removed: list[_Repository] = []

    @property
    def installation_id(self) -> int | None:
        return self.installation.id if self.installation else None


def check(name: str, payload: Payload) -> None:
    """Raises PayloadError if the event lacks what its kind needs."""
    _parse(name, payload)


def handle(service: Service, name: str, payload: Payload, delivery: str | None, received_at: datetime) -> None:
    event, issue, comment = _parse(name, payload)
    if name.startswith("installation"):
        _installation_changed(service, name, event, received_at)
    elif event.repository is None:
        return
    elif name == "repository":
        _repository_changed(service, event.repository, event.action)
    else:
        with service.database.write() as session:
            repository = _switch_on(session, event.repository, event.installation_id, received_at)
        _follow_rename(service, repository, event.repository.full_name)
        if issue and comment:
            _comment_changed(service, repository, event, issue, comment, delivery)
        elif issue:
            _issue_changed(service, repository, event.action, issue, delivery)


def _parse(name: str, payload: Payload) -> tuple[_Event, Issue | None, Comment | None]:
    try:
        event = _Event.model_validate(payload)
        if name not in ("issues", "issue_comment"):
            return event, None, None
        if not (event.issue and event.repository and (event.comment or name == "issues")):
            raise PayloadError(f"this {name} event lacks its repository, issue or comment")
        if is_pull_request(event.issue):
            return event, None, None
        issue = parse_issue(event.issue)
        return event, issue, parse_comment(event.comment, issue.url) if event.comment and name != "issues" else None
    except ValidationError as error:
        first = error.errors()[0]
        raise PayloadError(f"{'.'.join(map(str, first['loc']))}: {first['msg']}") from None
    except RecordError as error:
        raise PayloadError(str(error)) from None


def _switch_on(session: Session, named: _Repository, installation_id: int | None, at: datetime) -> Repository:
    repository = repositories.ensure(session, named.full_name, named.id, installation_id)
    if repository.switched_on_at is None:
        repositories.change(session, repository, switched_on_at=at)
        if repository.synced_at is None:
            jobs.add(session, "sync", repository)
    return repository


def _follow_rename(service: Service, repository: Repository, name: str) -> None:
    """A late event carries the old name, so GitHub is asked which is right."""
    if name.lower() != repository.name_key:
        with suppress(NotFound):
            name = service.remote(repository).info().name if service.has_credentials else name
        with service.database.write() as session:
            repositories.rename(session, repository, name)


def _repository_changed(service: Service, named: _Repository, action: str) -> None:
    with service.database.write() as session:
        repository = repositories.by_github_id(session, named.id) if named.id else None
        if repository and action == "deleted":
            repositories.forget(session, repository)
        elif repository and action in ("renamed", "transferred"):
            repositories.rename(session, repository, named.full_name)


def _installation_changed(service: Service, name: str, event: _Event, at: datetime) -> None:
    is_new = name == "installation" and event.action in ("created", "unsuspend")
    removed = {named.id for named in event.repositories_removed}
    with service.database.write() as session:
        for named in (event.repositories or ()) if is_new else event.repositories_added:
            jobs.add(session, "retrain", _switch_on(session, named, event.installation_id, at))
        for repository in repositories.everyone(session):
            # A late event about an old installation must not undo a new one.
            is_theirs = repository.installation_id == event.installation_id is not None
            if is_theirs and (event.action == "deleted" or repository.github_id in removed):
                repositories.forget(session, repository)


def _issue_changed(service: Service, repository: Repository, action: str, issue: Issue, delivery: str | None) -> None:
    with service.database.write() as session:
        if action in ("deleted", "transferred"):
            intake.delete_issue(session, repository, issue.number)
            return
        intake.store(session, repository, [issue])
        if action == "opened":
            answers.welcome(session, repository.id, issue.number)
        if action in ("opened", "edited") and answers.find(session, repository.id, issue.number):
            jobs.add(session, "issue", repository, issue.number, delivery)
    if issue.state_reason == "duplicate" and service.has_credentials:
        named = intake.with_originals([issue], service.remote(repository))
        with service.database.write() as session:
            intake.store(session, repository, named)


def _comment_changed(
    service: Service, repository: Repository, event: _Event, issue: Issue, comment: Comment, delivery: str | None
) -> None:
    was_ours = event.action == "deleted" and read_marker(comment.body) and service.remote(repository).is_mine(comment)
    with service.database.write() as session:
        intake.store(session, repository, [issue], [] if event.action == "deleted" else [(issue.number, comment)])
        if was_ours:
            answer = answers.ensure(session, repository.id, issue.number)
            if comment.id != answer.removed_id and answer.comment_id in (None, comment.id):
                answers.dismiss(session, answer, answers.DELETED)
        elif event.action == "deleted":
            intake.delete_comment(session, repository, issue.number, comment)
        elif event.action == "created":
            take_orders(session, repository, issue.number, comment, delivery=delivery)
        elif event.action == "edited" and isinstance(change := (event.changes or {}).get("body"), dict):
            # Whoever edits a comment gives its new commands, whoever wrote it.
            editor, before = event.sender.login if event.sender else comment.author, str(change.get("from") or "")
            take_orders(session, repository, issue.number, comment, editor=editor, before=before, delivery=delivery)
