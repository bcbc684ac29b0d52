"""`seenit backlog` and the Backlog page."""

import json
import re

import pytest
from playwright.sync_api import expect

from bot.web.pages import backlog as backlog_page
from tests.bot.web.test_judging import signed_in, words_in
from tests.bot.web.test_pages import PASSWORD, sign_in, token_in

LOG = "```\nError: loading theme: template kettle_footer refers to itself\n```"
HOSTILE = "@everyone <img src=x> [click](https://example.com) #1"


@pytest.fixture
def twins(bot, repo):
    """(the later, the lead), both too old for a comment."""
    lead, later = (
        bot.send(repo.open(title, LOG, days_ago=days)) for title, days in (("Footer loops", 9), (HOSTILE, 8))
    )
    return later, lead


@pytest.fixture
def web(bot, make_bot):
    made = make_bot(SEENIT_ADMIN_PASSWORD=PASSWORD)
    sign_in(made.client, PASSWORD)
    return made


def press(web, choice, pair):
    form = {"choice": choice, "csrf_token": token_in(web.client.get("/r/1/check"))}
    return web.client.post("/r/1/backlog/{}/{}".format(*pair), data=form, follow_redirects=True)


def pairs_on(web):
    found = re.findall(r'id="pair-(\d+)-(\d+)"', web.client.get("/r/1/backlog").text)
    return [(int(number), int(lead)) for number, lead in found]


def rows_from(seenit):
    return [json.loads(line) for line in seenit("backlog", "--json").stdout.splitlines()]


def test_the_command_and_the_page_list_the_same(twins, web, seenit, github):
    rows = rows_from(seenit)
    assert {"kind": "duplicates", "lead": twins[1], "issues": [twins[0]]}.items() <= rows[0].items()
    assert "kettle_footer" in rows[0]["evidence"][0]["shared_error"]
    assert pairs_on(web) == [(each["number"], row["lead"]) for row in rows for each in row["evidence"]]
    assert f"May repeat #{twins[1]} Footer loops (open)" in seenit("backlog").stdout
    assert not github.writes


def test_a_title_stays_text(twins, web, seenit):
    checklist = seenit("backlog", "--markdown").stdout
    assert f"- [ ] [#{twins[0]}]" in checklist
    assert not re.search(r"(?<![`\\])(@everyone|<img|\[click)", checklist)
    assert "<img src=x" not in web.client.get("/r/1/backlog").text


def test_a_rejection_is_for_good_unless_it_is_undone(twins, web, seenit):
    assert "Rejected for good" in press(web, "reject", twins).text
    seenit("train")
    assert twins not in pairs_on(web)
    assert twins[1] not in [row["lead"] for row in rows_from(seenit)]
    press(web, "undo", twins)
    assert twins in pairs_on(web)


def test_only_the_second_step_closes_and_a_command_reopens(bot, repo, twins, web, github):
    press(web, "confirm", twins)
    assert f"will close #{twins[0]} on GitHub as a duplicate of #{twins[1]}" in words_in(press(web, "ask", twins))
    bot.work()
    assert not github.writes
    press(web, "close", twins)
    bot.work()
    assert (bot.thread(twins[0]).state_reason, len(github.writes)) == ("duplicate", 1)
    assert twins not in pairs_on(web)
    assert press(web, "undo", twins).status_code == 409
    bot.send(repo.say(twins[0], "/not-duplicate", by="maintainer"))
    assert bot.thread(twins[0]).is_open


def test_reopening_on_github_withdraws_the_mark(bot, repo, twins, web):
    press(web, "close", twins)
    bot.work()
    bot.send(repo.reopen(twins[0]))
    assert twins not in bot.service.knowledge(bot.repository()).marks()


def test_a_closing_that_failed_is_shown_and_can_be_called_off(bot, twins, web, github):
    github.fail("PATCH")
    press(web, "close", twins)
    bot.work()
    assert f"Closing #{twins[0]}" in words_in(web.client.get("/r/1/status"))
    press(web, "undo", twins)
    bot.skip_ahead()
    bot.work()
    assert bot.thread(twins[0]).is_open


