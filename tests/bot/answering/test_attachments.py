"""From a report with an attached file to what the fake GitHub shows."""

import gzip
import json
from pathlib import Path

import pytest

from bot.answering.asking import QUESTION
from bot.ingest.attachments import Budget, read_earlier
from bot.store import attachments, jobs
from tests.bot.ingest.test_unpacking import zipped
from tests.harness import SCHEDULE, UNRELATED_REPORT, WATCHER_ERROR, number_of

PANIC = "panic: kettle firmware rejected the brewing schedule"
SECRET = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"
CHATTER = "2025-03-04 10:00:00 INFO served the page about oolong\n"
HARMLESS = "2025-03-04 10:00:00 ERROR telemetry: cannot reach the metrics collector: connection refused\n"


def log_ending(failure):
    return f"{(CHATTER * 50 + HARMLESS) * 6}{CHATTER * 50}{failure}\n".encode()


def tally(bot):
    return bot.service.database.query(attachments.tally, bot.repository().id)


def read_in_the_background(bot):
    bot.service.database.commit(jobs.add, "attachments", bot.repository())
    bot.work("slow")
    bot.work()


def test_the_error_in_a_file_is_matched_and_the_file_is_named(bot, repo, github, seenit, make_bot):
    archive = zipped({"@everyone `[a](b)`.log": log_ending(WATCHER_ERROR)})
    number = bot.send(repo.open("Help", f"Here it is: {github.files.attach('logs.zip', archive)}"))
    assert "[#3]" in repo.answer(number)
    assert f"Same error, in your `logs.zip/_everyone_a_b_.log`: `{WATCHER_ERROR}`" in repo.answer(number)
    assert "Root error, in logs.zip/_everyone_a_b_.log:" in seenit("check", number).stdout
    assert json.loads(seenit("check", number, "--json").stdout)["error_file"].startswith("logs.zip/")
    bot.send(repo.say(number, "/seenit why", by="maintainer"))
    assert "Root error, in `logs.zip/_everyone_a_b_.log`:" in repo.replies(number)[0]
    assert len(github.files.requests) == 2
    assert not any("Authorization" in headers for _, headers in github.files.requests)

    bot.send(repo.edit(number, body="Never mind."))
    assert (repo.answer(number), bot.thread(number).attached, tally(bot)) == (None, None, (0, 0, {}))


def test_earlier_files_are_read_in_the_background_and_only_masked_errors_are_kept(bot, repo, github, environment):
    log = gzip.compress(
        log_ending(f"ERROR the shop has revoked the token {SECRET}\n{CHATTER}{PANIC} from /home/mira/tea.yml")
    )
    link = github.files.attach("old.log.gz", log, folder=repo.name)
    earlier = number_of(repo.open("It stops", link, by="mira", days_ago=20))
    bot.sync()
    assert github.files.requests == []
    read_in_the_background(bot)
    stored = b"".join(file.read_bytes() for file in Path(environment["SEENIT_HOME"]).glob("seenit.db*"))
    assert b"has revoked the token" in stored or "DATABASE_URL" in environment
    assert not any(text in stored for text in (SECRET.encode(), b"oolong", b"/home/mira", b"signature="))

    pasted = f"```\n{PANIC} from /home/ivo/tea.yml\n```"
    number = bot.send(repo.open("No tea today", pasted, by="ivo"))
    assert f"[#{earlier}]" in repo.answer(number)
    assert "Same error, in its `old.log.gz`:" in repo.answer(number)

    repo.settings = "attachments: false"
    bot.send(repo.open("Help", github.files.attach("new.log", log_ending(WATCHER_ERROR))))
    assert (bot.thread(earlier).attached, len(github.files.requests)) == (None, 2)
    assert "old.log.gz" not in (repo.answer(number) or "")


def test_the_background_keeps_to_its_budget_newest_first_and_starts_no_comment(make_bot, repo, github):
    links = (github.files.attach("app.log", log_ending(PANIC)) for _ in range(3))
    numbers = [number_of(repo.open("It stops", link, days_ago=30 - at)) for at, link in enumerate(links)]
    (bot := make_bot()).sync()
    mirror = bot.service.mirror(bot.repository())
    assert read_earlier(mirror, Budget(files=2, seconds=0)) == 0
    assert read_earlier(mirror, Budget(files=2, seconds=60)) == 2
    assert [bool(bot.thread(number).attached) for number in numbers] == [False, True, True]
    read_in_the_background(bot)
    assert (tally(bot), github.writes) == ((3, 0, {}), [])


def test_only_the_reporters_own_later_link_counts_and_it_goes_with_its_comment(bot, repo, github):
    number = bot.send(repo.open("Help", "It stopped this morning.", by="mira"))
    gist = github.files.gist({"a-config.yml": "port: 80", "output.log": log_ending(WATCHER_ERROR)})
    bot.send(repo.say(number, "Can you attach the log?", by="maintainer"), repo.say(number, gist, by="stranger"))
    assert (repo.answer(number), github.files.requests) == (None, [])
    bot.send(said := repo.say(number, f"Sure: {gist}.", by="mira"))
    assert "Same error, in your `output.log`" in repo.answer(number)
    bot.send(repo.delete_comment(said.payload["comment"]["id"], by="mira"))
    assert "ENOSPC: System limit for number of file watchers reached` (the" not in (repo.answer(number) or "")
    assert bot.thread(number).attached is None


