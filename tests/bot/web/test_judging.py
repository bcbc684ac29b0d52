"""Confirm, Reject and Undo, the Issues page around them, and what Status makes of them."""

import gzip
import re
import threading
from contextlib import contextmanager
from datetime import timedelta

import pytest
from playwright.sync_api import expect
from werkzeug.serving import make_server

from bot.answering import silence
from bot.ingest.marker import read_marker
from bot.store import corrections
from models.matching.model import Model
from models.problems.choosing import Chooser
from tests.bot.web.test_pages import PASSWORD, sign_in, token_in
from tests.harness import WATCHER_REPORT
from tests.support import SHARED, needs_shared

FEED = ("Wrong times in the RSS feed", "Post dates in the feed are hours off from my time zone.")  # like #6


@pytest.fixture
def pages(bot, make_bot):
    client = make_bot(SEENIT_ADMIN_PASSWORD=PASSWORD).client
    sign_in(client, PASSWORD)
    return client


@pytest.fixture
def press(bot, pages):
    def send(choice, number, match, **fields):
        form = {"choice": choice, "csrf_token": token_in(pages.get("/r/1/check")), **fields}
        response = pages.post(f"/r/1/issues/{number}/matches/{match}", data=form)
        bot.work()
        return response

    return send


def corrected(bot):
    return bot.service.knowledge(bot.repository()).corrections()


def words_in(response):
    return " ".join(re.sub(r"<[^>]+>", " ", response.text).split())


def cards_in(response):
    return list(map(int, re.findall(r'id="issue-(\d+)"', response.text)))


@contextmanager
def signed_in(browser, web, path, **options):
    server = make_server("127.0.0.1", 0, web.client.application, threaded=True)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    try:
        page = browser.new_page(**options)
        page.goto(f"http://127.0.0.1:{server.port}{path}")
        page.get_by_label("Admin password").fill(PASSWORD)
        page.get_by_role("button", name="Sign in").click()
        page.wait_for_url(f"**{path}")
        yield page
    finally:
        server.shutdown()


def test_a_second_confirmed_match_joins_the_first(bot, repo, pages, press):
    number = bot.send(repo.open(*WATCHER_REPORT))
    press("confirm", number, 3)
    press("confirm", number, 6)
    assert {(number, 3), (number, 6)} <= set(bot.service.knowledge(bot.repository()).marks())
    assert "Duplicate of #3 Duplicate of #6" in words_in(pages.get(f"/r/1/issues/{number}"))
    bot.send(repo.say(number, "/duplicate #9", "reporter"))
    assert sorted(corrected(bot).marks) == [(number, 3), (number, 6), (number, 9)]
    press("undo", number, 3)
    assert sorted(corrected(bot).marks) == [(number, 6), (number, 9)]


def test_undo_restores_each_earlier_word_down_to_a_command(bot, repo, press):
    number = bot.send(repo.open(*WATCHER_REPORT))
    bot.send(repo.say(number, "/duplicate #3", "reporter"))
    states = [corrected(bot)]
    for choice in ("confirm", "reject"):
        press(choice, number, 3)
        press(choice, number, 3)
        states.append(corrected(bot))
    for expected in (states[1], states[0], states[0]):
        press("undo", number, 3)
        assert corrected(bot) == expected
    [mark] = bot.service.database.query(corrections.find, 1, "duplicate", number)
    assert (mark.author, mark.closed_the_issue, mark.by_reporter) == ("reporter", True, True)


@pytest.mark.usefixtures("repo")
def test_an_undo_that_is_sent_twice_undoes_one_choice(bot, press):
    press("confirm", 6, 3)
    press("reject", 6, 3)
    for _ in range(2):
        press("undo", 6, 3, undoes="distinct")
    assert corrected(bot).marks == [(6, 3)]
    assert {press(*bad).status_code for bad in (("confirm", 3, 3), ("confirm", 3, 999), ("maybe", 6, 3))} == {400}


