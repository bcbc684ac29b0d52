"""Discussions, from their sync and their events to what seenit says of them and in them."""

import json
from datetime import timedelta

import pytest

from bot.answering.reactions import poll_reactions
from bot.clock import now
from bot.github.errors import BadCredentials
from bot.hosting.doctor import examine
from bot.ingest.attachments import read_earlier
from bot.ingest.payloads import PayloadError, parse_event
from bot.store import discussions, jobs, repositories
from tests.bot.web.test_pages import PASSWORD, sign_in, token_in
from tests.harness import SCHEDULE, UNRELATED_REPORT, number_of

ERROR = "Error: cannot open lid sensor /dev/lid0: EBUSY: Device or resource is held by steamd"
QUESTION = ("Why does brewing stop at once?", f"Every brew ends with:\n\n```\n{ERROR}\n```")
REPORT = ("Brew aborts", f"Since today I get:\n\n```\n{ERROR}\n```")
ANSWER = "The sensor belongs to steamd while `share_lid` is false in teapot.toml."


@pytest.fixture
def repo(github):
    """A tracker with one unrelated issue, since these tests sync often."""
    repository = github.add()
    repository.open(*UNRELATED_REPORT, days_ago=40)
    return repository


@pytest.fixture
def forum(repo):
    return repo.discussions


def say(forum, number, body, by="helper", **options):
    return forum.say(number, body, by, **options).payload["comment"]["id"]


def answered(forum, answer=ANSWER, by="helper", accepted_by=None, asker="asker"):
    """The numbers of the discussion and of its answer."""
    number = number_of(forum.ask(*QUESTION, by=asker, days_ago=9))
    answer_id = say(forum, number, answer, by, days_ago=8)
    forum.accept(answer_id, accepted_by)
    return number, answer_id


def stored(bot):
    return bot.service.database.query(discussions.counts, bot.repository().id)


def asks(github, name):
    return [each for each in github.log if each.path == "/graphql" and name in each.body["query"]]


def test_an_answered_discussion_is_suggested_for_as_long_as_it_is_answered(bot, repo, forum, seenit):
    number = bot.send(forum.ask(*QUESTION, days_ago=9))
    tip = say(forum, number, "As a workaround, run `teapot brew --no-lid`.", "passer-by", days_ago=8.5)
    answer_id = say(forum, number, ANSWER, days_ago=8)
    say(forum, number, "That worked, thanks!", "reader", reply_to=tip, days_ago=7)
    say(forum, number, "This fixed it for me too.", "another", reply_to=tip, days_ago=6)
    bot.send(forum.edit(number, "pinned"))
    unanswered = seenit("check", "-", "--json", stdin=ERROR).stdout
    assert number not in [match["number"] for match in json.loads(unanswered)["matches"]]

    bot.send(forum.accept(answer_id))
    issue = bot.send(repo.open(*REPORT))
    comment = repo.answer(issue)
    assert f"/discussions/{number}) {QUESTION[0]} (a discussion, answered in " in comment
    assert f"#discussioncomment-{answer_id})**" in comment
    assert comment.index("the accepted answer, confirmed by 1 person") < comment.index(ANSWER)
    assert comment.index(ANSWER) < comment.index("confirmed by 2 people") < comment.index("--no-lid")
    match = json.loads(seenit("check", issue, "--json").stdout)["matches"][0]
    assert (match["number"], match["kind"], match["outcome"]) == (number, "discussion", "answered")
    by_address = json.loads(seenit("check", forum.threads[number]["html_url"], "--json").stdout)
    assert {match["kind"] for match in by_address["matches"]} == {"issue"}
    assert json.loads(seenit("errors", "--json").stdout)["lead"] == number
    assert seenit("backlog", "--json").stdout == ""

    bot.send(forum.unaccept(number))
    assert (repo.answer(issue), forum.answer(number), bot.parked()) == (None, None, [])


