"""A repository's discussions, which only GraphQL has. Whatever keeps seenit from them is raised as `NoDiscussions`."""

from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any, NamedTuple

from bot.github import discussion_json as queries
from bot.github.discussion_json import Node, comment_in, discussion_in
from bot.github.errors import (
    DiscussionsOff,
    Forbidden,
    GitHubError,
    NoDiscussions,
    NotFound,
    RateLimited,
    Rejected,
    Unavailable,
)
from bot.github.requester import UNSTATED_LIMIT_WAIT, one_line
from training_data.records import GHOST, Comment, Issue

MOST_AT_ONCE = 25

_REFUSALS = frozenset({"FORBIDDEN", "INSUFFICIENT_SCOPES"})
_UNKNOWN_TO_THE_SERVER = frozenset({"undefinedField", "undefinedType", "argumentLiteralsIncompatible"})
_REST_REACTIONS = {"THUMBS_UP": "+1", "THUMBS_DOWN": "-1"}

Send = Callable[[str, dict[str, object]], Any]  # takes a query and its variables; gives GitHub's whole answer


class Category(NamedTuple):
    name: str
    slug: str


class DiscussionPage(NamedTuple):
    items: list[Issue]
    next_after: str | None  # None on the last page
    points_left: int | None  # of this hour's GraphQL allowance


