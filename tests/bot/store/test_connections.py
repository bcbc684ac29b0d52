"""Threads share a few connections. That cannot deadlock as long as none holds one while it waits for another."""

import threading
import traceback
from collections import Counter
from contextlib import ExitStack

import pytest
from sqlalchemy import event, exc

from bot.learning.retraining import train_and_store
from tests.harness import WATCHER_REPORT


def test_three_processes_fit_in_twenty_connections(make_bot, postgres_url, monkeypatch):
    monkeypatch.setattr("bot.store.database.WAIT_SECONDS", 0.01)
    engine = make_bot(DATABASE_URL=postgres_url).service.database.engine
    with ExitStack() as held:
        for _ in range(20 // 3):
            held.enter_context(engine.connect())
        with pytest.raises(exc.TimeoutError):
            held.enter_context(engine.connect())


def test_no_thread_holds_two_connections(make_bot, repo):
    bot = make_bot(SEENIT_ADMIN_PASSWORD="sesame", SEENIT_METRICS_TOKEN="sesame")
    held, seconds = Counter(), []

    @event.listens_for(bot.service.database.engine, "checkout")
    def take(*_):
        held[threading.get_ident()] += 1
        if held[threading.get_ident()] > 1:
            seconds.append([line for line in traceback.format_stack() if "/bot/" in line][-3:])

    event.listen(bot.service.database.engine, "checkin", lambda *_: held.subtract([threading.get_ident()]))
    bot.sync()
    number = bot.send(repo.open(*WATCHER_REPORT))
    bot.send(*(repo.say(number, words, "maintainer") for words in ("/seenit status", "/duplicate #3")))
    train_and_store(bot.service.database, bot.repository().id)
    bot.client.application.config["WTF_CSRF_ENABLED"] = False
    bot.client.post("/login", data={"password": "sesame"})
    for path in ("/readyz", "/metrics", "/r/1/", "/r/1/errors", "/r/1/status", "/r/1/backlog", "/r/1/check"):
        assert bot.client.get(path, headers={"Authorization": "Bearer sesame"}).status_code == 200
    assert seconds == []