def test_undo_brings_an_old_draft_back(bot, repo, pages, press, monkeypatch):
    repo.settings = "mode: dry-run"
    number = bot.send(repo.open(*WATCHER_REPORT))
    draft = bot.answer(number).body
    monkeypatch.setattr(silence, "MAX_AGE", timedelta(0))
    press("reject", number, 3)
    assert (bot.answer(number).body, cards_in(pages.get("/r/1/?show=comments"))) == (None, [number])
    press("undo", number, 3)
    assert (bot.answer(number).body, bot.answer(number).set_aside) == (draft, [])


def test_undo_lists_a_match_again_by_editing_the_comment(bot, repo, press, monkeypatch):
    monkeypatch.setattr("models.problems.choosing.COMPANION_SHARE", 0)
    monkeypatch.setattr(Model, "threshold", lambda *_: 0)
    number = bot.send(repo.open(*FEED))
    before = bot.answer(number)
    first, *rest = read_marker(before.posted_body).matches
    press("reject", number, first)
    assert read_marker(bot.answer(number).posted_body).matches == rest
    press("undo", number, first)
    after = bot.answer(number)
    assert (after.comment_id, read_marker(after.posted_body).matches) == (before.comment_id, [first, *rest])


@pytest.mark.parametrize("presses", [[("confirm", 3)], [("reject", 6)], [("reject", 3), ("undo", 3)]])
def test_after_going_live_no_choice_posts_an_old_draft(bot, repo, github, press, presses):
    repo.settings = "mode: dry-run"
    number = bot.send(repo.open(*WATCHER_REPORT))
    repo.settings = "mode: comment"
    for choice, match in presses:
        press(choice, number, match)
    assert (github.writes, bot.record().drafts) == ([], 1)
    assert bot.answer(number).body
    bot.send(repo.say(number, "/similar", "maintainer"))
    assert repo.answer(number)


def test_undo_does_not_post_a_removed_comment_again(bot, repo, press):
    number = bot.send(repo.open(*WATCHER_REPORT))
    for choice in ("reject", "undo", "confirm"):
        press(choice, number, 3)
        assert repo.answer(number) is None


def test_a_choice_makes_seenit_speak_on_no_silent_issue(bot, repo, github, press, monkeypatch):
    with monkeypatch.context() as deaf:
        deaf.setattr(Chooser, "_is_strong", lambda *_: False)
        numbers = [bot.send(repo.open(*WATCHER_REPORT, by=reporter)) for reporter in ("one", "another")]
    press("confirm", numbers[0], 3)
    assert github.writes == []


def test_a_dry_run_counts_drafts_and_choices(bot, repo, make_bot):
    dry = make_bot(SEENIT_DRY_RUN="1", SEENIT_ADMIN_PASSWORD=PASSWORD)
    sign_in(dry.client, PASSWORD)
    numbers = [dry.send(repo.open(*WATCHER_REPORT, by=f"reporter-{count}")) for count in range(3)]
    for number, choice in zip(numbers[1:], ("confirm", "reject"), strict=True):
        form = {"choice": choice, "csrf_token": token_in(dry.client.get("/r/1/check"))}
        dry.client.post(f"/r/1/issues/{number}/matches/3", data=form)
        dry.work()
    status = words_in(dry.client.get("/r/1/status"))
    assert "Issues triaged 3 Waiting 0 Comments 0 Drafts 3 Confirmed 1 Rejected 1" in status
    assert "right in 1 of the 2 judged so far (50%)" in status
    assert "Mode: dry-run, balanced. Nothing is posted, because SEENIT_DRY_RUN is set." in status
    assert bot.record().comments == 0


@pytest.mark.parametrize("failing", [r"GET .*", r"POST .*\d/comments"])
def test_status_names_what_an_outage_holds_up(bot, repo, github, pages, failing):
    github.fail(failing, 503, times=1)
    number = bot.send(repo.open(*WATCHER_REPORT))
    status = words_in(pages.get("/r/1/status"))
    assert "Issues triaged 0 Waiting 1 Comments 0 Drafts 0" in status
    assert re.search(rf"being retried Answering #{number} Preview is dead .*503", status)
    assert "Waiting" in pages.get(f"/r/1/issues/{number}").text
    bot.skip_ahead()
    status = words_in(pages.get("/r/1/status"))
    assert ("Issues triaged 1 Waiting 0 Comments 1" in status, "being retried" in status) == (True, False)


