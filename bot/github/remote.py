"""One repository on GitHub, in seenit's own records."""

import base64
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from datetime import datetime
from typing import Any
from urllib.parse import quote

from bot.github import graphql
from bot.github.errors import Forbidden, Gone, IsPullRequest, NotFound, Unsupported
from bot.github.paging import Item, Page, linked_pages, newest_first, oldest_update_first
from bot.github.requester import Query, Response
from bot.github.roles import Role, parse_role
from bot.github.routes import RepositoryInfo, Routes
from training_data.github_json import is_pull_request, parse_comment, parse_issue
from training_data.records import GHOST, Comment, Issue

SETTINGS_PATH = ".github/seenit.yml"


class Remote:
    def __init__(self, routes: Routes, before_write: Callable[[], None]) -> None:
        self._routes = routes
        self._before_write = before_write

    @property
    def has_credentials(self) -> bool:
        return not self._routes.session.credentials.is_anonymous

    def info(self) -> RepositoryInfo:
        return self._routes.locate()

    def issue_pages(self, since: datetime | None) -> Iterator[Page[Issue]]:
        """Issues updated at or after `since`, oldest update first. One that changes meanwhile comes again."""
        return map(_issue_page, oldest_update_first(self._list_issues, since))

    def comment_pages(self, since: datetime | None) -> Iterator[Page[tuple[int, Comment]]]:
        """Like `issue_pages`, with each comment's issue number. Leaves out pull requests'."""
        return map(_comment_page, oldest_update_first(self._list_comments, since))

    def newest_issue_pages(self, page: int = 1) -> Iterator[Page[Issue]]:
        """Most recently filed first, a page for each request. Ends early where GitHub caps the list."""
        return map(_issue_page, newest_first(self._list_issues, page))

    def newest_comment_pages(self, page: int = 1) -> Iterator[Page[tuple[int, Comment]]]:
        return map(_comment_page, newest_first(self._list_comments, page))

    def issue(self, number: int) -> Issue:
        """The issue without its comments."""
        data = self._get(f"/issues/{number}")
        if is_pull_request(data):
            raise IsPullRequest(f"#{number} is a pull request")
        return parse_issue(data)

    def comments(self, number: int) -> list[Comment]:
        """The whole thread, seenit's own comments included."""
        return [_comment(item) for item in self._get_all(f"/issues/{number}/comments")]

    def comment(self, comment_id: int) -> Comment | None:
        try:
            return _comment(self._get(f"/issues/comments/{comment_id}"))
        except (NotFound, Gone):
            return None

    def is_mine(self, comment: Comment) -> bool:
        """Anyone can paste the marker, so the author must be right too."""
        return comment.is_own and self._routes.session.is_author_of(comment)

    def reactions(self, comment_id: int) -> list[tuple[str, str]]:
        """(login, content) of each reaction to a comment."""
        try:
            items = self._get_all(f"/issues/comments/{comment_id}/reactions")
        except NotFound:
            return []
        return [((item.get("user") or {}).get("login", GHOST), item["content"]) for item in items]

    def role(self, login: str) -> Role:
        try:
            return parse_role(self._get(f"/collaborators/{quote(login, safe='')}/permission"))
        except NotFound:  # no such account
            return Role.NONE

    def settings_file(self) -> str | None:
        try:
            file = self._get(f"/contents/{SETTINGS_PATH}")
        except NotFound:
            return None
        if not isinstance(file, dict) or file.get("encoding") != "base64":
            raise Forbidden(f"GitHub won't send {SETTINGS_PATH}: it must be a plain file under 1 MB")
        return base64.b64decode(file["content"]).decode(errors="replace")

    def duplicate_originals(self, numbers: Iterable[int]) -> dict[int, int]:
        """For those closed as a duplicate of an issue in this repository, that issue's number."""
        return graphql.duplicate_originals(self._routes, numbers)

    def hidden_comments(self, number: int) -> set[int]:
        return graphql.hidden_comments(self._routes, number)

    def create_comment(self, number: int, body: str) -> Comment:
        return _comment(self._write("POST", f"/issues/{number}/comments", body=body))

    def edit_comment(self, comment_id: int, body: str) -> None:
        self._write("PATCH", f"/issues/comments/{comment_id}", body=body)

    def delete_comment(self, comment_id: int) -> None:
        with suppress(NotFound, Gone):
            self._write("DELETE", f"/issues/comments/{comment_id}")

    def react(self, comment_id: int, content: str) -> None:
        with suppress(NotFound):  # the comment is gone, or the server has no reactions
            self._write("POST", f"/issues/comments/{comment_id}/reactions", content=content)

    def add_label(self, number: int, name: str) -> None:
        self._write("POST", f"/issues/{number}/labels", labels=[name])

    def remove_label(self, number: int, name: str) -> None:
        with suppress(NotFound):
            self._write("DELETE", f"/issues/{number}/labels/{quote(name, safe='')}")

    def close_as_duplicate(self, number: int, original_id: int) -> None:
        """`original_id` is GitHub's id, not the number. GitHub ignores the reason if the issue is closed already."""
        self._write(
            "PATCH", f"/issues/{number}", state="closed", state_reason="duplicate", duplicate_issue_id=original_id
        )

    def reopen(self, number: int) -> None:
        self._write("PATCH", f"/issues/{number}", state="open", state_reason="reopened")

    def _get(self, route: str) -> Any:
        return self._routes.call("GET", route).data

    def _get_all(self, route: str) -> list[Item]:
        pages = linked_pages(lambda query: self._routes.call("GET", route, query))
        return [item for page in pages for item in page.data]

    def _write(self, method: str, route: str, **fields: object) -> Any:
        self._before_write()
        return self._routes.call(method, route, body=fields or None).data

    def _list_issues(self, query: Query) -> Response:
        return self._routes.call("GET", "/issues", {"state": "all", **query})

    def _list_comments(self, query: Query) -> Response:
        try:
            return self._routes.call("GET", "/issues/comments", query)
        except NotFound as error:
            raise Unsupported(f"GitHub does not list all the comments of {self._routes.name}") from error


def _issue_page(page: Page[Item]) -> Page[Issue]:
    return Page([parse_issue(item) for item in page.items if not is_pull_request(item)], page.resume_from)


def _comment_page(page: Page[Item]) -> Page[tuple[int, Comment]]:
    comments = []
    for item in page.items:
        *_, kind, number = _thread_url(item).split("/")
        if kind != "pull":
            comments.append((int(number), _comment(item)))
    return Page(comments, page.resume_from)


def _comment(item: Item) -> Comment:
    return parse_comment(item, _thread_url(item))


def _thread_url(comment: Item) -> str:
    return str(comment["html_url"]).partition("#")[0]
