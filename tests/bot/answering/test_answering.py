"""From a signed webhook to what the fake GitHub shows."""

import re

import pytest

from tests.harness import UNRELATED_REPORT, WATCHER_ERROR, WATCHER_REPORT, number_of

WORKAROUND = "max_user_watches=524288"
WORKAROUND_COMMENT = 302


def test_a_repeated_error_gets_its_group_and_the_workaround(bot, repo):
    body = repo.answer(bot.send(repo.open(*WATCHER_REPORT)))
    assert "[#3](https://redirect.github.com/example/teapot/issues/3) Dev server crashes" in body
    assert "[#7]" not in body
    assert f"Same error: `{WATCHER_ERROR}`" in body
    assert WORKAROUND in body
    assert "confirmed by 2 people" in body


def test_the_same_event_again_changes_nothing(bot, repo, github):
    event = repo.open(*WATCHER_REPORT)
    bot.deliver(event, "one-guid")
    bot.deliver(event, "one-guid")
    bot.send(event)
    bot.send(event)
    assert [write.method for write in github.writes] == ["POST"]


def test_an_issue_filed_a_moment_ago_is_a_candidate_and_never_the_other_way(bot, repo):
    log = "```\npanic: kettle firmware rejected the brewing schedule\n```"
    first, second = repo.open("Crash", log, by="one"), repo.open("It stops", log, by="two")
    bot.send(second, first)
    assert f"[#{number_of(first)}]" in repo.answer(number_of(second))
    assert repo.answer(number_of(first)) is None


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ({"locked": True}, "the issue is locked"),
        ({"state": "closed"}, "the issue is closed"),
        ({"by": "renovate[bot]"}, "a bot filed it"),
        ({"days_ago": 2.1}, "the issue is over two days old"),
    ],
)
def test_silence_has_a_stored_reason(bot, repo, github, fields, reason):
    assert bot.answer(bot.send(repo.open(*WATCHER_REPORT, **fields))).silence == reason
    assert github.writes == []


@pytest.mark.parametrize(
    ("report", "reason"),
    [
        (UNRELATED_REPORT, r"the nearest issue is #\d+, but it is not similar enough"),
        (("", None), "the issue is empty"),
    ],
)
def test_nothing_to_say(bot, repo, github, report, reason):
    assert re.fullmatch(reason, bot.answer(bot.send(repo.open(*report))).silence)
    assert github.writes == []


def test_a_pull_request_is_not_even_stored(bot, repo, github):
    assert bot.thread(bot.send(repo.open(*WATCHER_REPORT, pull_request={"url": "x"}))) is None
    assert github.writes == []


@pytest.mark.parametrize(("said", "is_silent"), [("Looking into it.", True), ("/label bug", False)])
def test_a_maintainer_who_answered_before_the_event_arrived(bot, repo, said, is_silent):
    event = repo.open(*WATCHER_REPORT)
    repo.say(number_of(event), said, "maintainer")
    assert (repo.answer(bot.send(event)) is None) == is_silent


def test_an_issue_closed_before_the_event_arrived(bot, repo):
    event = repo.open(*WATCHER_REPORT)
    repo.close(number_of(event))
    assert repo.answer(bot.send(event)) is None


def test_edits_change_remove_and_restore_the_one_comment(bot, repo):
    number = bot.send(repo.open(*WATCHER_REPORT))
    comment_id = repo.answers(number)[0]["id"]
    bot.send(repo.edit(number, body="`Error: starting server: listen tcp 0.0.0.0:80: bind: address already in use`"))
    assert [comment["id"] for comment in repo.answers(number)] == [comment_id]
    assert "[#9]" in repo.answer(number)

    ours = repo.answers(number)[0]
    bot.send(repo.edit(number, title=UNRELATED_REPORT[0], body=UNRELATED_REPORT[1]))
    assert repo.answer(number) is None
    bot.send(repo.event("issue_comment", "deleted", issue=repo.issues[number], comment=ours))
    bot.send(repo.edit(number, body=WATCHER_REPORT[1]))
    assert "[#3]" in repo.answer(number)


def test_a_posted_match_stays_when_the_reporter_links_it(bot, repo):
    number = bot.send(repo.open(*WATCHER_REPORT))
    bot.send(repo.edit(number, body=f"{WATCHER_REPORT[1]}\n\nEdit: see #3."))
    assert "[#3]" in repo.answer(number)


@pytest.mark.parametrize("webhook_arrives", [True, False])
def test_a_deleted_comment_stays_deleted(bot, repo, webhook_arrives):
    event = repo.open(*WATCHER_REPORT)
    number = bot.send(event)
    deletion = repo.delete_comment(repo.answers(number)[0]["id"])
    bot.send(*[deletion] * webhook_arrives, event, repo.edit(number, title="Another title"))
    assert repo.answer(number) is None
    assert bot.answer(number).silence == "someone deleted the comment"