def test_imported_issues_can_be_found_and_have_cards(bot, pages, github):
    everything = pages.get("/r/1/")
    assert (cards_in(everything), "11 issues" in everything.text) == ([*range(12, 2, -1), 1], True)
    assert cards_in(pages.get("/r/1/?q=FEED+rss"))[0] == 6
    assert cards_in(pages.get("/r/1/?q=%25%25%00")) == []
    for typed in ("7", "#7", "https://github.com/example/teapot/issues/7#top"):
        assert pages.get("/r/1/", query_string={"q": typed}).location == "/r/1/issues/7"
    assert "No issue #999 is stored" in pages.get("/r/1/?q=999").text
    assert pages.get("/r/1/issues/999").status_code == 404
    assert pages.get("/r/1/?page=9").location == "/r/1/?page=1"
    assert re.search(
        r"Imported .* Same error .* This issue .* #7 .* Its match .* #3", words_in(pages.get("/r/1/issues/7"))
    )
    assert (bot.answer(7), github.writes) == (None, [])


def test_judging_by_keyboard_stays_in_place(bot, repo, make_bot, browser):
    repo.settings = "mode: dry-run"
    number = bot.send(repo.open(*WATCHER_REPORT))
    web = make_bot(SEENIT_ADMIN_PASSWORD=PASSWORD)
    with signed_in(browser, web, "/r/1/?show=comments") as page:
        card, match = page.locator(f"#issue-{number}"), page.locator(f"#match-{number}-3")
        page.evaluate("window.neverReloaded = true")
        page.keyboard.press("j")
        for key, said, has_a_draft in (("c", "Confirmed", 1), ("r", "Rejected", 0), ("u", "Confirmed", 1)):
            page.keyboard.press(key)
            expect(match.locator("form .tag")).to_have_text(said)
            expect(card.locator(".comment")).to_have_count(has_a_draft)
            expect(match).to_be_focused()
            bot.work()
        page.keyboard.press("/")
        page.keyboard.type("cr")
        expect(page.get_by_role("searchbox")).to_have_value("cr")
        assert page.evaluate("window.neverReloaded")

        page.context.set_offline(True)
        match.get_by_role("button", name="Undo").click()
        expect(card.get_by_role("alert")).to_contain_text("did not answer")
        page.context.set_offline(False)
        page.context.clear_cookies()
        match.get_by_role("button", name="Undo").click()
        page.get_by_label("Admin password").fill(PASSWORD)
        page.keyboard.press("Enter")
        expect(page).to_have_url(re.compile(r"/r/1/\?show=comments$"))
        expect(match).to_contain_text("Confirmed")

    with signed_in(browser, web, f"/r/1/issues/{number}", java_script_enabled=False) as page:
        expect(page.locator("kbd").first).to_be_hidden()
        page.get_by_role("button", name="Undo").click()
        expect(page.get_by_role("status")).to_contain_text("is undone")
        assert corrected(bot).marks == []


@needs_shared
def test_a_real_tracker_fits_a_small_phone(seenit, make_bot, browser, tmp_path):
    with gzip.open(SHARED / "trackers" / "xmrig.jsonl.gz", "rt") as export:
        (tmp_path / "some.jsonl").write_text("".join(export.readlines()[-60:]))
    seenit("import", tmp_path / "some.jsonl")
    web = make_bot(SEENIT_ADMIN_PASSWORD=PASSWORD)
    with signed_in(browser, web, "/r/1/?q=error", viewport={"width": 320, "height": 640}) as page:
        assert page.evaluate("document.documentElement.scrollWidth") <= 320
        page.get_by_role("link", name="See what was left out").first.click()
        page.wait_for_url("**/issues/*")
        assert page.evaluate("document.documentElement.scrollWidth") <= 320
        assert not re.search(r"\]\(http|```|<!--|### ", " ".join(page.locator(".opening, .muted").all_inner_texts()))
        page.keyboard.press("j")
        page.keyboard.press("c")
        expect(page.get_by_role("status")).to_contain_text("is recorded as a duplicate")
