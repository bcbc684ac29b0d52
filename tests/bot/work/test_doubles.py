"""A second comment is prevented where it can be, and removed where it cannot."""

import time
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest
from sqlalchemy import update

from bot.store.tables import Job
from bot.work import lease
from bot.work.runner import run
from tests.harness import WATCHER_REPORT, claim_next

POSTING = r"POST .*\d/comments"
ME = "seenit-account"


def webhooks_of(repo, comments):
    return [repo.event("issue_comment", "created", ME, issue=repo.issues[13], comment=each) for each in comments]


@pytest.fixture
def stalled(bot, repo):
    """The job of issue 13, held by a worker that is about to stall."""
    bot.deliver(repo.open(*WATCHER_REPORT))
    run(bot.service, claim_next(bot.service.database))
    return claim_next(bot.service.database)


def test_a_worker_that_stalls_while_it_waits_for_its_turn_writes_nothing(bot, github, stalled, monkeypatch):
    def stall(_):
        monkeypatch.setattr(lease, "time", time)
        with ThreadPoolExecutor() as other_worker:
            other_worker.submit(bot.skip_ahead).result()

    monkeypatch.setattr(lease, "time", SimpleNamespace(sleep=stall))
    run(bot.service, stalled)
    assert len(github.writes) == 1


def test_the_lease_is_checked_after_a_token_is_renewed(make_bot, repo, github, as_app):
    bot = make_bot(**as_app)
    bot.sync()
    github.fail(POSTING, 401, then=lambda: github.fail("/access_tokens", None, then=take_over))

    def take_over():
        with bot.service.database.write() as session:
            session.execute(update(Job).filter_by(kind="issue").values(holder="another"))

    bot.send(repo.open(*WATCHER_REPORT))
    assert repo.answers(13) == []


def test_a_stalled_workers_post_is_not_recorded_and_goes_with_its_webhook(bot, repo, github, stalled):
    github.fail(POSTING, None, then=bot.skip_ahead)
    run(bot.service, stalled)
    first, second = repo.answers(13)
    assert bot.answer(13).comment_id == first["id"]
    bot.send(*webhooks_of(repo, [first, second]))
    bot.send(repo.event("issue_comment", "deleted", ME, issue=repo.issues[13], comment=second))
    assert (repo.answers(13), bot.answer(13).comment_id) == ([first], first["id"])


def test_a_post_that_lands_late_is_removed_however_it_is_seen(bot, repo, github):
    bot.send(repo.open(*WATCHER_REPORT), repo.say(13, "/seenit help"))
    [comment], [reply] = repo.answers(13), repo.replies(13)
    github.log.clear()
    bot.send(*webhooks_of(repo, [comment]))
    assert not [each for each in github.log if "/issues" in each.path], "the one comment costs no request"

    bot.send(repo.say(13, comment["body"], "stranger"))
    before = repo.thread(13)
    bot.send(repo.say(13, reply, ME))
    assert repo.thread(13) == before, "a second reply, by its webhook"

    repo.say(13, comment["body"], ME)
    github.fail("DELETE ")
    bot.sync()
    bot.work()
    bot.skip_ahead()
    assert repo.thread(13) == before, "a second comment, by a sync, though its removal fails once"

    bot.send(repo.say(13, "/seenit mute", "maintainer"))
    bot.send(repo.say(13, comment["body"], ME))
    assert [each["user"]["login"] for each in repo.answers(13)] == ["stranger"], "after the first was withdrawn"
