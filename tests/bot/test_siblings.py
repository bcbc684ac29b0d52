"""example/kettle searches example/teapot. Both have the same issue numbers."""

import json
import re
from contextlib import contextmanager

import pytest

from bot.github.discussions import MOST_AT_ONCE
from bot.learning.cache import ModelCache
from bot.work.schedule import queue_due_work
from bot.work.sibling_jobs import check_and_retract
from tests.bot.web.test_pages import PASSWORD, sign_in, token_in
from tests.harness import SCHEDULE, WATCHER_REPORT, number_of

ADVICE = "Workaround: run `sudo sysctl fs.inotify.max_user_watches=524288`, as in #2, and start it again."
LIMIT_REACHED = {"status": 403, "message": "API rate limit exceeded", "headers": {"retry-after": "3000"}}


@pytest.fixture
def repo(github):
    home = github.add("example/kettle")
    home.settings = "also_search: [Example/TeaPot, example/kettle]"
    home.open("Add a whistle", "It would be nice to hear it.", days_ago=9)
    return home


@pytest.fixture
def teapot(github):
    sibling = github.add("example/teapot", installation_id=None)
    sibling.open("The watcher stops", WATCHER_REPORT[1], by="ann", days_ago=8)
    sibling.open("Dark theme", "The pages are too bright at night.", by="bo", days_ago=70)
    sibling.say(1, ADVICE, "maintainer", days_ago=6)
    return sibling


@pytest.fixture(autouse=True)
def _one_model_at_a_time(monkeypatch):
    """Two repositories that search each other would otherwise deadlock."""
    lock_model, locked = ModelCache.model, []

    @contextmanager
    def model(cache, repository_id, policy):
        if locked:
            pytest.fail("a model was asked for while another was locked")
        with lock_model(cache, repository_id, policy) as found:
            locked.append(repository_id)
            yield found
            locked.pop()

    monkeypatch.setattr(ModelCache, "model", model)


@pytest.fixture
def bot(make_bot, as_app, repo, teapot, monkeypatch):
    monkeypatch.setattr("bot.work.handlers.train_in_child", lambda *_: "")  # the index alone finds these
    return make_bot(**as_app, SEENIT_ADMIN_PASSWORD=PASSWORD)


def an_hour_passes(bot):
    queue_due_work(bot.service, after_start=True)
    settle(bot)


def settle(bot):
    for lane in ("quick", "slow", "quick", "slow", "quick"):
        bot.work(lane)
    assert not bot.parked()


def report(bot, repo, text="", by="reporter"):
    return bot.send(repo.open(WATCHER_REPORT[0], f"{WATCHER_REPORT[1]}\n\n{text}", by=by))


def everything_said(repo):
    return "\n".join(comment["body"] for comment in repo.comments.values() if comment["body"].startswith("<!--"))


def signed_in(bot):
    sign_in(bot.client, PASSWORD)
    return bot.client


def look_up(pages, text):
    token = token_in(pages.get("/r/1/check"))
    return pages.post("/r/1/check", data={"text": text, "csrf_token": token})


def answered_discussion(teapot):
    """In place of its issue about the watcher. Returns its number."""
    teapot.remove(1)
    number = number_of(teapot.discussions.ask("Why does the watcher stop?", WATCHER_REPORT[1], days_ago=5))
    answer = teapot.discussions.say(number, ADVICE, "maintainer", days_ago=4)
    teapot.discussions.accept(answer.payload["comment"]["id"])
    return number


