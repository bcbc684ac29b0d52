"""What releases have offered to programs. Later versions may add to these lists, and never take from them."""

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
    "backlog": "--repo --json --markdown --all",
    "backtest": "--since --last --predictions --html --second-opinion",
    "beat": "",
    "check": "--repo --json --also-search",
    "config check": "",
    "demo": "--web --port",
    "doctor": "",
    "errors": "--repo --json --markdown --min-issues --limit --open --since",
    "forget": "",
    "import": "--repo",
    "jobs": "--json --retry --retry-all",
    "migrate": "",
    "models": "--repo --json --rollback",
    "serve": "--host --port",
    "setup": "--url --org --name --port --action",
    "sync": "",
    "train": "--repo",
    "worker": "",
    "workarounds": "--repo --json",
}
WORKAROUND_KEYS = " ".join(
    f"workarounds.{key}" for key in ("url", "text", "confirmed", "failed", "caution", "unchecked")
)
JSON_KEYS = {
    "check - --json": "number errors.text comment silence matches.number matches.url matches.title matches.confidence "
    "matches.same_error matches.outcome matches.left_out matches.kind matches.repository matches.earlier_reporters "
    f"matches.fix matches.may_be_regression error_file {WORKAROUND_KEYS}",
    "workarounds 3 --json": f"number url {WORKAROUND_KEYS}",
    "errors --json": "text count first_seen last_seen issues lead title outcome fix may_be_regression duplicate_of "
    f"{WORKAROUND_KEYS}",
    "backtest teapot.json --predictions -": "number candidates confidence comment listed",
    "models --json": "version created_at state reason issues marks adapted held_out found found_by_current",
}
ROUTES = """
    POST /webhook, GET /healthz, GET /readyz, GET /metrics, GET /login, POST /login, POST /logout, GET /, GET /r/1/,
    POST /r/1/issues/7/matches/3, GET /r/1/errors, GET /r/1/check, POST /r/1/check, GET /r/1/status, POST /r/1/jobs/1,
    GET /r/1/issues/7, GET /r/1/backlog, GET /r/1/backlog/7/3, POST /r/1/backlog/7/3
"""
METRICS = "jobs queue_wait_seconds issues_answered comments_posted sync_age_seconds alerts"
SLASH_COMMANDS = """
    duplicate, not-duplicate, duplicates, similar, workaround, not-workaround, retrain,
    seenit status, seenit why, seenit mute, seenit unmute, seenit help
"""
REPOSITORY_SETTINGS = {
    "mode": ["comment", "commands-only", "dry-run", "off"],
    "eagerness": ["quiet", "balanced", "eager"],
    "max_matches": [1, 5],
    "max_workarounds": [0, 5],
    "open_candidates": [False],
    "never_suggest_labels": [["spam"]],
    "ignore": [{"labels": ["question"], "authors": ["otter"], "roles": ["triage"], "titles": ["RFC"]}],
    "workarounds": ["any", "confirmed", "pinned"],
    "only_labels": [["bug"]],
    "attachments": [False],
    "ask_for_error": [True],
    "read_discussions": [False],
    "answer_discussions": [["Q&A"]],
    "also_search": [["example/kettle"]],
    "triagers": [["otter"]],
    "surge_label": ["surge"],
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
    "SEENIT_REVIEWER_URL": "https://another.example.com/v1",
    "SEENIT_REVIEWER_MODEL": "another",
    "SEENIT_REVIEWER_KEY": "fictional",
    "SEENIT_REVIEWER_CAP": "2",
    "SEENIT_REVIEWER_TIMEOUT": "2",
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


def test_the_json_keys_of_the_backlog(bot, repo, seenit):
    bot.send(repo.open(*WATCHER_REPORT))
    evidence = (f"evidence.{key}" for key in ("number", "title", "confidence", "shared_error", "shared_terms"))
    first_row = json.loads(seenit("backlog", "--json", "--all").stdout.splitlines()[0])
    assert {"kind", "lead", "issues", "confidence", "title", "url", *evidence} <= keys_of(first_row)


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
    monkeypatch.setenv("SEENIT_REVIEWER_URL", "https://llm.example.com/v1")
    monkeypatch.setenv("SEENIT_REVIEWER_MODEL", "a-model")
    before = load_settings()
    monkeypatch.setenv(name, value)
    assert load_settings() != before
