"""Look up and the Errors page, as a maintainer uses them."""

import gzip
import json
import re
from itertools import islice
from threading import Thread

import pytest
from playwright.sync_api import expect
from werkzeug.serving import make_server

from bot.web.pages import errors
from models.matching.model import LARGE_TRACKER
from tests.bot.web.test_pages import PASSWORD, sign_in
from tests.bot.web.test_problem_views import ADVICE, look_up, report
from tests.support import SHARED, needs_shared

ERROR = "glyph atlas overflowed while shaping ligatures"


@pytest.fixture
def web(make_bot):
    bot = make_bot(SEENIT_ADMIN_PASSWORD=PASSWORD)
    sign_in(bot.client, PASSWORD)
    return bot


@pytest.fixture
def page(web, browser):
    server = make_server("127.0.0.1", 0, web.client.application, threaded=True)
    Thread(target=server.serve_forever, kwargs={"poll_interval": 0.01}, daemon=True).start()
    page = browser.new_page(base_url=f"http://127.0.0.1:{server.port}", viewport={"width": 320, "height": 700})
    page.goto("/login")
    page.locator("[name=password]").fill(PASSWORD)
    page.keyboard.press("Enter")
    expect(page.get_by_text("Sign out")).to_be_visible()
    yield page
    server.shutdown()


def checked(seenit, text):
    verdict = json.loads(seenit("check", "-", "--json", stdin=text).stdout)
    return [int(each["number"]) for each in verdict["matches"] if not each["left_out"]]


def paste(page, text):
    page.locator("#text").fill(text)
    with page.expect_navigation(timeout=90_000):
        page.get_by_role("button", name="See what is known").click()


def fits_when_unfolded(page):
    page.evaluate("document.querySelectorAll('details').forEach((each) => { each.open = true; })")
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_the_page_and_the_command_give_one_verdict(repo, web, seenit):
    lead = report(repo, "ann", 300, title="Fonts look wrong in the printed manual")
    repo.say(lead, ADVICE, by="maintainer", days_ago=299)
    report(repo, "bob", 200)
    web.sync()
    for text in (
        f"Error: font.ttf: {ERROR}",
        ERROR.upper(),
        "atlas overflowed while",
        "printed manual: fonts look wrong",
    ):
        answer = look_up(web, text)
        assert checked(seenit, text) == [lead], text
        assert ("glyph_cache" in answer, "sure match" in answer, "/not-duplicate" in answer) == (True, False, False)
    for text in (
        "Mash the bananas, and bake the bread for an hour.",
        "while",
        "Error: the atlas of Europe is sold out",
    ):
        answer = look_up(web, text)
        assert checked(seenit, text) == [], text
        assert ("No match" in answer, "workaround" in answer, "<details open" in answer) == (True, False, False)
    assert "The text is blank" in look_up(web, " \n")


@pytest.mark.usefixtures("repo")
def test_a_page_past_the_end_and_a_long_search_say_so(web):
    web.sync()
    assert "The list ends before page 9." in web.client.get("/r/1/errors?page=9").text
    assert web.client.get("/r/1/errors?page=0").status_code == 404
    assert "Only the first 200 characters" in web.client.get(f"/r/1/errors?q={'x' * 201}").text


def test_back_keeps_the_paste_and_its_answer(repo, web, page):
    report(repo, "ann", 30)
    web.sync()
    text = f"\nError: {ERROR} </textarea>"
    page.goto("/r/1/errors?q=ligatures")
    page.get_by_role("main").get_by_role("link", name="Look up").click()
    expect(page.locator("#text")).to_have_value("ligatures")
    paste(page, text)
    page.get_by_role("link", name="Status").click()
    page.go_back()
    expect(page.locator("#result")).to_contain_text("Glyph atlas overflows")
    expect(page.locator("#text")).to_have_value(text)
    page.go_back()
    expect(page.locator("#result")).to_have_count(0)
    expect(page.locator("#text")).to_have_value(text)

    page.locator("#text").evaluate("(box) => { box.hidden = true; box.value = 'é'.repeat(1e6); }")
    page.locator("#text").dispatch_event("input")
    assert "over 2 MB" in page.locator("#text").evaluate("(box) => box.validationMessage")


@needs_shared
def test_each_error_of_a_real_tracker_leads_back_to_its_problem(web, page, seenit, tmp_path, monkeypatch):
    with gzip.open(SHARED / "trackers" / "xmrig.jsonl.gz", "rt", encoding="utf-8") as export:
        (tmp_path / "part.jsonl").write_text("".join(islice(export, LARGE_TRACKER + 20)), encoding="utf-8")
    seenit("import", str(tmp_path / "part.jsonl"))
    monkeypatch.setattr(errors, "ERRORS_A_PAGE", 2)
    page.goto("/r/1/errors", timeout=90_000)
    shown, axes = {}, set()
    for first in (1, 3):
        expect(page.get_by_role("main")).to_contain_text(f"Errors {first} to {first + 1}")
        assert fits_when_unfolded(page)
        for card in page.locator("article").all():
            shown[card.locator("h2 a").inner_text()] = card.locator("pre.error").inner_text()
            axes.add(card.locator(".trend").text_content())
        page.get_by_role("link", name="Next", exact=True).click()
    assert (len(shown), len(axes)) == (4, 1)

    page.goto("/r/1/check")
    for lead, error in shown.items():
        paste(page, error)
        assert lead in page.locator("#result .comment li > a:first-child").all_inner_texts()
        assert fits_when_unfolded(page)
        assert not re.search(r"\]\(http|\*\*\w", page.locator("#result").inner_text())


def test_a_problem_is_listed_by_its_own_error_and_not_by_a_later_log(repo, web, seenit):
    for name, days_ago in (("ann", 30), ("bob", 20)):
        lead = report(repo, name, days_ago)
        repo.say(lead, "```\nError: spell checker dictionary is locked by another process\n```", name, days_ago=19)
    web.sync()
    row = next(row for row in map(json.loads, seenit("errors", "--json").stdout.splitlines()) if lead in row["issues"])
    assert ERROR in row["text"]
    assert checked(seenit, row["text"]) == [row["lead"]]
