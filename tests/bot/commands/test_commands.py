"""Each command, from a signed webhook to the fake GitHub."""

import json
from datetime import timedelta

import pytest

from bot.answering.reactions import poll_reactions
from bot.clock import now
from bot.commands.catalogue import COMMANDS
from bot.commands.running import REPLIES_PER_HOUR
from bot.learning.retraining import train_and_store
from bot.store.answers import Record
from tests.harness import UNRELATED_REPORT, WATCHER_REPORT, number_of

ISSUES = "https://github.com/example/teapot/issues"


@pytest.fixture
def number(bot, repo):
    """An issue that seenit has answered."""
    return bot.send(repo.open(*WATCHER_REPORT))


@pytest.fixture
def give(bot, repo, number):
    """Gives a command, and says whether it got a thumbs-up."""

    def give(text, by="triager", on=number):
        event = repo.say(on, text, by)
        bot.send(event)
        return ("seenit-account", "+1") in repo.reactions.get(event.payload["comment"]["id"], ())

    return give


@pytest.mark.parametrize(
    ("text", "by"),
    [("/duplicate #3", "triager"), (f"/Duplicate of {ISSUES}/3", "reporter"), ("/duplicate 3", "maintainer")],
)
def test_duplicate_closes_with_githubs_own_reason(bot, repo, number, give, text, by):
    assert give(text, by)
    assert (repo.issues[number]["state_reason"], repo.duplicate_of[number]) == ("duplicate", 3)
    assert repo.replies(number) == []
    assert bot.record() == Record(answered=1, comments=1, confirmed=1, rejected=0)


@pytest.mark.parametrize(
    ("text", "reply"),
    [
        ("/duplicate #13", "itself"),
        ("/duplicate #14", "is a pull request"),
        ("/duplicate https://github.com/example/teapot/pull/14", "is a pull request"),
        ("/duplicate #999", "has no issue"),
        ("/duplicate that one", "Name one issue"),
        ("@seenit workaround did not help", "Nothing was pinned"),
        ("/workaround?", "Nothing was pinned"),
        ("/duplicate close #3", "with an s"),
        ("/duplicate #3 #4", "Name one issue"),
        ("/duplicate https://github.com/example/other/issues/3", "`also_search` names"),
        ("/not-duplicate #5", "not listed or marked"),
        (f"/workaround {ISSUES}/3#issuecomment-1", "leads to no comment"),
        (f"/workaround {ISSUES}/9#issuecomment-901", "unrelated issue"),
        ("/workaround", "no comment above"),
        ("/not-workaround that one", "Say which one"),
        ("/seenit dance", "no such command"),
    ],
)
def test_a_mistake_gets_one_reply(repo, number, give, text, reply):
    repo.open("A pull request", pull_request={"url": "x"})
    assert not give(text)
    assert [reply in each for each in repo.replies(number)] == [True]
    assert repo.issues[number]["state"] == "open"


def test_duplicate_refuses_a_cycle(repo, number, give):
    assert give("/duplicate #7")
    assert not give(f"/duplicate #{number}", on=3)
    assert "already marked" in repo.replies(3)[0]


@pytest.mark.parametrize("name", [name for name in COMMANDS if name != "seenit help"])
def test_a_stranger_is_refused(repo, github, number, give, name):
    before = len(github.writes)
    assert not give(f"/{name} #3", "stranger")
    assert "Ask a maintainer" in repo.replies(number)[0]
    assert len(github.writes) == before + 1


@pytest.mark.parametrize(
    ("text", "by"), [("/workaround x", "reporter"), ("/seenit mute", "reporter"), ("/retrain", "triager")]
)
def test_a_role_that_is_not_quite_enough(repo, number, give, text, by):
    assert not give(text, by)
    assert "role or higher" in repo.replies(number)[0]


def test_a_role_is_never_assumed(bot, repo, github, number, give):
    github.fail("/permission", 502)
    give("/duplicate #3")
    assert (repo.issues[number]["state"], repo.replies(number)) == ("open", [])
    bot.skip_ahead()
    assert repo.issues[number]["state"] == "closed"


