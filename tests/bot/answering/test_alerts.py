"""Surges and regressions, from the webhook to the pages, the status, the metrics and the label."""

import re
from datetime import timedelta

import pytest
from flask import render_template
from sqlalchemy import delete

from bot.clock import now
from bot.store import alerts
from bot.store.tables import Alert

PASSWORD, METRICS_TOKEN = "a fictional password", "a fictional token"
ERROR = "ImportError: cannot import name 'soft_unicode' from 'markupsafe'"
LEAD = 13


@pytest.fixture
def bot(make_bot, repo):
    made = make_bot(SEENIT_ADMIN_PASSWORD=PASSWORD, SEENIT_METRICS_TOKEN=METRICS_TOKEN)
    made.sync()
    return made


def report(repo, by, title="Will not start", version="2.0.0", **fields):
    return repo.open(title, f"### Version\n\n{version}\n\n### Log\n\n```\n{ERROR}\n```", by, **fields)


def surge(bot, repo, people="abcd", **fields):
    bot.send(*(report(repo, f"person-{each}", **fields) for each in people))


def raised(bot):
    shown = bot.service.database.query(alerts.shown, bot.repository().id)
    return [(each.alert.kind, each.alert.lead, each.alert.people) for each in shown]


def gauge(bot, kind):
    text = bot.client.get("/metrics", headers={"Authorization": f"Bearer {METRICS_TOKEN}"}).text
    return float(re.search(rf'seenit_alerts{{kind="{kind}",repository="example/teapot"}} (.*)', text)[1])


def sign_in(client):
    token = re.search(r'name="csrf_token" value="([^"]+)"', client.get("/login").text)[1]
    client.post("/login", data={"password": PASSWORD, "csrf_token": token})


def labels(repo, number=LEAD):
    return [label["name"] for label in repo.issues[number]["labels"]]


def test_the_fourth_person_raises_it(bot, repo):
    surge(bot, repo, "aaabc")
    assert (raised(bot), gauge(bot, "surge")) == ([], 0)
    surge(bot, repo, "d")
    assert (raised(bot), gauge(bot, "surge"), labels(repo)) == ([("surge", LEAD, 4)], 1, [])
    bot.send(repo.say(5, "/seenit status", "triager"))
    assert re.search(r"Surge:\*\* \[#13\]\S+ 4 people have reported it within 24 hours", repo.replies(5)[0])


def test_it_heads_every_page_and_needs_no_model(bot, make_bot, repo, github):
    surge(bot, repo, title="<script>alert(1)</script>")
    web = make_bot()
    sign_in(web.client)
    assert "Surge:" in web.client.get("/r/1/status").text
    assert (gauge(web, "surge"), len(web.service.models)) == (1, 0)
    bot.sync(github.add("example/kettle").name)
    for path in ("/", "/r/1/", "/r/1/errors", "/r/1/check"):
        page = web.client.get(path).text
        assert ("Surge:" in page, "#13 &lt;script&gt;" in page, "<script>" in page) == (True, True, False)
    assert "Surge:" not in web.client.get("/r/2/").text


def test_no_page_shows_it_before_signing_in(bot, repo):
    surge(bot, repo)
    for path in ("/login", "/r/1/status"):
        with bot.client.application.test_request_context(path):
            assert "Surge:" not in render_template("base.html", repository=bot.repository())


def test_it_lapses_with_no_further_event(bot, repo, monkeypatch):
    surge(bot, repo)
    monkeypatch.setattr(alerts, "now", lambda: now() + timedelta(hours=25))
    assert (raised(bot), gauge(bot, "surge")) == ([], 0)


def test_an_old_burst_raises_nothing(bot, repo):
    surge(bot, repo, days_ago=1.5)
    assert raised(bot) == []


def test_it_follows_the_lead_and_deletions(bot, repo):
    surge(bot, repo, "abcde")
    bot.send(repo.say(LEAD, "/duplicate #15", "triager"))
    assert raised(bot) == [("surge", 15, 5)]
    bot.send(repo.remove(LEAD))
    assert raised(bot) == [("surge", 14, 4)]
    bot.send(repo.remove(14))
    assert raised(bot) == []


def test_a_report_on_the_fixed_version_is_flagged_while_it_is_open(bot, repo):
    bot.send(report(repo, "first", version="1.9.0", days_ago=20))
    repo.say(LEAD, "Fixed in 2.0.0.", "maintainer", days_ago=10)
    repo.close(LEAD)
    repo.issues[LEAD]["closed_at"] = repo.thread(LEAD)[-1]["created_at"]
    bot.sync()
    bot.send(report(repo, "behind", version="1.9.0"))
    assert raised(bot) == []
    bot.send(report(repo, "current"))
    assert (raised(bot), gauge(bot, "regression")) == ([("regression", 15, 2)], 1)
    sign_in(bot.client)
    assert "since issue 13 was fixed" in bot.client.get("/r/1/").text
    bot.send(repo.close(15, "not_planned"))
    assert raised(bot) == []


@pytest.mark.parametrize("forgets", [False, True], ids=["service", "with no record, as in the Action"])
def test_the_label_stays_off_once_a_maintainer_took_it_off(bot, repo, forgets):
    repo.settings = "surge_label: hot"
    surge(bot, repo)
    assert [labels(repo, number) for number in range(13, 17)] == [["hot"], [], [], []]
    bot.send(repo.unlabel(LEAD, "hot"))
    if forgets:
        with bot.service.database.write() as session:
            session.execute(delete(Alert))
    surge(bot, repo, "e")
    assert (raised(bot), labels(repo)) == ([("surge", LEAD, 5)], [])


def test_the_label_is_written_once_and_again_for_a_later_surge(bot, repo, github):
    repo.settings = "surge_label: hot"
    surge(bot, repo, days_ago=20)
    bot.send(repo.unlabel(LEAD, "hot", days_ago=19))
    surge(bot, repo, "efgh")
    surge(bot, repo, "i")
    assert (labels(repo), sum(each.path.endswith("/labels") for each in github.writes)) == (["hot"], 1)


@pytest.mark.parametrize(("taken_off", "expected"), [(False, ["hot"]), (True, [])])
def test_a_new_lead_gets_the_label_unless_it_was_taken_off(bot, repo, taken_off, expected):
    repo.settings = "surge_label: hot"
    surge(bot, repo)
    if taken_off:
        bot.send(repo.unlabel(LEAD, "hot"))
    bot.send(repo.say(LEAD, "/duplicate #15", "triager"))
    assert labels(repo, 15) == expected


@pytest.mark.parametrize(
    ("mode", "dry_run"), [("off", "0"), ("commands-only", "0"), ("dry-run", "0"), ("comment", "1")]
)
def test_no_label_where_seenit_may_not_speak(bot, make_bot, repo, github, mode, dry_run):
    repo.settings = f"surge_label: hot\nmode: {mode}"
    surge(make_bot(SEENIT_DRY_RUN=dry_run), repo)
    assert (raised(bot), github.writes) == ([("surge", LEAD, 4)] * (mode != "off"), [])


def test_a_refused_label_costs_only_the_label(bot, repo, github):
    repo.settings = "surge_label: hot"
    github.fail("POST .*/labels", 422)
    surge(bot, repo)
    assert (raised(bot), labels(repo), bot.parked()) == ([("surge", LEAD, 4)], [], [])
