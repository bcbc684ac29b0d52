"""Twenty people report one regression, and everyone ends at one issue, in the service and in the Action."""

import re

import pytest

from bot.ingest.marker import read_marker
from tests.harness import SCHEDULE

ERROR = "TypeError: cannot unpack non-iterable NoneType object in steep_leaves()"
TITLES = ("Build fails after the upgrade", "Crash", "Nothing builds today", "TypeError on build", "Please help, broken")
OPENINGS = ("It worked yesterday.", "Our school site is down.", "CI went red.", "On my laptop:", "A clean install too.")
ADVICE = "As a workaround, set `steep_cache: false` in `teapot.yml` and build again."


def report(index, version="3.0.0"):
    frame = f'  File "/home/user{index}/teapot/brew.py", line 88, in steep_leaves'
    log = f"Traceback (most recent call last):\n{frame}\n{ERROR}"
    body = f"### Version\n\n{version}\n\n### What happened\n\n{OPENINGS[index % 5]}\n\n```\n{log}\n```"
    return {"title": TITLES[index * 3 // 2 % 5], "body": body, "by": f"reporter-{index}"}


class Host:
    """The same day, whoever runs seenit."""

    def __init__(self, repo, send, catch_up):
        self.repo, self.send, self.catch_up = repo, send, catch_up

    def file(self, **issue):
        event = self.repo.open(**issue)
        self.send(event)
        return event.payload["issue"]["number"]

    def burst(self, count):
        lead, *others = (self.file(**report(index)) for index in range(count))
        return lead, others

    def listed(self, number):
        return read_marker(self.repo.answer(number)).matches

    def all_say(self, numbers, words):
        self.catch_up()
        return all(words in self.repo.answer(number) for number in numbers)


@pytest.fixture(params=["service", "action"])
def host(request, repo):
    if request.param == "service":
        bot = request.getfixturevalue("bot")
        return Host(repo, bot.send, bot.work)
    action = request.getfixturevalue("action")
    action(SCHEDULE)
    return Host(repo, action, lambda: action(SCHEDULE))


def test_a_release_day_ends_with_everyone_at_one_issue(host, repo):
    lead, others = host.burst(20)
    assert repo.answer(lead) is None
    assert [host.listed(number) for number in others] == [[lead]] * 19
    assert "19 others reported it" in repo.answer(others[-1])
    host.send(repo.say(lead, "/seenit status", "triager"))
    assert "Surge" in repo.replies(lead)[-1]
    in_prose = host.file(title="Builds stop", body="Since today it dies somewhere in steep_leaves.", by="late")
    assert host.listed(in_prose) == [lead]

    host.send(repo.say(lead, ADVICE, "maintainer"))
    assert host.all_say(others, "steep_cache")
    host.send(repo.say(lead, "/workaround Pin teapot to `2.9`.", "triager"))
    assert host.all_say(others, "Pin teapot to")
    host.send(repo.say(others[0], "/similar", "reporter-1"))
    assert host.listed(others[0])[0] == lead

    host.send(repo.say(lead, "Fixed in 3.0.1.", "maintainer"))
    host.send(repo.close(lead))
    assert host.all_say(others, "upgrade to `3.0.1`")
    assert "follow it there" not in repo.answer(others[3])
    latecomer = host.file(**report(21))
    assert host.listed(latecomer) == [lead]
    assert "upgrade to `3.0.1`" in repo.answer(latecomer)
    regression = host.file(**report(22, "3.0.1"))
    assert "may be a regression" in repo.answer(regression)
    assert host.listed(host.file(**report(23, "3.0.2"))) == [regression]

    host.send(repo.reopen(lead))
    assert host.all_say(others, "open, so you can follow it there")
    assert all(len(repo.answers(number)) == 1 for number in others)


def test_comments_follow_a_lead_that_is_locked_or_marked_a_duplicate(host, repo):
    lead, others = host.burst(3)
    host.send(repo.edit(lead, "locked", locked=True))
    assert host.all_say(others, "open but locked")
    host.send(repo.edit(lead, "unlocked", locked=False))
    tracking = host.file(title="Tracking: the brewing rewrite", body="Replace the steeping stage.", by="maintainer")
    host.send(repo.say(lead, f"/duplicate #{tracking}", "triager"))
    host.catch_up()
    assert [host.listed(number) for number in others] == [[tracking]] * 2


@pytest.mark.parametrize("how", ["comment", "edit"])
def test_a_log_that_was_asked_for_opens_the_question_again(host, repo, how):
    lead = host.file(**report(0), days_ago=12)
    vague = host.file(title="It does not work", body="I get a long red message.", by="vague", days_ago=10)
    host.send(repo.say(vague, "Run it with `--verbose` instead, and paste the error, please.", "maintainer"))
    log = f"```\n{ERROR}\n```"
    host.send(repo.say(vague, log, "bystander"))
    assert repo.answer(vague) is None
    host.send(repo.say(vague, log, "vague") if how == "comment" else repo.edit(vague, body=log))
    assert host.listed(vague) == [lead]
    host.send(repo.say(vague, "Also `Error: starting server: listen tcp :80: bind: address already in use`", "vague"))
    assert len(repo.answers(vague)) == 1


@pytest.mark.parametrize(("days_ago", "said"), [(31, "Paste the error."), (1, "This is #9."), (1, ADVICE)])
def test_a_later_log_is_left_alone_when_the_issue_is_old_or_answered(bot, repo, days_ago, said):
    bot.send(repo.open(**report(0), days_ago=40))
    vague = bot.send(repo.open("It does not work", "I get a long red message.", by="vague", days_ago=days_ago))
    bot.send(repo.say(vague, said, "maintainer"), repo.say(vague, f"```\n{ERROR}\n```", "vague"))
    assert repo.answer(vague) is None


def test_a_later_log_finds_a_known_issue(bot, repo):
    repo.settings = "known_issues:\n  - pattern: kettle is cold\n    advice: Switch it on.\n"
    vague = bot.send(repo.open("It does not work", "I get a message.", by="vague"))
    bot.send(repo.say(vague, "Which?", "maintainer"), repo.say(vague, "It says the kettle is cold", "vague"))
    assert "Switch it on." in repo.answer(vague)


def test_more_reports_and_thanks_edit_nothing(bot, repo, github):
    host = Host(repo, bot.send, bot.work)
    lead, others = host.burst(4)
    bot.send(repo.say(lead, ADVICE, "maintainer"), repo.say(lead, "That worked, thanks!", "first"))
    before = [repo.answer(number) for number in others]
    bot.send(repo.say(lead, "That worked for me too, thanks!", "second"), repo.open(**report(9)))
    assert [repo.answer(number) for number in others] == before


def test_a_closed_report_is_not_edited_for_news(bot, repo):
    lead, (closed, still_open) = Host(repo, bot.send, bot.work).burst(3)
    bot.send(repo.close(closed, "not_planned", by="reporter-1"), repo.say(lead, f"/workaround {ADVICE}", "triager"))
    assert ["steep_cache" in repo.answer(number) for number in (closed, still_open)] == [False, True]


def test_edits_wait_behind_new_issues_and_leave_them_writes(bot, repo, monkeypatch):
    lead, others = Host(repo, bot.send, bot.work).burst(6)
    monkeypatch.setattr("bot.store.pacing.WRITES_KEPT_FROM_EDITS", 480 - 8)
    new = bot.send(repo.say(lead, ADVICE, "maintainer"), repo.open(**report(9)))
    edited = [number for number in others if "steep_cache" in repo.answer(number)]
    assert "steep_cache" in repo.answer(new)
    assert len(edited) == 2
    waiting = next(number for number in others if number not in edited)
    bot.send(repo.say(waiting, "/not-duplicate", "triager"))
    assert repo.answer(waiting) is None
    monkeypatch.undo()
    bot.skip_ahead()
    assert all("steep_cache" in repo.answer(number) for number in others if number != waiting)


def test_a_draft_lives_as_a_posted_comment_does(make_bot, repo):
    bot = make_bot(SEENIT_DRY_RUN="1")
    bot.sync()
    lead, (first, second) = Host(repo, bot.send, bot.work).burst(3)
    bot.send(repo.say(first, "We are on it.", "maintainer"), repo.close(second, "not_planned", by="reporter-2"))
    bot.send(repo.say(lead, ADVICE, "maintainer"), repo.edit(second, title="Crash on build"))
    assert "steep_cache" in bot.answer(first).body
    assert re.search(rf"\[#{lead}\]", bot.answer(second).body)
    assert repo.answer(first) is None


def test_reports_whose_webhooks_come_in_reverse_still_end_at_the_first(bot, repo):
    for event in reversed([repo.open(**report(index)) for index in range(4)]):
        bot.send(event)
    assert [read_marker(repo.answer(number)).matches for number in (14, 15, 16)] == [[13]] * 3


@pytest.mark.parametrize("words", ["I upgraded to teapot 3.0.1 and get it too.", "I have updated, with no luck."])
def test_someone_who_has_upgraded_is_no_longer_told_to(bot, repo, words):
    lead, (other,) = Host(repo, bot.send, bot.work).burst(2)
    bot.send(repo.say(lead, "Fixed in 3.0.1.", "maintainer"), repo.close(lead))
    assert "upgrade to" in repo.answer(other)
    bot.send(repo.say(other, words, "reporter-1"))
    assert "upgrade to" not in repo.answer(other)


@pytest.mark.parametrize(
    ("words", "by"),
    [
        ("That's a bug in kettlelib, fixed in 3.2.2.", "maintainer"),
        ("This is caused by Python. It was fixed in 3.12.1.", "maintainer"),
        ("Please update Python, this was fixed in 3.12.1.", "maintainer"),
        ("Duplicate of example/kettle#55, fixed in 3.2.0.", "maintainer"),
        ("Never mind, my Python was old. Fixed with 3.12.1.", "reporter-0"),
    ],
)
def test_another_programs_version_is_no_upgrade(bot, repo, words, by):
    lead, (other,) = Host(repo, bot.send, bot.work).burst(2)
    bot.send(repo.say(lead, words, by), repo.close(lead, by=by))
    assert "upgrade to" not in (repo.answer(other) or "")


@pytest.mark.parametrize("words", ["Still happens on 3.0.1.", "That did not fix it."])
def test_a_fix_that_failed_is_no_upgrade(bot, repo, words):
    lead, (other,) = Host(repo, bot.send, bot.work).burst(2)
    bot.send(repo.say(lead, "Fixed in 3.0.1.", "maintainer"), repo.close(lead))
    bot.send(repo.reopen(lead), repo.say(lead, words, "maintainer"), repo.fix(lead, 99))
    assert "fixed by [#99]" in repo.answer(other)
    assert "3.0.1" not in repo.answer(other)


@pytest.mark.parametrize(("by", "lead"), [("passer-by", 13), ("maintainer", 16)])
def test_a_workaround_on_a_later_report_does_not_split_the_problem(bot, repo, by, lead):
    host = Host(repo, bot.send, bot.work)
    host.burst(5)
    bot.send(repo.say(16, ADVICE, by), repo.open(**report(8)))
    assert [host.listed(number) for number in (14, 15, 17, 18)] == [[lead]] * 4
    assert "steep_cache" in repo.answer(18)


def test_a_reporter_cannot_declare_everyones_problem_fixed(bot, repo):
    host = Host(repo, bot.send, bot.work)
    host.burst(4)
    bot.send(repo.say(15, "Fixed in teapot 9.9.9.", "reporter-2"), repo.close(15, by="reporter-2"))
    assert [host.listed(number) for number in (14, 16, host.file(**report(8)))] == [[13]] * 3


def test_a_report_that_is_made_the_lead_no_longer_points_away(bot, repo):
    host = Host(repo, bot.send, bot.work)
    host.burst(4)
    bot.send(repo.say(13, "/duplicate #16", "triager"))
    assert (host.listed(14), host.listed(15), repo.answer(16)) == ([16], [16], None)
