from datetime import timedelta

import pytest
from sqlalchemy import update

from bot.clock import now
from bot.ingest import threads
from bot.ingest.fixes import MOST_RELEASES_TRIED, learn_fix
from bot.store import issues
from bot.store.tables import StoredIssue
from models.outcome import fix_of
from models.verdict import Fix
from tests.fake_github.state import stamp
from training_data.github_json import parse_issue


class Tracker:
    """One issue on the fake GitHub, and its copy in the store. No job runs, so only the test asks about the fix."""

    def __init__(self, bot, github, repo):
        self.github, self.repo = github, repo
        self.bot, self.database = bot, bot.service.database

    def save(self, event):
        self.database.commit(threads.save, self.bot.repository(), [parse_issue(event.payload["issue"])])

    def learn(self):
        self.github.log.clear()
        return learn_fix(self.bot.service.mirror(self.bot.repository()), 1)

    def wait_an_hour(self):
        with self.database.write() as session:
            session.execute(update(StoredIssue).values(fix_checked_at=now() - timedelta(hours=1)))

    @property
    def fix(self):
        return fix_of(issues.thread(self.database, self.bot.repository().id, 1))


@pytest.fixture
def tracker(make_bot, github):
    repo, bot = github.add(), make_bot()
    repo.open("Crashes", days_ago=20)
    repo.release("v1.3.0", days_ago=30)
    bot.sync()
    return Tracker(bot, github, repo)


@pytest.mark.parametrize("pull_request", [40, None])
def test_finds_the_first_full_release_that_holds_the_fix(tracker, pull_request):
    tracker.save(tracker.repo.fix(1, pull_request, days_ago=9))
    tracker.repo.release("v1.3.1", days_ago=8, branched_from="v1.3.0")
    tracker.repo.release("v1.4.0-rc1", days_ago=7, prerelease=True)
    tracker.repo.release("other-package@7.0.0", days_ago=6)
    tracker.repo.release("teapot/v1.4.0", days_ago=5)
    tracker.repo.release("v1.5.0", days_ago=4)
    tracker.repo.release("v2.0.0", draft=True, published_at=None)
    revision = tracker.bot.repository().revision
    assert tracker.learn()
    assert tracker.fix == Fix(pull_request=pull_request, version="v1.4.0")
    assert len(tracker.github.log) == 4
    assert tracker.database.query(issues.changed_since, tracker.bot.repository().id, revision) == [1]


def test_asks_hourly_until_the_version_is_known(tracker):
    tracker.save(tracker.repo.fix(1, 40))
    assert (tracker.learn(), tracker.fix) == (True, Fix(pull_request=40))
    revision = tracker.bot.repository().revision
    tracker.wait_an_hour()
    assert (tracker.learn(), tracker.bot.repository().revision) == (False, revision)
    tracker.repo.release("v1.4.0")
    tracker.save(tracker.repo.edit(1, title="Crashes at once"))
    assert (tracker.learn(), tracker.github.log) == (False, [])
    tracker.wait_an_hour()
    assert (tracker.learn(), tracker.fix) == (True, Fix(pull_request=40, version="v1.4.0"))
    tracker.wait_an_hour()
    assert (tracker.learn(), tracker.github.log) == (False, [])


def test_the_fix_lasts_as_long_as_the_closing(tracker):
    tracker.save(tracker.repo.fix(1, 40))
    tracker.repo.release("v1.4.0")
    tracker.learn()
    tracker.save(tracker.repo.edit(1, title="Crashes at once"))
    assert tracker.fix == Fix(pull_request=40, version="v1.4.0")
    tracker.save(tracker.repo.reopen(1))
    tracker.save(tracker.repo.close(1))
    assert (tracker.learn(), tracker.fix) == (False, None)


def test_a_reopening_while_github_answers_wins(tracker):
    tracker.save(tracker.repo.fix(1, 40))
    tracker.github.fail("/releases", None, then=lambda: tracker.save(tracker.repo.reopen(1)))
    assert not tracker.learn()
    assert tracker.bot.thread(1).closing_pull_request is None


def test_a_milestone_counts_once_it_is_closed(tracker):
    tracker.repo.edit(1, milestone={"title": "1.4", "closed_at": None})
    tracker.save(tracker.repo.close(1))
    assert tracker.fix is None
    tracker.repo.issues[1]["milestone"]["closed_at"] = stamp()
    assert (tracker.learn(), tracker.fix) == (True, Fix(version="1.4"))


@pytest.mark.parametrize("status", [403, 404, 422, 502])
@pytest.mark.parametrize(
    ("route", "fix"), [("/graphql", None), ("/releases", Fix(pull_request=40)), ("/compare", Fix(pull_request=40))]
)
def test_a_refusal_costs_only_that_knowledge(tracker, route, status, fix):
    tracker.save(tracker.repo.fix(1, 40, days_ago=2))
    tracker.repo.release("v1.4.0", days_ago=1)
    tracker.repo.release("v1.5.0")
    tracker.github.fail(route, status)
    assert (tracker.learn(), tracker.fix) == (fix is not None, fix)
    assert (tracker.learn(), tracker.github.log) == (False, [])


def test_a_pull_request_in_another_repository_is_not_ours(tracker):
    tracker.save(tracker.repo.fix(1, 40))
    tracker.repo.closers[1]["repository"] = {"id": "R_other"}
    assert (tracker.learn(), tracker.fix) == (False, None)


def test_only_completed_issues_are_asked_about(tracker):
    assert (tracker.learn(), tracker.github.log) == (False, [])
    tracker.save(tracker.repo.close(1, "not_planned"))
    assert (tracker.learn(), tracker.github.log) == (False, [])


@pytest.mark.parametrize(("releases", "requests"), [(50, 2 + MOST_RELEASES_TRIED), (400, 4)])
def test_the_search_is_bounded(tracker, releases, requests):
    tracker.save(tracker.repo.fix(1, 40, days_ago=1))
    for patch in range(1, releases):
        tracker.repo.release(f"v1.3.{patch}", branched_from="v1.3.0")
    tracker.learn()
    assert (tracker.fix, len(tracker.github.log)) == (Fix(pull_request=40), requests)
