"""Fetches attached files. It has no credentials to send, and urllib reads no .netrc and keeps no cookies."""

import json
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from http import HTTPStatus
from http.client import HTTPException, HTTPResponse
from tempfile import TemporaryFile
from threading import Thread
from typing import IO
from urllib.parse import urljoin
from urllib.request import HTTPHandler, HTTPSHandler, OpenerDirector, ProxyHandler, Request

from bot.github.file_hosts import FileHosts, FileLink

MAX_BYTES = 50 * 2**20  # twice what GitHub lets anyone attach
END_BYTES = 4 * 2**20  # asked for instead, of a file that is larger
MAX_LISTING_BYTES = 8 * 2**20
MAX_REDIRECTS = 5
MOST_GIST_FILES = 5
_CHUNK = 2**16

NOT_PUBLIC = "it is private or gone"


class UnreadableError(Exception):
    """The message is a clause for a maintainer. It never holds an address, which may be signed."""


class TryLaterError(UnreadableError):
    pass


def files_behind(link: FileLink, hosts: FileHosts, deadline: float, rank: Callable[[str], int]) -> list[FileLink]:
    """A gist's files whose names `rank` above 0, best first. Few anonymous requests may list one, so it may fail."""
    if link.listing:
        with suppress(UnreadableError, ValueError, LookupError, TypeError, AttributeError, RecursionError):
            with downloaded(link.listing, hosts, deadline) as file:
                listed = json.loads(file.read(MAX_LISTING_BYTES))["files"]
            names = sorted(filter(rank, listed), key=rank, reverse=True)[:MOST_GIST_FILES]
            return [FileLink(raw.url, name) for name in names if (raw := hosts.link(listed[name]["raw_url"]))]
    return [link]


@contextmanager
def downloaded(url: str, hosts: FileHosts, deadline: float) -> Iterator[IO[bytes]]:
    """The file has no name on disk, and goes when the block ends. `deadline` is on the monotonic clock."""
    done = Future[None]()

    def fetch() -> None:
        try:
            _fetch(url, hosts, deadline, file)
            done.set_result(None)
        except Exception as error:
            done.set_exception(error)

    with TemporaryFile() as file:
        # A socket's timeout starts again with every byte, so the deadline is kept from this thread.
        Thread(target=fetch, daemon=True).start()
        try:
            done.result(deadline - time.monotonic())
        except (OSError, HTTPException, ValueError) as error:
            cause = getattr(error, "reason", error)
            is_slow = isinstance(cause, TimeoutError)
            raise TryLaterError("it was too slow" if is_slow else f"it failed ({type(cause).__name__})") from None
        file.seek(0)
        yield file


def _fetch(url: str, hosts: FileHosts, deadline: float, file: IO[bytes], *, only_the_end: bool = False) -> None:
    with _open(url, hosts, deadline, {"Range": f"bytes=-{END_BYTES}"} if only_the_end else {}) as response:
        while (response.length or 0) + file.tell() <= MAX_BYTES:
            _seconds_until(deadline)
            if not file.write(response.read1(_CHUNK)):
                if response.length:
                    raise ConnectionError
                return
    if only_the_end:
        raise UnreadableError("it is too large")
    file.seek(0)
    file.truncate()
    _fetch(url, hosts, deadline, file, only_the_end=True)


def _open(url: str, hosts: FileHosts, deadline: float, headers: dict[str, str]) -> HTTPResponse:
    opener = OpenerDirector()  # with no handler that would follow a redirect by itself
    for handler in (ProxyHandler(), HTTPHandler(), HTTPSHandler()):
        opener.add_handler(handler)
    for _ in range(MAX_REDIRECTS + 1):
        request = Request(url, headers=headers | {"User-Agent": "seenit"})
        response: HTTPResponse = opener.open(request, timeout=_seconds_until(deadline))
        status, location = response.status, response.headers.get("Location")
        if status in (HTTPStatus.OK, HTTPStatus.PARTIAL_CONTENT):
            return response
        response.close()
        if not (location and HTTPStatus.MULTIPLE_CHOICES <= status < HTTPStatus.BAD_REQUEST):
            may_pass = status == HTTPStatus.TOO_MANY_REQUESTS or status >= HTTPStatus.INTERNAL_SERVER_ERROR
            raise TryLaterError(f"the server answered {status}") if may_pass else UnreadableError(NOT_PUBLIC)
        if not hosts.may_redirect_to(url := urljoin(url, location)):
            raise UnreadableError("it redirects away from GitHub's files")
    raise UnreadableError("it redirects too often")


def _seconds_until(deadline: float) -> float:
    if (seconds := deadline - time.monotonic()) <= 0:
        raise TimeoutError
    return seconds
