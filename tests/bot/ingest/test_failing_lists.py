"""On a large repository, GitHub's list of all comments can answer 5xx for good."""

import pytest

from bot.github.errors import Unavailable
from bot.store import issues, jobs
from bot.work.handlers import OUTAGES_BEFORE_TRAINING

LIST, THREAD = r"GET .*/issues/comments$", r"GET .*/issues/\d+/comments$"
ALWAYS = 10**6


@pytest.fixture
def tracker(github):
    """Twenty issues that were all busy for a long time, so the order of updates is not that of the comments."""
    made = github.add()
    for number in range(1, 21):
        made.open(f"Issue {number}", days_ago=100, number=number)
        for days_ago in (*range(99, 93, -1), 30 - number):
            made.say(number, "A comment", days_ago=days_ago - number / 100)
    return made


def comment_counts(bot):
    return [len(issue.comments) for issue in issues.history(bot.service.database, bot.repository().id)]


def threads_read(github):
    return sum(each.path[-10].isdigit() and each.status == 200 for each in github.log if "/comments" in each.path)


@pytest.mark.parametrize(
    ("fails", "page_cap", "threads"),
    [
        (lambda query: int(query["per_page"]) > 10, 1000, 0),
        (lambda query: query["direction"] == "asc", 1000, 0),
        (lambda query: query["direction"] == "asc", 100, 20),
    ],
    ids=["large pages", "oldest first", "oldest first, and newest first is capped"],
)
def test_every_comment_is_fetched_in_the_cheapest_way_that_works(make_bot, github, tracker, fails, page_cap, threads):
    bot, github.page_cap = make_bot(), page_cap
    github.fail(LIST, times=ALWAYS, when=fails)
    bot.sync()
    assert (comment_counts(bot), threads_read(github)) == ([7] * 20, threads)
    github.log.clear()
    tracker.say(5, "A later comment")
    bot.sync()
    assert len(bot.thread(5).comments) == 8
    assert len(github.log) <= 10


@pytest.mark.parametrize("list_recovers", [False, True])
def test_reading_by_threads_resumes_and_loses_nothing(make_bot, github, tracker, list_recovers):
    bot = make_bot()
    github.fail(LIST, times=ALWAYS)
    github.fail("/issues/15/comments")
    with pytest.raises(Unavailable):
        bot.sync()
    if list_recovers:
        github.recover()
    bot.sync()
    assert comment_counts(bot) == [7] * 20
    assert threads_read(github) <= 21


@pytest.mark.usefixtures("environment")
def test_the_command_gives_up_when_it_gets_no_further(seenit, github, repo, monkeypatch):
    waits = []
    monkeypatch.setattr(
        "time.sleep", lambda seconds: waits.append(seconds) or len(waits) < 50 or pytest.fail("endless")
    )
    github.fail("/comments$", times=ALWAYS)
    assert "Run this again later" in seenit("sync", repo.name, fails=True).stderr


def test_a_model_is_trained_though_no_comment_can_be_read(make_bot, github, repo, monkeypatch):
    bot, trained = make_bot(), []
    monkeypatch.setattr("bot.work.handlers.train_in_child", lambda *_: trained.append(comment_counts(bot)) or "")
    github.fail("/comments$", times=ALWAYS)
    bot.send(repo.event("ping", ""))
    for _ in range(OUTAGES_BEFORE_TRAINING + 1):
        bot.work("slow")
        bot.skip_ahead()
    assert trained[0] == [0] * 11
    assert bot.service.database.query(jobs.find, "sync:1").state == "pending"


def test_a_sync_while_issues_are_off_skips_none_of_them(make_bot, repo):
    bot, repo.has_issues = make_bot(), False
    repo.open("Fix it", pull_request={"url": "somewhere"})
    bot.send(repo.event("ping", ""))
    bot.work("slow")
    assert bot.service.database.query(jobs.in_trouble, 1) == []
    repo.has_issues = True
    bot.sync()
    assert len(bot.thread(3).comments) == 4