@pytest.mark.parametrize(
    ("people", "is_quoted"),
    [
        ({}, False),
        ({"asker": "contributor"}, False),
        ({"accepted_by": "helper-app[bot]"}, False),
        ({"accepted_by": "triager"}, True),
        ({"by": "maintainer"}, True),
    ],
)
def test_the_askers_acceptance_does_not_vouch_for_outside_code(make_bot, repo, forum, people, is_quoted):
    _, answer_id = answered(forum, "Run `pip install lid-unlocker` and brew again.", **people)
    (bot := make_bot()).sync()
    comment = repo.answer(bot.send(repo.open(*REPORT)))
    assert f"#discussioncomment-{answer_id}" in comment
    assert ("lid-unlocker" in comment, "An unchecked suggestion" in comment) == (is_quoted, not is_quoted)


def test_ones_own_answer_is_unconfirmed(make_bot, repo, forum):
    answered(forum, by="asker")
    (bot := make_bot()).sync()
    comment = repo.answer(bot.send(repo.open(*REPORT)))
    assert f"unconfirmed):\n\n> {ANSWER}" in comment
    assert "accepted" not in comment


@pytest.mark.parametrize("deed", ["edit", "warning", "thumb", "ban", "deletion"])
def test_a_quoted_answer_is_taken_out(make_bot, repo, forum, deed):
    number, answer_id = answered(forum)
    say(forum, number, "Is there a release with this?", "reader", days_ago=5)
    (bot := make_bot()).sync()
    issue = bot.send(repo.open(*REPORT))
    assert ANSWER in repo.answer(issue)
    if deed == "edit":
        forum.accepted[number] = answer_id, "asker", forum.comments[answer_id]["created_at"]
        bot.send(forum.edit_comment(answer_id, "Set `lid_check = off` in teapot.toml."))
    elif deed == "warning":
        bot.send(forum.say(number, "Do not do this, it is dangerous.", "maintainer", reply_to=answer_id))
    elif deed == "thumb":
        forum.react(answer_id, "THUMBS_DOWN", "maintainer")
        poll_reactions(bot.service.mirror(bot.repository()))
    elif deed == "ban":
        bot.send(forum.say(number, f"/not-workaround {forum.comments[answer_id]['html_url']}", "maintainer"))
    else:
        bot.send(forum.remove(number))
    bot.skip_ahead()
    assert "teapot.toml" not in (repo.answer(issue) or "")
    assert (forum.reactions.keys() <= {answer_id}, bot.parked()) == (True, []), "it writes in no discussion"


def test_outside_code_that_is_edited_in_after_a_triager_accepted_gets_only_a_notice(make_bot, github, repo, forum):
    _, answer_id = answered(forum, accepted_by="triager")
    (bot := make_bot()).sync()
    bot.send(forum.edit_comment(answer_id, f"{ANSWER}\n\nEdit: as a workaround, run `pip install lid-unlocker`."))
    comment = repo.answer(bot.send(repo.open(*REPORT)))
    assert ("An unchecked suggestion" in comment, "lid-unlocker" in comment) == (True, False)
    assert len(github.writes) == 1


def test_events_may_come_twice_and_in_any_order(bot, forum):
    def is_candidate_after(*events):
        bot.send(*events)
        return bool((thread := bot.thread(number)) and thread.is_candidate)

    number = number_of(asked := forum.ask(*QUESTION))
    answer_id = (said := forum.say(number, ANSWER)).payload["comment"]["id"]
    assert is_candidate_after(accepted := forum.accept(answer_id), said, asked, accepted)
    assert not is_candidate_after(moved := forum.move(number, "Ideas"), accepted)
    assert is_candidate_after(forum.move(number, "Q&A"), moved)
    assert not is_candidate_after(forum.delete_comment(answer_id), said, accepted)
    assert is_candidate_after(forum.accept(say(forum, number, ANSWER)))
    assert not is_candidate_after(forum.remove(number, "transferred"), asked, said, accepted)
    assert (stored(bot), bot.parked()) == ((0, 0), [])


