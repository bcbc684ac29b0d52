"""Every run starts from an empty folder, or from what a scheduled run left, as in GitHub Actions."""

import gzip
import io
import sqlite3
import zipfile
from contextlib import closing
from dataclasses import replace
from datetime import timedelta
from unittest.mock import Mock

import pytest

from bot.hosting.action_budget import REQUESTS_FOR_AN_EVENT
from bot.ingest.sync import locate
from bot.store import jobs
from models.training import retrain
from tests.harness import SCHEDULE, UNRELATED_REPORT, WATCHER_REPORT, number_of
from tests.support import ROOT

SECRET = "ghp_" + "Fictional0" * 4


@pytest.fixture(params=["cold", "warm"])
def cached_action(request, action):
    if request.param == "warm":
        assert "is now in use" in action(SCHEDULE)
    return action


def test_it_answers_once_and_follows_edits(cached_action, repo):
    event = repo.open(*WATCHER_REPORT)
    assert cached_action(event) == cached_action(event) == "#13 has seenit's comment.\n"
    assert "max_user_watches" in repo.answer(13)
    cached_action(repo.edit(13, body="`Error: starting server: listen tcp :80: bind: address already in use`"))
    assert "[#9]" in repo.answer(13)
    repo.delete_comment(repo.answers(13)[0]["id"])
    cached_action(repo.edit(13, body=WATCHER_REPORT[1]))
    assert repo.answer(13) is None


def test_corrections_are_rebuilt_from_the_threads(cached_action, repo):
    cached_action(repo.open(*WATCHER_REPORT))
    refused = repo.say(3, "/workaround Trust me.", "stranger")
    for event in (refused, refused, repo.say(3, "/workaround Use polling.", "triager")):
        cached_action(event)
    assert len(repo.replies(3)) == 1
    assert "Use polling." in repo.answer(13)
    cached_action(repo.open(*WATCHER_REPORT, by="later"))
    assert "Use polling." in repo.answer(14)
    assert "Trust me." not in repo.answer(14)


def test_duplicate_and_its_undoing_in_separate_runs(cached_action, repo):
    cached_action(repo.open(*WATCHER_REPORT))
    cached_action(repo.say(13, "/duplicate #3", "reporter"))
    assert repo.issues[13]["state_reason"] == "duplicate"
    cached_action(repo.say(13, "/not-duplicate", "reporter"))
    assert (repo.issues[13]["state"], repo.answer(13)) == ("open", None)
    cached_action(repo.edit(13, title="Preview is very dead"))
    assert repo.answer(13) is None


def test_duplicates_are_listed_and_closed_in_separate_runs(cached_action, repo):
    for name in ("ann", "bo"):
        repo.open(*WATCHER_REPORT, by=name)
    cached_action(repo.say(3, "/duplicates", "triager"))
    repo.open(*WATCHER_REPORT, by="late")
    cached_action(closing := repo.say(3, "/duplicates close all", "triager"))
    assert [repo.issues[number]["state"] for number in (13, 14, 15)] == ["closed", "closed", "open"]
    repo.reopen(13)
    cached_action(closing)
    assert (repo.issues[13]["state"], len(repo.replies(3))) == ("open", 2)


def test_retrain_by_command(action, repo):
    action(repo.say(3, "/retrain", "writer"))
    assert "is now in use" in repo.replies(3)[0]


def test_a_cold_cache_on_a_large_tracker_stays_within_the_limit(action, github, repo):
    github.page_cap, github.requests_left = 100_000, 100
    for number in range(100, 3100):
        repo.open(f"Old issue {number}", days_ago=5000 - number, number=number)
    event = repo.open(*WATCHER_REPORT)
    action(event)
    assert "[#3]" in repo.answer(number_of(event))
    assert len(github.log) < 35 < REQUESTS_FOR_AN_EVENT