def test_a_public_sibling_is_searched_followed_and_never_written_to(bot, github, repo, teapot, seenit):
    teapot.say(2, "<!-- seenit:triage matches=1 text=abc -->\nSee #1", "seenit-app[bot]")
    teapot.say(2, "/similar", "maintainer")
    an_hour_passes(bot)
    number = report(bot, repo)
    comment = repo.answer(number)
    assert "- [example/teapot#1](https://redirect.github.com/example/teapot/issues/1) The watcher stops" in comment
    assert "**A workaround from [example/teapot#1]" in comment
    assert "as in `example/teapot#2`" in comment

    row = json.loads(seenit("check", number, "--json").stdout)
    assert (row["matches"][0]["repository"], row["matches"][0]["number"]) == ("example/teapot", 1)
    assert row["comment"] == comment
    assert "example/kettle also searches example/teapot" in " ".join(seenit("doctor").output.split())

    teapot.close(1, "not_planned")
    teapot.delete_comment(teapot.thread(1)[0]["id"])
    an_hour_passes(bot)
    assert "closed as not planned" in repo.answer(number)
    assert "sysctl" not in repo.answer(number)

    teapot.reopen(1)
    teapot.fix(1, pull_request=5)
    teapot.rename("example/samovar")
    github.add("example/teapot", installation_id=None).open("Its old name is taken", WATCHER_REPORT[1], days_ago=5)
    an_hour_passes(bot)
    assert "[example/samovar#1]" in repo.answer(number)
    assert "fixed by [example/samovar#5]" in repo.answer(number)

    teapot.remove(1)
    an_hour_passes(bot)
    assert repo.answer(number) is None
    assert all(each.path.startswith("/repos/example/kettle/") for each in github.writes)


def test_a_siblings_discussion_is_suggested_in_an_issue_and_a_discussion_while_answered(bot, github, repo, teapot):
    repo.settings += "\nanswer_discussions: [Q&A]"
    theirs = answered_discussion(teapot)
    an_hour_passes(bot)
    ours, number = bot.send(repo.discussions.ask(*WATCHER_REPORT, by="cy")), report(bot, repo)
    for comment in (repo.discussions.answer(ours), repo.answer(number)):
        assert f"[example/teapot#{theirs}](https://" in comment
        assert "the accepted answer" in comment

    teapot.discussions.remove(theirs)
    an_hour_passes(bot)
    assert (repo.discussions.answer(ours), repo.answer(number)) == (None, None)


def test_one_who_has_linked_it_is_not_told_and_a_match_at_home_comes_first(bot, repo):
    an_hour_passes(bot)
    knowing = report(bot, repo, "Like https://github.com/example/teapot/issues/1")
    assert repo.answer(knowing) is None
    listed = re.findall(r"(?m)^- \[(\S+)\]", repo.answer(report(bot, repo, "Not #1.", by="cy")))
    assert listed == [f"#{knowing}", "example/teapot#1"]


def test_a_mark_across_repositories_joins_the_problems_until_it_is_undone(bot, repo, teapot, seenit):
    an_hour_passes(bot)
    first = bot.send(repo.open("Boiling fails", "```\nError: cannot open /dev/heater0: Permission denied\n```"))
    second = bot.send(repo.open("No heat", repo.issues[first]["body"], by="cy"))
    for words in ("example/teapot#2?", "example/teapot#2 or #1", "example/teapot#99", "example/other#2"):
        bot.send(repo.say(first, f"/duplicate {words}", "maintainer"))
    assert repo.issues[first]["state"] == "open"
    assert "`/duplicate example/teapot#2`" in repo.replies(first)[0]

    bot.send(repo.say(first, "/duplicate https://github.com/EXAMPLE/teapot/issues/2", "maintainer"))
    assert repo.issues[first]["state_reason"] == "duplicate"
    assert re.findall(r"(?m)^- \[(\S+)\]", repo.answer(second)) == ["example/teapot#2"]
    assert f"Same error as the related [#{first}]" in repo.answer(second)

    bot.send(repo.say(first, "/not-duplicate example/teapot#2", "maintainer"))
    assert repo.issues[first]["state"] == "open"
    assert re.findall(r"(?m)^- \[(\S+)\]", repo.answer(second)) == [f"#{first}"]
    assert json.loads(seenit("errors", "--json").stdout)["duplicate_of"] is None
    assert json.loads(seenit("backlog", "--json").stdout)["issues"] == [second]

    bot.send(repo.say(second, "Duplicate of example/teapot#1", "maintainer"))
    assert seenit("backlog", "--json").stdout == ""
    assert json.loads(seenit("errors", "--json").stdout)["duplicate_of"] == "example/teapot#1"
    for shown in (seenit("errors").stdout, signed_in(bot).get("/r/1/errors").text):
        assert "is marked as a duplicate of example/teapot#1" in shown
    published = seenit("errors", "--markdown").stdout
    assert ("an issue in another repository" in published, "teapot" in published) == (True, False)