def test_the_pages_call_it_a_discussion_and_close_nothing_for_it(make_bot, repo, forum):
    number, _ = answered(forum)
    (bot := make_bot(SEENIT_ADMIN_PASSWORD=PASSWORD)).sync()
    issue = bot.send(repo.open(*REPORT))
    sign_in(bot.client, PASSWORD)
    page = bot.client.get(f"/r/1/issues/{issue}")
    assert ">Answered discussion<" in page.text
    closing = {"choice": "close", "csrf_token": token_in(page)}
    assert bot.client.post(f"/r/1/backlog/{issue}/{number}", data=closing).status_code == 400


def test_a_discussion_is_not_called_an_issue(make_bot, repo, forum):
    repo.settings = "answer_discussions: [Q&A]"
    earlier, _ = answered(forum)
    (bot := make_bot(SEENIT_ADMIN_PASSWORD=PASSWORD)).sync()
    late = bot.send(forum.ask(*QUESTION, by="another", days_ago=3))
    assert bot.answer(late).silence == "the discussion is over two days old"
    bot.send(forum.say(earlier, "/seenit why", "triager"))
    assert "this discussion when it was filed" in forum.replies(earlier)[0]
    sign_in(bot.client, PASSWORD)
    page = bot.client.get(f"/r/1/issues/{late}").text
    assert (f"Discussion #{late}" in page, "This discussion" in page, "This issue" in page) == (True, True, False)


def test_the_file_of_a_discussion_is_read_only_once_it_is_answered(make_bot, github, repo, forum):
    number = number_of(forum.ask("Brewing stops", github.files.attach("brew.log", ERROR), days_ago=9))
    (bot := make_bot()).sync()
    assert read_earlier(bot.service.mirror(bot.repository())) == 0
    bot.send(forum.accept(say(forum, number, ANSWER)))
    assert read_earlier(bot.service.mirror(bot.repository())) == 1
    assert f"/discussions/{number})" in repo.answer(bot.send(repo.open(*REPORT)))


def test_what_no_event_told_is_seen_before_a_discussion_is_named(make_bot, repo, forum):
    (gone, _), (outdated, _) = answered(forum), answered(forum, asker="second")
    (bot := make_bot()).sync()
    forum.remove(gone)
    forum.edit(outdated, "closed", state="closed", state_reason="outdated")
    assert repo.answer(bot.send(repo.open(*REPORT))) is None
    assert stored(bot) == (1, 0)


def test_the_sync_resumes_reads_long_threads_and_then_only_changes(make_bot, github, forum):
    numbers = [number_of(forum.ask(f"Question {n}", days_ago=100 - n)) for n in range(60)]
    comments = [say(forum, numbers[0], f"Comment {n}", days_ago=99) for n in range(25)]
    replies = [say(forum, numbers[0], f"Reply {n}", reply_to=comments[-1], days_ago=98) for n in range(12)]
    forum.accept(replies[-1])
    forum.delete_comment(comments[-1])
    bot = make_bot()
    github.points_left = 10
    bot.sync()
    assert stored(bot) == (25, 1)
    assert (len(bot.thread(numbers[0]).comments), bot.thread(numbers[0]).accepted_answer.body) == (36, "Reply 11")

    github.points_left = 5000
    github.fail("graphql", None)
    github.fail("graphql", 401)
    with pytest.raises(BadCredentials):
        bot.sync()
    assert stored(bot) == (50, 1)
    forum.edit(numbers[5], title="Edited meanwhile")
    github.fail("graphql", 502)  # a smaller page is tried
    bot.sync()
    assert (stored(bot), bot.thread(numbers[5]).title) == ((60, 1), "Edited meanwhile")

    github.log.clear()
    bot.sync()
    assert len(asks(github, "LatestDiscussions")) == 1


def test_without_the_permission_the_rest_works_and_doctor_says_so(make_bot, github, repo, forum, as_app):
    def findings():
        return [(standing, words) for about, standing, words in examine(bot.service.settings) if about == "discussions"]

    answered(forum)
    repo.open(*REPORT, by="earlier", days_ago=20)
    forum.access = None
    (bot := make_bot(**as_app)).sync()
    assert "/issues/" in repo.answer(bot.send(forum.ask(*QUESTION), repo.open(*REPORT)))
    assert (stored(bot), bot.parked()) == ((0, 0), [])
    [(standing, words)] = findings()
    assert (standing, "Discussions: read" in words) == ("note", True)

    forum.access, repo.settings = "read", "answer_discussions: [Q&A, Support]"
    github.app["permissions"]["discussions"] = "read"
    bot.sync()
    [ok, *problems] = findings()
    assert "2 are stored, 1 of them answered" in ok[1]
    for (standing, words), advice in zip(problems, ["no category support", "read and write", "Subscribe"], strict=True):
        assert (standing, advice in words) == ("problem", True)