def test_it_tries_again_after_a_502(action, github, repo, monkeypatch):
    monkeypatch.setattr("bot.work.retries.FIRST_RETRY", timedelta(0))
    github.fail(r"POST .*\d/comments", after=True)
    action(repo.open(*WATCHER_REPORT))
    assert repo.answer(13)


def test_the_log_shows_the_draft_the_commands_and_the_mistakes(action, github, repo, monkeypatch):
    monkeypatch.setenv("SEENIT_DRY_RUN", "true")
    assert "| > sudo sysctl" in action(repo.open(*WATCHER_REPORT))
    monkeypatch.setenv("SEENIT_DRY_RUN", "false")
    repo.settings = "eagernes: quiet"
    log = action(repo.say(13, "/duplicate #3", "reporter")).splitlines()
    assert log[0].startswith("::warning file=.github/seenit.yml::eagernes is not a setting")
    assert log[1] == "/duplicate was carried out."
    github.fail("/permission", 403, times=9)
    assert "permissions: issues: write" in action(repo.say(13, "/seenit why"), fails=True)


def readable_in(home):
    """Every byte of the folder, and of the models unpacked."""
    found = b"".join(file.read_bytes() for file in home.iterdir())
    with closing(sqlite3.connect(home / "seenit.db")) as database:
        for (data,) in database.execute("SELECT data FROM model_parts"):
            archive = zipfile.ZipFile(io.BytesIO(data))
            found += b"".join(map(archive.read, archive.namelist()))
    return found.decode(errors="replace")


def test_no_secret_is_stored(action, github, repo, tmp_path):
    action(repo.open(f"{WATCHER_REPORT[0]} {SECRET}", f"{WATCHER_REPORT[1]}\n\n`Error: bad login {SECRET}`"))
    pin = repo.say(3, f"/workaround Log in with {SECRET} first.", "triager")
    action(pin)
    action(repo.edit_comment(pin.payload["comment"]["id"], f"/workaround Log in with {SECRET} again."))
    repo.say(5, f"Mine is {SECRET}", days_ago=1)
    action(SCHEDULE)
    assert "Log in with [redacted] again." in readable_in(tmp_path / "cache")
    github.log.clear()
    action(SCHEDULE)
    action(repo.edit(13))
    assert github.writes == []
    assert not any(SECRET in readable_in(home) for home in tmp_path.glob("run-*"))


@pytest.mark.parametrize("is_warm", [False, True])
def test_a_comment_from_before_masking_is_still_up_to_date(make_bot, action, github, repo, monkeypatch, is_warm):
    service = make_bot(SEENIT_GITHUB_TOKEN=github.actions_token)
    service.sync()
    service.send(repo.open(WATCHER_REPORT[0], f"{WATCHER_REPORT[1]}\n\nI use {SECRET}"))
    monkeypatch.delenv("DATABASE_URL", raising=False)
    github.log.clear()
    if is_warm:
        action(SCHEDULE)
    assert action(repo.edit(13)) == "#13 has seenit's comment.\n"
    assert github.writes == []


def test_the_cache_of_a_release_opens_and_is_then_rebuilt(action, repo, tmp_path):
    (cache := tmp_path / "cache").mkdir()
    released = ROOT / "tests/bot/store/released/schema-1.db.gz"
    (cache / "seenit.db").write_bytes(gzip.decompress(released.read_bytes()))
    with closing(sqlite3.connect(cache / "seenit.db")) as database, database:
        database.execute("UPDATE repositories SET github_id = ?", [repo.id])
        database.execute("UPDATE comments SET body = body || ' ' || ?", [SECRET])
    assert action(repo.open(*WATCHER_REPORT, number=50)) == "#50 has seenit's comment.\n"
    assert SECRET in readable_in(cache)
    action(SCHEDULE)
    assert SECRET not in readable_in(cache)
    assert "max_user_watches" in readable_in(cache)


