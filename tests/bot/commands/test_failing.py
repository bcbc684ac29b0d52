"""A command that cannot be carried out holds up no other."""

from datetime import timedelta

import pytest

from bot.store import jobs
from bot.work.retries import CURED_BY_NOW, MAX_ATTEMPTS
from bot.work.runner import run
from tests.harness import WATCHER_REPORT, claim_next

POSTING = r"POST .*\d/comments"


def use_up_the_tries(bot):
    for _ in range(MAX_ATTEMPTS):
        bot.skip_ahead()


def test_a_pull_request_that_the_app_may_not_read_is_refused_at_once(make_bot, repo, as_app):
    bot = make_bot(**as_app)
    bot.sync()
    repo.open("Fix it", pull_request={"url": "somewhere"})
    bot.send(repo.say(11, "/duplicate #13", "triager"), repo.say(11, "/duplicate #9", "triager"))
    assert "pull request" in repo.replies(11)[0]
    assert repo.duplicate_of[11] == 9


def test_a_command_or_a_reply_that_github_keeps_refusing_is_given_up(bot, repo, github):
    github.fail("PATCH ", 403, times=99)
    bot.send(failing := repo.say(11, "/duplicate #9", "triager"), repo.say(11, "/seenit help"))
    use_up_the_tries(bot)
    failure, help_table = repo.replies(11)
    assert ("`/duplicate` failed" in failure, "/similar" in help_table, bot.parked()) == (True, True, [])
    assert not repo.reactions.get(failing.payload["comment"]["id"])

    github.fail(POSTING, 422, times=MAX_ATTEMPTS)
    bot.send(repo.say(10, "/duplicate #10", "triager"), repo.say(10, "/seenit help"))
    use_up_the_tries(bot)
    assert ["/similar" in reply for reply in repo.replies(10)] == [True]


def test_a_comment_that_github_refuses_leaves_commands_their_replies(bot, repo, github):
    github.fail("/issues/3$", 422, times=99)
    bot.send(repo.open(*WATCHER_REPORT), repo.say(13, "/seenit help"))
    use_up_the_tries(bot)
    assert (len(repo.replies(13)), len(bot.parked())) == (1, 1)


def test_a_command_that_kills_its_worker_is_given_up(bot, repo, monkeypatch):
    for text in ("/similar", "/seenit help"):
        bot.deliver(repo.say(11, text, "triager"))
        run(bot.service, claim_next(bot.service.database))
    with monkeypatch.context() as patch:
        patch.setattr(jobs, "LEASE", timedelta(seconds=-1))
        for _ in range(MAX_ATTEMPTS):
            assert jobs.claim(bot.service.database, "issue:1:11")
    bot.work()
    assert ["`/similar` failed" in reply for reply in repo.replies(11)] == [True, False]


@pytest.mark.parametrize(
    ("status", "message", "outcome"),
    [(401, "Bad", "closed"), (410, "Issues are disabled", "closed"), (502, "", "open")],
)
def test_no_command_is_dropped_in_silence_when_every_write_fails(
    bot, repo, github, monkeypatch, status, message, outcome
):
    monkeypatch.setattr("bot.work.retries.MAX_OUTAGES", 1)
    monkeypatch.setattr("bot.work.retries.MAX_ATTEMPTS", 1)
    github.fail("(PATCH|POST) .*/issues/", status, times=99, message=message)
    bot.send(repo.say(11, "/duplicate #9", "triager"))
    github.recover()
    bot.service.database.commit(jobs.revive, bot.repository().id, CURED_BY_NOW)
    bot.work()
    assert repo.issues[11]["state"] == outcome
    assert any("`/duplicate` failed" in reply for reply in repo.replies(11)) == (outcome == "open")