class Discussions:
    """A discussion is always read whole: its replies are among its comments, and so are seenit's own."""

    def __init__(self, name: Callable[[], str], send: Send, as_read: Callable[[Issue], Issue]) -> None:
        self._name, self._send, self._as_read = name, send, as_read
        self._node_ids: dict[int, dict[int | None, str]] = {}  # by number, and by comment. Writes need them

    def categories(self) -> list[Category]:
        nodes = _nodes(self._repository(queries.CATEGORIES)["repository"]["discussionCategories"])
        return [Category(node["name"], node["slug"]) for node in nodes]

    def are_readable(self) -> bool:
        with suppress(NoDiscussions):
            return bool(self.categories())
        return False

    def latest(self, count: int, after: str | None, since: datetime | None) -> DiscussionPage:
        """One page of those that were updated at or after `since`, latest update first."""
        data = self._repository(queries.LATEST, count=count, after=after)
        connection = data["repository"]["discussions"]
        nodes = _nodes(connection)
        wanted = [node for node in nodes if since is None or datetime.fromisoformat(node["updatedAt"]) >= since]
        goes_on = connection["pageInfo"]["hasNextPage"] and len(wanted) == len(nodes)
        points_left = (data.get("rateLimit") or {}).get("remaining")
        found = [self._whole(node, {}) for node in wanted]
        return DiscussionPage(found, connection["pageInfo"]["endCursor"] if goes_on else None, points_left)

    def numbered(self, numbers: Collection[int]) -> list[Issue]:
        """Up to `MOST_AT_ONCE`. One that is left out is not, or is no longer, a discussion of this repository."""
        fields = " ".join(f"d{number:d}: discussion(number: {number:d}) {{ ...discussion }}" for number in numbers)
        repository = self._repository(queries.NUMBERED % fields)["repository"]
        nodes = {number: node for number in numbers if (node := repository.get(f"d{number}"))}
        self._node_ids = {number: {} for number in nodes}
        return [self._whole(node, self._node_ids[number]) for number, node in nodes.items()]

    def was_made_from(self, issue_number: int) -> bool:
        """Whether that issue was converted into a discussion. Only its timeline tells."""
        with suppress(NoDiscussions):
            repository = self._read(queries.CONVERSION, **self._where(), number=issue_number).get("repository") or {}
            return bool(_nodes((repository.get("issue") or {}).get("timelineItems")))
        return False

    def node_id(self, number: int, comment_id: int | None) -> str:
        """Of that comment or, with none, of the discussion."""
        if comment_id not in self._node_ids.get(number, ()):
            self.numbered([number])
        if found := self._node_ids.get(number, {}).get(comment_id):
            return found
        raise NotFound(f"GitHub does not show discussion #{number}, or that comment in it")

    def reactions(self, node_id: str) -> list[tuple[str, str]]:
        """(login, content), as the REST API spells them."""
        return [
            ((node["user"] or {}).get("login", GHOST), _REST_REACTIONS.get(node["content"], node["content"].lower()))
            for node in self._further(queries.REACTIONS, node_id, None)
        ]

    def add_comment(self, node_id: str, body: str) -> Comment:
        return comment_in(self._write(queries.ADD_COMMENT, id=node_id, body=body)["comment"], self._name())

    def edit_comment(self, node_id: str, body: str) -> None:
        self._write(queries.EDIT_COMMENT, id=node_id, body=body)

    def delete_comment(self, node_id: str) -> None:
        self._write(queries.DELETE_COMMENT, id=node_id)

    def react(self, node_id: str, content: str) -> None:
        name = next((name for name, rest in _REST_REACTIONS.items() if rest == content), content.upper())
        self._write(queries.REACT, id=node_id, content=name)

    def _whole(self, node: Node, node_ids: dict[int | None, str]) -> Issue:
        comments, node_ids[None] = [], node["id"]
        for top in self._all(node["comments"], queries.MORE_COMMENTS, node["id"]):
            for each in (top, *self._all(top["replies"], queries.MORE_REPLIES, top["id"])):
                if not each["deletedAt"]:  # a deleted comment leaves a blank above its replies
                    comments.append(comment_in(each, self._name(), None if each is top else top["databaseId"]))
                    node_ids[comments[-1].id] = each["id"]
        return self._as_read(discussion_in(node, comments, self._name()))

    def _all(self, first_page: Node, query: str, node_id: str) -> Iterator[Node]:
        yield from _nodes(first_page)
        if first_page["pageInfo"]["hasNextPage"]:
            yield from self._further(query, node_id, first_page["pageInfo"]["endCursor"])

    def _further(self, query: str, node_id: str, after: str | None) -> Iterator[Node]:
        while node := self._read(query, id=node_id, after=after).get("node"):
            yield from _nodes(node["items"])
            if not node["items"]["pageInfo"]["hasNextPage"]:
                return
            after = node["items"]["pageInfo"]["endCursor"]

    def _repository(self, query: str, **variables: object) -> Node:
        data = self._read(query, **self._where(), **variables)
        if not data.get("repository"):
            raise self._refusal()
        if not data["repository"]["hasDiscussionsEnabled"]:
            raise DiscussionsOff(f"{self._name()} has Discussions switched off")
        if not _nodes(data["repository"]["discussionCategories"]):
            raise self._refusal()
        return data

    def _read(self, query: str, **variables: object) -> Node:
        """What is not found is null."""
        try:
            answer = self._send(query, variables)
        except NotFound:
            raise NoDiscussions("This GitHub server has no GraphQL API, which discussions need") from None
        except Forbidden:
            raise self._refusal() from None
        for error in _errors_in(answer):
            if not isinstance(error, NotFound):
                raise self._refusal() if isinstance(error, Forbidden) else error
        return answer.get("data") or {}

    def _write(self, mutation: str, **variables: object) -> Any:
        answer = self._send(mutation, variables)
        for error in _errors_in(answer):
            if isinstance(error, Forbidden):
                raise Forbidden(f"seenit may not write in that discussion ({error})")
            raise error
        if not (result := next(iter((answer.get("data") or {}).values()), None)):
            raise Unavailable("GitHub's GraphQL API did not say whether it wrote")
        return result

    def _where(self) -> dict[str, str]:
        owner, _, name = self._name().partition("/")
        return {"owner": owner, "name": name}

    def _refusal(self) -> NoDiscussions:
        return NoDiscussions(f"seenit may not read the discussions of {self._name()}, for want of Discussions: read")


def _nodes(connection: Node | None) -> list[Node]:
    return [node for node in (connection or {}).get("nodes") or () if node]


def _errors_in(answer: Node) -> Iterator[GitHubError]:
    """GraphQL reports them with the status 200."""
    for error in answer.get("errors") or ():
        kind = str(error.get("type") or (error.get("extensions") or {}).get("code"))
        message = one_line(error.get("message", ""))
        if kind.startswith("RATE_LIMIT") or "too quickly" in message:
            yield RateLimited(datetime.now(UTC) + UNSTATED_LIMIT_WAIT)
        elif kind in _REFUSALS:
            yield Forbidden(message)
        elif kind in _UNKNOWN_TO_THE_SERVER:
            yield NoDiscussions(f"This GitHub server is too old for seenit to read its discussions ({message})")
        else:
            lasting = {"NOT_FOUND": NotFound, "UNPROCESSABLE": Rejected, "INVALID_CURSOR_ARGUMENTS": Rejected}
            yield lasting.get(kind, Unavailable)(f"GitHub's GraphQL API failed: {message}")