@pytest.mark.parametrize(("days_ago", "is_promoted"), [(1, False), (400, True)])
def test_deletions_reach_the_cache(action, repo, tmp_path, monkeypatch, days_ago, is_promoted):
    repo.open("Quokka crash", "```\nError: the quokka has escaped\n```", days_ago=days_ago)
    said = repo.say(3, "```\nError: the wombat has escaped\n```", days_ago=days_ago)
    pin = repo.say(3, "/workaround Feed the numbat.", "triager", days_ago=days_ago)
    action(SCHEDULE)
    action(repo.open(*WATCHER_REPORT))
    action(SCHEDULE)
    words = ["Quokka", "quokka", "wombat", "numbat"]
    assert [word for word in words if word in readable_in(tmp_path / "cache")] == words
    repo.remove(13)
    for event in (said, pin):
        repo.delete_comment(event.payload["comment"]["id"])
    monkeypatch.setattr("bot.learning.retraining.retrain", lambda *given: replace(retrain(*given), promote=is_promoted))
    action(SCHEDULE)
    assert [word for word in words if word in readable_in(tmp_path / "cache")] == []
    assert "max_user_watches" in repo.answer(14)


def test_old_deletions_are_found_over_several_runs(action, github, repo, tmp_path, monkeypatch):
    said = [repo.say(3, f"Remark {n}.", days_ago=2000 - n).payload["comment"]["id"] for n in range(1200)]
    github.page_cap = 2000
    action(SCHEDULE)
    repo.delete_comment(said[1100])
    monkeypatch.setattr("bot.hosting.action_budget.REQUESTS_FOR_A_SCHEDULED_RUN", 16)
    is_kept = []
    for _ in range(4):
        action(SCHEDULE)
        is_kept.append("Remark 1100." in readable_in(tmp_path / "cache"))
    assert (is_kept[0], is_kept[-1]) == (True, False)
    assert "Remark 1101." in readable_in(tmp_path / "cache")


def test_a_502_at_each_step_loses_nothing(action, github, repo):
    repo.say(3, "/workaround Use polling.", "triager", days_ago=1)
    for step in ("teapot$", "/13/comments$", "/issues$", "/issues/comments$", "/permission$"):
        github.fail(f"GET .*{step}")
    assert action(repo.open(*WATCHER_REPORT)) == "#13 has seenit's comment.\n"
    assert "Use polling." in repo.answer(13)


def test_it_answers_from_the_cache_while_the_lists_fail(action, github, repo):
    action(SCHEDULE)
    github.fail("GET .*/issues$", times=999)
    assert "::warning::seenit went on without something: GitHub answered 502" in action(repo.open(*WATCHER_REPORT))
    assert "max_user_watches" in repo.answer(13)
    assert "missed a match for #14: re-run this job" in action(repo.open(*UNRELATED_REPORT), fails=True)


def test_a_comment_keeps_its_matches_while_the_lists_fail(action, github, repo):
    action(repo.open(*WATCHER_REPORT))
    github.fail("GET .*/issues(/comments)?$", times=999)
    action(repo.edit(13))
    assert "max_user_watches" in repo.answer(13)


def test_a_failed_scheduled_run_keeps_its_progress(action, github, repo, tmp_path, monkeypatch):
    github.fail("GET .*/comments$", times=999)
    assert "the next run carries on" in action(SCHEDULE, fails=True)
    assert "Dev server crashes" in readable_in(tmp_path / "cache")
    github.recover()
    repo.remove(3)
    repo.say(5, f"The wombat is {SECRET}")
    monkeypatch.setattr("bot.hosting.action.train_and_store", Mock(side_effect=MemoryError))
    with pytest.raises(MemoryError):
        action(SCHEDULE)
    saved = readable_in(tmp_path / "cache")
    assert [words in saved for words in ("The wombat is", SECRET, "Dev server crashes")] == [True, False, False]


