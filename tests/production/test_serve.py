"""`seenit serve` alone, as a real process on SQLite."""

import json
import threading

import psutil
import pytest

from tests.harness import SECRET, WATCHER_REPORT, eventually, number_of

POSTING = r"POST .*\d/comments"


@pytest.fixture
def serve(start, repo):
    assert start(f"seenit sync {repo.name}").popen.wait(60) == 0
    return lambda: start("seenit serve").until_listening()


def test_sync_serve_comment_and_a_clean_stop(serve, github, repo):
    server, event = serve(), repo.open(*WATCHER_REPORT)
    assert server.post(event, "guid-1") == 202
    body = eventually(lambda: repo.answer(number_of(event)))
    assert "[#3]" in body
    assert "max_user_watches" in body

    # SIGTERM comes while a second comment is on its way, and that one is still finished.
    github.fail("/graphql", None, then=server.popen.terminate)
    server.post(repo.open(*WATCHER_REPORT, by="another"))
    assert server.popen.wait(60) == 0
    assert repo.answer(14)
    lines = [json.loads(line) for line in server.log.splitlines()]
    assert any(line["event"] == "answered" and line["delivery"] == "guid-1" for line in lines)
    assert {line["in_place"] for line in lines if line["event"] == "job done"} == {False}  # Celery ran them all
    assert not any(secret in server.log for secret in (SECRET, github.token))


def test_killed_at_each_step_it_still_comments_once(serve, github, repo):
    """Three issues are caught at once: before the post, in it, and between the post and its record."""
    server, caught = serve(), threading.Barrier(4)
    for step, after in (
        (r"GET .*/13/comments", False),
        (r"POST .*/14/comments", False),
        (r"POST .*/15/comments", True),
    ):
        github.fail(step, 502, after=after, then=lambda: (caught.wait(60), server.popen.wait(60)))
    events = [repo.open(*WATCHER_REPORT, by=name) for name in ("one", "two", "three", "four")]
    assert [server.post(event) for event in events[:3]] == [202] * 3
    caught.wait(60)
    assert server.post(events[3]) == 202
    server.kill()

    server = serve()
    eventually(lambda: all(f'"job": "issue:1:{number_of(event)}"' in server.log for event in events[:3]))
    eventually(lambda: all(repo.answer(number_of(event)) for event in events))
    server.popen.terminate()
    server.popen.wait(60)
    assert [len(repo.answers(number_of(event))) for event in events] == [1] * 4


def test_a_post_that_times_out_and_a_webhook_missed_while_down(serve, github, repo):
    server, answered = serve(), threading.Event()
    github.fail(POSTING, None, after=True, then=lambda: answered.wait(30))
    server.post(repo.open(*WATCHER_REPORT))
    eventually(lambda: "no answer in time" in server.log and '"answered"' in server.log)
    answered.set()
    server.popen.terminate()
    server.popen.wait(60)

    missed = number_of(repo.open(*WATCHER_REPORT, by="another"))
    serve()
    eventually(lambda: repo.answer(missed))
    assert repo.answer(13)


def test_a_killed_retrain_is_tried_again_while_triage_carries_on(serve, repo):
    server = serve()
    server.post(repo.say(3, "/retrain", "writer"))
    [child] = eventually(psutil.Process(server.popen.pid).children)
    child.suspend()
    server.post(repo.open(*WATCHER_REPORT))
    eventually(lambda: repo.answer(13))
    child.kill()
    assert "Model 2, trained on 12 issues, is now in use" in eventually(lambda: repo.replies(3))[0]


def test_a_backlog_of_issues_leaves_the_slow_queue_its_thread(start, github, repo):
    """The first webhook of a repository queues its sync, while every issue's job hangs on GitHub."""
    server, released = start("seenit serve", SEENIT_WORKER_THREADS="1").until_listening(), threading.Event()
    github.fail(r"GET .*/issues/\d+$", None, times=99, then=lambda: released.wait(60))
    log = "```\npanic: kettle firmware rejected the brewing schedule\n```"
    for name in "abcdefg":
        assert server.post(repo.open("Crash", log, by=name)) == 202
    eventually(lambda: '"job": "sync:1"' in server.log)
    assert github.writes == []
    released.set()
