"""Maintainers' rulings move the threshold, and what falls under it still reaches them."""

import re
from datetime import timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sqlalchemy import update

from bot.answering.pasted import pasted_report
from bot.clock import now
from bot.store.tables import Ruling
from models.matching.model import Model
from models.policy import AIMS, ENOUGH_RULINGS, MOST_LOWERED, MOST_RAISED, Rulings
from tests.bot.web.test_pages import PASSWORD, sign_in
from tests.harness import WATCHER_REPORT

FEED = ("Wrong times in the RSS feed", "Post dates in the feed are hours off from my time zone.")  # like #6


def rulings(bot):
    return bot.service.knowledge(bot.repository()).rulings()


@pytest.fixture
def pages(bot, make_bot):
    client = make_bot(SEENIT_ADMIN_PASSWORD=PASSWORD).client
    sign_in(client, PASSWORD)
    return client


def press(pages, choice, number, match):
    token = re.search(r'name="csrf_token" value="([^"]+)"', pages.get("/r/1/").text)[1]
    pages.post(f"/r/1/issues/{number}/matches/{match}", data={"choice": choice, "csrf_token": token})


@given(st.integers(0, 100), st.integers(0, 100), st.sampled_from(list(AIMS)))
def test_the_shift_is_bounded_and_never_goes_the_wrong_way(confirmed, rejected, eagerness):
    shift = Rulings(confirmed, rejected).threshold_shift(eagerness)
    assert -MOST_LOWERED <= shift <= MOST_RAISED
    if confirmed + rejected < ENOUGH_RULINGS:
        assert shift == 0
    else:
        more = Rulings(confirmed + 1, rejected), Rulings(confirmed, rejected + 1)
        assert more[0].threshold_shift(eagerness) <= shift <= more[1].threshold_shift(eagerness)


@pytest.mark.parametrize(("confirmed", "rejected", "shift"), [(16, 4, 0), (7, 3, 0.05), (0, 10, 0.15), (100, 0, -0.03)])
def test_it_aims_at_four_in_five(confirmed, rejected, shift):
    assert Rulings(confirmed, rejected).threshold_shift("balanced") == shift


@pytest.mark.parametrize(
    ("said", "expected"),
    [
        ([("/duplicate #3", "maintainer")], Rulings(confirmed=1)),
        ([("Duplicate of #3", "maintainer")], Rulings(confirmed=1)),
        ([("/not-duplicate", "maintainer")], Rulings(rejected=1)),
        ([("/duplicate #3", "maintainer"), ("/not-duplicate #3", "maintainer")], Rulings(rejected=1)),
        ([("/duplicate #6", "maintainer")], Rulings()),
        ([("/duplicate #3", "reporter")], Rulings()),
        ([("/not-duplicate", "reporter")], Rulings()),
        ([("/not-duplicate", "stranger"), ("Duplicate of #3", "stranger")], Rulings()),
        ([("/similar", "reporter"), ("/not-duplicate", "maintainer")], Rulings()),
    ],
)
def test_only_a_maintainers_word_on_an_unasked_match_counts(bot, repo, said, expected):
    number = bot.send(repo.open(*WATCHER_REPORT))
    for words, by in said:
        bot.send(repo.say(number, words, by))
    assert rulings(bot) == expected


def test_rejected_drafts_silence_a_marginal_match_until_they_lapse(bot, repo, pages, monkeypatch):
    def verdict():
        return bot.service.knowledge(bot.repository()).triage(pasted_report(FEED[1]))

    repo.settings = "mode: dry-run"
    for count in range(ENOUGH_RULINGS):
        assert "The threshold moves once" in pages.get("/r/1/status").text
        number = bot.send(repo.open(*WATCHER_REPORT, by=f"reporter-{count}"))
        press(pages, "reject", number, bot.answer(number).verdict["matches"][0]["number"])
        bot.work()
    marginal = verdict().matches[0].confidence - 0.01
    monkeypatch.setattr(Model, "threshold", lambda *_: marginal)
    assert not verdict().listed
    assert "rejected 10, so the threshold is raised by 0.15" in pages.get("/r/1/status").text

    bot.service.database.commit(lambda s: s.execute(update(Ruling).values(answered_at=now() - timedelta(days=181))))
    assert verdict().listed


def test_a_match_too_weak_for_the_reporter_reaches_maintainers(bot, repo, pages, github, monkeypatch):
    monkeypatch.setattr(Model, "threshold", lambda *_: 2)
    number = bot.send(repo.open(*FEED))
    text = pages.get("/r/1/").text
    assert github.writes == []
    assert "what was left out: #6" in text
    assert re.search(r"(?s)RSS feed dates ignore.*?Left out: it is not similar enough", text)
    press(pages, "confirm", number, 6)
    assert "Duplicate of #6" in pages.get("/r/1/").text