@pytest.mark.parametrize("reason", ["duplicate", "not_planned"])
def test_a_stale_page_closes_nothing_for_a_lead_that_was_dismissed(bot, repo, twins, web, github, reason):
    bot.send(repo.close(twins[1], reason))
    assert f"cannot close #{twins[0]}, because #{twins[1]} has been closed as" in words_in(press(web, "ask", twins))
    assert press(web, "close", twins).status_code == 409
    bot.work()
    assert not github.writes


@pytest.mark.parametrize("is_deleted", [True, False])
def test_a_lead_that_went_without_a_webhook_closes_nothing_and_leaves_the_list(
    bot, repo, twins, web, github, is_deleted
):
    repo.remove(twins[1]) if is_deleted else repo.close(twins[1], "duplicate", twins[0])
    press(web, "close", twins)
    bot.work()
    assert not github.writes
    assert twins not in pairs_on(web)


def test_a_choice_about_a_deleted_issue_names_it(bot, repo, twins, web):
    bot.send(repo.remove(twins[1]))
    assert f"#{twins[1]} is not stored" in words_in(press(web, "confirm", twins))


def test_a_dry_run_closes_nothing_then_or_later(bot, twins, make_bot, github):
    dry = make_bot(SEENIT_ADMIN_PASSWORD=PASSWORD, SEENIT_DRY_RUN="true")
    sign_in(dry.client, PASSWORD)
    assert "because this is a dry run" in words_in(press(dry, "ask", twins))
    assert press(dry, "close", twins).status_code == 409
    bot.work()
    assert not github.writes


def test_next_skips_no_row_after_some_were_cleared(bot, repo, twins, web, monkeypatch):
    monkeypatch.setattr(backlog_page, "PAGE_SIZE", 1)
    for title in ("Sitemap is not written", "Publishing stops"):
        bot.send(repo.open(title, "```\nValueError: sitemap entry has no saucer_priority\n```", days_ago=7))
    for title in ("Search is empty", "No results"):
        bot.send(
            repo.open(title, "```\nKeyError: 'strainer_index' is missing from the search manifest\n```", days_ago=6)
        )
    (first,) = pairs_on(web)
    onward = re.search(r'href="([^"]+)">Next', web.client.get("/r/1/backlog").text)[1]
    second = re.search(r'id="pair-[^"]+"', web.client.get(onward, follow_redirects=True).text)[0]
    press(web, "reject", first)
    assert second in web.client.get(onward, follow_redirects=True).text


def test_a_large_backlog_says_how_far_it_is(twins, web, monkeypatch):
    monkeypatch.setattr(backlog_page, "SECONDS_TO_COMPARE", 0)
    response = web.client.get("/r/1/backlog")
    assert (response.headers["Refresh"], bool(re.search(r"\d+ to go", response.text))) == ("1", True)


@pytest.mark.parametrize("agrees", [True, False])
def test_a_second_opinion_decides_and_is_asked_once(reviewer, twins, web, seenit, agrees):
    reviewer.agrees_with = ["Footer"] * agrees
    assert [(row["lead"], row["confidence"] >= 0.9) for row in rows_from(seenit)] == [(twins[1], True)] * agrees
    asked = len(reviewer.requests)
    assert (pairs_on(web), len(reviewer.requests)) == ([twins] * agrees, asked)


def test_without_an_answer_the_rows_stay(reviewer, twins, web, seenit):
    reviewer.stop()
    result = seenit("backlog")
    assert "Footer loops" in result.stdout
    assert "second opinion was not always had" in result.stderr
    assert "There was no second opinion" in web.client.get("/r/1/backlog").text


def test_by_keyboard_on_a_phone(bot, twins, web, browser):
    with signed_in(browser, web, "/r/1/backlog", viewport={"width": 320, "height": 640}) as page:
        card = page.locator("#pair-{}-{}".format(*twins))
        for key, words in ("j", "Confirm"), ("r", "Rejected for good"), ("u", "Close as"), ("x", "will close"):
            page.keyboard.press(key)
            expect(card).to_contain_text(words)
            assert page.evaluate("document.documentElement.scrollWidth") <= 320
        page.keyboard.press("y")
        expect(card).to_contain_text("is being closed")
        assert page.url.endswith("/r/1/backlog")
    bot.work()
    assert not bot.thread(twins[0]).is_open
