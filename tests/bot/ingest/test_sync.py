from datetime import timedelta

import pytest
from sqlalchemy import func, select, update

from bot.clock import now
from bot.github.errors import BadCredentials
from bot.store import issues, jobs
from bot.store.tables import Base, Job, Repository
from bot.work.schedule import queue_due_work
from tests.fake_github.state import Event, stamp
from tests.harness import UNRELATED_REPORT, WATCHER_REPORT, number_of


def stored(bot):
    return list(issues.history(bot.service.database, bot.repository().id))


def pending_kinds(bot):
    with bot.service.database.read() as session:
        return set(session.scalars(select(Job.kind).filter_by(state="pending")))


@pytest.fixture
def large(github):
    repo, github.page_cap = github.add(), 300
    for number in range(1, 1001):
        repo.open(
            f"Issue {number}",
            days_ago=2000 - number,
            number=number,
            **({"pull_request": {}} if number % 10 == 0 else {}),
        )
        for _ in range(2):
            repo.say(number, "A comment", days_ago=2000 - number)
    return repo


def test_it_gets_past_the_page_cap_and_resumes(make_bot, github, large):
    bot = make_bot()
    github.fail(r"GET .*/issues/comments", None, times=8)
    github.fail(r"GET .*/issues/comments", 401)
    with pytest.raises(BadCredentials):
        bot.sync()
    bot.sync()
    assert [len(issue.comments) for issue in stored(bot)] == [2] * 900
    assert len(github.log) < 3000 / 100 + 13

    github.log.clear()
    large.say(5, "A later comment")
    bot.sync()
    assert len(bot.thread(5).comments) == 3
    assert len(github.log) <= 6  # the repository, its settings, its owner's, issues, comments and discussions


def test_more_changes_in_one_second_than_fit_a_page(make_bot, github):
    repo, second = github.add(), stamp(5)
    for number in range(1, 251):
        repo.open("Bulk", days_ago=9, number=number, updated_at=second)
    bot = make_bot()
    bot.sync()
    assert len(stored(bot)) == 250


def test_a_server_with_no_list_of_all_comments(make_bot, github, repo):
    github.fail(r"GET .*/issues/comments$", 404, times=9)
    bot = make_bot()
    bot.sync()
    assert len(bot.thread(3).comments) == 4


def test_syncs_never_comment_until_the_bot_is_switched_on(make_bot, github, repo):
    repo.open(*WATCHER_REPORT)
    repo.say(3, "/seenit help")
    bot = make_bot()
    for _ in range(2):
        bot.sync()
        bot.work()
    assert github.writes == []


def test_a_sync_catches_up_on_what_was_missed(bot, repo):
    before = number_of(repo.open(*WATCHER_REPORT, by="early", days_ago=1))
    bot.send(repo.open(*UNRELATED_REPORT))
    with bot.service.database.write() as session:
        session.execute(update(Repository).values(switched_on_at=now() - timedelta(hours=1)))
    missed = number_of(repo.open(*WATCHER_REPORT))
    repo.say(11, "/duplicate #9", "triager")
    bot.sync()
    bot.work()
    assert (repo.answer(before), bool(repo.answer(missed))) == (None, True)
    assert repo.issues[11]["state"] == "closed"


def test_old_commands_correct_the_model_and_touch_nothing(make_bot, github, repo):
    for number, text, by in ((11, "/duplicate #9", "triager"), (12, "/duplicate #9", "stranger")):
        repo.say(number, text, by, days_ago=5)
        repo.close(number)
    repo.close(10, "duplicate", duplicate_of=5)
    bot = make_bot()
    bot.sync()
    bot.work()
    assert bot.service.knowledge(bot.repository()).corrections().duplicates == {11: 9}
    assert bot.thread(10).duplicate_of == 5
    assert github.writes == []


def test_a_background_sync_leaves_requests_for_triage(make_bot, github, large):
    bot, github.requests_left = make_bot(), 305
    bot.send(large.event("ping", ""))
    bot.work("slow")
    assert 290 < github.requests_left < 300
    assert "sync" in pending_kinds(bot)


def test_installing_trains_and_uninstalling_forgets(make_bot, repo, as_app):
    bot, installation = make_bot(**as_app), {"installation": {"id": repo.installation_id}}
    bot.send(Event("installation", {"action": "created", "repositories": [repo.json()], **installation}))
    early = bot.send(repo.open(*WATCHER_REPORT))
    assert "still reading" in bot.answer(early).silence
    bot.work("slow")
    bot.work()
    assert bot.repository().model_id
    assert "[#3]" in repo.answer(early)

    bot.send(Event("installation", {"action": "deleted", "installation": {"id": 999}}))
    assert bot.repository()
    bot.send(Event("installation", {"action": "deleted", **installation}))
    with bot.service.database.read() as session:
        filled = {
            name
            for name, table in Base.metadata.tables.items()
            if session.scalar(select(func.count()).select_from(table))
        }
        assert filled == {"jobs", "accounts", "secrets", "departures"}
        assert all(payload == {} for payload in session.scalars(select(Job.payload)))


def test_the_schedule_queues_each_job_once_it_is_due(bot, repo):
    queue_due_work(bot.service)
    assert pending_kinds(bot) == set()
    bot.send(repo.open(*UNRELATED_REPORT))
    with bot.service.database.write() as session:
        session.execute(update(Repository).values(trained_at=now() - timedelta(days=1, minutes=1)))
        session.execute(
            update(Job).filter_by(kind="delivery").values(run_at=now() - jobs.KEEP_DONE - timedelta(hours=1))
        )
    queue_due_work(bot.service)
    assert pending_kinds(bot) == {"sync", "reactions", "retrain"}
    bot.work("slow")
    queue_due_work(bot.service)
    assert pending_kinds(bot) <= {"issue"}
    with bot.service.database.read() as session:
        assert "delivery" not in {kind for kind, _, _ in jobs.counts(session)}
