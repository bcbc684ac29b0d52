"""One repository on GitHub, in seenit's own records."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from datetime import datetime
from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple, TypeVar
from urllib.parse import quote

from github.IssueComment import IssueComment
from github.Repository import Repository

from bot.github import graphql
from bot.github.auth import Identity
from bot.github.discussions import Discussions
from bot.github.errors import Forbidden, Gone, IsPullRequest, IssuesOff, Moved, NotFound, Unsupported
from bot.github.file_hosts import FileHosts
from bot.github.paging import (
    ChangedItems,
    Item,
    Listing,
    Page,
    Query,
    latest_changes,
    linked_pages,
    newest_first,
    read_page,
)
from bot.github.requester import Redirected, StrictRequester
from bot.github.roles import Role, parse_role
from training_data.github_json import is_pull_request, parse_comment, parse_issue
from training_data.records import GHOST, Comment, Issue

SETTINGS_PATH = ".github/seenit.yml"
MOST_RELEASE_PAGES = 3
_FULL_NAME = re.compile(r"[\w-]+/(?!\.\.?$)[\w.-]+", re.ASCII)

T = TypeVar("T")
Pacer = Callable[[], None]


class RepositoryInfo(NamedTuple):
    id: int
    name: str
    installation_id: int | None
    private: bool | None = None  # None if GitHub did not say
    has_issues: bool = True


class Release(NamedTuple):
    published_at: datetime
    tag: str


class Remote:
    """Reaches the repository wherever a rename or a new installation has put it."""

    def __init__(
        self, identity: Identity, name: str, github_id: int | None, installation_id: int | None, before_write: Pacer
    ) -> None:
        self._identity, self._before_write = identity, before_write
        self._name, self._github_id, self._installation_id = name, github_id, installation_id

    @property
    def has_credentials(self) -> bool:
        return not self._identity.credentials.is_anonymous

    @property
    def app_name(self) -> str | None:
        """The App's login without its "[bot]". A token's owner may be a person, so a token has none."""
        return (self._identity.login or "").removesuffix("[bot]") if self._identity.credentials.is_app else None

    @cached_property
    def discussions(self) -> Discussions:
        return Discussions(lambda: self._name, self._send_graphql, self._as_read)

    @property
    def file_hosts(self) -> FileHosts:
        return FileHosts(self._identity.credentials.api_url)

    def info(self) -> RepositoryInfo:
        """Looks the repository up, and uses its present name from here on."""
        try:
            data = self._send(lambda requester: requester.look_up(self._path()))
        except NotFound:
            if self._github_id is None:
                raise
            data = None
        if data is None or self._github_id not in (None, data["id"]):
            data = self._send(lambda requester: requester.look_up(f"/repositories/{self._github_id}"))
        info = RepositoryInfo(
            data["id"], data["full_name"], self._installation(), data.get("private"), data.get("has_issues", True)
        )
        self._name, self._github_id = info.name, info.id
        return info

    def require_issues(self) -> None:
        """Raises if they are switched off, which GitHub otherwise reports much as it does a deletion."""
        if not self._send(lambda requester: requester.look_up(self._path())).get("has_issues", True):
            raise self._issues_off()

    def issue_pages(self, since: datetime | None) -> Iterator[Page[Issue]]:
        """Issues updated at or after `since`, oldest update first. One that changes meanwhile comes again."""
        return map(_issue_page, ChangedItems(self._list_issues, since))

    def comment_pages(self, since: datetime | None) -> Iterator[Page[tuple[int, Comment]]]:
        """Like `issue_pages`, with each comment's issue number. Leaves out pull requests'."""
        return map(_comment_page, ChangedItems(self._list_comments, since))

    def latest_comment_pages(self, since: datetime | None) -> Iterator[Page[tuple[int, Comment]]]:
        """The same comments from the other end. Raises `Rejected` if GitHub caps the list before `since`."""
        return map(_comment_page, latest_changes(self._list_comments, since))

    def newest_issue_pages(self) -> Iterator[Page[Issue]]:
        """Most recently filed first, a page for each request. Ends early where GitHub caps the list."""
        return map(_issue_page, newest_first(self._list_issues))

    def newest_comment_pages(self) -> Iterator[Page[tuple[int, Comment]]]:
        return map(_comment_page, newest_first(self._list_comments))

    def issue(self, number: int) -> Issue:
        """The issue without its comments."""
        data = self._call(lambda repo: repo.get_issue(number).raw_data)
        if is_pull_request(data):
            raise IsPullRequest(f"#{number} is a pull request")
        return parse_issue(data)

    def comments(self, number: int) -> list[Comment]:
        """The whole thread, seenit's own comments included."""
        return [_comment(item) for item in self._get_all(f"/issues/{number}/comments")]

    def is_mine(self, comment: Comment) -> bool:
        """Anyone can paste the marker, so the author must be right too."""
        if not (comment.is_own and self.has_credentials):
            return False
        login = self._identity.login
        return comment.author_is_app if login is None else comment.author.casefold() == login.casefold()

    def reactions(self, comment_id: int | None, number: int | None = None) -> list[tuple[str, str]]:
        """(login, content) of each reaction to a comment or, with none, to the issue."""
        post = f"comments/{comment_id}" if comment_id else number
        try:
            items = self._get_all(f"/issues/{post}/reactions")
        except NotFound:
            return []
        return [((item.get("user") or {}).get("login", GHOST), item["content"]) for item in items]

    def label_removals(self, number: int, name: str) -> list[datetime]:
        """When that label was taken off the issue."""
        try:
            events = self._get_all(f"/issues/{number}/events")
        except (NotFound, Gone, Moved):
            return []
        return [
            datetime.fromisoformat(event["created_at"])
            for event in events
            if event["event"] == "unlabeled" and event["label"]["name"].casefold() == name.casefold()
        ]

    def role(self, login: str) -> Role:
        try:
            # PyGithub's calls give only a custom role's name, not the role that it is based on.
            return parse_role(self._get(f"/collaborators/{quote(login, safe='')}/permission", {}).data)
        except NotFound:  # no such account
            return Role.NONE

    def settings_file(self) -> str | None:
        try:
            file = self._call(lambda repo: repo.get_contents(SETTINGS_PATH))
        except NotFound:
            return None
        if isinstance(file, list) or file.encoding != "base64":
            raise Forbidden(f"GitHub won't send {SETTINGS_PATH}: it must be a plain file under 1 MB")
        data = file.decoded_content
        return data.decode(json.detect_encoding(data), errors="replace")  # PowerShell saves UTF-16

    def shared_settings_file(self) -> str | None:
        """From the owner's .github repository. Its words reach comments, so a private one serves no public one."""
        name = shared_repository(self._name)
        if name.casefold() == self._name.casefold():
            return None
        shared = Remote(self._identity, name, None, self._installation(), self._before_write)
        text = shared.settings_file()
        if text is None or shared._name.casefold() != name.casefold():  # renamed, so no longer the owner's .github
            return None
        return None if shared._is_private() and not self._is_private() else text

    def duplicate_originals(self, numbers: Iterable[int]) -> dict[int, int]:
        """For those closed as a duplicate of an issue in this repository, that issue's number."""
        return graphql.duplicate_originals(self._ask, numbers)

    def hidden_comments(self, number: int) -> set[int]:
        return graphql.hidden_comments(self._ask, number)

    def had_my_comment_deleted(self, number: int) -> bool:
        """GitHub tells only whose comment it was, so any by seenit's account counts."""
        login = (self._identity.login or "github-actions").removesuffix("[bot]").casefold()
        return any(author.casefold() == login for author in graphql.authors_of_deleted_comments(self._ask, number))

    def closing(self, number: int) -> graphql.Closing | None:
        """What last closed the issue, and its milestone."""
        return graphql.closing(self._ask, number)

    def releases_since(self, moment: datetime) -> list[Release]:
        """Full releases, oldest first. Empty if there are too many to reach back that far."""
        found: list[Release] = []
        for page in islice(linked_pages(lambda query: self._get("/releases", query)), MOST_RELEASE_PAGES):
            published = [item for item in page.data if item["published_at"] and not item["draft"]]
            later = [item for item in published if datetime.fromisoformat(item["published_at"]) >= moment]
            found += (_release(item) for item in later if not item["prerelease"])
            if page.next_query is None or len(later) < len(published):
                return sorted(found)
        return []

    def contains(self, tag: str, commit: str) -> bool:
        # Asked this way round, a tag that has the commit gives no diff to download.
        comparison = self._get(f"/compare/{quote(tag, safe='')}...{quote(commit, safe='')}", {"per_page": 1}).data
        return comparison["status"] in ("behind", "identical")

    def create_comment(self, number: int, body: str) -> Comment:
        return _comment(self._write(lambda repo: repo.get_issue(number).create_comment(body)).raw_data)

    def edit_comment(self, comment_id: int, body: str) -> None:
        self._write(lambda repo: _lazy_comment(repo, comment_id).edit(body))

    def delete_comment(self, comment_id: int) -> None:
        with suppress(NotFound, Gone):
            self._write(lambda repo: _lazy_comment(repo, comment_id).delete())

    def react(self, comment_id: int, content: str) -> None:
        with suppress(NotFound):  # the comment is gone, or the server has no reactions
            self._write(lambda repo: _lazy_comment(repo, comment_id).create_reaction(content))

    def add_label(self, number: int, name: str) -> None:
        # PyGithub's call sends a bare list. GitHub recommends this form, and its schema has no other.
        self._write_json("POST", f"/issues/{number}/labels", {"labels": [name]})

    def remove_label(self, number: int, name: str) -> None:
        with suppress(NotFound):  # PyGithub's call leaves a label's slashes unescaped
            self._write_json("DELETE", f"/issues/{number}/labels/{quote(name, safe='')}", None)

    def close_as_duplicate(self, number: int, original_id: int | None) -> None:
        """`original_id` is an issue's id, not its number. GitHub ignores the reason if the issue is closed already."""
        original = {"duplicate_issue_id": original_id} if original_id else {}
        change = {"state": "closed", "state_reason": "duplicate", **original}
        self._write_json("PATCH", f"/issues/{number}", change)  # PyGithub's `edit` can't name the original

    def reopen(self, number: int) -> None:
        self._write(lambda repo: repo.get_issue(number).edit(state="open", state_reason="reopened"))

    def _is_private(self) -> bool:
        return bool(self._send(lambda requester: requester.look_up(self._path()))["private"])

    def _list_issues(self, query: Query) -> Listing:
        listing = self._get("/issues", {"state": "all", **query})
        if listing.data and all(map(is_pull_request, listing.data)):
            self.require_issues()  # or a sync would take the hidden ones for read
        return listing

    def _list_comments(self, query: Query) -> Listing:
        try:
            return self._get("/issues/comments", query)
        except NotFound as error:
            raise Unsupported(f"GitHub does not list all the comments of {self._name}") from error

    def _get_all(self, route: str) -> list[Item]:
        return [item for page in linked_pages(lambda query: self._get(route, query)) for item in page.data]

    def _get(self, route: str, query: Query) -> Listing:
        return self._call(lambda repo: read_page(repo.requester, repo.url + route, query))

    def _ask(self, query: str, **variables: object) -> Any:
        if self.has_credentials:
            with suppress(NotFound, Forbidden):  # no GraphQL on this server, or none for these credentials
                return self._send(lambda requester: graphql.query_repository(requester, self._name, query, variables))
        return None

    def _send_graphql(self, query: str, variables: dict[str, object]) -> Any:
        def send(requester: StrictRequester) -> Any:
            if query.lstrip().startswith("mutation"):
                self._before_write()
            body = {"query": query, "variables": variables}
            return requester.requestJsonAndCheck("POST", requester.graphql_url, input=body)[1]

        return self._send(send)

    def _as_read(self, discussion: Issue) -> Issue:
        """For a subclass that masks."""
        return discussion

    def _write_json(self, verb: str, route: str, body: Item | None) -> None:
        self._write(lambda repo: repo.requester.requestJsonAndCheck(verb, repo.url + route, input=body))

    def _write(self, call: Callable[[Repository], T]) -> T:
        def in_turn(repo: Repository) -> T:
            self._before_write()  # only now, since getting a token can take long
            return call(repo)

        return self._call(in_turn)

    def _call(self, call: Callable[[Repository], T]) -> T:
        """`call` gets PyGithub's repository, which is lazy: naming it, or an issue in it, costs no request."""
        name = self._name
        try:
            return self._send(lambda requester: call(Repository(requester, url=self._path())))
        except Gone as error:
            if "disabled" in str(error).rpartition(": ")[2]:  # they may be on again by the time that we ask
                raise self._issues_off() from None
            self.require_issues()
            raise
        except Redirected as redirect:
            # Either the repository or the issue has moved. Only the first may be followed, so ask which.
            if self.info().name == name:
                route = redirect.path.partition("/repos/")[2]
                raise Moved(f"{route} has moved to another repository") from None
        return self._call(call)

    def _issues_off(self) -> IssuesOff:
        return IssuesOff(f"{self._name} has switched its issues off")

    def _send(self, call: Callable[[StrictRequester], T]) -> T:
        return self._identity.send(call, self._installation)

    def _path(self) -> str:
        if not _FULL_NAME.fullmatch(self._name):
            raise NotFound(f"{self._name!r} is not a repository's name: write it as OWNER/NAME")
        return f"/repos/{self._name}"

    def _installation(self) -> int | None:
        if not self._identity.credentials.is_app:
            return None
        if self._installation_id:
            with suppress(NotFound):  # an App that is removed and installed again gets a new id
                self._identity.requester(self._installation_id)  # free while the token is cached
                return self._installation_id
        try:
            self._installation_id = int(self._identity.as_app().look_up(f"{self._path()}/installation")["id"])
        except NotFound:
            raise NotFound(f"The GitHub App is not installed on {self._name!r}") from None
        return self._installation_id


def shared_repository(name: str) -> str:
    """Where the owner of that repository keeps settings for all of theirs."""
    return f"{name.partition('/')[0]}/.github"


def _lazy_comment(repo: Repository, comment_id: int) -> IssueComment:
    return IssueComment(repo.requester, url=f"{repo.url}/issues/comments/{comment_id}")


def _release(item: Item) -> Release:
    return Release(datetime.fromisoformat(item["published_at"]), item["tag_name"])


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
