"""Reading GitHub's lists whole, though it caps them and they change while we read."""

import logging
from collections.abc import Callable, Iterator, Mapping
from datetime import UTC, datetime, timedelta
from typing import Any, Generic, NamedTuple, TypeVar
from urllib.parse import parse_qsl, urlsplit

from github.Requester import Requester
from requests.utils import parse_header_links

from bot.github.errors import Rejected, Unavailable, Unsupported
from bot.github.requester import PAGE_SIZE

SECOND = timedelta(seconds=1)  # the resolution of GitHub's times
# A list that GitHub fails to send is asked for in smaller pages. After this many of those, larger ones get another try.
PAGE_SIZES = (PAGE_SIZE, 30, 10)
PAGES_BEFORE_GROWING = 10

log = logging.getLogger(__name__)

T = TypeVar("T")
Item = Mapping[str, Any]
Query = Mapping[str, str | int]


class Listing(NamedTuple):
    data: Any
    next_query: Query | None


Fetch = Callable[[Query], Listing]


class Page(NamedTuple, Generic[T]):
    """What one request brought, which may be nothing new.

    Oldest update first, `resume_from` is the `since` that carries on once this page is stored.
    Newest first, it is how far back the page reaches.
    """

    items: list[T]
    resume_from: datetime


def read_page(requester: Requester, path: str, query: Query) -> Listing:
    """Plain JSON, which PyGithub's lists give only at a request for each item.

    Of the next page's link it keeps just the query: the host and path are not trusted with our token.
    """
    headers, data = requester.requestJsonAndCheck("GET", path, dict(query))
    following = [link["url"] for link in parse_header_links(headers.get("link", "")) if link.get("rel") == "next"]
    return Listing(data, dict(parse_qsl(urlsplit(following[0]).query)) if following else None)


def linked_pages(fetch: Fetch, query: Query | None = None) -> Iterator[Listing]:
    following: Query | None = {"per_page": PAGE_SIZE, **(query or {})}
    while following is not None:
        response = fetch(following)
        yield response
        following = response.next_query


def newest_first(fetch: Fetch) -> Iterator[Page[Item]]:
    """By creation, to the end or to GitHub's cap."""
    try:
        for response in linked_pages(fetch, {"sort": "created", "direction": "desc", "page": 1}):
            if response.data:
                yield Page(response.data, datetime.fromisoformat(response.data[-1]["created_at"]))
    except Rejected:
        return


def latest_changes(fetch: Fetch, since: datetime | None) -> Iterator[Page[Item]]:
    """Latest update first, back to `since`. GitHub is not told `since`, which is part of what makes it fail."""
    for response in linked_pages(fetch, {"sort": "updated", "direction": "desc"}):
        if not response.data:
            return
        reached = _updated(response.data[-1])
        yield Page([item for item in response.data if not since or _updated(item) >= since], reached)
        if since and reached < since:
            return
        if response.next_query is None and len(response.data) >= PAGE_SIZE:
            raise Rejected("GitHub may have cut the list short")


class ChangedItems:
    """Everything updated at or after `since`, oldest update first.

    Asks for the first page again and again, each time from the last update seen.

    That never meets a page cap, and an item that changes meanwhile can't push another out of sight.
    Only a second with more than a page of updates needs later pages. Those do shift, so they are
    read until a pass finds nothing new.
    """

    def __init__(self, fetch: Fetch, since: datetime | None) -> None:
        self._fetch = fetch
        self._start = since.astimezone(UTC).replace(microsecond=0) if since else None
        self._overlap = SECOND  # until the server shows that its `since` includes that very second
        self._seen: set[tuple[int, datetime]] = set()
        self._shrunk, self._pages_at_this_size = 0, 0

    def __iter__(self) -> Iterator[Page[Item]]:
        while True:
            try:
                yield from self._pages()
                return
            except Unavailable:
                if self._shrunk == len(PAGE_SIZES) - 1:
                    raise
                self._shrunk, self._pages_at_this_size = self._shrunk + 1, 0

    @property
    def _size(self) -> int:
        return PAGE_SIZES[self._shrunk]

    def _pages(self) -> Iterator[Page[Item]]:
        while True:
            since = self._start - self._overlap if self._start else None
            responses, found_new = [], False
            for response in self._read_past_start(since):
                responses.append(response)
                new = self._unseen(response.data)
                found_new |= bool(new)
                settled = self._start if self._start and len(responses) > 1 else _updated(response.data[-1])
                yield Page(new, settled)
            if not responses or (len(responses) == 1 and not self._may_continue(responses[0])):
                return
            if len(responses) == 1 or not found_new:
                self._advance(since, responses[-1])

    def _read_past_start(self, since: datetime | None) -> Iterator[Listing]:
        """Yields pages up to the first that reaches a later second, and never an empty one."""
        query = {"sort": "updated", "direction": "asc"} | ({"since": f"{since:%Y-%m-%dT%H:%M:%SZ}"} if since else {})
        on_first_page = True
        try:
            for response in linked_pages(self._fetch, {**query, "per_page": self._size}):
                if not response.data:
                    return
                if _updated(response.data[0]) == since:
                    self._overlap = timedelta(0)
                yield response
                if self._start is None or _updated(response.data[-1]) > self._start:
                    return
                on_first_page = False
        except Rejected:  # on a later page, this is the cap
            if on_first_page:
                raise

    def _unseen(self, items: list[Item]) -> list[Item]:
        new = [item for item in items if (item["id"], _updated(item)) not in self._seen]
        self._seen.update((item["id"], _updated(item)) for item in new)
        return new

    def _advance(self, since: datetime | None, last: Listing) -> None:
        reached = _updated(last.data[-1])
        if reached == self._start and self._may_continue(last):
            log.warning("GitHub lists no more of the items updated at %s; any others are left out", reached)
        self._start = reached if self._start is None or reached > self._start else reached + SECOND
        if since and self._start - self._overlap <= since:
            raise Unsupported("This server does not list changes since a given time")
        self._seen = {(item, updated) for item, updated in self._seen if updated >= self._start - SECOND}
        self._pages_at_this_size += 1
        if self._shrunk and self._pages_at_this_size == PAGES_BEFORE_GROWING:
            self._shrunk, self._pages_at_this_size = self._shrunk - 1, 0

    def _may_continue(self, response: Listing) -> bool:
        # A capped list can end on a full page with no link.
        return response.next_query is not None or len(response.data) >= self._size


def _updated(item: Item) -> datetime:
    return datetime.fromisoformat(item["updated_at"])