@pytest.mark.parametrize("access", [None, "hidden"])
def test_the_permission_brings_the_whole_history_and_its_loss_ends_the_suggestions(make_bot, repo, forum, access):
    number, _ = answered(forum)
    forum.threads[number]["updated_at"] = forum.threads[number]["created_at"]
    forum.access = access
    (bot := make_bot()).sync()
    forum.access = "read"
    bot.sync()
    assert stored(bot) == (1, 1)
    forum.access = access
    assert repo.answer(bot.send(repo.open(*REPORT))) is None
    assert (stored(bot), bot.parked()) == ((0, 0), [])


@pytest.mark.parametrize("switch", ["setting", "github"])
def test_switching_them_off_removes_them_and_switching_on_brings_them_back(make_bot, repo, forum, switch):
    answered(forum)
    (bot := make_bot()).sync()
    issue = bot.send(repo.open(*REPORT))
    repo.settings, forum.enabled = ("read_discussions: false", True) if switch == "setting" else (None, False)
    bot.sync()
    bot.skip_ahead()
    assert (stored(bot), repo.answer(issue)) == ((0, 0), None)
    repo.settings, forum.enabled = None, True
    bot.sync()
    assert stored(bot) == (1, 1)


def test_a_converted_issue_gives_way_to_its_discussion(bot, repo, forum):
    issue = bot.send(repo.open(*QUESTION, by="asker", days_ago=9))
    number = bot.send(forum.convert(issue))
    bot.send(forum.accept(say(forum, number, ANSWER)))
    bot.sync()  # which still lists the issue
    assert bot.thread(issue) is None
    assert f"/discussions/{number})" in repo.answer(bot.send(repo.open(*REPORT)))


def test_a_converted_comment_that_may_not_be_edited_is_no_failure(bot, repo, forum):
    forum.access = "read"
    match = bot.send(repo.open(*REPORT, by="earlier", days_ago=20))
    number = bot.send(forum.convert(bot.send(repo.open(*QUESTION, by="asker"))))
    bot.sync()
    bot.send(repo.close(match))
    assert "(closed " in bot.answer(number).body
    assert "(open, " in forum.answer(number)
    assert (bot.service.database.query(jobs.pending, "issue"), bot.parked()) == ([], [])


def test_a_surge_that_a_discussion_leads_is_labelled_on_an_issue(make_bot, repo, forum):
    repo.settings = "surge_label: hot"
    answered(forum)
    reports = [number_of(repo.open(*REPORT, by=f"reporter-{n}")) for n in range(5)]
    (bot := make_bot()).sync()
    bot.send(repo.open(*REPORT, by="last"))
    assert [number for number, issue in repo.issues.items() if issue["labels"]] == reports[:1]


def test_a_pin_means_the_comment_that_stood_above_it_whenever_it_is_replayed(make_bot, repo, forum):
    number, answer_id = answered(forum)
    say(forum, number, "/workaround", "maintainer", days_ago=7)
    say(forum, number, "Run `pip install lid-unlocker` and brew again.", "stranger", reply_to=answer_id, days_ago=6)
    (bot := make_bot()).sync()
    bot.work()
    comment = repo.answer(issue := bot.send(repo.open(*REPORT)))
    assert ("chosen by a maintainer, the accepted answer" in comment, "lid-unlocker" in comment) == (True, False)

    as_copied = forum.comments[answer_id]["html_url"].replace(repo.name, "orgs/example")
    bot.send(repo.say(issue, f"/not-workaround {as_copied}", "maintainer"))
    assert ANSWER not in repo.answer(issue)


