"""A GitHub whose posts arrive with their secrets masked, for a store that strangers can read."""

import hashlib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Any

import models.secrets
from bot.github.client import GitHub
from bot.github.paging import Page
from bot.github.remote import Remote
from bot.ingest.marker import read_marker, without_marker
from bot.ingest.payloads import Event
from models.secrets import mask_secrets
from training_data.records import Comment, Issue

_CommentPages = Iterator[Page[tuple[int, Comment]]]


def masking_version() -> str:
    """Changes with the rules, since text that older rules masked may still hold a secret."""
    rules = sorted(Path(models.secrets.__file__).parent.glob("*.py"))
    return hashlib.sha256(b"".join(file.read_bytes() for file in rules)).hexdigest()


class Masker:
    def __init__(self) -> None:
        self._digests: dict[str, str] = {}  # from a report's digest as written to its digest when masked

    def issue(self, issue: Issue) -> Issue:
        masked = replace(issue, title=mask_secrets(issue.title), body=mask_secrets(issue.body))
        self._digests[issue.text_digest] = masked.text_digest
        return masked

    def comment(self, comment: Comment) -> Comment:
        """A marker that was made from the unmasked report must not make that report look edited."""
        if marker := read_marker(comment.body):
            marker = marker._replace(text_digest=self._digests.get(marker.text_digest, marker.text_digest))
            return replace(comment, body=f"{marker}{mask_secrets(without_marker(comment.body))}")
        return replace(comment, body=mask_secrets(comment.body))

    def event(self, event: Event) -> None:
        event.issue = self.issue(event.issue)
        if event.comment_json:
            event.comment = self.comment(event.comment)
        change: Any = (event.changes or {}).get("body")
        if isinstance(change, Mapping):
            event.changes = {"body": {"from": mask_secrets(str(change.get("from") or ""))}}


class MaskedGitHub(GitHub):
    def __init__(self, plain: GitHub, masker: Masker) -> None:
        self._identity, self._masker = plain._identity, masker

    def repository(
        self,
        name: str,
        github_id: int | None = None,
        installation_id: int | None = None,
        before_write: Callable[[], None] = lambda: None,
    ) -> Remote:
        remote = _MaskedRemote(self._identity, name, github_id, installation_id, before_write)
        remote.masker = self._masker
        return remote


class _MaskedRemote(Remote):
    masker: Masker

    def issue_pages(self, since: datetime | None) -> Iterator[Page[Issue]]:
        return self._masked_issues(super().issue_pages(since))

    def newest_issue_pages(self) -> Iterator[Page[Issue]]:
        return self._masked_issues(super().newest_issue_pages())

    def comment_pages(self, since: datetime | None) -> _CommentPages:
        return self._masked_comments(super().comment_pages(since))

    def newest_comment_pages(self) -> _CommentPages:
        return self._masked_comments(super().newest_comment_pages())

    def latest_comment_pages(self, since: datetime | None) -> _CommentPages:
        return self._masked_comments(super().latest_comment_pages(since))

    def issue(self, number: int) -> Issue:
        return self.masker.issue(super().issue(number))

    def comments(self, number: int) -> list[Comment]:
        return list(map(self.masker.comment, super().comments(number)))

    def _as_read(self, discussion: Issue) -> Issue:
        return replace(self.masker.issue(discussion), comments=tuple(map(self.masker.comment, discussion.comments)))

    def _masked_issues(self, pages: Iterator[Page[Issue]]) -> Iterator[Page[Issue]]:
        return (Page(list(map(self.masker.issue, page.items)), page.resume_from) for page in pages)

    def _masked_comments(self, pages: _CommentPages) -> _CommentPages:
        for page in pages:
            yield Page([(number, self.masker.comment(comment)) for number, comment in page.items], page.resume_from)
