"""The second opinion, from a webhook, a page or a command to the fake server and back."""

import json
import logging
import re
from datetime import timedelta

import pytest
from flask import Response, redirect, request
from sqlalchemy import update

from bot.answering.second_opinion.question import MAX_TEXT, question_about, read_answer
from bot.clock import now
from bot.ingest.marker import read_marker
from bot.logs import configure_logging
from bot.store.tables import ReviewerDay
from models.matching.model import Model
from models.problems import choosing
from tests.bot.web.test_pages import PASSWORD, sign_in
from tests.fake_reviewer import completion
from tests.harness import WATCHER_ERROR, WATCHER_REPORT
from tests.support import make_comment, make_issue
from training_data import sample

FEED = ("Wrong times in the RSS feed", "Post dates in the feed are hours off from my time zone.")  # like #6
BOTH = (FEED[0], f"{FEED[1]}\n\n{WATCHER_REPORT[1]}")  # and with the error of #3 and #7
TOKEN = "ghp_" + "a1B2c3D4e5F6" * 3


@pytest.fixture(autouse=True)
def _only_an_error_passes_the_gate(monkeypatch, reviewer):
    """And every candidate is worth asking about, whatever its confidence."""
    monkeypatch.setattr(Model, "threshold", lambda _, eagerness: 0 if eagerness == "eager" else 2)
    monkeypatch.setenv("SEENIT_ADMIN_PASSWORD", PASSWORD)
    reviewer.agrees_with = ["RSS"]


def listed(repo, number):
    return read_marker(body).matches if (body := repo.answer(number)) else []


def page(bot, path, **form):
    sign_in(bot.client, PASSWORD)
    text = bot.client.get(path).text
    token = re.search(r'name="csrf_token" value="([^"]+)"', text)[1]
    return bot.client.post(path, data=form | {"csrf_token": token}).text if form else text


def test_a_yes_lists_a_weak_match_and_a_no_removes_a_strong_one(bot, repo, reviewer):
    number = bot.send(repo.open(*BOTH))
    assert listed(repo, number) == [6]
    assert len(reviewer.requests) == choosing.MOST_ASKED
    assert reviewer.requests[0]["model"] == "a-model"
    assert "own words" not in repo.answer(number) + str(bot.answer(number).verdict)
    assert "the second opinion is that it is another problem" in page(bot, "/r/1/")


def test_what_was_turned_down_does_not_slip_into_the_comment_later(bot, repo, reviewer, github):
    repo.settings = "max_matches: 1"
    number = bot.send(repo.open(*BOTH))
    reviewer.stop()
    bot.send(repo.say(3, "Same here."), repo.say(number, "/seenit why", "maintainer"))
    assert listed(repo, number) == [6]
    assert not [write for write in github.writes if write.method in ("PATCH", "DELETE")]


def test_a_match_that_was_not_asked_about_is_not_listed(bot, repo, reviewer, monkeypatch):
    monkeypatch.setattr(Model, "threshold", lambda *_: 0)
    reviewer.agrees_with = []
    assert listed(repo, bot.send(repo.open(BOTH[0], f"{FEED[1]} The default theme, sitemap, pages and tags."))) == []
    assert len(reviewer.requests) == choosing.MOST_ASKED


def test_it_never_overrides_a_correction(bot, repo, reviewer):
    number = bot.send(repo.open(*BOTH))
    bot.send(repo.say(number, "/not-duplicate #6", "maintainer"))
    bot.send(repo.edit(number, title="The RSS feed has wrong times"), repo.say(number, "/similar", "maintainer"))
    assert listed(repo, number) == []

    bot.send(repo.say(number, "/duplicate #3", "maintainer"), repo.say(number, "/similar", "maintainer"))
    assert listed(repo, number) == [3]


def test_answers_outlive_the_process_but_not_the_model(bot, make_bot, reviewer):
    assert "#6" in page(bot, "/r/1/check", text=FEED[1])
    asked = len(reviewer.requests)
    assert "This may already be reported" in page(make_bot(), "/r/1/check", text=FEED[1])
    assert len(reviewer.requests) == asked > 0
    page(make_bot(SEENIT_REVIEWER_MODEL="another"), "/r/1/check", text=FEED[1])
    assert len(reviewer.requests) == 2 * asked


def test_nothing_is_sent_about_an_issue_that_would_get_no_comment(bot, repo, reviewer):
    repo.settings = "ignore: {authors: [ann]}"
    bot.send(repo.open(*FEED, by="ann"), repo.open(*FEED, state="closed"))
    assert reviewer.requests == []


def test_no_lock_or_transaction_is_held_while_it_thinks(bot, repo, reviewer):
    held, database = [], bot.service.database

    def look():
        slots = bot.service.models._slots.values()
        held.append(any(slot.lock.locked() for slot in slots) or bool(database.engine.pool.checkedout()))

    reviewer.instead = look
    bot.send(repo.open(*FEED))
    assert set(held) == {False}