@pytest.mark.parametrize(
    ("text", "by"),
    [
        ("/close", "maintainer"),
        ("> /duplicate #3", "maintainer"),
        ("/duplicate #3", "helper[bot]"),
        ("/seenit help", "k8s-ci-robot"),
    ],
)
def test_other_bots_and_their_commands_are_ignored(github, give, text, by):
    before = len(github.writes)
    give(text, by)
    assert len(github.writes) == before


def test_replies_are_limited_for_each_person(repo, number, give):
    for _ in range(REPLIES_PER_HOUR + 2):
        give("/retrain", "stranger")
    give("/retrain", "another")
    assert len(repo.replies(number)) == REPLIES_PER_HOUR + 1


def test_a_reply_that_seemed_to_fail_is_not_repeated(bot, repo, github, number, give):
    github.fail(r"POST .*\d/comments", after=True)
    give("/seenit help", "stranger")
    bot.skip_ahead()
    assert [all(f"/{name}" in reply for name in COMMANDS) for reply in repo.replies(number)] == [True]


def test_an_edit_runs_only_its_new_commands_as_the_editor(bot, repo, number):
    event = repo.say(number, "/seenit help", "triager")
    comment_id = event.payload["comment"]["id"]
    bot.send(event, event)
    bot.send(repo.edit_comment(comment_id, "Sorry:\n/seenit help\n/seenit why"))
    assert ["| Command |" in reply for reply in repo.replies(number)] == [True, False]
    bot.send(repo.edit_comment(comment_id, "/duplicate #3", by="stranger"))
    assert repo.issues[number]["state"] == "open"


@pytest.mark.parametrize("text", ["/not-duplicate", "/not-duplicate #3"])
def test_not_duplicate_withdraws_for_good(bot, repo, number, give, text):
    assert give(text, "reporter")
    bot.send(repo.edit(number, title="Preview is very dead"))
    assert repo.answer(number) is None
    assert bot.record().rejected == 1


def test_not_duplicate_reopens_only_what_seenit_closed(bot, repo, number, give):
    give("/duplicate #3")
    assert give("/not-duplicate")
    assert repo.issues[number]["state"] == "open"

    other = bot.send(repo.open(*WATCHER_REPORT, by="another"))
    bot.send(repo.close(other, "duplicate", duplicate_of=3))
    assert give("/not-duplicate #3", on=other)
    assert repo.issues[other]["state"] == "closed"


def test_a_correction_changes_a_later_comment_and_survives_a_retrain(bot, repo, give):
    assert give("/duplicate #11", on=3)
    bot.sync()
    train_and_store(bot.service.database, bot.repository().id)
    assert "- [#11]" in repo.answer(bot.send(repo.open(*WATCHER_REPORT, by="later")))


def test_githubs_own_duplicate_is_a_mark_until_it_is_reopened(bot, repo):
    bot.send(repo.close(3, "duplicate", duplicate_of=12))
    assert "- [#12]" in repo.answer(bot.send(repo.open(*WATCHER_REPORT)))
    bot.send(repo.reopen(3))
    assert "[#12]" not in repo.answer(bot.send(repo.open(*WATCHER_REPORT, by="later")))


@pytest.mark.parametrize("how", ["text", "link", "above"])
def test_a_pin_is_quoted_first_for_the_whole_group(bot, repo, number, give, how):
    advice = "Polling mode:\n\n```\nteapot serve --poll\n```"
    if how != "text":
        bot.send(said := repo.say(7, advice))
    argument = advice if how == "text" else said.payload["comment"]["html_url"] if how == "link" else ""
    assert give(f"/workaround {argument}", on=7)
    body = repo.answer(number)
    assert body.index("chosen by a maintainer") < body.index("teapot serve --poll") < body.index("max_user_watches")


def test_a_pinned_text_goes_with_its_comment(bot, repo, number):
    bot.send(said := repo.say(3, "/workaround Use polling.", "triager"))
    assert "Use polling." in repo.answer(number)
    bot.send(repo.edit_comment(said.payload["comment"]["id"], "Never mind."))
    assert "Use polling." not in repo.answer(number)