def test_a_strangers_copy_of_the_marker_is_not_ours(bot, repo, github):
    event = repo.open(*WATCHER_REPORT)
    repo.say(number_of(event), "<!-- seenit:triage matches=1 text=0 -->\nhello", "prankster")
    bot.send(event)
    assert [write.method for write in github.writes] == ["POST"]


def test_it_never_learns_from_its_own_comment(bot, repo):
    number = bot.send(repo.open(*WATCHER_REPORT))
    bot.send(repo.event("issue_comment", "created", issue=repo.issues[number], comment=repo.answers(number)[0]))
    bot.sync()
    assert bot.thread(number).comments == ()


def test_an_edit_of_an_issue_from_before_the_bot_starts_nothing(bot, repo):
    number = number_of(repo.open(*WATCHER_REPORT, days_ago=1))
    bot.send(repo.edit(number, title="Preview is still dead"))
    assert repo.answer(number) is None


def test_an_unconfirmed_quote_follows_its_source(bot, repo):
    bot.send(repo.delete_comment(WORKAROUND_COMMENT), said := repo.say(3, "As a workaround, run `teapot serve --pol`."))
    number = bot.send(repo.open(*WATCHER_REPORT))
    bot.send(repo.edit_comment(said.payload["comment"]["id"], "As a workaround, run `teapot serve --poll`."))
    assert "teapot serve --poll" in repo.answer(number)
    bot.send(repo.delete_comment(said.payload["comment"]["id"]))
    assert "workaround" not in repo.answer(number)
    assert "[#3]" in repo.answer(number)


@pytest.mark.parametrize(
    "spoil",
    [
        lambda repo: repo.hidden.add(WORKAROUND_COMMENT),
        lambda repo: repo.comments[WORKAROUND_COMMENT].update(reactions={"-1": 3}),
        lambda repo: repo.delete_comment(WORKAROUND_COMMENT),
    ],
    ids=["hidden", "downvoted", "deleted"],
)
def test_github_is_asked_just_before_quoting(bot, repo, spoil):
    spoil(repo)
    body = repo.answer(bot.send(repo.open(*WATCHER_REPORT)))
    assert "[#3]" in body
    assert WORKAROUND not in body


def test_a_server_without_graphql_still_gets_its_quote(bot, repo, github):
    github.fail("POST /graphql", 404, times=99)
    assert WORKAROUND in repo.answer(bot.send(repo.open(*WATCHER_REPORT)))


@pytest.mark.parametrize("action", ["deleted", "transferred"])
def test_a_match_that_goes_leaves_the_comment_and_the_store(bot, repo, action):
    late_edit = repo.edit(3, title="Dev server crashes, edited")
    number = bot.send(repo.open(*WATCHER_REPORT))
    bot.send(repo.remove(3, action))
    bot.send(late_edit)
    assert bot.thread(3) is None
    assert "[#3]" not in (repo.answer(number) or "")


@pytest.mark.parametrize("action", ["deleted", "transferred"])
def test_an_issue_that_went_before_its_turn(bot, repo, github, action):
    event = repo.open(*WATCHER_REPORT)
    repo.remove(number_of(event), action)
    assert bot.thread(bot.send(event)) is None
    assert github.writes == []


def test_a_late_event_does_not_undo_a_newer_one(bot, repo):
    opened = repo.open(*WATCHER_REPORT)
    number = bot.send(repo.edit(number_of(opened), title=UNRELATED_REPORT[0], body=UNRELATED_REPORT[1]), opened)
    assert bot.thread(number).title == UNRELATED_REPORT[0]
    assert repo.answer(number) is None


def test_repositories_know_nothing_of_each_other(bot, github):
    other = github.add("example/other")
    assert other.answer(bot.send(other.open(*WATCHER_REPORT))) is None


@pytest.mark.parametrize("webhook_arrives", [True, False])
def test_a_renamed_repository_keeps_its_history(bot, repo, webhook_arrives):
    late = repo.open(*WATCHER_REPORT)
    renamed = repo.rename("example/kettle")
    bot.send(*[renamed] * webhook_arrives, late)
    bot.send(repo.open(*UNRELATED_REPORT))
    assert "[#3]" in repo.answer(number_of(late))
    assert bot.repository("example/teapot") is None


def test_as_an_app_with_a_token_that_expires(make_bot, repo, github, as_app):
    bot = make_bot(**as_app)
    bot.sync()
    github.installation_tokens.clear()
    assert repo.answers(bot.send(repo.open(*WATCHER_REPORT)))[0]["user"]["login"] == "seenit-app[bot]"


def test_a_dry_run_records_the_comment_and_posts_none(make_bot, repo, github):
    bot = make_bot(SEENIT_DRY_RUN="1")
    bot.sync()
    number = bot.send(repo.open(*WATCHER_REPORT))
    bot.send(repo.say(number, "/duplicate #3", "maintainer"))
    assert WORKAROUND in bot.answer(number).body
    assert github.writes == []