def test_commands_work_on_a_siblings_match_and_their_replies_do_not_name_it(bot, repo):
    an_hour_passes(bot)
    number = report(bot, repo)
    for command in ("/not-duplicate 1", "/seenit why", "/not-workaround"):
        bot.send(repo.say(number, command, "maintainer"))
    assert len(repo.replies(number)) == 2
    assert not re.search("teapot|watcher stops", "".join(repo.replies(number)))
    assert "example/teapot#1" in repo.answer(number)
    assert "sysctl" not in repo.answer(number)

    bot.send(repo.say(number, "/duplicate", "maintainer"))
    assert repo.issues[number]["state_reason"] == "duplicate"
    bot.send(repo.say(number, "/not-duplicate example/teapot#1, since mine is on a Mac", "maintainer"))
    bot.send(repo.say(number, "/similar", "maintainer"))
    assert repo.issues[number]["state"] == "open"
    assert "teapot" not in everything_said(repo)


def test_a_private_sibling_needs_a_private_repository_that_it_names(reviewer, bot, repo, teapot, seenit):
    reviewer.agrees_with = ["watcher", "Boiling"]  # the second is doctor's question
    teapot.private, teapot.installation_id, teapot.settings = True, 8, "also_search: example/kettle"
    an_hour_passes(bot)
    number = report(bot, repo)
    bot.send(repo.say(number, "/duplicate example/teapot#1", "maintainer"))
    assert repo.issues[number]["state"] == "open"
    assert "teapot" not in everything_said(repo)
    assert not reviewer.requests
    assert "may appear in a public repository" in " ".join(seenit("doctor").output.split())

    repo.private, teapot.settings = True, ""
    bot.send(repo.say(number, "/similar", "maintainer"))
    assert "teapot" not in everything_said(repo)
    assert "must name example/kettle" in " ".join(seenit("doctor").output.split())

    teapot.settings = "also_search: EXAMPLE/kettle"
    bot.send(repo.say(number, "/similar", "maintainer"))
    assert "example/teapot#1" in repo.answer(number)
    assert "The watcher stops" in json.dumps(reviewer.requests)
    bot.send(teapot.edit(1, title="The watcher gives up"))
    assert "The watcher gives up" in repo.answer(number)

    pages = signed_in(bot)
    assert "gives up" in pages.get(f"/r/1/issues/{number}").text

    repo.private, asked = False, len(reviewer.requests)
    bot.send(repo.event("repository", "publicized"))
    for command in ("/seenit why", "/seenit status", "/similar"):
        bot.send(repo.say(number, command, "maintainer"))
    assert not re.search("teapot|gives up|sysctl", everything_said(repo))
    assert len(reviewer.requests) == asked
    shown = [pages.get(f"/r/1/{page}") for page in ("", f"issues/{number}", "errors", "backlog")]
    for page in (*shown, look_up(pages, WATCHER_REPORT[1])):
        assert page.status_code == 200
        assert not re.search("teapot#|gives up|sysctl", page.text)


def test_a_sibling_that_turns_private_goes_from_every_comment_at_once(bot, repo, teapot):
    teapot.installation_id = 7
    an_hour_passes(bot)
    alone, beside_ours = report(bot, repo), report(bot, repo, by="cy")
    bot.send(repo.close(beside_ours))
    assert all("example/teapot#1" in repo.answer(each) for each in (alone, beside_ours))
    teapot.private = True
    bot.send(teapot.event("repository", "privatized"))
    assert repo.answer(alone) is None
    assert f"[#{alone}]" in repo.answer(beside_ours)
    assert not re.search("teapot|sysctl|watcher stops", everything_said(repo))


