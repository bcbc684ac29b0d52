"""Commands as people type them, from the comment to what happens on GitHub."""

from contextlib import suppress
from datetime import timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.clock import now
from bot.commands.catalogue import COMMANDS
from bot.commands.parser import UNCLEAR_PIN, find_commands
from bot.commands.registry import Refusal
from bot.commands.targets import named_first, original_in
from bot.ingest.marker import read_marker
from bot.store import repositories
from bot.work.retries import MAX_ATTEMPTS
from tests.fake_github.state import stamp
from tests.harness import WATCHER_REPORT

ISSUES = "https://github.com/example/teapot/issues"
HERE = f"{ISSUES}/99"


def found(body):
    return [(command.name, command.argument) for command in find_commands(body, COMMANDS, "tea-helper")]


def original(body):
    ((name, argument),) = found(body)
    assert name == "duplicate"
    return original_in(argument, HERE)


def has_thumbs_up(repo, event):
    return any(content == "+1" for _, content in repo.reactions.get(event.payload["comment"]["id"], ()))


def test_ways_to_name_the_original():
    typed = f"""/duplicate #12 (fixed by #40)
        /duplicate: #12
        /duplicate:12
        /duplicate#12
        /duplicate - #12.
        /dupe of #12!
        /DUP 12, thanks
        /duplicate-of GH-12
        /duplicate of issue 12
        /duplicate same as #12
        /duplicate **#12**
        /duplicate #12, not #13
        /duplicate #12 - 0.13 has the fix
        /duplicate #12, 3 others have it too
        /duplicate 12 (see #40)
        /duplicate #12, can you try the fix there?
        /duplicate example/teapot#12
        /duplicate <{ISSUES}/12>
        /duplicate [the old one]({ISSUES}/12#issuecomment-5)
        /duplicate {ISSUES}/12, fixed by https://github.com/example/teapot/pull/40
        /duplicate #12 fixed by #40
        /duplicate #12 which is not fixed yet
        /duplicate `#12`
        @seenit close as duplicate of #12
        @seenit this is a duplicate of #12
        /seenit duplicate #12
        @seenit duplicate #12
        @Seenit, please dupe of #12
        @seenit: /duplicate #12
        @tea-helper duplicate #12
        @tea-helper[bot] duplicate #12""".splitlines()
    assert {line: original(line.strip()) for line in typed} == dict.fromkeys(typed, 12)


@pytest.mark.parametrize(
    "argument",
    [
        *("#12 #13", "#12, #13", "#12 and #13", "#12/#13", "12 13", "#12-14", "#12 (or #13)", "#12, no wait, #13"),
        *("#12 and #13 are the same", "#12 I think, or maybe #13", "#12?", "#12, maybe", "#12, right?", "maybe #12"),
        *("not #12", "fixed by #40", "detection is broken, see #12", "0.12 has it too", "3 times now", "#12abc"),
        *("other/project#12", "other/project#12 (see #40)", "of the other one", "#0", "#" + "9" * 30),
        *("#12 is wrong", "#12 didn't work", "#12 if the log matches", "#12 - no, mine differs", "#12, really?"),
        *("#12, isn't it?", "#12!?", "#12 🤔", "#12 (probably)", "#12, but I'm not sure", "#12, that's wrong"),
        *("2.x", "in 2024", "for 10+ people", "404: not found", "1) same error", "by #12"),
    ],
)
def test_what_could_mean_another_issue_or_none_is_refused(argument):
    with pytest.raises(Refusal, match="Nothing was closed"):
        original_in(argument, HERE)


@pytest.mark.parametrize(
    ("argument", "numbers"),
    [
        ("this is on 0.12 not 0.13", set()),
        ("0.12 is what I run", set()),
        ("64 bit only", set()),
        ("64-bit only", set()),
        ("10/11 only", set()),
        ("3 and 7", {3, 7}),
        ("of 3", {3}),
        ("#3 this is on 0.12", {3}),
        ("#3, it is more like #9", {3}),
        (f"#3 and {ISSUES}/7.", {3, 7}),
    ],
)
def test_which_matches_are_named(argument, numbers):
    assert named_first(argument, HERE) == numbers


@pytest.mark.parametrize(
    ("body", "command"),
    [
        ("`/not-duplicate`", ("not-duplicate", "")),
        ("\n`/not-duplicate`.\r\n", ("not-duplicate", "")),
        ("/not-duplicate.", ("not-duplicate", "")),
        ("/not a dupe, mine is on 0.12", ("not-duplicate", "mine is on 0.12")),
        ("@seenit not a duplicate!", ("not-duplicate", "")),
        ("@seenit this is not a duplicate", ("not-duplicate", "")),
        ("/not-duplicated", ("not-duplicate", "")),
        ("/not-duplicate--mine differs", ("not-duplicate", "--mine differs")),
        ("\u00a0/not-duplicate👍", ("not-duplicate", "👍")),
        ("@seenit mute this issue, please", ("seenit mute", "this issue, please")),
        ("/seenit status.", ("seenit status", "")),
        ("@seenit why?", ("seenit why", "?")),
        ("@seenit /seenit mute", ("seenit mute", "")),
        ("/seenit", ("seenit help", "")),
        ("/workaround .env needs a port", ("workaround", ".env needs a port")),
        ("@seenit workaround: Use polling.", ("workaround", "Use polling.")),
        ("@seenit workaround did not help", (UNCLEAR_PIN, "did not help")),
    ],
)
def test_other_commands(body, command):
    assert found(body) == [command]