@pytest.mark.parametrize("seen_by", ["the refresh before quoting", "a sync", "an import"])
def test_a_retracted_pin_goes_whoever_sees_the_edit_first(bot, repo, seenit, tmp_path, seen_by):
    bot.send(said := repo.say(3, "/workaround Use polling.", "triager"))
    retraction = repo.edit_comment(said.payload["comment"]["id"], "Never mind.")
    if seen_by == "a sync":
        bot.sync()
    elif seen_by == "an import":
        (tmp_path / "export.json").write_text(json.dumps(repo.issues[3] | {"comment_data": repo.thread(3)}))
        seenit("import", tmp_path / "export.json")
    first = bot.send(repo.open(*WATCHER_REPORT))
    bot.send(retraction)
    assert "max_user_watches" in repo.answer(first)
    assert "Use polling." not in repo.answer(first)


@pytest.mark.parametrize("argument", ["", f"{ISSUES}/3#issuecomment-302"])
def test_a_banned_workaround_leaves_every_comment(bot, repo, number, give, argument):
    other = bot.send(repo.open(*WATCHER_REPORT, by="another"))
    assert give(f"/not-workaround {argument}")
    later = bot.send(repo.open(*WATCHER_REPORT, by="later"))
    assert ["max_user_watches" in repo.answer(each) for each in (number, other, later)] == [False] * 3


def test_similar_answers_an_old_issue_even_when_unsure(repo, give):
    assert give("/similar", on=12)
    assert "Nothing here is a sure match" in repo.answer(12)
    assert give("/seenit why", on=12)
    assert "Nothing here is a sure match" in repo.answer(12)


def test_similar_brings_back_a_deleted_comment(bot, repo, number, give):
    bot.send(repo.delete_comment(repo.answers(number)[0]["id"]))
    assert give("/similar", "reporter")
    assert "This may already be reported" in repo.answer(number)


def test_similar_says_when_there_is_nothing(bot, repo, give):
    number = bot.send(repo.open("", ""))
    give("/similar", on=number)
    assert "the issue is empty" in repo.replies(number)[0]


def test_a_command_alone_starts_no_comment(bot, repo, give):
    unseen = number_of(repo.open(*WATCHER_REPORT, by="another", days_ago=1))
    give("/seenit help", "stranger", on=unseen)
    assert repo.answer(unseen) is None


def test_mute_and_unmute(repo, number, give):
    assert give("/seenit mute")
    assert not give("/similar")
    assert repo.answer(number) is None
    assert give("/seenit unmute")
    assert "[#3]" in repo.answer(number)


def test_why_it_spoke_and_why_it_did_not(bot, repo, number, give):
    give("/seenit why")
    assert "has the same error" in repo.replies(number)[0]
    quiet = bot.send(repo.open(*WATCHER_REPORT, by="another", days_ago=3))
    give("/seenit why", on=quiet)
    assert "stayed silent: the issue is over two days old" in repo.replies(quiet)[0]


def test_retrain_reports_its_result_and_status_shows_it(bot, repo, number, give, monkeypatch):
    give("/retrain", "writer")
    assert repo.replies(number) == []
    bot.work("slow")
    bot.work()
    assert "Model 1, trained on 12 issues, is now in use" in repo.replies(number)[0]
    monkeypatch.setattr("bot.commands.controls.now", lambda: now() + timedelta(days=1))
    give("/seenit status")
    assert "version 1, 1 day old" in repo.replies(number)[1]


@pytest.mark.parametrize(("content", "record"), [("+1", Record(2, 1, 1, 0)), ("-1", Record(2, 1, 0, 1))])
def test_reactions_count_in_the_record(bot, repo, number, content, record):
    bot.send(repo.open(*UNRELATED_REPORT))
    repo.reactions[repo.answers(number)[0]["id"]] = {("reporter", content)}
    poll_reactions(bot.service.mirror(bot.repository()))
    assert bot.record() == record


def test_a_maintainer_is_told_of_every_mistake(bot, repo):
    for _ in range(REPLIES_PER_HOUR + 1):
        bot.send(repo.say(6, "/duplicate #999", "triager"))
    assert len(repo.replies(6)) == REPLIES_PER_HOUR + 1


def test_why_tells_a_question_from_an_answer(bot, repo):
    repo.settings = "ask_for_error: true"
    number = bot.send(repo.open("It crashes", "Every Tuesday."))
    bot.send(repo.say(number, "/seenit why", "triager"))
    assert "seenit had no match, and asked for the error." in repo.replies(number)[0]