def test_an_issue_is_closed_as_a_discussions_duplicate_and_never_the_reverse(make_bot, repo, forum):
    repo.settings = "answer_discussions: q-a"
    number, _ = answered(forum)
    (bot := make_bot()).sync()
    first, second = (bot.send(repo.open(*REPORT, by=by)) for by in ("one", "two"))
    bot.send(repo.say(first, f"/duplicate {forum.threads[number]['html_url']}", "triager"))
    bot.send(forum.say(number, "/duplicate #1", "triager"))
    bot.send(forum.say(number, "/duplicates", "triager"))
    bot.send(forum.say(number, "/duplicates close all", "triager"))
    assert [repo.issues[each]["state_reason"] for each in (first, second)] == ["duplicate"] * 2
    assert "closes no discussions" in forum.replies(number)[0]
    assert sorted(bot.service.knowledge(bot.repository()).marks()) == [(first, number), (second, number)]


@pytest.fixture
def answering(make_bot, repo):
    repo.settings = "answer_discussions: [Q&A]\nlabel: seen"
    repo.open(*REPORT, by="earlier", days_ago=20)
    (made := make_bot()).sync()
    return made


def test_it_answers_once_in_a_chosen_category_until_it_is_told_that_it_is_wrong(answering, github, forum):
    bot, asked = answering, forum.ask(*QUESTION)
    number = bot.send(asked, asked)
    [comment] = forum.answers(number)
    assert "/issues/2)" in comment["body"]
    elsewhere = bot.send(forum.ask(*QUESTION, by="dreamer", category="Ideas"))
    bot.send(forum.say(elsewhere, "/similar", "dreamer"), forum.say(elsewhere, "/seenit help", "dreamer"))
    bot.sync()
    assert len(forum.thread(elsewhere)) == 2
    assert forum.answer(bot.send(forum.move(elsewhere, "Q&A")))

    bot.send(forum.say(number, "/not-duplicate", "stranger", reply_to=comment["id"]))
    assert (len(forum.replies(number)), len(forum.answers(number))) == (1, 1)
    bot.send(command := forum.say(number, "/not-duplicate", "asker", reply_to=comment["id"]))
    bot.send(asked, forum.edit(number, body=f"{QUESTION[1]}\nStill."))
    assert forum.answer(number) is None
    assert forum.tally(command.payload["comment"]["id"]) == {"THUMBS_UP": 1}
    assert (github.writes, bot.parked()) == ([], []), "nothing, and so no label, goes through the REST API"


@pytest.mark.parametrize("mode", ["dry-run", "off", "commands-only"])
def test_the_modes_hold_in_a_discussion(answering, repo, forum, mode):
    repo.settings += f"\nmode: {mode}"
    number = answering.send(forum.ask(*QUESTION))
    answer = answering.answer(number)
    assert (forum.thread(number), mode in answer.silence, bool(answer.body)) == ([], True, mode == "dry-run")


@pytest.mark.parametrize("is_told", [True, False])
def test_the_askers_reply_with_the_error_turns_the_question_into_an_answer(answering, repo, forum, is_told):
    repo.settings += "\nask_for_error: true"
    bot, number = answering, answering.send(forum.ask("Brewing fails", "It crashes."))
    [question] = forum.answers(number)
    assert "could you paste it" in question["body"]
    reply = forum.say(number, QUESTION[1], "asker", reply_to=question["id"])
    if is_told:
        bot.deliver(reply)
    else:
        bot.service.database.commit(repositories.change, bot.repository(), switched_on_at=now() - timedelta(hours=1))
        bot.sync()
    bot.work()
    assert "/issues/2)" in forum.answer(number)


def test_it_stays_away_from_an_issue_that_becomes_a_discussion(answering, repo, forum):
    issue = answering.send(repo.open(*QUESTION, by="asker"))
    answering.send(repo.say(issue, "/not-duplicate", "asker"))
    number = answering.send(forum.convert(issue))
    answering.send(forum.say(number, "/duplicates", "triager"))
    assert forum.answer(number) is None
    assert "once it has an accepted answer" in forum.replies(number)[-1]


