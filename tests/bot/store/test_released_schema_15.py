"""The service must carry on from what the release with schema 15 stored. record_release.py tells its story."""

import json

import pytest

from bot.store import answers, choices, versions
from tests.bot.store.record_release import PANIC
from tests.bot.store.restoring import restore_database, restore_github


@pytest.fixture
def repo(github, monkeypatch):
    return restore_github("schema-15", github, monkeypatch)


@pytest.fixture
def upgraded(make_bot, as_app, repo, tmp_path):
    restore_database("schema-15", tmp_path / "home")
    return make_bot(**as_app, DATABASE_URL="")


def test_the_models_the_settings_and_the_record_are_kept(upgraded):
    database, home, sibling = upgraded.service.database, upgraded.repository(), upgraded.repository("example/kettle")
    assert [len(versions.load(database, each.model_id)) for each in (home, sibling)] == [12, 2]
    assert (home.config.label, home.config.max_matches) == ("seen before", 2)
    assert upgraded.record() == answers.Record(answered=8, comments=6, confirmed=1, rejected=1)
    assert database.query(choices.totals, home.id) == {"duplicate": 1, "distinct": 0}


def test_the_waiting_delivery_is_done(upgraded, repo):
    upgraded.work()
    assert repo.duplicate_of[14] == 3


def test_posted_comments_are_edited_and_keep_what_they_rest_on(upgraded, repo):
    rests_on = {14: "--poll", 15: "usermod", 16: "share_lid"}
    before = {number: repo.answers(number)[0]["id"] for number in rests_on}
    for number, advice in rests_on.items():
        upgraded.send(repo.edit(number, title=f"{repo.issues[number]['title']} again"))
        [comment] = repo.answers(number)
        assert comment["id"] == before[number]
        assert advice in comment["body"]
        assert upgraded.thread(number).text_digest in comment["body"]


def test_the_comment_in_a_discussion_can_be_withdrawn(upgraded, repo):
    assert repo.discussions.answer(17)
    upgraded.send(repo.discussions.say(17, "/not-duplicate", "maintainer"))
    assert repo.discussions.answer(17) is None


def test_the_error_of_an_attached_file_is_matched_without_the_file(upgraded, seenit):
    checked = seenit("check", "-", "--json", "--repo", "example/teapot", stdin=PANIC)
    assert json.loads(checked.stdout)["matches"][0]["number"] == 18


def test_a_mark_across_repositories_can_be_undone(upgraded, repo):
    upgraded.send(repo.say(19, "/not-duplicate example/kettle#2", "maintainer"))
    assert repo.issues[19]["state"] == "open"


@pytest.mark.parametrize(("number", "reason"), [(20, "/not-duplicate"), (21, "muted")])
def test_a_comment_that_was_sent_away_stays_away(upgraded, repo, number, reason):
    upgraded.send(repo.edit(number, title="Preview is still dead"))
    assert repo.answer(number) is None
    assert reason in upgraded.answer(number).silence
