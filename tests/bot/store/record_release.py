"""Stores a busy service's database for test_released.py. Run it once for each release that changes the tables:

pytest tests/bot/store/record_release.py
"""

import gzip
import json
from pathlib import Path

from sqlalchemy import text

from bot.store import action_caches, choices
from bot.work.schedule import queue_due_work
from tests.harness import WATCHER_REPORT, number_of

RELEASED = Path(__file__).with_name("released")
SETTINGS = "also_search: [example/kettle]\nanswer_discussions: [Q&A]\nlabel: seen before\n"
PANIC = "panic: kettle firmware rejected the brewing schedule"
HEATER_REPORT = ("Boiling fails", "```\nError: cannot open heating element /dev/heater0: Permission denied\n```")
LID_REPORT = ("Brew aborts", "```\nError: cannot open lid sensor /dev/lid0: EBUSY: Device is held by steamd\n```")


def test_record(make_bot, as_app, github, repo, tmp_path):
    repo.settings, forum = SETTINGS, repo.discussions
    github.add("example/.github").settings = "max_matches: 2\n"
    kettle = github.add("example/kettle", installation_id=None)
    kettle.open(*HEATER_REPORT, by="ann", days_ago=8)
    kettle.open("Add a whistle", "It would be nice to hear it.", by="bo", days_ago=7)
    kettle.say(1, "Workaround: run `sudo usermod -aG heater $USER` and log in again.", "maintainer", days_ago=6)
    forum.ask(*LID_REPORT, days_ago=9)  # 13
    forum.accept(forum.say(13, "Set `share_lid = true` in teapot.toml.", "helper", days_ago=8).payload["comment"]["id"])
    bot = make_bot(**as_app)
    bot.sync()
    bot.send(repo.say(3, "/workaround Run `teapot serve --poll`.", "maintainer"))
    queue_due_work(bot.service, after_start=True)
    for lane in ("quick", "slow", "quick", "slow", "quick"):
        bot.work(lane)

    assert "--poll" in repo.answer(bot.send(repo.open(*WATCHER_REPORT, by="cy")))  # 14
    assert "kettle#1" in repo.answer(bot.send(repo.open(*HEATER_REPORT, by="di")))  # 15
    assert "/discussions/13" in repo.answer(bot.send(repo.open(*LID_REPORT, by="ed")))  # 16
    assert forum.answer(bot.send(forum.ask(*WATCHER_REPORT, by="flo")))  # 17
    bot.send(
        repo.open("It stops", github.files.attach("main.log", f"INFO started\n{PANIC}\n".encode()), by="gus")
    )  # 18
    bot.send(repo.open("Make it sing", "A sound when the tea is ready.", by="hal"))  # 19
    bot.send(repo.say(19, "/duplicate example/kettle#2", "maintainer"))
    for number, command in ((20, "/not-duplicate"), (21, "/seenit mute")):
        assert repo.answer(bot.send(repo.open(*WATCHER_REPORT, by=f"reporter-{number}")))
        bot.send(repo.say(number, command, "maintainer"))
    bot.service.database.commit(choices.choose, bot.repository(), "duplicate", 14, 3)
    bot.work()
    assert not bot.parked()
    bot.deliver(waiting := repo.say(14, "/duplicate #3", "maintainer"))
    assert repo.issues[number_of(waiting)]["state"] == "open"

    schema = bot.service.database.query(lambda session: session.scalar(text("SELECT * FROM alembic_version")))
    action_caches.compact(bot.service.database)
    _keep(f"schema-{schema}.db.gz", (tmp_path / "home" / "seenit.db").read_bytes())
    _keep(f"schema-{schema}.github.json.gz", json.dumps(list(map(_state_of, github.repositories))).encode())


def _state_of(repo):
    forum = repo.discussions
    return {
        **{key: getattr(repo, key) for key in ("id", "name", "installation_id", "settings")},
        "issues": list(repo.issues.values()),
        "comments": list(repo.comments.values()),
        "discussions": list(forum.threads.values()),
        "discussion_comments": list(forum.comments.values()),
        "accepted": list(forum.accepted.items()),
    }


def _keep(name, content):
    with (RELEASED / name).open("xb") as file:  # what a release stored is never replaced
        file.write(gzip.compress(content))
