"""What release 270c7fd offered to programs. Later versions may add to these lists, and never take from them."""

import json

import click
import pytest

from bot.cli import seenit as seenit_command
from bot.clock import now
from bot.commands.catalogue import COMMANDS
from bot.settings.environment import load_settings
from bot.settings.repository import parse_config
from tests.harness import WATCHER_REPORT
from training_data import sample

FLAGS = {
    "action": "",
    "backtest": "--since --predictions --html",
    "beat": "",
    "check": "--repo --json",
    "config check": "",
    "demo": "--web --port",
    "doctor": "",
    "errors": "--repo --json --markdown --min-issues --limit",
    "forget": "",
    "import": "--repo",
    "jobs": "--json --retry --retry-all",
    "migrate": "",
    "models": "--repo --json --rollback",
    "serve": "--host --port",
    "setup": "--url --org --name --port",
    "sync": "",
    "train": "--repo",
    "worker": "",
    "workarounds": "--repo --json",
}
WORKAROUND_KEYS = "workarounds.url workarounds.text workarounds.confirmed workarounds.failed workarounds.caution"
JSON_KEYS = {
    "check - --json": "number errors.text comment silence matches.number matches.url matches.title matches.confidence "
    f"matches.same_error matches.outcome matches.left_out {WORKAROUND_KEYS}",
    "workarounds 3 --json": f"number url {WORKAROUND_KEYS}",
    "errors --json": f"text count first_seen last_seen issues {WORKAROUND_KEYS}",
    "backtest teapot.json --predictions -": "number candidates confidence comment listed",
    "models --json": "version created_at state reason issues marks adapted held_out found found_by_current",
}
ROUTES = """
    POST /webhook, GET /healthz, GET /readyz, GET /metrics, GET /login, POST /login, POST /logout, GET /, GET /r/1/,
    POST /r/1/issues/7/matches/3, GET /r/1/errors, GET /r/1/check, POST /r/1/check, GET /r/1/status, POST /r/1/jobs/1
"""
METRICS = "jobs queue_wait_seconds issues_answered comments_posted sync_age_seconds"
SLASH_COMMANDS = """
    duplicate, not-duplicate, similar, workaround, not-workaround, retrain,
    seenit status, seenit why, seenit mute, seenit unmute, seenit help
"""
REPOSITORY_SETTINGS = {
    "mode": ["comment", "commands-only", "dry-run", "off"],
    "eagerness": ["quiet", "balanced", "eager"],
    "max_matches": [1, 5],
    "max_workarounds": [0, 5],
    "open_candidates": [False],
    "never_suggest_labels": [["spam"]],
    "ignore": [{"labels": ["question"], "authors": ["otter"], "roles": ["triage"]}],
    "label": ["seen"],
    "opening": ["Seen before?"],
    "footer": [""],
    "error_patterns": [["KETTLE-17"]],
    "noise_patterns": [["telemetry"]],
    "known_issues": [[{"pattern": "GLIBC", "advice": "Build it.", "link": "https://example.com/"}]],
}
VARIABLES = {
    "SEENIT_HOME": "elsewhere",
    "DATABASE_URL": "postgres://127.0.0.1/seenit",
    "SEENIT_BROKER_URL": "amqp://127.0.0.1",
    "REDIS_URL": "redis://127.0.0.1",
    "SEENIT_WEBHOOK_SECRET": "fictional",
    "SEENIT_GITHUB_TOKEN": "fictional",
    "SEENIT_APP_ID": "2",
    "SEENIT_APP_PRIVATE_KEY": "another",
    "SEENIT_GITHUB_API_URL": "https://git.example.com/api/v3",
    "SEENIT_DRY_RUN": "true",
    "SEENIT_ADMIN_PASSWORD": "fictional",
    "SEENIT_METRICS_TOKEN": "fictional",
    "SEENIT_WORKER_THREADS": "2",
    "SEENIT_CACHED_MODELS": "2",
    "SEENIT_WRITE_INTERVAL": "2",
}


def keys_of(row):
    objects = ((key, item) for key, value in row.items() if isinstance(value, list) for item in value)
    return {*row, *(f"{key}.{inner}" for key, item in objects if isinstance(item, dict) for inner in item)}


@pytest.mark.parametrize(("name", "flags"), FLAGS.items())
def test_commands_and_flags(name, flags):
    command = seenit_command
    for word in name.split():
        command = command.get_command(None, word)
    options = [each for each in command.params if isinstance(each, click.Option)]
    assert set(flags.split()) <= {flag for option in options for flag in option.opts}
    assert {option.opts[0] for option in options if option.required} <= set(flags.split())


@pytest.mark.parametrize(("line", "keys"), JSON_KEYS.items())
def test_json_keys(seenit, tmp_path, monkeypatch, line, keys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "teapot.json").write_text(json.dumps(sample.history(now())))
    seenit("import", "teapot.json")
    first_row = seenit(*line.split(), stdin=WATCHER_REPORT[1]).stdout.splitlines()[0]
    assert set(keys.split()) <= keys_of(json.loads(first_row))


def test_the_json_keys_of_jobs(bot, repo, github, seenit):
    github.fail(r"POST .*\d/comments", 422, times=99)
    bot.send(repo.open(*WATCHER_REPORT))
    for _ in range(5):
        bot.skip_ahead()
    assert {"id", "key", "attempts", "error"} <= json.loads(seenit("jobs", "--json").stdout).keys()


def test_routes_and_metrics(make_bot, bot):
    client = make_bot(SEENIT_METRICS_TOKEN="sesame").client
    served = client.application.url_map.bind("localhost")
    assert [route for route in ROUTES.split(",") if not served.test(*reversed(route.split()))] == []
    metrics = client.get("/metrics", headers={"Authorization": "Bearer sesame"}).text
    assert [name for name in METRICS.split() if f"# TYPE seenit_{name} gauge" not in metrics] == []


def test_slash_commands():
    assert {name.strip() for name in SLASH_COMMANDS.split(",")} <= COMMANDS.keys()


@pytest.mark.parametrize(("key", "values"), REPOSITORY_SETTINGS.items())
def test_repository_settings(key, values):
    parsed = [parse_config(json.dumps({key: value})) for value in values]
    assert len(set(parsed)) == len(values)
    assert any(config != parse_config("") for config in parsed)


@pytest.mark.parametrize(("name", "value"), VARIABLES.items())
def test_environment_variables(monkeypatch, name, value):
    monkeypatch.setenv("SEENIT_APP_ID", "1")
    monkeypatch.setenv("SEENIT_APP_PRIVATE_KEY", "fictional")
    before = load_settings()
    monkeypatch.setenv(name, value)
    assert load_settings() != before
