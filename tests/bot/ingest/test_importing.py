"""An import shares SQLite with a running service."""

import sqlite3
from contextlib import closing

import pytest

from bot.ingest import importing
from bot.settings.environment import load_settings
from bot.store import database as databases
from bot.store import issues
from tests.support import make_issue


@pytest.fixture
def database():
    opened = databases.open_database(load_settings())
    yield opened
    opened.engine.dispose()


def write_as_another_process(database):
    """Fails at once if the database is locked. Returns how many issues it holds."""
    with closing(sqlite3.connect(database.engine.url.database, timeout=0)) as other, other:
        other.execute("INSERT INTO sign_in_attempts (address, at) VALUES ('here', '2024-01-01')")
        return other.execute("SELECT count(*) FROM issues").fetchone()[0]


def test_the_database_is_free_while_the_export_is_read(database):
    def export():
        for number in range(1, issues.BATCH + 3):
            yield make_issue(number)
        assert write_as_another_process(database) == 0

    [imported] = importing.import_issues(database, export(), None, "https://github.com")
    assert (imported.read, imported.changed) == (issues.BATCH + 2,) * 2


def test_it_stands_back_until_other_writers_are_done(database, monkeypatch):
    stored_by_then = []

    def pause(_):
        if len(stored_by_then) < 3:
            stored_by_then.append(write_as_another_process(database))

    monkeypatch.setattr(importing, "TURN_SECONDS", 0)
    monkeypatch.setattr(databases.time, "sleep", pause)
    importing.import_issues(database, map(make_issue, range(1, issues.BATCH + 3)), None, "https://github.com")
    assert stored_by_then == [issues.BATCH] * 3