def test_a_burst_of_one_error_matches_and_a_log_of_routine_errors_does_not(bot, repo, github):
    def report(title, failure):
        return bot.send(repo.open(title, github.files.attach("app.log", log_ending(failure)), by=title.lower()))

    first, *later = [report(title, PANIC) for title in ("Help", "Crashes", "Broken", "Ouch")]
    assert all(f"[#{first}]" in repo.answer(number) and PANIC in repo.answer(number) for number in later)
    assert [repo.answer(report(title, HARMLESS)) for title in ("Slow", "Colours")] == [None, None]


def test_projects_that_show_a_bug_share_no_error_for_their_boilerplate(bot, repo, github):
    project = {
        "app/package.json": json.dumps({"scripts": {"test": 'echo "Error: no test specified" && exit 1'}}),
        "app/terms.txt": "The makers cannot be held liable for any damage to kettles, however it is caused.",
    }
    number = bot.send(repo.open("Help", github.files.attach("project.zip", zipped(project))))
    assert (bot.thread(number).attached, tally(bot)) == (None, (1, 0, {}))


def test_of_many_files_those_most_like_a_log_are_read(bot, repo, github):
    links = [github.files.attach(f"settings{each}.txt", b"port = 80") for each in range(6)]
    links.append(github.files.attach("app.log", log_ending(WATCHER_ERROR)))
    assert "in your `app.log`" in repo.answer(bot.send(repo.open("Help", " ".join(links))))
    assert tally(bot) == (5, 0, {})


def test_a_file_that_cannot_be_read_costs_nothing_else(bot, repo, github, seenit, monkeypatch):
    links = [github.files.attach("a.log", b"", private=True), github.files.attach("b.zip", b"PK\x03\x04 and no more")]
    number = bot.send(repo.open("Preview is dead", f"```\n{WATCHER_ERROR}\n```\n{' '.join(links)}"))
    assert f"Same error: `{WATCHER_ERROR}`" in repo.answer(number)
    assert "1 because it is private or gone" in " ".join(seenit("doctor").stdout.split())

    github.fail("/storage/", 503, times=2)
    number = bot.send(repo.open("Help", github.files.attach("c.log", log_ending(WATCHER_ERROR)), by="mira"))
    assert (repo.answer(number), bot.parked()) == (None, [])
    monkeypatch.setattr(attachments, "RETRY_AFTER", -attachments.RETRY_AFTER)
    read_in_the_background(bot)
    assert "in your `c.log`" in repo.answer(number)


def test_asking_once_for_the_error(bot, repo, github):
    def report(by):
        return bot.send(repo.open("Help", github.files.attach("a.log", b"", private=True), by=by))

    assert repo.answer(report("ann")) is None
    repo.settings = "ask_for_error: true"
    assert repo.answer(bot.send(repo.open(*UNRELATED_REPORT))) is None
    assert repo.answer(bot.send(repo.open("[Feature] Play a tune when a brew fails", "Any will do."))) is None
    matched, unmatched = report("mira"), report("ivo")
    bot.send(repo.edit(matched, title="Help, please"))
    assert [QUESTION in repo.answer(number) for number in (matched, unmatched)] == [True, True]

    bot.send(repo.say(matched, f"```\n{WATCHER_ERROR}\n```", by="mira"))
    assert "[#3]" in repo.answer(matched)
    assert QUESTION not in repo.answer(matched)
    bot.send(said := repo.say(unmatched, f"```\n{PANIC}\n```", by="ivo"))
    bot.send(repo.delete_comment(said.payload["comment"]["id"], by="ivo"), repo.edit(unmatched, title="Still broken"))
    assert repo.answer(unmatched) is None
    assert [write.method for write in github.writes] == ["POST", "POST", "PATCH", "DELETE"]

    closed = report("uma")
    assert QUESTION in repo.answer(closed)
    bot.send(repo.close(closed))
    assert repo.answer(closed) is None


def test_the_action_reads_the_files_that_its_cache_lacks(action, repo, github):
    action(SCHEDULE)
    earlier = number_of(repo.open("It stops", github.files.gist({"crash.txt": log_ending(PANIC)}), by="mira"))
    action(event := repo.open("Help", github.files.attach("app.log", log_ending(PANIC)), by="ivo"))
    said = repo.answer(number_of(event))
    assert f"[#{earlier}]" in said
    assert f"Same error, in your `app.log` and its `crash.txt`: `{PANIC}`" in said
    action(SCHEDULE)
    assert repo.answer(number_of(event)) == said

    repo.delete_comment(repo.answers(number_of(event))[0]["id"])
    action(repo.say(number_of(event), github.files.attach("more.log", log_ending(WATCHER_ERROR)), by="ivo"))
    assert repo.answer(number_of(event)) is None


@pytest.mark.parametrize("settings", ["attachments: false", "mode: off"])
def test_the_action_with_no_cache_reads_the_settings_before_any_file(action, repo, github, settings):
    repo.settings = settings
    action(repo.open("Help", github.files.attach("app.log", log_ending(WATCHER_ERROR))))
    assert github.files.requests == []
