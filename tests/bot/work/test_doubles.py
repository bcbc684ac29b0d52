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


@pytest.mark.parametrize("seen_by", ["webhook", "sync"])
@pytest.mark.parametrize("kind", ["triage", "reply"])
def test_a_post_that_lands_after_its_retry_is_removed(bot, repo, seen_by, kind):
    bot.send(repo.open(*WATCHER_REPORT), repo.say(13, "/seenit help"))
    before = repo.thread(13)
    [posted] = (each for each in before if each["body"].startswith(f"<!-- seenit:{kind}"))
    pasted, late = repo.say(13, posted["body"], "stranger"), repo.say(13, posted["body"], ME)
    if seen_by == "webhook":
        bot.send(pasted, late)
    else:
        bot.sync()
        bot.work()
    assert repo.thread(13) == [*before, pasted.payload["comment"]]


def test_a_post_that_lands_after_the_comment_was_withdrawn_is_removed(bot, repo):
    body = repo.answer(bot.send(repo.open(*WATCHER_REPORT)))
    bot.send(repo.say(13, "/seenit mute", "maintainer"))
    bot.send(repo.say(13, body, ME))
    assert repo.answers(13) == []


def test_a_second_comment_whose_removal_fails_is_not_forgotten(bot, repo, github):
    repo.say(13, repo.answer(bot.send(repo.open(*WATCHER_REPORT))), ME)
    github.fail("DELETE ")
    bot.send(repo.edit(13, body=f"{WATCHER_REPORT[1]}\n\nOn every start."))
    bot.skip_ahead()
    assert len(repo.answers(13)) == 1


def test_the_webhook_of_the_one_comment_costs_no_request(bot, repo, github):
    bot.send(repo.open(*WATCHER_REPORT))
    github.log.clear()
    bot.send(*webhooks_of(repo, repo.answers(13)))
    assert not [each for each in github.log if "/issues" in each.path]