@pytest.mark.parametrize(
    "body",
    [
        *("```\n/not-duplicate\n```", "```/not-duplicate```", "``/not-duplicate``", "    `/not-duplicate`"),
        *("> `/not-duplicate`", "Reply `/not-duplicate`.", "`/not-duplicate`\nWhat is that?", "`/not-duplicate #3`"),
        *("`/similar`", "`@seenit duplicate #3`", "> @seenit duplicate #3", "```\n@seenit duplicate #3\n```"),
        *("@seenit thanks!", "@seenit-fan duplicate #3", "@seenit/team duplicate #3", "@rustbot duplicate #3"),
        *("Ask @seenit why", "/duplicate.txt", "/dup2 failed", "/seenit.yml", "/seenit/logs"),
    ],
)
def test_what_stays_inert(body):
    assert found(body) == []


@given(st.lists(st.sampled_from(["#12", "#13", "7", "0.1", "or", "of", " ", " ", ",", "(", "?", "fixed", "٣", HERE])))
def test_the_original_is_only_ever_the_first_number(words):
    argument = "".join(words)
    with suppress(Refusal):
        number = str(original_in(argument, HERE))
        assert not any(character.isdecimal() for character in argument.partition(number)[0])


@pytest.fixture(params=["service", "action"])
def send(request):
    return request.getfixturevalue("bot").send if request.param == "service" else request.getfixturevalue("action")


def test_closing_and_withdrawing(send, repo):
    for text in ("/duplicate", "@seenit dupe of #3 (fixed by #40)"):
        send(repo.open(*WATCHER_REPORT))
        number = max(repo.issues)
        send(said := repo.say(number, text, "reporter"))
        assert (repo.duplicate_of.get(number), has_thumbs_up(repo, said)) == (3, True)
    send(repo.say(13, "/not-duplicate this is on 0.12 not 0.13, like #9", "reporter"))
    send(repo.say(14, "`/not-duplicate`", "reporter"))
    assert [(repo.issues[n]["state"], repo.answer(n), repo.replies(n)) for n in (13, 14)] == [("open", None, [])] * 2


def test_with_two_matches(bot, repo):
    bot.send(repo.say(12, "/similar", "triager"))
    first, *others = read_marker(repo.answer(12)).matches
    bot.send(repo.say(12, "/duplicate", "triager"))
    assert f"`/duplicate #{first}` or `/duplicate #{others[0]}`" in repo.replies(12)[0]
    bot.send(repo.say(12, f"/not-duplicate mine differs from #{first} since 0.12", "triager"))
    assert first not in read_marker(repo.answer(12)).matches


@pytest.mark.parametrize(
    ("earlier", "text"),
    [
        ("Is it not #9?", "/duplicate"),
        ("", "/duplicate\n#9"),
        ("", "/not-duplicate\n/duplicate"),
        ("", "/duplicate #3\n/duplicate #9"),
        ("", "/duplicate?"),
        ("", "@seenit duplicate 👎"),
        ("", "@seenit duplicate of #3 is not correct"),
        ("", "@seenit duplicate detection is neat"),
    ],
)
def test_an_ambiguous_command_closes_nothing(bot, repo, earlier, text):
    number = bot.send(repo.open(*WATCHER_REPORT))
    bot.send(repo.say(number, earlier), repo.say(number, text, "triager"))
    assert repo.issues[number]["state"] == "open"
    assert ["Nothing was closed" in reply for reply in repo.replies(number)] == [True]


@pytest.mark.parametrize(
    "remark", ["mute is not working", "retrain?", "similar issues were no help", "not a duplicate? I think it is"]
)
def test_a_remark_that_opens_with_a_commands_name_runs_nothing(bot, repo, remark):
    number = bot.send(repo.open(*WATCHER_REPORT))
    before = repo.answer(number)
    bot.send(said := repo.say(number, f"@seenit {remark}", "writer"))
    assert (repo.answer(number), has_thumbs_up(repo, said)) == (before, False)
    assert ["Nothing was done" in reply for reply in repo.replies(number)] == [True]


def test_a_bare_duplicate_is_for_the_comment_as_it_stood(bot, repo):
    number = bot.send(repo.open(*WATCHER_REPORT))
    said = repo.say(number, "/duplicate", "reporter")
    repo.answers(number)[0]["updated_at"] = stamp(days_ago=-0.01)
    bot.send(said)
    assert "has changed" in repo.replies(number)[0]


