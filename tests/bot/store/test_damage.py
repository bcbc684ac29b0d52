import sqlite3
from contextlib import closing

import pytest
from sqlalchemy import event, select
from sqlalchemy.pool import Pool

from bot.learning.retraining import index_if_needed
from bot.store import jobs, versions
from bot.store.tables import ModelPart
from tests.harness import WATCHER_REPORT, signed


@pytest.mark.parametrize("first_to_meet_it", ["check", "train", "the service"])
def test_a_damaged_model_is_rebuilt_and_stored(bot, repo, seenit, first_to_meet_it):
    database = bot.service.database
    index_if_needed(database, bot.repository().id)
    with database.write() as session:
        part = session.scalars(select(ModelPart)).one()
        damaged = bytearray(part.data)
        damaged[45] ^= 0xFF  # in the first table of a compressed stream
        part.data = bytes(damaged)
    assert "The stored model cannot be read" in seenit("doctor", fails=True).stdout

    if first_to_meet_it == "the service":
        assert bot.answer(bot.send(repo.open(*WATCHER_REPORT))).comment_id
    else:
        seenit(*{"check": ["check", 3], "train": ["train"]}[first_to_meet_it])
    assert database.query(versions.listed, bot.repository().id)[-2].reason == "version 1 could not be read"
    seenit("doctor")


def test_a_database_that_cannot_grow_is_not_ready_until_it_can(make_bot, repo, seenit):
    def cap(connection, *_):
        connection.execute("PRAGMA max_page_count = 1")  # SQLite raises this to the present size

    bot = make_bot(DATABASE_URL="")
    assert bot.client.get("/readyz").status_code == 200
    assert not bot.service.database.query(jobs.counts)
    bot.service.database.engine.dispose()
    event.listen(Pool, "connect", cap)
    try:
        long_report = repo.open("A long log", "word " * 4000)
        assert 503 in (bot.client.post("/webhook", **signed(long_report)).status_code for _ in range(20))
        ready, advice = bot.client.get("/readyz"), seenit("doctor", fails=True).stdout
    finally:
        event.remove(Pool, "connect", cap)
    assert (ready.status_code, ready.json) == (503, {"status": "the disk is full"})
    assert "The disk is full. Free some space" in advice
    bot.service.database.engine.dispose()
    assert bot.client.get("/readyz").status_code == 200


def test_a_database_that_only_reads_is_a_problem(make_bot, postgres_url, seenit, monkeypatch):
    bot = make_bot(DATABASE_URL=postgres_url)
    monkeypatch.setenv("PGOPTIONS", "-c default_transaction_read_only=on")
    bot.service.database.engine.dispose()
    assert bot.client.get("/readyz").json == {"status": "the database cannot be written"}
    assert "The database cannot be written" in seenit("doctor", fails=True).stdout


@pytest.mark.parametrize("harm", ["a page", "a value"])
def test_doctor_names_a_damaged_table(make_bot, repo, seenit, tmp_path, harm):
    bot, file = make_bot(DATABASE_URL=""), tmp_path / "home" / "seenit.db"
    bot.sync()
    bot.service.database.engine.dispose()
    with closing(sqlite3.connect(file, isolation_level=None)) as connection:
        [(page, size)] = connection.execute(
            "SELECT rootpage, page_size FROM sqlite_master, pragma_page_size WHERE name = 'comments'"
        )
        if harm == "a value":
            connection.execute("UPDATE comments SET created_at = 'no time'")
    if harm == "a page":
        with file.open("r+b") as opened:
            opened.seek((page - 1) * size)
            opened.write(b"\xff" * 16)
    assert "the table comments" in seenit("doctor", fails=True).stdout
