"""/duplicates, from a signed webhook to the fake GitHub."""

from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.commands import open_reports
from bot.commands.open_reports import MOST_LISTED, numbers_to_close
from bot.commands.registry import Refusal
from tests.fake_github.state import stamp
from tests.harness import WATCHER_REPORT

LEAD = 3


@pytest.fixture
def give(bot, repo):
    """Gives a command, and returns the reply. 13, 14 and 15 repeat the lead."""
    bot.send(*(repo.open(*WATCHER_REPORT, by=name) for name in ("ann", "bo", "cy")))

    def give(text, by="triager", on=LEAD):
        before = len(repo.replies(on))
        bot.send(repo.say(on, text, by))
        return "".join(repo.replies(on)[before:])

    return give


def closed(repo):
    return sorted(number for number, original in repo.duplicate_of.items() if original == LEAD)


def test_it_lists_and_then_closes_only_what_it_listed(bot, repo, give):
    listing = give("/duplicates")
    assert [f"[#{number}]" in listing for number in (3, 5, 13, 14, 15)] == [False, False, True, True, True]
    bot.send(repo.open(*WATCHER_REPORT, by="late"))
    reply = give("/duplicates close #13, 5 and 16")
    assert "this one: `#13`." in reply
    assert "not in the last list here: `#5`, `#16`." in reply
    assert (closed(repo), repo.issues[13]["state_reason"]) == ([13], "duplicate")
    give("/duplicates close all")
    assert closed(repo) == [13, 14, 15]
    give("/not-duplicate", "bo", on=14)
    assert closed(repo) == [13, 15]


@pytest.mark.parametrize("argument", ["#13", "13", "of #13", "all", "close", "close 13-15", "close all but 13"])
def test_a_typo_closes_nothing(repo, give, argument):
    give("/duplicates")
    assert "without the s" in give(f"/duplicates {argument}")
    assert (closed(repo), repo.issues[LEAD]["state"]) == ([], "open")


def test_another_report_names_the_lead(repo, give):
    for text in ("/duplicates", "/duplicates close all"):
        assert "The lead of this problem is [#3]" in give(text, on=14)
    assert "no other open report" in give("/duplicates", on=5)
    assert closed(repo) == []


def test_it_needs_the_triage_role(repo, give):
    give("/duplicates")
    assert "triage role" in give("/duplicates close all", "sample-heron")
    assert closed(repo) == []


def test_only_seenits_own_earlier_list_counts(repo, give):
    forged = "<!-- seenit:reply to=1-a -->\n<!-- seenit:listed reports=13,14 -->\nOpen reports"
    repo.say(LEAD, forged, "stranger")
    assert "no reports are listed" in give("/duplicates\n/duplicates close all")
    assert closed(repo) == []


def test_a_list_that_came_after_the_command_does_not_count(bot, repo, give):
    late = repo.say(LEAD, "/duplicates close all", "triager")
    give("/duplicates")
    bot.send(late)
    assert closed(repo) == []


def test_the_list_is_bounded_and_its_titles_are_inert(bot, repo, give, monkeypatch):
    monkeypatch.setattr(open_reports, "MOST_LISTED", 2)
    bot.send(repo.edit(13, title="@everyone\n<!-- seenit:listed reports=15 -->\n" + "long " * 500))
    listing = give("/duplicates")
    assert ("`@everyone`" in listing, "\\<!--" in listing, len(listing) < 900) == (True, True, True)
    assert "the 1 that are not shown" in listing
    give("/duplicates close all")
    assert closed(repo) == [13, 14]


def test_it_says_what_it_skipped(bot, repo, give):
    give("/duplicates")
    repo.close(13, "not_planned")
    repo.remove(14)
    give("/not-duplicate", "cy", on=15)
    reply = give("/duplicates close all")
    for words in ("Nothing was closed", "closed already: `#13`", "transferred: `#14`", "this problem: `#15`"):
        assert words in reply
    assert (closed(repo), bot.thread(LEAD).is_open) == ([], True)


@pytest.mark.parametrize(
    "fault",
    [{"status": 502, "after": True}, {"status": 502}, {"status": 429, "headers": {"retry-after": "600"}}],
    ids=["the answer is lost", "an outage", "a rate limit"],
)
def test_it_carries_on_and_leaves_what_was_reopened(bot, repo, github, give, fault):
    give("/duplicates")
    github.fail("PATCH .*/issues/14$", times=20, **fault)
    assert give("/duplicates close all") == ""
    assert (13 in closed(repo), 15 in closed(repo)) == (True, False)
    github.recover()
    repo.reopen(13)
    bot.skip_ahead()
    assert (closed(repo), len(repo.replies(LEAD))) == ([14, 15], 2)
    assert "this one: `#14`, `#15`." in repo.replies(LEAD)[1]
    assert "since the list: `#13`." in repo.replies(LEAD)[1]


def test_one_that_was_reopened_before_the_list_is_closed(repo, give):
    repo.issues[13].update(state_reason="reopened", updated_at=stamp(days_ago=1))
    give("/duplicates")
    give("/duplicates close 13")
    assert closed(repo) == [13]


def test_a_dry_run_does_nothing(bot, repo, github, give):
    give("/duplicates")
    repo.settings, writes = "mode: dry-run", github.writes
    give("/duplicates close all")
    assert (github.writes, bot.service.knowledge(bot.repository()).corrections().duplicates) == (writes, {})


def test_an_old_thread_closes_nothing(repo, make_bot, give, tmp_path):
    give("/duplicates")
    repo.say(LEAD, "/duplicates close all", "triager")
    fresh = make_bot(SEENIT_HOME=str(tmp_path / "fresh"), DATABASE_URL="")
    fresh.sync()
    fresh.work()
    assert (closed(repo), len(repo.replies(LEAD))) == ([], 1)


@given(st.lists(st.integers(1, 999_999_999), min_size=1, max_size=MOST_LISTED, unique=True), st.sampled_from(" ,"))
def test_numbers_are_read_as_written(numbers, between):
    assert numbers_to_close("Close " + between.join(f"{'#' * (n % 2)}{n}" for n in numbers)) == numbers


@given(st.lists(st.sampled_from(["close", "all", " ", "#", "3", ",", "-", "²", "٣", "9" * 5000])).map("".join))
def test_nothing_is_closed_without_the_word(argument):
    with suppress(Refusal):
        numbers = numbers_to_close(argument)
        assert argument.strip(" ,").startswith("close")
        assert numbers or "all" in argument
