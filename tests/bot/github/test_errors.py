"""Whatever goes wrong comes out as one of seenit's errors, in one line."""

import time
from datetime import UTC, datetime

import pytest

from bot.github.auth import Credentials
from bot.github.client import GitHub
from bot.github.errors import BadCredentials, Forbidden, GitHubError, Gone, NotFound, RateLimited, Rejected, Unavailable
from tests.harness import free_port


@pytest.mark.parametrize(
    ("status", "error"),
    {401: BadCredentials, 403: Forbidden, 404: NotFound, 408: Unavailable, 410: Gone, 422: Rejected}.items(),
)
def test_a_status_has_its_error(status, error, remote, github):
    github.fail("GET", status, message="Two\nlines")
    with pytest.raises(error) as caught:
        remote.issue(1)
    assert str(caught.value) == f"GitHub answered {status} to GET /repos/example/teapot/issues/1: Two lines"


@pytest.mark.parametrize(
    ("status", "details", "seconds"),
    [
        (429, {}, 60),
        (403, {"headers": {"retry-after": "300"}}, 300),
        (403, {"message": "You have exceeded a secondary rate limit."}, 60),
        (422, {"message": "Validation failed: was submitted too quickly"}, 60),
        (403, {"headers": {"x-ratelimit-remaining": "0", "x-ratelimit-reset": "1"}}, 1),
    ],
)
def test_a_rate_limit_says_when_it_ends(status, details, seconds, remote, github):
    github.fail("POST", status, **details)
    before = time.time()
    with pytest.raises(RateLimited) as caught:
        remote.create_comment(1, "Hi")
    assert before - 0.001 <= caught.value.until.timestamp() - seconds <= time.time()


def test_the_hourly_limit_lasts_until_its_reset(remote, github):
    github.fail("GET", 403, headers={"x-ratelimit-remaining": "0", "x-ratelimit-reset": "4102444800"})
    with pytest.raises(RateLimited) as caught:
        remote.issue(1)
    assert caught.value.until == datetime(2100, 1, 1, tzinfo=UTC)


@pytest.mark.parametrize("route", ["/access_tokens", "/comments"])
@pytest.mark.parametrize(
    ("status", "kind", "body"),
    [
        (200, "text/html", "<p>Sign in</p>"),
        (201, "application/json", '{"id": '),
        (201, "application/json", ""),
        (502, "text/html", "<p>Bad gateway</p>"),
        (502, "application/json", '"Bad gateway"'),
    ],
)
def test_an_answer_that_is_not_githubs_is_no_success(route, status, kind, body, app, github, tracker):
    github.fail(route, status, body=body, headers={"Content-Type": kind})
    remote = app.repository(tracker.name)
    with pytest.raises(Unavailable, match=route):
        remote.create_comment(1, "Hi")
    assert remote.create_comment(1, "Hi").body == "Hi"


def test_a_server_that_is_down():
    with pytest.raises(Unavailable, match=r"^Could not reach GitHub at 127.0.0.1: ConnectionError$"):
        GitHub(Credentials(f"http://127.0.0.1:{free_port()}", "token")).login()


def test_an_address_that_is_no_url():
    with pytest.raises(GitHubError, match="must be a URL"):
        GitHub(Credentials("github"))


@pytest.mark.parametrize("name", ["teapot", "example/..", "example/teapot/issues", "example/teapot?x"])
def test_a_malformed_name_is_not_sent(name, client, github):
    with pytest.raises(NotFound, match="OWNER/NAME"):
        client.repository(name).issue(1)
    assert github.log == []
