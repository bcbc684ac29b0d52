"""One HTTP exchange with GitHub through PyGithub, and what its answer means."""

import json
import threading
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from http import HTTPStatus
from typing import Any
from urllib.parse import parse_qsl, urljoin, urlsplit

import requests
from github import Github
from github.Requester import HTTPRequestsConnectionClass, HTTPSRequestsConnectionClass

from bot.github.errors import BadCredentials, Forbidden, GitHubError, Gone, NotFound, RateLimited, Rejected, Unavailable

TIMEOUT_SECONDS = 10
MAX_REDIRECTS = 3
MAX_MESSAGE_LENGTH = 300
UNSTATED_LIMIT_WAIT = timedelta(minutes=1)

_CONNECTIONS: dict[str, Any] = {"http": HTTPRequestsConnectionClass, "https": HTTPSRequestsConnectionClass}
_ERRORS = {401: BadCredentials, 403: Forbidden, 404: NotFound, 410: Gone, 451: Forbidden}
_LIMIT_PHRASES = ("rate limit", "abuse detection", "submitted too quickly")

Query = Mapping[str, str | int]


@dataclass(frozen=True, slots=True)
class Request:
    method: str
    path: str
    query: Query | None = None
    body: Mapping[str, Any] | None = None


@dataclass(frozen=True, slots=True)
class Response:
    status: int
    headers: Mapping[str, str]  # names in lower case
    data: Any

    @property
    def is_redirect(self) -> bool:
        return 300 <= self.status < 400

    @property
    def next_query(self) -> Query | None:
        """The query of the next page. The link's host and path are not trusted with our token."""
        links = requests.utils.parse_header_links(self.headers.get("link", ""))
        return next((dict(parse_qsl(urlsplit(link["url"]).query)) for link in links if link.get("rel") == "next"), None)


class Transport:
    def __init__(self, api_url: str) -> None:
        self._api_url = api_url.strip().rstrip("/")
        self._address = urlsplit(self._api_url)
        if self._address.scheme not in _CONNECTIONS or not self._address.hostname:
            raise GitHubError("GitHub's API address must be a URL such as https://api.github.com")
        self._thread = threading.local()

    @property
    def graphql_url(self) -> str:
        # GitHub Enterprise Server has REST at /api/v3 and GraphQL at /api/graphql.
        return f"{self._api_url.removesuffix('/v3')}/graphql"

    def send(self, request: Request, token: str | None) -> Response:
        """GitHub's answer, which may be a redirect. Raises for an error status."""
        if not hasattr(self._thread, "requester"):
            self._connect()
        headers = {"Accept": "application/vnd.github+json"} | ({"Authorization": f"Bearer {token}"} if token else {})
        try:
            status, answer_headers, text = self._thread.requester.requestJson(
                request.method, request.path, dict(request.query or {}), headers, request.body, self._thread.connection
            )
        except requests.RequestException as error:
            # The error's own text can quote the Authorization header.
            cause = "no answer in time" if isinstance(error, requests.Timeout) else type(error).__name__
            raise Unavailable(f"Could not reach GitHub at {self._address.hostname}: {cause}") from None
        response = Response(status, answer_headers, _json_or_none(text))
        _check(request, response)
        return response

    def follow(self, request: Request, token: str | None) -> Response:
        """Like `send`, but follows redirects that stay within the API."""
        for _ in range(MAX_REDIRECTS + 1):
            response = self.send(request, token)
            if not response.is_redirect:
                return response
            target = urljoin(self._api_url, response.headers.get("location", ""))
            if not target.lower().startswith(f"{self._api_url.lower()}/"):
                raise Rejected(f"GitHub redirects {request.path} away from {self._address.hostname}: check its address")
            request = Request(request.method, target[len(self._api_url) :], body=request.body)
        raise Unavailable(f"GitHub redirects {request.path} in circles")

    def _connect(self) -> None:
        """PyGithub keeps each request's state on its connection, so every thread gets its own."""
        connection = _CONNECTIONS[self._address.scheme](
            self._address.hostname, self._address.port, timeout=TIMEOUT_SECONDS, retry=None
        )
        connection.session.hooks["response"].append(_keep_redirect)
        self._thread.connection = connection
        self._thread.requester = Github(
            base_url=self._api_url, user_agent="seenit", seconds_between_requests=None, seconds_between_writes=None
        ).requester


def limit_end(headers: Mapping[str, str]) -> datetime | None:
    """When the headers say that a rate limit ends, if they say that one is reached."""
    now = datetime.now(UTC)
    if (seconds := headers.get("retry-after", "")).isdecimal():
        return now + timedelta(seconds=int(seconds))
    if headers.get("x-ratelimit-remaining") == "0" and (reset := headers.get("x-ratelimit-reset", "")).isdecimal():
        # With our clock ahead of GitHub's, the reset can seem past.
        return max(datetime.fromtimestamp(int(reset), UTC), now + timedelta(seconds=1))
    return None


def rate_limited(headers: Mapping[str, str]) -> RateLimited:
    return RateLimited(limit_end(headers) or datetime.now(UTC) + UNSTATED_LIMIT_WAIT)


def one_line(message: str) -> str:
    return " ".join(message.split())[:MAX_MESSAGE_LENGTH]


def _keep_redirect(response: requests.Response, **_: object) -> None:
    # PyGithub follows a 301 unseen, which would carry a comment to a transferred issue's new repository.
    # It hands a 307 back.
    if response.status_code == HTTPStatus.MOVED_PERMANENTLY:
        response.status_code = HTTPStatus.TEMPORARY_REDIRECT


def _json_or_none(text: str) -> Any:
    try:
        return json.loads(text)
    except ValueError:
        return None


def _check(request: Request, response: Response) -> None:
    status, asked = response.status, f"{request.method} {request.path}"
    if status < HTTPStatus.BAD_REQUEST:
        if response.data is None and status != HTTPStatus.NO_CONTENT and not response.is_redirect:
            raise Unavailable(f"GitHub's answer to {asked} is not JSON: check the API address")
        return
    reason = _reason(response.data)
    if (
        status == HTTPStatus.TOO_MANY_REQUESTS
        or (status == HTTPStatus.FORBIDDEN and limit_end(response.headers))
        or (status in (403, 422) and any(phrase in reason.lower() for phrase in _LIMIT_PHRASES))
    ):
        raise rate_limited(response.headers)
    passing = status >= HTTPStatus.INTERNAL_SERVER_ERROR or status == HTTPStatus.REQUEST_TIMEOUT
    error = Unavailable if passing else _ERRORS.get(status, Rejected)
    raise error(f"GitHub answered {status} to {asked}" + (f": {reason}" if reason else ""))


def _reason(data: Any) -> str:
    if not isinstance(data, dict):
        return ""
    details = [error.get("message") if isinstance(error, dict) else error for error in data.get("errors") or ()]
    return one_line("; ".join(str(part) for part in (data.get("message"), *details) if part))