@pytest.mark.parametrize("how", ["private", "dropped", "issues off", "consent ended", "moved out of sight"])
def test_a_sibling_that_is_lost_unannounced_is_retracted_within_the_hour(bot, repo, teapot, how):
    if how == "consent ended":
        repo.private = teapot.private = True
        teapot.installation_id, teapot.settings = 7, "also_search: example/kettle"
    an_hour_passes(bot)
    assert "example/teapot#1" in repo.answer(report(bot, repo))
    if how == "dropped":
        repo.settings = ""
    elif how == "issues off":
        teapot.has_issues = False
    elif how == "moved out of sight":
        teapot.remove(1)
        teapot.gone[1] = 404
        second = report(bot, repo, by="cy")
        assert "teapot" not in repo.answer(second)
        bot.send(repo.remove(second))
    else:  # with no App installed, GitHub then answers as it does for a deleted one
        teapot.private, teapot.settings = True, ""
    an_hour_passes(bot)
    assert everything_said(repo) == ""
    is_lost_copy = how in ("private", "dropped", "issues off")
    assert (bot.repository("example/teapot") is None) == is_lost_copy


def test_github_is_asked_just_before_posting_and_no_answer_is_no_yes(bot, github, repo, teapot):
    an_hour_passes(bot)
    github.fail("GET /repos/example/teapot$", times=2)
    number = report(bot, repo)
    assert repo.answer(number) is None
    bot.skip_ahead()
    assert "example/teapot#1" in repo.answer(number)

    github.fail("GET /repos/example/teapot$", times=2)
    assert re.findall(r"(?m)^- \[(\S+)\]", repo.answer(report(bot, repo, by="cy"))) == [f"#{number}"]

    teapot.installation_id, written = 7, len(github.writes)
    github.fail("GET /repos/example/teapot/issues/1$", None, then=lambda: setattr(teapot, "private", True))
    assert f"[#{number}]" in repo.answer(report(bot, repo, by="di"))
    assert "teapot" not in json.dumps([each.body for each in github.writes[written:]]) + everything_said(repo)


def test_a_no_that_another_worker_got_meanwhile_stops_the_post(bot, github, repo, teapot):
    def turn_private():
        teapot.private = True
        check_and_retract(bot.service.siblings(bot.repository(repo.name)))

    teapot.installation_id = 7
    an_hour_passes(bot)
    github.fail("GET /repos/example/teapot/issues/1/comments$", None, then=turn_private)
    report(bot, repo)
    assert teapot.private
    assert not github.writes


def test_a_failing_sibling_holds_up_no_comment_edit_or_retraction(bot, github, repo, teapot):
    github.add("example/urn", installation_id=8).open("The urn's watcher", WATCHER_REPORT[1], by="di", days_ago=7)
    repo.settings = "also_search: [example/urn, example/teapot]"
    an_hour_passes(bot)
    first = report(bot, repo)
    for route, fault in (("", LIMIT_REACHED), ("/issues", {"status": 401}), ("/issues", {"status": 422})):
        github.recover()
        github.fail(f"GET /repos/example/urn{route}", times=99, **fault)
        comment = repo.answer(report(bot, repo, by="cy"))
        assert ("example/teapot#1" in comment, "example/urn" in comment) == (True, False)

    teapot.private = True
    an_hour_passes(bot)
    assert "teapot" not in everything_said(repo)
    assert "example/urn#1" in repo.answer(first)


def test_a_private_sibling_is_kept_from_a_namesake_and_goes_even_when_it_cannot_be_asked(bot, github, repo, teapot):
    repo.private = teapot.private = True
    teapot.installation_id, teapot.settings = 7, "also_search: [example/kettle, example/urn]"
    renamed = github.add("example/urn")
    an_hour_passes(bot)
    bot.send(renamed.rename("example/jug"))
    stranger = github.add("example/urn", installation_id=9)
    stranger.private, stranger.settings = True, "also_search: example/teapot"
    assert stranger.answer(report(bot, stranger)) is None

    assert "example/teapot#1" in repo.answer(report(bot, repo))
    github.fail("GET /repos/example/teapot", times=99)
    repo.private = False
    bot.send(repo.event("repository", "publicized"))
    assert everything_said(repo) == ""


