"""PyGithub's requester, changed to report every redirect and to raise seenit's errors."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from typing import Any
from urllib.parse import urljoin, urlsplit

import requests
from github import Auth, GithubException, RateLimitExceededException
from github.Requester import HTTPRequestsConnectionClass, HTTPSRequestsConnectionClass, Requester

from bot.github.errors import BadCredentials, Forbidden, GitHubError, Gone, NotFound, RateLimited, Rejected, Unavailable

TIMEOUT_SECONDS = 10
PAGE_SIZE = 100
MAX_REDIRECTS = 3
MAX_MESSAGE_LENGTH = 300
UNSTATED_LIMIT_WAIT = timedelta(minutes=1)

_ERRORS = {401: BadCredentials, 403: Forbidden, 404: NotFound, 408: Unavailable, 410: Gone, 451: Forbidden}
_LIMIT_PHRASES = ("rate limit", "abuse detection", "submitted too quickly")  # PyGithub knows only some wordings


class Redirected(Rejected):
    def __init__(self, response: requests.Response) -> None:
        asked = urlsplit(response.url)
        super().__init__(f"GitHub redirects {asked.path} away from {asked.hostname}: check its address")
        self.path, self.location = asked.path, response.headers.get("location", "")


class Connection(threading.local):
    """PyGithub keeps a request's state on its connection, so each thread gets its own."""

    def __init__(self, api_url: str) -> None:
        self.api_url = api_url.strip().rstrip("/")
        address = urlsplit(self.api_url)
        if address.scheme not in ("http", "https") or not address.hostname:
            raise GitHubError("GitHub's API address must be a URL such as https://api.github.com")
        kind = HTTPSRequestsConnectionClass if address.scheme == "https" else HTTPRequestsConnectionClass
        self.http = kind(address.hostname, address.port, timeout=TIMEOUT_SECONDS, retry=None)
        self.http.session.hooks["response"].append(_refuse_non_answers)


class StrictRequester(Requester):
    """Every typed call on an object that holds this requester passes through it. Cheap: make one for each call."""

    def __init__(self, connection: Connection, auth: Auth.Auth | None) -> None:
        super().__init__(
            auth, connection.api_url, TIMEOUT_SECONDS, "seenit", PAGE_SIZE, True, retry=None, pool_size=None, lazy=True
        )
        self._connection = connection

    def requestJsonAndCheck(self, verb: str, url: str, *args: Any, **kwargs: Any) -> Any:  # noqa: N802
        with translated_errors(f"{verb} {url}", self.hostname):
            return super().requestJsonAndCheck(verb, url, *args, **kwargs)

    def requestJson(self, verb: str, url: str, *args: Any, **kwargs: Any) -> Any:  # noqa: N802
        parameters, headers, body, _connection_for_url = args
        return super().requestJson(verb, url, parameters, headers, body, self._connection.http)

    def look_up(self, path: str) -> Any:
        """Reads JSON, following redirects that stay within the API."""
        for _ in range(MAX_REDIRECTS + 1):
            try:
                return self.requestJsonAndCheck("GET", path)[1]
            except Redirected as redirect:
                target = urljoin(self.base_url, redirect.location)
                if not target.lower().startswith(f"{self.base_url.lower()}/"):
                    raise
                path = target[len(self.base_url) :]
        raise Unavailable(f"GitHub redirects {path} in circles")


def _refuse_non_answers(response: requests.Response, **_: object) -> None:
    """PyGithub would follow a 301 into another repository, take a 307 or a web page for success, and sleep on a 202."""
    is_json = response.content and "json" in response.headers.get("content-type", "")
    if 300 <= response.status_code < 400:
        raise Redirected(response)
    if response.status_code == 202 or (response.status_code in (200, 201) and not is_json):
        raise ValueError("not an answer in JSON")


@contextmanager
def translated_errors(asked: str, host: str) -> Iterator[None]:
    """The libraries' own errors are dropped, because their text can quote the Authorization header."""
    try:
        yield
    except GithubException as error:
        raise _translated(error, asked) from None
    except requests.RequestException as error:
        cause = "no answer in time" if isinstance(error, requests.Timeout) else type(error).__name__
        raise Unavailable(f"Could not reach GitHub at {host}: {cause}") from None
    except (ValueError, TypeError, AttributeError, RuntimeError):  # PyGithub, on odd JSON or a redirect elsewhere
        raise Unavailable(f"GitHub's answer to {asked} is not JSON: check the API address") from None


def _translated(error: GithubException, asked: str) -> GitHubError:
    status, data = error.status, error.data or {}
    details = [each.get("message") if isinstance(each, dict) else each for each in data.get("errors") or ()]
    reason = one_line("; ".join(str(part) for part in (data.get("message"), *details) if part))
    if (
        isinstance(error, RateLimitExceededException)
        or status == 429
        or (status == 403 and _limit_end(error))
        or (status in (403, 422) and any(phrase in reason.lower() for phrase in _LIMIT_PHRASES))
    ):
        return rate_limited(error)
    kind = Unavailable if status >= 500 else _ERRORS.get(status, Rejected)
    return kind(f"GitHub answered {status} to {asked}" + (f": {reason}" if reason else ""))


def rate_limited(error: GithubException) -> RateLimited:
    return RateLimited(_limit_end(error) or datetime.now(UTC) + UNSTATED_LIMIT_WAIT)


def _limit_end(error: GithubException) -> datetime | None:
    """When the headers say that a rate limit ends, if they say that one is reached."""
    headers, now = error.headers or {}, datetime.now(UTC)
    if (seconds := headers.get("retry-after", "")).isdecimal():
        return now + timedelta(seconds=int(seconds))
    if headers.get("x-ratelimit-remaining") == "0" and (reset := headers.get("x-ratelimit-reset", "")).isdecimal():
        # With our clock ahead of GitHub's, the reset can seem past.
        return max(datetime.fromtimestamp(int(reset), UTC), now + timedelta(seconds=1))
    return None


def one_line(message: str) -> str:
    return " ".join(message.split())[:MAX_MESSAGE_LENGTH]