def drip(reviewer):
    return Response(iter(lambda: "" if reviewer.closing.wait(0.02) else " ", ""))


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        (None, "could not be reached"),
        (lambda _: ("", 503), "status 503"),
        (drip, "too slow"),
        (lambda _: completion("Yes, I think so."), "neither a yes nor a no"),
        (lambda _: "<html>A proxy's page</html>", "neither a yes nor a no"),
        (lambda _: redirect("/elsewhere", 302), "a redirect"),
        (lambda _: redirect("/elsewhere", 307), "a redirect"),
    ],
)
def test_with_no_answer_the_gate_decides_and_maintainers_are_told(bot, make_bot, repo, reviewer, seenit, fault, cause):
    bot = make_bot(SEENIT_REVIEWER_TIMEOUT="0.2" if fault is drip else "60")
    reviewer.instead = lambda: fault(reviewer)
    if fault is None:
        reviewer.stop()
    assert listed(repo, bot.send(repo.open(*BOTH))) == [3]
    assert len(reviewer.requests) <= (choosing.MOST_ASKED if "neither" in cause else 1)
    assert cause in page(bot, "/r/1/status")
    assert cause in page(bot, "/r/1/")
    assert re.search(f"problem reviewer .*{cause}", seenit("doctor", fails=True).stdout)
    assert reviewer.strays == []


def test_a_server_that_keeps_failing_is_left_alone(bot, repo, reviewer):
    reviewer.instead = lambda: ("", 500)
    bot.send(*(repo.open(*WATCHER_REPORT, by=name) for name in "abcde"))
    assert len(reviewer.requests) == 3


def test_status_clears_when_it_answers_again(bot, repo, reviewer, seenit):
    reviewer.instead = lambda: ("", 500)
    bot.send(repo.open(*WATCHER_REPORT))
    reviewer.instead, reviewer.agrees_with = lambda: None, [""]
    bot.send(repo.open(*FEED, by="another"))
    assert "status 500" not in page(bot, "/r/1/status")
    assert re.search("ok +reviewer", seenit("doctor").stdout)


def test_a_server_that_refuses_the_options_is_asked_plainly(bot, repo, reviewer):
    reviewer.instead = lambda: ("", 400) if "temperature" in request.json else None
    assert listed(repo, bot.send(repo.open(*BOTH))) == [6]
    assert ["temperature" in body for body in reviewer.requests] == [True, False, False, False]


@pytest.mark.parametrize("trouble", ["down", "over the cap"])
def test_a_posted_comment_stays_as_it_is_for_want_of_an_answer(bot, make_bot, repo, reviewer, trouble):
    number = bot.send(repo.open(*BOTH))
    if trouble == "down":
        reviewer.stop()
    else:
        bot = make_bot(SEENIT_REVIEWER_CAP="3")
    for event in (
        lambda: repo.edit(number, body=f"{BOTH[1]}\nThanks."),
        lambda: repo.say(number, "/similar", "reporter"),
    ):
        bot.send(event())
        assert (listed(repo, number), read_marker(repo.answer(number)).unsure) == ([6], False)


@pytest.mark.parametrize("edited", [3, 13])
def test_a_no_does_not_turn_into_a_comment_for_want_of_an_answer(bot, repo, reviewer, edited):
    number = bot.send(repo.open(*WATCHER_REPORT))
    reviewer.stop()
    bot.send(repo.edit(edited, body=f"{WATCHER_REPORT[1]}\nThanks."))
    bot.send(repo.edit(7, body=f"{WATCHER_REPORT[1]}\nPlease."))
    assert listed(repo, number) == []


def test_an_unsure_comment_does_not_become_sure_for_want_of_an_answer(bot, repo, reviewer):
    reviewer.stop()
    number = bot.send(repo.open(*FEED))
    for _ in range(2):
        bot.send(repo.say(number, "/similar", "reporter"))
        assert read_marker(repo.answer(number)).unsure


def test_the_cap_is_shared_by_processes_and_ends_with_the_day(bot, make_bot, repo, reviewer, seenit):
    reviewer.agrees_with = []
    assert listed(repo, make_bot(SEENIT_REVIEWER_CAP="3").send(repo.open(*BOTH))) == []
    assert listed(repo, make_bot().send(repo.open(*WATCHER_REPORT, by="ann"))) == [3]
    assert len(reviewer.requests) == 3
    assert "daily cap is reached" in page(make_bot(), "/r/1/status")
    reviewer.agrees_with = [""]
    assert "daily cap is reached" in seenit("doctor").stdout

    bot.service.database.commit(lambda s: s.execute(update(ReviewerDay).values(day=now().date() - timedelta(days=1))))
    assert "cap" not in page(make_bot(), "/r/1/status")
    assert 6 in listed(repo, make_bot().send(repo.open(*FEED, by="bob")))


