import gc
import itertools
import json
import os
import shutil
import uuid

import pytest
from click.testing import CliRunner
from hypothesis import settings as hypothesis_settings
from sqlalchemy import URL, create_engine, make_url, text

from bot.cli import seenit as seenit_command
from bot.clock import now
from bot.settings.environment import load_settings
from bot.store.database import Database, sqlite_file
from tests.fake_github import FakeGitHub
from tests.fake_reviewer import FakeReviewer
from tests.harness import SECRET, Bot, Process, clean_environment
from training_data import sample

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=100, database=None)
hypothesis_settings.load_profile("seeded")

# Read before any test clears the environment. docs/contributing.md explains them.
POSTGRES_URL = os.environ.get("TEST_POSTGRES_URL")
EVERYTHING_ON_POSTGRES = bool(os.environ.get("TEST_ALL_ON_POSTGRES"))


def pytest_collection_finish():
    """The collector would otherwise go through the libraries and thousands of tests again and again."""
    gc.freeze()
    gc.set_threshold(20_000)


@pytest.fixture(autouse=True)
def _own_environment(monkeypatch, tmp_path):
    for name in os.environ.keys() - clean_environment().keys():
        monkeypatch.delenv(name)
    monkeypatch.setenv("SEENIT_HOME", str(tmp_path / "home"))


@pytest.fixture
def github():
    with FakeGitHub() as fake:
        yield fake


@pytest.fixture
def reviewer(monkeypatch):
    """Name it before `bot`, which reads the environment."""
    with FakeReviewer() as fake:
        for name, value in (("URL", fake.url), ("MODEL", "a-model"), ("KEY", fake.key)):
            monkeypatch.setenv(f"SEENIT_REVIEWER_{name}", value)
        yield fake


@pytest.fixture
def repo(github):
    """The sample tracker, on the fake GitHub."""
    repository = github.add(sample.REPOSITORY)
    repository.load(sample.history(now()))
    return repository


@pytest.fixture
def postgres_url():
    if not POSTGRES_URL:
        pytest.skip("needs TEST_POSTGRES_URL")
    name, url = f"seenit_test_{uuid.uuid4().hex}", make_url(POSTGRES_URL)
    engine = create_engine(url.set(drivername="postgresql+psycopg"), isolation_level="AUTOCOMMIT", pool_pre_ping=True)
    with engine.connect() as connection:
        connection.execute(text(f"CREATE DATABASE {name} TEMPLATE template0 ENCODING 'UTF8'"))
    yield url.set(drivername="postgres", database=name).render_as_string(hide_password=False)  # as Heroku spells it
    with engine.connect() as connection:
        connection.execute(text(f"DROP DATABASE {name} WITH (FORCE)"))
    engine.dispose()


@pytest.fixture
def environment(github, tmp_path, monkeypatch, request):
    variables = {
        "SEENIT_HOME": str(tmp_path / "home"),
        "SEENIT_WEBHOOK_SECRET": SECRET,
        "SEENIT_GITHUB_TOKEN": github.token,
        "SEENIT_GITHUB_API_URL": github.url,
        "SEENIT_WRITE_INTERVAL": "0",
    }
    if EVERYTHING_ON_POSTGRES:
        variables["DATABASE_URL"] = request.getfixturevalue("postgres_url")
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    return variables


@pytest.fixture(scope="session")
def empty_tables(tmp_path_factory):
    """A migrated SQLite file. Copying it is far quicker than migrating for each test."""
    file = tmp_path_factory.mktemp("empty") / "seenit.db"
    database = Database(URL.create("sqlite", database=str(file)))
    database.migrate()
    database.engine.dispose()
    return file


@pytest.fixture
def make_bot(environment, monkeypatch, empty_tables):
    made = []

    def make(**variables):
        for name, value in variables.items():
            monkeypatch.setenv(name, value)
        settings = load_settings()
        if not settings.database_url and not (file := sqlite_file(settings)).exists():
            shutil.copy(empty_tables, file)
        made.append(Bot(settings))
        return made[-1]

    yield make
    for each in made:
        each.service.database.engine.dispose()


@pytest.fixture
def bot(make_bot, repo):
    """A service that has synced the sample tracker."""
    made = make_bot()
    made.sync()
    return made


@pytest.fixture
def as_app(github):
    return {"SEENIT_GITHUB_TOKEN": "", "SEENIT_APP_ID": github.app_id, "SEENIT_APP_PRIVATE_KEY": github.private_key}


@pytest.fixture
def seenit():
    """Runs a command in this process. Unless it is expected to fail, it must succeed."""

    def run(*arguments, fails=False, stdin=None):
        result = CliRunner().invoke(seenit_command, list(map(str, arguments)), input=stdin, catch_exceptions=False)
        assert (result.exit_code != 0) == fails, result.output
        return result

    return run


@pytest.fixture
def action(seenit, github, repo, tmp_path, monkeypatch):
    runs, cache = itertools.count(), tmp_path / "cache"
    monkeypatch.setattr("bot.hosting.action_patience.PAUSES", (0, 0))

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
        (outputs := tmp_path / "outputs").write_text("")
        monkeypatch.setenv("GITHUB_OUTPUT", str(outputs))
        try:
            result = seenit("action", fails=fails)
        finally:
            if "may-save=true\n" in outputs.read_text():
                shutil.rmtree(cache, ignore_errors=True)
                shutil.copytree(home, cache)
        return result.stderr if fails else result.stdout

    return run


@pytest.fixture
def start(environment, tmp_path):
    """Starts a real process, and ends it after the test."""
    started = []

    def start_one(line, **variables):
        started.append(Process(line, environment | variables, tmp_path))
        return started[-1]

    yield start_one
    for process in started:
        process.kill()
        print(process.log[-1500:])
