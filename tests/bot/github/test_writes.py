"""Each write happens once, in the right repository, or raises."""

import time

import pytest

from bot.github.errors import Moved, RateLimited, Unavailable

# name -> the call, and the request that it must send
WRITES = {
    "create_comment": (lambda r, _: r.create_comment(1, "Hi"), "POST", "/issues/1/comments", {"body": "Hi"}),
    "edit_comment": (lambda r, c: r.edit_comment(c, "Hi"), "PATCH", "/issues/comments/{}", {"body": "Hi"}),
    "delete_comment": (lambda r, c: r.delete_comment(c), "DELETE", "/issues/comments/{}", None),
    "react": (lambda r, c: r.react(c, "eyes"), "POST", "/issues/comments/{}/reactions", {"content": "eyes"}),
    "add_label": (lambda r, _: r.add_label(1, "seen"), "POST", "/issues/1/labels", {"labels": ["seen"]}),
    "remove_label": (lambda r, _: r.remove_label(1, "a/../b?"), "DELETE", "/issues/1/labels/a/../b?", None),
    "reopen": (lambda r, _: r.reopen(1), "PATCH", "/issues/1", {"state": "open", "state_reason": "reopened"}),
    "close_as_duplicate": (
        lambda r, _: r.close_as_duplicate(1, 99),
        "PATCH",
        "/issues/1",
        {"state": "closed", "state_reason": "duplicate", "duplicate_issue_id": 99},
    ),
}


@pytest.fixture(params=WRITES)
def write(request, tracker):
    [comment_id] = tracker.comments
    call, method, route, body = WRITES[request.param]

    def run(remote):
        call(remote, comment_id)

    run.expected = lambda: (method, f"/repos/{tracker.name}{route.format(comment_id)}", body)
    return run


def sent(exchanges):
    return [(each.method, each.path, each.body) for each in exchanges]


def test_a_write_is_one_request_after_the_pacing(write, client, github, tracker):
    requests_when_paced = []
    write(client.repository(tracker.name, before_write=lambda: requests_when_paced.append(len(github.log))))
    assert requests_when_paced == [0]
    assert sent(github.log) == [write.expected()]


def test_the_pacing_can_prevent_a_write(write, client, github, tracker):
    def refuse():
        raise TimeoutError

    with pytest.raises(TimeoutError):
        write(client.repository(tracker.name, before_write=refuse))
    assert github.log == []


def test_a_write_is_never_repeated(write, remote, github):
    github.fail(".", 502, after=True)
    with pytest.raises(Unavailable):
        write(remote)
    assert len(github.log) == 1


def test_a_write_follows_a_renamed_repository(write, remote, github, tracker):
    tracker.rename("example/kettle")
    write(remote)
    assert github.writes[0].status == 307
    assert sent(github.writes[1:]) == [write.expected()]


@pytest.mark.parametrize("status", [301, 302, 307])
def test_a_write_does_not_follow_a_transferred_issue(status, remote, github):
    other = github.add("example/other")
    other.open("Crashes")
    github.fail("POST", status, headers={"Location": f"{github.url}/repos/example/other/issues/1/comments"})
    with pytest.raises(Moved, match=r"^example/teapot/issues/1/comments has moved"):
        remote.create_comment(1, "Hi")
    assert other.comments == {}


def test_an_issue_transferred_from_a_renamed_repository_has_moved(remote, tracker):
    tracker.rename("example/kettle")
    tracker.remove(1, "transferred")
    with pytest.raises(Moved):
        remote.create_comment(1, "Hi")


def test_what_is_already_gone_needs_no_undoing(remote, github):
    remote.delete_comment(1)
    remote.react(1, "eyes")
    remote.remove_label(9, "seen")
    assert [each.status for each in github.log] == [404] * 3


def test_nothing_sleeps(app, github, tracker, monkeypatch):
    naps = []
    monkeypatch.setattr(time, "sleep", naps.append)
    remote = app.repository(tracker.name)
    remote.create_comment(1, "One")
    remote.create_comment(1, "Two")
    github.fail("GET", 202)
    with pytest.raises(Unavailable):
        remote.issue(1)
    github.fail("POST", 403, headers={"retry-after": "5"})
    with pytest.raises(RateLimited):
        remote.create_comment(1, "Three")
    assert naps == []
