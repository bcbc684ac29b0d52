"""What a release stored must open whole, and the service must carry on from it. Release 270c7fd wrote these files."""

import gzip
import itertools
import json

import pytest

from bot.store import answers, issues, versions
from tests.bot.store.record_release import RELEASED
from tests.bot.store.restoring import restore_database
from tests.harness import WATCHER_REPORT
from tests.support import make_issue


@pytest.fixture
def repo(github, monkeypatch):
    """GitHub as it stood when the service of the release was stopped."""
    state = json.loads(gzip.decompress((RELEASED / "schema-1-in-service.github.json.gz").read_bytes()))
    monkeypatch.setattr("tests.fake_github.state._ids", itertools.count(6_000_000_000))  # clear of those in the file
    repo = github.add()
    repo.id = state["id"]
    repo.issues = {issue["number"]: issue for issue in state["issues"]}
    repo.comments = {comment["id"]: comment for comment in state["comments"]}
    return repo


@pytest.fixture
def upgraded(tmp_path, make_bot, repo):
    """#13 and #17 have comments. That of #14 was rejected, of #15 muted and of #16 deleted. #3 and #9 have pins."""
    restore_database("schema-1-in-service", tmp_path / "home")
    return make_bot(DATABASE_URL="")


def test_the_database_of_a_dry_run_opens_whole(tmp_path, make_bot):
    restore_database("schema-1", tmp_path / "home")
    bot = make_bot(SEENIT_GITHUB_TOKEN="", DATABASE_URL="")
    service, repository = bot.service, bot.repository()
    assert len(list(issues.history(service.database, repository.id))) == 12
    assert len(versions.load(service.database, repository.model_id)) == 11
    assert repository.config.eagerness == "quiet"
    assert service.knowledge(repository).corrections().duplicates == {13: 3}
    assert [match.number for match in answers.verdict_of(bot.answer(13)).listed] == [3]
    assert service.knowledge(repository).triage(make_issue(99, *WATCHER_REPORT)).workarounds[0].text == "Use polling."
    bot.work()  # a delivery was still waiting
    assert bot.answer(14).silence


def test_the_model_and_the_record_are_kept(upgraded):
    assert len(versions.load(upgraded.service.database, upgraded.repository().model_id)) == 11
    assert upgraded.record() == answers.Record(answered=5, comments=5, confirmed=0, rejected=2)


def test_the_waiting_job_is_done(upgraded, repo):
    upgraded.work()
    assert repo.duplicate_of[13] == 3


def test_a_posted_comment_is_edited_and_not_posted_again(upgraded, repo):
    [before] = repo.answers(17)
    upgraded.send(repo.edit(17, body=WATCHER_REPORT[1]))
    assert [(each["id"], "[#3]" in each["body"]) for each in repo.answers(17)] == [(before["id"], True)]


@pytest.mark.parametrize(("number", "pinned"), [(13, "teapot serve --poll"), (17, "Pick another port.")])
def test_the_pins_hold(upgraded, repo, number, pinned):
    upgraded.send(repo.edit(number, title="Edited, so that the comment is written anew"))
    body = repo.answer(number)
    assert upgraded.thread(number).text_digest in body
    assert body.index("chosen by a maintainer") < body.index(pinned)


@pytest.mark.parametrize(("number", "reason"), [(14, "/not-duplicate"), (15, "muted"), (16, "someone deleted")])
def test_a_comment_that_was_sent_away_stays_away(upgraded, repo, number, reason):
    upgraded.send(repo.edit(number, title="Preview is still dead"))
    assert repo.answer(number) is None
    assert reason in upgraded.answer(number).silence


def test_a_released_pin_holds_for_its_text_at_the_migration(upgraded, repo):
    [pinned] = (comment for comment in repo.thread(3) if "--poll" in comment["body"])
    upgraded.send(repo.edit_comment(pinned["id"], "Polling mode:\n\n```\nteapot reset --all\n```"))
    assert not any(words in repo.answer(13) for words in ("chosen by a maintainer", "teapot reset"))
