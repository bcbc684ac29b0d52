"""Every run starts from an empty folder, or from what a scheduled run left, as in GitHub Actions."""

import itertools
import json
import shutil

import pytest
import yaml

from bot.hosting.action import REQUESTS_FOR_AN_EVENT
from tests.fake_github.state import Event
from tests.harness import WATCHER_REPORT, number_of
from tests.support import ROOT

SCHEDULE = Event("schedule", {"schedule": "0 3 * * *"})


@pytest.fixture
def action(seenit, github, repo, tmp_path, monkeypatch):
    runs, cache = itertools.count(), tmp_path / "cache"

    def run(event, fails=False):
        home, file = tmp_path / f"run-{next(runs)}", tmp_path / "event.json"
        if cache.exists():
            shutil.copytree(cache, home)
        file.write_text(json.dumps({key: value for key, value in event.payload.items() if key != "installation"}))
        variables = {"EVENT_PATH": file, "EVENT_NAME": event.name, "TOKEN": github.actions_token, "API_URL": github.url}
        for name, value in (variables | {"REPOSITORY": repo.name}).items():
            monkeypatch.setenv(f"GITHUB_{name}", str(value))
        monkeypatch.setenv("SEENIT_HOME", str(home))
        monkeypatch.setenv("SEENIT_WRITE_INTERVAL", "0")
        result = seenit("action", fails=fails)
        if event is SCHEDULE:
            shutil.copytree(home, cache, dirs_exist_ok=True)
        return result.stderr if fails else result.stdout

    return run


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


def test_it_tries_again_after_a_502(action, github, repo):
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
    github.fail("/permission", 403)
    assert "permissions: issues: write" in action(repo.say(13, "/seenit why"), fails=True)


def test_no_expression_reaches_a_shell():
    steps = yaml.safe_load((ROOT / "action.yml").read_text())["runs"]["steps"]
    scripts = [step["run"] for step in steps if "run" in step]
    assert scripts
    assert not any("${{" in script for script in scripts)
