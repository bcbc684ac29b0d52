"""Reads are whole, and cost no more requests than they must."""

import json

import pytest

from bot.github.errors import Forbidden, Gone, IsPullRequest, Moved, RateLimited, Unavailable
from bot.github.roles import Role

JSON = {"Content-Type": "application/json"}


def test_each_read_is_one_request(remote, github, tracker):
    [comment_id] = tracker.comments
    tracker.settings = "label: café"
    tracker.reactions[comment_id] = {("reporter", "+1")}
    tracker.hidden.add(comment_id)
    tracker.close(2, "duplicate", 1)
    assert remote.info().id == tracker.id
    assert remote.issue(1).title == "Crashes"
    assert [comment.body for comment in remote.comments(1)] == ["Same here"]
    assert remote.reactions(comment_id) == [("reporter", "+1")]
    assert remote.role("writer") == Role.WRITE
    assert remote.settings_file() == "label: café"
    assert remote.duplicate_originals([1, 2]) == {2: 1}
    assert remote.hidden_comments(1) == {comment_id}
    assert len(github.log) == 8


def test_an_issue_that_is_not_there_says_why(remote, tracker):
    tracker.open("Fix it", pull_request={"url": "somewhere"})
    tracker.remove(1)
    tracker.remove(2, "transferred")
    for number, error in {1: Gone, 2: Moved, 3: IsPullRequest}.items():
        with pytest.raises(error):
            remote.issue(number)


def test_a_renamed_repository_is_looked_up_once(remote, github, tracker):
    tracker.rename("example/kettle")
    assert remote.issue(1).title == "Crashes"
    github.log.clear()
    remote.issue(2)
    assert [each.path for each in github.log] == ["/repos/example/kettle/issues/2"]


@pytest.mark.parametrize("name_is_taken", [False, True])
def test_a_repository_is_found_by_id_when_its_old_name_does_not_lead_to_it(name_is_taken, remote, github, tracker):
    tracker.name = "example/kettle"
    if name_is_taken:
        github.add("example/teapot")
    assert remote.info().name == "example/kettle"


@pytest.mark.parametrize("role", Role)
def test_a_custom_role_counts_as_its_base(role, remote, tracker):
    tracker.custom_roles["gardener"] = role.name.lower()
    tracker.roles.update(plain=role.name.lower(), custom="gardener")
    assert (remote.role("plain"), remote.role("custom")) == (role, role)


def test_a_missing_account_has_no_role(remote, github):
    github.fail("/permission", 404)
    assert remote.role("nobody") == Role.NONE


@pytest.mark.parametrize("answer", [[], {"type": "file", "encoding": "none", "content": ""}, {"type": "symlink"}])
def test_settings_that_are_no_small_file_are_not_taken_for_absent(answer, remote, github):
    assert remote.settings_file() is None
    github.fail("/contents/", 200, body=json.dumps(answer), headers=JSON)
    with pytest.raises(Forbidden, match="plain file"):
        remote.settings_file()


def test_requests_left_counts_rest_only(client, remote, github):
    assert client.requests_left is None
    github.requests_left = 50
    remote.issue(1)
    github.requests_left = 7
    remote.hidden_comments(1)
    assert client.requests_left == 49


def test_a_long_thread_is_read_whole(remote, tracker):
    for count in range(150):
        tracker.say(2, str(count))
    assert [comment.body for comment in remote.comments(2)] == [str(count) for count in range(150)]


@pytest.fixture
def capped(github, tracker):
    """350 issues, of which a list shows at most 200."""
    github.page_cap = 200
    for days_ago in range(1, 349):
        tracker.open("Old", days_ago=days_ago)


def numbers(pages):
    return sorted(issue.number for page in pages for issue in page.items)


@pytest.mark.usefixtures("capped")
def test_a_sync_gets_past_the_cap_at_a_request_for_each_page(remote, github):
    assert numbers(remote.issue_pages(None)) == list(range(1, 351))
    assert len(github.log) == 4


@pytest.mark.usefixtures("capped")
def test_a_change_during_a_sync_hides_no_other_issue(remote, tracker):
    pages = remote.issue_pages(None)
    first = next(pages)
    tracker.edit(350, title="Changed")
    assert numbers([first, *pages]) == [*range(1, 351), 350]


@pytest.mark.usefixtures("capped")
def test_newest_first_ends_at_the_cap(remote):
    assert numbers(remote.newest_issue_pages()) == list(range(1, 201))


def test_lists_leave_out_pull_requests(remote, tracker):
    tracker.open("Fix it", pull_request={"url": "somewhere"})
    tracker.say(3, "Looks good")
    assert numbers(remote.issue_pages(None)) == [1, 2]
    assert [number for page in remote.comment_pages(None) for number, _ in page.items] == [1]


def fail_graphql(github, kinds, data=None):
    answer = {"data": data, "errors": [{"type": kind, "message": "No"} for kind in kinds]}
    github.fail("/graphql", 200, body=json.dumps(answer), headers=JSON)


@pytest.mark.parametrize("kinds", [["NOT_FOUND"], ["NOT_FOUND", "FORBIDDEN"]])
def test_graphql_keeps_a_partial_answer(kinds, remote, github):
    found = {"id": "R", "i2": {"duplicateOf": {"number": 1, "repository": {"id": "R"}}}, "i3": None}
    found["i4"] = {"duplicateOf": {"number": 1, "repository": {"id": "another"}}}
    fail_graphql(github, kinds, {"repository": found})
    assert remote.duplicate_originals([2, 3, 4]) == {2: 1}


@pytest.mark.parametrize(("kind", "error"), [("RATE_LIMITED", RateLimited), ("INTERNAL", Unavailable)])
def test_a_passing_graphql_error_is_raised(kind, error, remote, github):
    fail_graphql(github, [kind])
    with pytest.raises(error):
        remote.hidden_comments(1)


def test_a_server_without_graphql_knows_no_originals(remote, github, tracker):
    tracker.close(2, "duplicate", 1)
    github.fail("/graphql", 404)
    assert remote.duplicate_originals([2]) == {}
