"""Tokens are fetched when needed, and go nowhere but to GitHub."""

import logging
import traceback
from concurrent.futures import ThreadPoolExecutor

import pytest

from bot.github.auth import Credentials
from bot.github.client import GitHub
from bot.github.errors import BadCredentials, GitHubError, NotFound, Rejected, Unavailable
from tests.fake_github import FakeGitHub


def grants(github):
    return [each.status for each in github.log if each.path.endswith("/access_tokens")]


def test_one_installation_token_serves_every_call(app, github, tracker):
    for number in (1, 2):
        assert app.repository(tracker.name, tracker.id, 7).issue(number).number == number
    assert grants(github) == [201]
    assert len(github.log) == 3


def test_a_token_about_to_expire_is_renewed(app, github, tracker):
    remote = app.repository(tracker.name)
    github.token_life_days = 0
    remote.issue(1)
    github.token_life_days = 1
    github.installation_tokens.clear()
    remote.issue(1)
    assert 401 not in [each.status for each in github.log]


def test_a_revoked_token_is_replaced_and_the_write_happens_once(app, github, tracker):
    remote = app.repository(tracker.name)
    remote.issue(1)
    github.installation_tokens.clear()
    assert remote.create_comment(2, "Hi").author == "seenit-app[bot]"
    assert len(tracker.thread(2)) == 1


def test_a_fresh_token_that_is_refused_is_not_replaced_for_ever(app, github, tracker):
    github.fail("GET .*/issues/1", 401, times=9)
    with pytest.raises(BadCredentials):
        app.repository(tracker.name).issue(1)
    assert grants(github) == [201, 201]


@pytest.mark.parametrize("has_old_token", [False, True])
def test_a_reinstalled_app_finds_its_new_installation(has_old_token, app, github, tracker):
    remote = app.repository(tracker.name, tracker.id, 7)
    if has_old_token:
        remote.issue(1)
    tracker.installation_id = 8
    github.installation_tokens.clear()
    assert remote.info().installation_id == 8


def test_an_app_finds_its_installation_by_an_old_name(app, tracker):
    remote = app.repository(tracker.name)
    tracker.rename("example/kettle")
    assert remote.issue(1).title == "Crashes"


def test_an_app_that_is_not_installed_says_so(app):
    with pytest.raises(NotFound, match="not installed on 'example/other'"):
        app.repository("example/other").issue(1)


def test_only_an_app_has_installed_repositories(app, client, github, tracker):
    github.add("example/other", installation_id=8)
    found = [(each.name, each.installation_id) for each in app.installed_repositories()]
    assert found == [(tracker.name, 7), ("example/other", 8)]
    assert list(client.installed_repositories()) == []


def test_a_webhook_with_no_address_is_not_given_one(app, github):
    github.fail("/hook/config", 200)
    assert "url" not in app.webhook_config()


def test_threads_share_a_token_and_get_their_own_answers(app, github, tracker):
    def comment(count):
        return app.repository(tracker.name, tracker.id, 7).create_comment(2, str(count)).body

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(comment, range(64))) == [str(count) for count in range(64)]
    assert len(tracker.thread(2)) == 64
    assert grants(github) == [201]


def test_a_comment_is_ours_only_with_the_marker_and_our_name(app, client, github, tracker):
    marked = "<!-- seenit:triage -->"
    actions = GitHub(Credentials(github.url, github.actions_token))
    for each in (app, client, actions):
        remote = each.repository(tracker.name)
        tracker.say(2, marked, "impostor")
        assert not remote.is_mine(remote.comments(2)[-1])
        assert not remote.is_mine(remote.create_comment(2, "Hi"))
        assert remote.is_mine(remote.create_comment(2, marked))
    assert [each.login() for each in (app, client, actions)] == ["seenit-app[bot]", "seenit-account", None]


def test_without_credentials_only_public_reads_are_made(client, github, tracker):
    anonymous = GitHub(Credentials(github.url))
    remote = anonymous.repository(tracker.name)
    assert (client.repository(tracker.name).has_credentials, remote.has_credentials) == (True, False)
    assert remote.issue(1).title == "Crashes"
    assert remote.hidden_comments(1) == set()
    assert len(github.log) == 1


def test_a_key_may_be_written_on_one_line(github):
    key = github.private_key.replace("\n", "\\n")
    assert GitHub(Credentials(github.url, app_id=" 42\n", private_key=key)).app()["slug"] == "seenit-app"


@pytest.mark.parametrize(
    "given", [{"token": "hush\nhush"}, {"token": "hush…"}, {"token": "hush"}, {"app_id": "42", "private_key": "hush"}]
)
def test_bad_credentials_are_not_quoted(given, github, tracker):
    credentials = Credentials(github.url, **given)
    with pytest.raises(BadCredentials) as caught:
        GitHub(credentials).repository(tracker.name).issue(1)
    assert "hush" not in "".join(traceback.format_exception(caught.value)) + repr(credentials)


def test_a_manifest_code_is_not_quoted(client):
    code = "hush/hush"
    with pytest.raises(NotFound, match="/CODE/") as caught:
        client.convert_manifest(code)
    assert "hush" not in "".join(traceback.format_exception(caught.value))


def test_the_most_detailed_log_holds_no_secret(app, github, tracker, caplog):
    caplog.set_level(logging.DEBUG)
    app.repository(tracker.name).issue(1)
    secret = app.convert_manifest("good-code")["webhook_secret"]
    assert "/access_tokens" in caplog.text
    assert not any(each in caplog.text for each in (*github.installation_tokens, secret, "PRIVATE KEY"))


@pytest.fixture
def elsewhere():
    with FakeGitHub() as other:
        yield other


@pytest.mark.parametrize("status", [301, 302, 307])
@pytest.mark.parametrize("route", ["/installation$", "/access_tokens", "/contents/", "/teapot$"])
def test_a_redirect_takes_no_token_to_another_server(route, status, app, github, tracker, elsewhere):
    github.fail(route, status, times=9, headers={"Location": f"{elsewhere.url}/elsewhere"})
    remote = app.repository(tracker.name)
    with pytest.raises(GitHubError):
        remote.settings_file() or remote.info()
    assert elsewhere.log == []


def test_a_link_takes_no_token_to_another_server(remote, github, elsewhere):
    link = {"Link": f'<{elsewhere.url}/elsewhere?page=1>; rel="next"', "Content-Type": "application/json"}
    github.fail("/comments", 200, body="[]", headers=link)
    assert [comment.body for comment in remote.comments(1)] == ["Same here"]
    assert elsewhere.log == []


@pytest.mark.parametrize(("inside", "error"), [(True, Unavailable), (False, Rejected)])
def test_redirects_that_lead_nowhere_end(inside, error, client, github, elsewhere):
    github.fail("/user", 301, times=9, headers={"Location": f"{(github if inside else elsewhere).url}/user"})
    with pytest.raises(error, match="redirects /user"):
        client.login()
