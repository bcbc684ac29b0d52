"""`seenit errors`, the known-issues page, the Errors page and Look up tell one story."""

import json
import re
from datetime import timedelta

import pytest

from bot.cli.known_issues_page import known_issues_page
from bot.clock import now
from bot.settings.repository import parse_config
from models.problems.recurring import Selection
from tests.bot.web.test_pages import PASSWORD, sign_in
from tests.fake_github.state import stamp

ADVICE = "As a workaround, set `glyph_cache: false` in `teapot.yml` and restart."
FLAG = "May be a regression"


def log(name, version="2.3.0"):
    error = f"Error: {name}box: /home/{name}/site/font.ttf: glyph atlas overflowed while shaping ligatures"
    return f"teapot version {version}\n\n```\n{error}\n```"


def report(repo, name, days_ago, version="2.3.0", title="Glyph atlas overflows"):
    return repo.open(title, log(name, version), by=name, days_ago=days_ago).payload["issue"]["number"]


@pytest.fixture
def lead(repo):
    number = report(repo, "ann", 30)
    repo.say(number, ADVICE, by="maintainer", days_ago=29)
    report(repo, "bob", 20)
    return number


@pytest.fixture
def fixed(repo, lead):
    repo.say(lead, "Fixed by #900, released in 2.4.0.", by="maintainer", days_ago=10)
    repo.fix(lead, 900, days_ago=10)
    repo.edit(lead, closed_at=stamp(days_ago=10))
    return lead


@pytest.fixture
def synced(make_bot):
    def sync():
        bot = make_bot(SEENIT_ADMIN_PASSWORD=PASSWORD)
        bot.sync()
        sign_in(bot.client, PASSWORD)
        return bot

    return sync


def listed(seenit, *flags):
    return [json.loads(line) for line in seenit("errors", "--json", *flags).stdout.splitlines()]


def section(page, number):
    return next(part for part in page.split("\n### ") if f"[#{number}]" in part.splitlines()[0])


def look_up(bot, text):
    token = re.search(r'name="csrf_token" value="([^"]+)"', bot.client.get("/r/1/check").text)[1]
    return bot.client.post("/r/1/check", data={"text": text, "csrf_token": token}).text


def page_with(bot, settings):
    found = bot.service.knowledge(bot.service.repository(1)).recurring_errors(Selection())
    return known_issues_page("example/teapot", found, parse_config(settings), now())


@pytest.mark.parametrize("count", [53, 500])
def test_the_originals_workaround_outlasts_any_number_of_reports(repo, lead, synced, seenit, count):
    for index in range(count - 2):
        report(repo, f"user{index}", 19 - index / 100)
    bot = synced()
    row = listed(seenit)[0]
    assert (row["count"], row["lead"], row["title"], row["outcome"]) == (count, lead, "Glyph atlas overflows", "open")
    answer = look_up(bot, log("cy"))
    assert f"Already reported by {count} people" in answer
    for view in (json.dumps(row), seenit("errors", "--markdown").stdout, bot.client.get("/r/1/errors").text, answer):
        assert "glyph_cache: false" in view


def test_the_page_has_nothing_personal_and_no_live_text(repo, lead, synced, seenit):
    repo.edit(lead, title="@everyone <b>see</b> [this](x) in /home/ann/site")
    synced()
    text = section(seenit("errors", "--markdown").stdout, lead)
    assert text.startswith(r"`@everyone` \<b\>see\</b\> this (x) in /home/USER/site")
    assert "font.ttf: glyph atlas overflowed while shaping ligatures`" in text
    assert "Reported twice" in text
    assert "2 in the last 90 days" in text
    assert not re.search("ann|bob", text)


def test_a_bait_title_is_not_published(repo, lead, synced, seenit):
    repo.edit(lead, title="Get the fix at https://files.example/fix.exe")
    synced()
    assert section(seenit("errors", "--markdown").stdout, lead).startswith("(title not shown)")


def test_a_fix_takes_the_place_of_the_workaround(fixed, synced, seenit):
    bot, page = synced(), seenit("errors", "--markdown").stdout
    assert page.index("## Open") < page.index("## Fixed") < page.index(f"[#{fixed}]")
    for view in (section(page, fixed), seenit("errors").stdout, bot.client.get("/r/1/errors").text):
        assert ("pull/900" in view, "2.4.0" in view, "glyph_cache" in view) == (True, True, False)
    assert fixed not in [row["lead"] for row in listed(seenit, "--open")]
    assert "Glyph atlas" not in bot.client.get("/r/1/errors?show=open").text
    older, newer = look_up(bot, log("cy")), look_up(bot, log("cy", "2.4.1"))
    assert ("upgrade to <code>2.4.0</code>" in older, FLAG in older, FLAG in newer) == (True, False, True)
    match = json.loads(seenit("check", "-", "--json", stdin=log("cy", "2.4.1")).stdout)["matches"][0]
    assert (match["fix"], match["may_be_regression"]) == ({"pull_request": 900, "version": "2.4.0"}, True)


def test_a_report_on_the_fixed_version_opens_the_problem_again(repo, fixed, synced, seenit):
    again = report(repo, "cy", 2, "2.4.0")
    bot, row = synced(), listed(seenit, "--open")[0]
    assert (row["lead"], row["outcome"], row["may_be_regression"]) == (again, "open", True)
    assert f"may be a regression of [#{fixed}]" in section(seenit("errors", "--markdown").stdout, again)
    assert FLAG in bot.client.get("/r/1/errors").text


def test_advice_on_a_completed_issue_is_published_only_while_the_problem_is_met(repo, lead, synced, seenit):
    repo.close(lead)
    synced()
    assert "glyph_cache" not in seenit("errors", "--markdown").stdout
    report(repo, "cy", -0.01)
    synced()
    assert "glyph_cache" in seenit("errors", "--markdown").stdout


def test_since(lead, synced, seenit):
    synced()
    before, after = (f"{now() - timedelta(days=days):%Y-%m-%d}" for days in (21, 19))
    assert lead in [row["lead"] for row in listed(seenit, "--since", before)]
    assert lead not in [row["lead"] for row in listed(seenit, "--since", after)]
    assert "year-month-day" in seenit("errors", "--since", "last week", fails=True).stderr
    assert "nothing to list" in seenit("errors", "--markdown", "--since", "2999-01-01").stdout


def test_the_page_follows_the_settings(repo, lead, synced):
    repo.edit(lead, labels=[{"name": "Security"}])
    bot = synced()
    page = page_with(bot, "known_issues: [{pattern: EPIPE, advice: '**Retry.**', link: 'https://example.com/faq'}]")
    assert "`EPIPE`\n\n**Retry.**\n\n[Read more](https://example.com/faq)" in page
    assert "glyph_cache" in page
    assert "glyph_cache" not in page_with(bot, "max_workarounds: 0")
    assert "Glyph atlas" not in page_with(bot, "never_suggest_labels: security")