def test_no_mark_closes_a_circle_and_a_new_discussion_can_be_the_original(bot, repo, teapot):
    teapot.installation_id, teapot.settings = 7, "also_search: example/kettle"
    second = number_of(repo.open("Add a bell", days_ago=8))
    an_hour_passes(bot)
    bot.send(repo.say(second, "/duplicate example/teapot#1", "maintainer"))
    bot.send(teapot.say(1, "Duplicate of #2", "maintainer"))
    bot.send(teapot.say(2, "/duplicate example/kettle#1", "maintainer"))
    for original in ("example/teapot#1", f"#{second}"):
        bot.send(repo.say(1, f"/duplicate {original}", "maintainer"))
    assert ["already marked" in reply for reply in repo.replies(1)] == [True, True]

    asked = number_of(teapot.discussions.ask("Can it whistle?"))
    bot.send(repo.say(1, f"/duplicate {teapot.address}/discussions/{asked}", "maintainer"))
    assert repo.issues[1]["state_reason"] == "duplicate"


def test_the_action_searches_with_no_cache_and_saves_nothing_of_a_private_sibling(action, repo, teapot, tmp_path):
    action(event := repo.open(*WATCHER_REPORT))
    number = number_of(event)
    comment = repo.answer(number)
    assert "A workaround from [example/teapot#1]" in comment
    action(repo.say(number, "/seenit why", "maintainer"))
    action(SCHEDULE)
    assert repo.answer(number) == comment

    def saved():
        return b"".join(file.read_bytes() for file in (tmp_path / "cache").rglob("*") if file.is_file())

    assert b"too bright" in saved()
    teapot.remove(2)
    action(SCHEDULE)
    assert b"too bright" not in saved()

    teapot.private = True
    action(SCHEDULE)
    assert "teapot" not in everything_said(repo)
    assert b"Add a whistle" in saved()
    assert not re.search(b"watcher stops|sysctl", saved())


def test_the_action_keeps_a_siblings_discussion_that_it_no_longer_comes_across(action, repo, teapot, monkeypatch):
    answered_discussion(teapot)
    action(event := repo.open(*WATCHER_REPORT))
    comment = repo.answer(number_of(event))
    assert "the accepted answer" in comment
    monkeypatch.setattr("bot.hosting.action_siblings.DISCUSSION_PAGES_FOR_AN_EVENT", 1)
    for count in range(MOST_AT_ONCE):
        teapot.discussions.ask(f"Question {count}")
    action(repo.say(number_of(event), "/seenit why", "maintainer"))
    assert repo.answer(number_of(event)) == comment


def test_check_and_look_up_search_what_was_synced_or_imported(make_bot, repo, teapot, seenit, tmp_path):
    log = WATCHER_REPORT[1]
    assert "example/teapot is searched too" in seenit("sync", "example/kettle").output
    assert "example/teapot#1" in seenit("check", "-", stdin=log).output
    assert ">example/teapot#1</a>" in look_up(signed_in(make_bot(SEENIT_ADMIN_PASSWORD=PASSWORD)), log).text
    repo.settings = "also_search: example/misspelt"
    assert "does not search example/misspelt. GitHub does not show it" in " ".join(seenit("doctor").output.split())

    (export := tmp_path / "export.json").write_text(json.dumps(list(repo.issues.values())))
    seenit("import", export, "--repo", "example/offline")
    asked = "check", "-", "--repo", "example/offline", "--json"
    assert json.loads(seenit(*asked, stdin=log).stdout)["comment"] is None
    found = json.loads(seenit(*asked, "--also-search", "example/teapot", stdin=log).stdout)
    assert found["matches"][0]["repository"] == "example/teapot"