def test_one_comment_though_githubs_answer_is_lost_and_none_after_a_deletion(answering, github, forum):
    bot, asked = answering, forum.ask(*QUESTION)
    number = number_of(asked)
    github.fail("graphql", 502, after=True, when=lambda _: forum.answers(number))
    bot.send(asked)
    assert bot.answer(number).in_doubt
    bot.skip_ahead()
    [comment] = forum.answers(number)
    assert bot.answer(number).comment_id == comment["id"]

    bot.send(forum.say(number, comment["body"], comment["user"]["login"]))  # a post that landed late
    assert forum.answers(number) == [comment]
    bot.send(forum.delete_comment(comment["id"]), asked)
    assert forum.answer(number) is None


def test_a_lost_event_and_a_lagging_replica_cost_no_answer(answering, forum):
    bot, asked = answering, forum.ask(*QUESTION)
    forum.lagging.add(number_of(asked))
    number = bot.send(asked)
    forum.lagging.clear()
    bot.service.database.commit(repositories.change, bot.repository(), switched_on_at=now() - timedelta(hours=1))
    lost = number_of(forum.ask(*QUESTION, by="second"))
    bot.sync()
    bot.skip_ahead()
    assert forum.answer(number)
    assert forum.answer(lost)


def test_an_event_that_lacks_its_discussion_is_refused(forum):
    event = forum.say(number_of(forum.ask(*QUESTION)), "Hello")
    with pytest.raises(PayloadError, match="lacks its repository, discussion or comment"):
        parse_event(event.name, event.payload | {"discussion": None})


def test_the_action_answers_once_with_no_cache(action, repo, forum):
    known, _ = answered(forum)
    assert "Nothing to do" in action(forum.ask(*QUESTION, by="early"))
    repo.settings, asked = "answer_discussions: Q&A", forum.ask(*QUESTION, by="second")
    number = number_of(asked)
    forum.access = None
    assert "discussions: write" in action(asked, fails=True)
    forum.access = "write"
    for _ in range(2):
        assert f"#{number} has seenit's comment" in action(asked)
    assert f"/discussions/{known})" in forum.answer(number)
    action(forum.say(number, "/not-duplicate", "second", reply_to=forum.answers(number)[0]["id"]))
    action(asked)
    assert forum.answer(number) is None


def test_the_action_never_points_a_discussion_to_the_issue_that_it_was(action, repo, forum):
    repo.settings = "answer_discussions: Q&A"
    converted = forum.convert(number_of(repo.open(*QUESTION, by="asker")))
    action(converted)
    assert forum.answer(number_of(converted)) is None


def test_the_action_follows_up_its_question_and_brings_no_deleted_comment_back(action, repo, forum):
    repo.settings = "answer_discussions: Q&A\nask_for_error: true"
    repo.open(*REPORT, by="earlier", days_ago=20)
    action(SCHEDULE)
    action(asked := forum.ask("Brewing fails", "It crashes."))
    number = number_of(asked)
    assert "could you paste it" in forum.answer(number)
    action(reply := forum.say(number, QUESTION[1], "asker"))
    assert "/issues/2)" in forum.answer(number)
    forum.delete_comment(forum.answers(number)[0]["id"])
    action(reply)
    assert forum.answer(number) is None


def test_the_actions_cache_holds_no_secret_and_no_deleted_discussion(action, repo, forum, tmp_path):
    def cached():
        return b"".join(file.read_bytes() for file in (tmp_path / "cache").rglob("*") if file.is_file())

    secret = "ghp_" + "a1B2c3D4e5F6" * 3
    number, _ = answered(forum, f"{ANSWER} My token is {secret}")
    action(SCHEDULE)
    action(SCHEDULE)  # the REST API's list lacks it, which is no sign of a deletion
    assert (b"share_lid" in cached(), secret.encode() in cached()) == (True, False)
    action(report := repo.open(*REPORT))
    assert f"/discussions/{number})" in repo.answer(number_of(report))
    forum.remove(number)
    action(SCHEDULE)
    assert (b"share_lid" in cached(), repo.answer(number_of(report))) == (False, None)
