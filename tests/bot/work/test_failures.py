"""GitHub misbehaving, with the queue worked step by step. tests/production does it with real processes."""

import time
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest

from bot.clock import now
from bot.learning import retraining
from bot.store import jobs, pacing
from bot.work.retries import MAX_ATTEMPTS
from bot.work.runner import run
from tests.fake_github.state import stamp
from tests.harness import WATCHER_REPORT, claim_next, number_of

POSTING = r"POST .*\d/comments"


@pytest.mark.parametrize("after", [False, True], ids=["before it takes effect", "after it takes effect"])
@pytest.mark.parametrize(
    "step", ["/contents/", r"GET .*/issues/13$", r"GET .*/13/comments", "/issues/3$", "/graphql", POSTING]
)
def test_a_502_at_any_step_still_gives_one_comment(bot, repo, github, step, after):
    github.fail(step, after=after)
    number = bot.send(repo.open(*WATCHER_REPORT))
    assert any(each.status == 502 for each in github.log)
    bot.skip_ahead()
    assert bot.answer(number).comment_id == repo.answers(number)[0]["id"]
    assert "max_user_watches" in repo.answer(number)


def test_a_post_that_lands_late_is_taken_down(bot, repo, github):
    github.fail(POSTING)
    number = bot.send(repo.open(*WATCHER_REPORT))
    github.fail(POSTING, None, then=lambda: repo.say(number, bot.answer(number).body, "seenit-account"))
    bot.skip_ahead()
    assert repo.answer(number)


def test_an_issue_locked_at_the_last_moment(bot, repo, github):
    github.fail(POSTING, None, then=lambda: repo.edit(13, "locked", locked=True))
    assert bot.answer(bot.send(repo.open(*WATCHER_REPORT))).silence == "the issue is locked"


@pytest.mark.parametrize(
    "limit",
    [
        {"status": 403, "headers": {"x-ratelimit-remaining": "0", "x-ratelimit-reset": str(int(time.time()) + 3000)}},
        {"status": 429, "headers": {"retry-after": "120"}},
        {"status": 403, "message": "You have exceeded a secondary rate limit"},
    ],
    ids=["primary", "retry-after", "secondary"],
)
def test_a_rate_limit_holds_up_only_its_own_installation(make_bot, repo, github, as_app, limit):
    bot, other = make_bot(**as_app), github.add("example/other", installation_id=8)
    other.open(*WATCHER_REPORT, by="first", days_ago=9)
    bot.sync()
    bot.sync(other.name)
    github.fail(POSTING, **limit)
    held = [bot.send(repo.open(*WATCHER_REPORT, by=name)) for name in ("one", "two")]
    assert other.answer(bot.send(other.open(*WATCHER_REPORT)))
    assert not any(map(repo.answer, held))
    bot.skip_ahead()
    assert all(map(repo.answer, held))


def test_a_burst_of_500_stays_within_the_limits_on_writing(bot, monkeypatch):
    clock, writes = [now()], []
    monkeypatch.setattr(pacing, "now", lambda: clock[0])
    with bot.service.database.write() as session:
        while len(writes) < 520:
            turn = pacing.next_write(session, "token", 1.05)
            if turn - clock[0] <= pacing.LONGEST_WAIT:
                writes.append(turn.timestamp())
            else:
                clock[0] = turn
    for count, seconds in ((1, 1), (80, 60), (500, 3600)):
        assert min(later - earlier for earlier, later in zip(writes, writes[count:], strict=False)) >= seconds


def test_a_job_that_always_fails_is_parked_listed_and_retried(bot, repo, github, seenit):
    github.fail(POSTING, 422, times=99, message="No thanks")
    number = bot.send(repo.open(*WATCHER_REPORT))
    for _ in range(MAX_ATTEMPTS):
        bot.skip_ahead()
    assert "No thanks" in seenit("jobs").stdout
    github.recover()
    twice = ["--retry", bot.parked()[0].id] * 2
    assert seenit("jobs", *twice).stdout == "Queued 1 job again.\n"
    bot.work()
    assert repo.answer(number)
    assert "No job is parked" in seenit("jobs").stdout


