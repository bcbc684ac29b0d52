"""The parts of a webhook's payload that seenit reads."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any

from pydantic import AliasPath, BaseModel, Field, ValidationError

from training_data.github_json import MAX_ID, RecordError, is_pull_request, parse_comment, parse_issue
from training_data.records import Comment, Issue

_NO_NUL = r"^[^\x00]+$"
# The events about one thread, and the parts that each must have.
THREAD_EVENTS = {
    "issues": ("issue",),
    "issue_comment": ("issue", "comment"),
    "discussion": ("discussion",),
    "discussion_comment": ("discussion", "comment"),
}


class PayloadError(ValueError):
    pass


class NamedRepository(BaseModel):
    id: int | None = Field(None, ge=0, le=MAX_ID)
    full_name: str = Field(pattern=r"^[\w.-]+/[\w.-]+$", max_length=300)


class Event(BaseModel):
    action: str = ""
    repository: NamedRepository | None = None
    installation_id: int | None = Field(None, ge=0, le=MAX_ID, validation_alias=AliasPath("installation", "id"))
    sender: str | None = Field(None, pattern=_NO_NUL, validation_alias=AliasPath("sender", "login"))
    label: str | None = Field(None, validation_alias=AliasPath("label", "name"))  # the one that was added or removed
    issue_json: dict[str, Any] | None = Field(None, alias="issue")
    comment_json: dict[str, Any] | None = Field(None, alias="comment")
    discussion_json: dict[str, Any] | None = Field(None, alias="discussion")
    category: str | None = Field(None, pattern=_NO_NUL, validation_alias=AliasPath("discussion", "category", "name"))
    slug: str | None = Field(None, pattern=_NO_NUL, validation_alias=AliasPath("discussion", "category", "slug"))
    reply_to: int | None = Field(None, ge=0, le=MAX_ID, validation_alias=AliasPath("comment", "parent_id"))
    changes: dict[str, Any] | None = None
    repositories: list[NamedRepository] | None = None
    repositories_added: list[NamedRepository] = []
    repositories_removed: list[NamedRepository] = []

    @property
    def is_pull_request(self) -> bool:
        return is_pull_request(self.issue_json or {})

    @cached_property
    def issue(self) -> Issue:
        """Or the discussion, without its answer."""
        if self.discussion_json and not self.issue_json:
            state = "closed" if self.discussion_json.get("state") == "closed" else "open"  # it has others, as "locked"
            opening = parse_issue(self.discussion_json | {"state": state, "comments": None})
            return replace(opening, kind="discussion", category=self.category, category_slug=self.slug)
        issue = parse_issue(self.issue_json or {})
        return replace(issue, closed_by=self.sender) if self.action == "closed" and not issue.closed_by else issue

    @cached_property
    def comment(self) -> Comment:
        return replace(parse_comment(self.comment_json or {}, self.issue.url), reply_to=self.reply_to)


def parse_event(name: str, payload: Mapping[str, Any]) -> Event:
    """Raises PayloadError if the event lacks what its kind needs."""
    try:
        event = Event.model_validate(payload)
        if parts := THREAD_EVENTS.get(name):
            if not (event.repository and all(map(payload.get, parts))):
                raise PayloadError(f"this {name} event lacks its repository, {parts[0]} or comment")
            if not event.is_pull_request:
                _ = event.comment if "comment" in parts else event.issue
    except ValidationError as error:
        first = error.errors()[0]
        raise PayloadError(f"{'.'.join(map(str, first['loc']))}: {first['msg']}") from None
    except RecordError as error:
        raise PayloadError(str(error)) from None
    return event
