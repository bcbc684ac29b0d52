"""The parts of a webhook's payload that seenit reads."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any

from pydantic import AliasPath, BaseModel, Field, ValidationError

from training_data.github_json import MAX_ID, RecordError, is_pull_request, parse_comment, parse_issue
from training_data.records import Comment, Issue


class PayloadError(ValueError):
    pass


class NamedRepository(BaseModel):
    id: int | None = Field(None, ge=0, le=MAX_ID)
    full_name: str = Field(pattern=r"^[\w.-]+/[\w.-]+$", max_length=300)


class Event(BaseModel):
    action: str = ""
    repository: NamedRepository | None = None
    installation_id: int | None = Field(None, ge=0, le=MAX_ID, validation_alias=AliasPath("installation", "id"))
    sender: str | None = Field(None, pattern=r"^[^\x00]+$", validation_alias=AliasPath("sender", "login"))
    label: str | None = Field(None, validation_alias=AliasPath("label", "name"))  # the one that was added or removed
    issue_json: dict[str, Any] | None = Field(None, alias="issue")
    comment_json: dict[str, Any] | None = Field(None, alias="comment")
    changes: dict[str, Any] | None = None
    repositories: list[NamedRepository] | None = None
    repositories_added: list[NamedRepository] = []
    repositories_removed: list[NamedRepository] = []

    @property
    def is_pull_request(self) -> bool:
        return is_pull_request(self.issue_json or {})

    @cached_property
    def issue(self) -> Issue:
        issue = parse_issue(self.issue_json or {})
        return replace(issue, closed_by=self.sender) if self.action == "closed" and not issue.closed_by else issue

    @cached_property
    def comment(self) -> Comment:
        return parse_comment(self.comment_json or {}, self.issue.url)


def parse_event(name: str, payload: Mapping[str, Any]) -> Event:
    """Raises PayloadError if the event lacks what its kind needs."""
    try:
        event = Event.model_validate(payload)
        if name in ("issues", "issue_comment"):
            if not (event.issue_json and event.repository and (event.comment_json or name == "issues")):
                raise PayloadError(f"this {name} event lacks its repository, issue or comment")
            if not event.is_pull_request:
                _ = event.issue if name == "issues" else event.comment
    except ValidationError as error:
        first = error.errors()[0]
        raise PayloadError(f"{'.'.join(map(str, first['loc']))}: {first['msg']}") from None
    except RecordError as error:
        raise PayloadError(str(error)) from None
    return event