def test_check_has_a_cap_for_each_run(bot, reviewer, seenit, monkeypatch):
    monkeypatch.setenv("SEENIT_REVIEWER_CAP", "2")
    draft = json.dumps({"title": BOTH[0], "body": BOTH[1]})
    assert "cap of 2 requests is reached" in seenit("check", "-", stdin=draft).stderr
    assert len(reviewer.requests) == 2
    result = seenit("check", "-", "--json", stdin=draft)
    assert (read_marker(json.loads(result.stdout)["comment"]).matches, result.stderr) == ([6], "")


def test_the_action_asks_and_keeps_its_comment_with_no_state(action, repo, reviewer):
    action(repo.open(*FEED))
    assert listed(repo, 13) == [6]
    reviewer.stop()
    assert "::warning::The second opinion" in action(repo.edit(13, body=f"{FEED[1]} Thanks."))
    assert listed(repo, 13) == [6]


def test_the_backtest_asks_only_with_the_flag_and_counts_first(reviewer, seenit, tmp_path, monkeypatch):
    export, history = tmp_path / "issues.json", sample.history(now())
    new = {"number": 13, "title": FEED[0], "body": FEED[1], "created_at": now().isoformat()}
    export.write_text(json.dumps([*history, new]))
    arguments = "backtest", export, "--predictions", "-", "--since", history[-2]["created_at"]
    assert json.loads(seenit(*arguments).stdout.splitlines()[-1])["listed"] == []
    assert reviewer.requests == []

    result = seenit(*arguments, "--second-opinion")
    assert json.loads(result.stdout.splitlines()[-1])["listed"] == [6]
    assert result.output.startswith(f"This will make {len(reviewer.requests)} requests to 127.0.0.1")
    assert "make 0 requests" in seenit(*arguments, "--second-opinion").stderr
    with monkeypatch.context() as later:
        later.setattr("bot.store.opinions.KEPT_FOR", timedelta(0))
        assert "The cache has 0" in seenit(*arguments, "--second-opinion").stderr
    monkeypatch.delenv("SEENIT_REVIEWER_URL")
    assert "set SEENIT_REVIEWER_URL" in seenit(*arguments, "--second-opinion", fails=True).stderr


def test_the_key_is_never_shown_even_if_the_server_repeats_it(bot, make_bot, repo, seenit, capsys):
    bot = make_bot(SEENIT_REVIEWER_KEY="teacup")
    configure_logging(logging.INFO)
    bot.send(repo.open(*FEED))
    for text in (capsys.readouterr().err, page(bot, "/r/1/status"), seenit("doctor", fails=True).output):
        assert "status 401" in text
        assert "teacup" not in text


@pytest.mark.parametrize(
    ("name", "value"), [("KEY", "teacup\nsaucer"), ("URL", "http://me:teacup@127.0.0.1/v1"), ("URL", "teacup/v1")]
)
def test_a_wrong_variable_is_named_and_not_quoted(seenit, monkeypatch, name, value):
    monkeypatch.setenv(f"SEENIT_REVIEWER_{name}", value)
    error = seenit("check", "-", stdin="A log", fails=True).stderr
    assert f"SEENIT_REVIEWER_{name} is wrong" in error
    assert "teacup" not in error


@pytest.mark.parametrize("padding", [0, 1970, 1985])
def test_what_is_sent_is_masked_and_bounded(padding):
    filler = "INFO built a page\n" * 300
    body = f"<!-- a template -->\n{'x' * padding} {TOKEN}\n```\n{filler}{WATCHER_ERROR}\n{filler}```\nThe end"
    issue = make_issue(1, f"{TOKEN} {'long ' * 500}", body, [make_comment("A bystander's remark")])
    question = question_about(issue, issue)
    report = json.loads(question)["known"]
    assert not re.search("ghp_|a1B2|template|bystander|reporter-1", question)
    assert (len(report["text"]), report["text"][-7:], report["error"]) == (MAX_TEXT, "The end", WATCHER_ERROR)
    assert len(question) < 8000


@pytest.mark.parametrize(
    ("content", "same"),
    [
        (' {"same": false}\n', False),
        ('```json\n{"same": true}\n```', True),
        ('<think>It says {"same": true}.</think>\n{"same": false}', False),
        ('The server opened the block.</think>\n```JSON\n{"same": true}\n```', True),
        *((content, None) for content in ('{"same": "false"}', '{"same": 1}', "true", 'It says {"same": true}', None)),
    ],
)
def test_only_a_plain_yes_or_no_is_read(content, same):
    assert read_answer(content) is same