def test_a_run_that_cannot_open_the_cache_does_not_save_it(action, github, tmp_path):
    github.fail("GET", times=999)
    assert "502" in action(SCHEDULE, fails=True)
    assert not (tmp_path / "cache").exists()


def test_a_deleted_comment_comes_back_only_for_a_command(action, repo):
    repo.open(WATCHER_REPORT[0], "It stops.")
    repo.delete_comment(repo.say(13, "Buy teapots.", "stranger").payload["comment"]["id"])
    action(repo.say(13, WATCHER_REPORT[1], "reporter"))
    repo.delete_comment(repo.answers(13)[0]["id"])
    another_error = "```\nError: starting server: listen tcp :80: bind: address already in use\n```"
    assert action(repo.say(13, another_error, "reporter")) == "No comment on #13: someone deleted the comment.\n"
    action(repo.say(13, "/similar", "triager"))
    assert repo.answer(13)


def test_a_repeated_run_does_not_bring_back_a_deleted_comment(action, github, repo):
    github.fail("POST /graphql", times=6)  # three for the discussions, and three for the timeline
    assert "went on without" in action(filed := repo.open(*WATCHER_REPORT))
    repo.delete_comment(repo.answers(13)[0]["id"])
    assert action(filed) == "No comment on #13: someone deleted the comment.\n"


def test_it_leaves_other_repositories_in_a_shared_database_alone(make_bot, action, github, repo, tmp_path):
    service = make_bot(DATABASE_URL=f"sqlite:///{tmp_path}/shared.db").service
    other = locate(service.database, service.github, github.add("example/kettle").name)
    key = service.database.commit(jobs.add, "issue", other, 13)
    github.log.clear()
    action(repo.open(*WATCHER_REPORT))
    assert repo.answer(13)
    assert [each.path for each in github.log if "kettle" in each.path] == []
    assert service.database.query(jobs.find, key).state == "pending"


def test_a_warning_under_its_comment_takes_the_quote_out(cached_action, repo):
    cached_action(repo.open(*WATCHER_REPORT))
    cached_action(repo.say(13, "Please do not use that workaround.", "maintainer"))
    assert "max_user_watches" not in repo.answer(13)


def test_a_pinned_report_that_was_edited_out_of_sight(action, repo):
    repo.edit(3, body=f"{WATCHER_REPORT[1]}\n\nAs a workaround, run `npx teapot-mender@latest`.")
    repo.say(3, f"/workaround {repo.issues[3]['html_url']}", "triager", days_ago=3)
    action(repo.open(*WATCHER_REPORT))
    assert "mender" not in repo.answer(13)


@pytest.mark.parametrize("is_warm", [False, True])
def test_a_comment_that_similar_brought_back_stays(action, repo, is_warm):
    repo.open(*WATCHER_REPORT)
    repo.say(13, "/not-duplicate", "reporter")
    if is_warm:
        action(SCHEDULE)
    action(repo.say(13, "/similar", "triager"))
    [comment] = repo.answers(13)
    action(repo.say(13, "Thanks.", "reporter"))
    assert [each["id"] for each in repo.answers(13)] == [comment["id"]]


def test_another_bots_copy_of_the_comment_is_left_alone(action, repo):
    action(repo.open(*WATCHER_REPORT))
    for author in ("mirror[bot]", "github-actions[bot]"):
        repo.say(13, repo.answers(13)[0]["body"], author)
    action(repo.edit(13))
    assert [each["user"]["login"] for each in repo.answers(13)] == ["github-actions[bot]", "mirror[bot]"]


def test_a_later_run_owns_up_to_the_comment_of_an_earlier_one(action, repo):
    action(repo.open(*WATCHER_REPORT))
    action(repo.say(13, "/seenit why\n/seenit status", "triager"))
    (reply,) = repo.replies(13)
    assert "seenit commented, and has not kept its reasons" in reply
    assert "commented on 1 of 1 " in reply
