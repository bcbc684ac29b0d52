"""Every database that a release stored opens with all its rows. What they mean is tested for each schema apart."""

import sqlite3
from contextlib import closing

import pytest
from sqlalchemy import URL

from bot.store import soundness
from bot.store.database import Database
from tests.bot.store.record_release import RELEASED
from tests.bot.store.restoring import restore_database


def rows_by_table(file):
    with closing(sqlite3.connect(file)) as connection:
        tables = connection.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
        return {name: connection.execute(f"SELECT count(*) FROM {name}").fetchone()[0] for (name,) in tables}


@pytest.mark.parametrize("name", sorted(file.name.removesuffix(".db.gz") for file in RELEASED.glob("*.db.gz")))
def test_no_row_is_lost_or_unreadable(name, tmp_path):
    file = restore_database(name, tmp_path / "home")
    before = rows_by_table(file)
    database = Database(URL.create("sqlite", database=str(file)))
    database.migrate()
    assert soundness.damaged_parts(database) == []
    database.engine.dispose()
    after = rows_by_table(file)
    assert before["issues"] > 0
    assert [table for table, rows in before.items() if after.get(table, 0) < rows] == []