def test_a_job_that_always_kills_its_worker_is_parked(bot, repo, monkeypatch):
    monkeypatch.setattr(jobs, "LEASE", timedelta(seconds=-1))
    bot.deliver(repo.open(*WATCHER_REPORT))
    for _ in range(MAX_ATTEMPTS):
        assert claim_next(bot.service.database)
    bot.work()
    assert "worker died" in bot.parked()[0].error


def test_a_worker_that_lost_its_job_writes_nothing(bot, repo, github):
    bot.deliver(repo.open(*WATCHER_REPORT))
    run(bot.service, claim_next(bot.service.database))
    stalled = claim_next(bot.service.database)
    github.fail("/graphql", None, then=bot.skip_ahead)  # another worker takes over, after this one has looked
    run(bot.service, stalled)
    assert len(github.writes) == 1


def test_many_workers_and_repeated_events(bot, make_bot, repo):
    events = [repo.open(*WATCHER_REPORT, by=f"person-{each}") for each in range(6)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda worker: [worker.send(event) for event in events], [bot, *(make_bot() for _ in range(3))]))
    bot.work()
    assert [len(repo.answers(number_of(event))) for event in events] == [1] * 6


def test_outages_do_not_use_up_a_jobs_other_tries(bot, repo, github):
    github.fail(POSTING, times=MAX_ATTEMPTS)
    github.fail(POSTING, 401)
    bot.send(repo.say(3, "/seenit help"))
    for _ in range(MAX_ATTEMPTS + 1):
        bot.skip_ahead()
    assert "/similar" in repo.replies(3)[0]


def test_a_sync_revives_what_an_outage_or_a_bad_token_parked(bot, repo, github, monkeypatch):
    monkeypatch.setattr("bot.work.retries.MAX_OUTAGES", 1)
    monkeypatch.setattr("bot.work.retries.MAX_ATTEMPTS", 1)
    for number, status in ((3, 502), (4, 401), (5, 422)):
        github.fail("/contents/", status)
        bot.send(repo.say(number, "/seenit help"))
    assert len(bot.parked()) == 3
    bot.service.database.commit(jobs.add, "sync", bot.repository())
    run(bot.service, jobs.claim(bot.service.database, "sync:1"))
    assert [job.key for job in bot.parked()] == ["issue:1:5"]


def test_news_during_a_jobs_last_try_is_not_parked_with_it(bot, repo, github, monkeypatch):
    monkeypatch.setattr("bot.work.retries.MAX_ATTEMPTS", 1)
    github.fail("/contents/", 422, then=lambda: bot.service.database.commit(jobs.add, "issue", bot.repository(), 3))
    bot.send(repo.say(3, "/seenit help"))
    assert repo.replies(3)


def test_a_retrain_that_hangs_is_ended_and_not_repeated(bot, repo, monkeypatch):
    monkeypatch.setattr(retraining, "LONGEST_RETRAIN", timedelta(0))
    bot.send(repo.say(3, "/retrain", "writer"))
    bot.work("slow")
    bot.work()
    assert "did not finish" in bot.parked()[0].error
    assert "The retrain failed" in repo.replies(3)[0]


def test_issues_that_are_switched_off_for_a_while_are_not_erased(bot, repo, github):
    filed, repo.has_issues = repo.open(*WATCHER_REPORT), False
    bot.send(filed)
    github.fail(r"/issues/\d", 410, message="In other words")
    bot.skip_ahead()
    repo.has_issues = True
    bot.skip_ahead()
    assert "[#3]" in repo.answer(13)


def test_an_erased_issue_comes_back_if_it_changes_later(bot, repo):
    bot.service.mirror(bot.repository()).delete_issue(3)
    bot.send(repo.edit(3, title="A late event"))
    assert bot.thread(3) is None
    repo.issues[3]["updated_at"] = stamp(-0.01)
    bot.send(repo.edit(3, title="Still here"))
    assert bot.thread(3).title == "Still here"


def test_train_says_so_when_it_loses_its_job(bot, seenit, monkeypatch):
    def take_over(session):
        jobs.find(session, "retrain:1").holder = "another"
        session.flush()

    monkeypatch.setattr(retraining, "train_and_store", lambda database, *_: database.commit(take_over))
    assert "No model was stored" in seenit("train", fails=True).stderr