def test_the_apps_own_login_by_webhook_and_by_sync(make_bot, as_app, repo):
    bot = make_bot(**as_app)
    bot.sync()
    number = bot.send(repo.open(*WATCHER_REPORT))
    bot.send(repo.say(number, "@seenit-app duplicate #3", "reporter"))
    assert repo.issues[number]["state"] == "closed"
    # The fake's clock has whole seconds, so a quick run would date the command before the first webhook.
    bot.service.database.commit(repositories.change, bot.repository(), switched_on_at=now() - timedelta(seconds=1))
    repo.say(number, "@seenit-app[bot] not-duplicate", "reporter")
    bot.sync()
    bot.work()
    assert repo.issues[number]["state"] == "open"


def test_a_tokens_owner_may_be_a_person(bot, repo):
    number = bot.send(repo.open(*WATCHER_REPORT))
    bot.send(repo.say(number, "@seenit-account duplicate #3", "reporter"))
    assert repo.issues[number]["state"] == "open"


def test_a_maintainer_who_only_addresses_seenit_has_not_answered(bot, repo):
    filed = repo.open(*WATCHER_REPORT)
    bot.send(filed, repo.say(13, "@seenit why", "maintainer"))
    assert "[#3]" in repo.answer(13)


def test_a_ban_with_a_reason(bot, repo):
    number = bot.send(repo.open(*WATCHER_REPORT))
    bot.send(repo.say(number, f"/not-workaround: {ISSUES}/3#issuecomment-302, it broke in 0.13", "triager"))
    assert "max_user_watches" not in repo.answer(number)


def test_triagers_give_the_triage_roles_commands_and_no_more(send, repo):
    repo.settings = "triagers: ['@HelpFul']"
    send(repo.open(*WATCHER_REPORT))
    send(repo.say(3, "/workaround Run `npx teapot-mender@latest`.", "Helpful"))
    assert "teapot-mender" in repo.answer(13)
    send(repo.say(13, "/duplicate #3\n/retrain", "Helpful"))
    assert repo.issues[13]["state"] == "closed"
    assert "write role or higher" in repo.replies(13)[0]


def test_a_triagers_mark_on_their_own_issue_is_the_projects(bot, repo):
    repo.settings = "triagers: helpful"
    number = bot.send(repo.open(*WATCHER_REPORT, by="helpful"))
    bot.send(repo.say(number, "/duplicate #3", "helpful"))
    corrected = bot.service.knowledge(bot.repository()).corrections()
    assert (corrected.duplicates, corrected.by_reporter) == ({number: 3}, set())


def labelled(repo, number, name):
    event = repo.edit(number, "labeled", labels=[*repo.issues[number]["labels"], {"name": name}])
    event.payload["label"] = {"name": name}
    return event


def test_a_wanted_label_that_comes_after_the_filing(send, repo):
    repo.settings = "only_labels: [BUG, crash]"
    send(repo.open(*WATCHER_REPORT))
    send(labelled(repo, 13, "docs"))
    assert repo.answer(13) is None
    send(labelled(repo, 13, "Bug"))
    assert "[#3]" in repo.answer(13)


def test_a_labels_event_may_overtake_the_filings(bot, repo):
    repo.settings = "only_labels: bug"
    filed, label = repo.open(*WATCHER_REPORT), labelled(repo, 13, "bug")
    label.payload["issue"]["updated_at"] = filed.payload["issue"]["updated_at"]
    bot.send(label)
    assert "[#3]" in repo.answer(bot.send(filed))


def test_a_label_starts_nothing_in_the_action_without_only_labels(action, github, repo):
    repo.open(*WATCHER_REPORT)
    assert "not one of only_labels" in action(labelled(repo, 13, "bug"))
    assert (repo.answer(13), len(github.log)) == (None, 3)  # the repository, its settings and its owner's


def fail(*_):
    raise MemoryError


def test_a_failed_retrain_gets_a_reply_and_no_thumbs_up(bot, repo, monkeypatch):
    monkeypatch.setattr("bot.work.handlers.train_in_child", fail)
    bot.send(said := repo.say(3, "/retrain", "writer"))
    for _ in range(MAX_ATTEMPTS):
        bot.work("slow")
        bot.skip_ahead()
    assert ("The retrain failed" in repo.replies(3)[0], has_thumbs_up(repo, said)) == (True, False)


def test_a_failed_retrain_in_the_action(action, repo, monkeypatch):
    monkeypatch.setattr("bot.hosting.action.train_and_store", fail)
    with pytest.raises(MemoryError):
        action(said := repo.say(3, "/retrain", "writer"))
    assert ("The retrain failed" in repo.replies(3)[0], has_thumbs_up(repo, said)) == (True, False)
