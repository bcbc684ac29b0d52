"""The Procfile's processes, on PostgreSQL with a real broker."""

import json
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
import redis
import requests

from tests.harness import WATCHER_REPORT, eventually, number_of


def report(repo):
    return repo.open(*WATCHER_REPORT, by=f"person-{len(repo.issues)}")


def until_answered(repo, events):
    eventually(lambda: all(repo.answer(number_of(event)) for event in events))


def stop(*processes):
    for process in processes:
        process.popen.terminate()
    assert [process.popen.wait(60) for process in processes] == [0] * len(processes)


@pytest.mark.parametrize("broker", ["redis_url", "amqp_url"])
def test_several_of_each_process_and_a_broker_that_goes_away(deploy, repo, request, broker):
    deployment = deploy(request.getfixturevalue(broker))
    webs, workers, beat = (
        [deployment.web(), deployment.web()],
        [deployment.worker(), deployment.worker()],
        deployment.run("beat"),
    )
    events = [report(repo) for _ in range(12)]
    with ThreadPoolExecutor(6) as pool:
        assert set(pool.map(lambda event: tuple(web.post(event) for web in webs), events)) == {(202, 202)}
    until_answered(repo, events)
    assert not any('"in_place": true' in worker.log for worker in workers)

    deployment.broker.turn_off()
    events.append(report(repo))
    assert webs[0].post(events[-1]) == 202
    until_answered(repo, events)
    assert any('"in_place": true' in worker.log for worker in workers)

    deployment.broker.is_on, before = True, [len(worker.log) for worker in workers]

    def is_celery_back():
        events.append(report(repo))
        assert webs[0].post(events[-1]) == 202
        until_answered(repo, events)
        time.sleep(4)
        return any('"in_place": false' in worker.log[start:] for worker, start in zip(workers, before, strict=True))

    eventually(is_celery_back)
    eventually(lambda: "keeping time" in beat.log)
    stop(*webs, *workers, beat)
    assert {len(repo.answers(number_of(event))) for event in events} == {1}


def test_the_two_queues_on_separate_celery_workers(deploy, redis_url, repo):
    deployment = deploy(redis_url)
    web, quick = deployment.web(), deployment.run("celery -A bot.work worker -Q seenit.quick -n quick@here")
    events = [report(repo), repo.say(3, "/retrain", "writer")]
    assert [web.post(event) for event in events] == [202, 202]
    until_answered(repo, events[:1])
    assert repo.replies(3) == []

    slow = deployment.run("celery -A bot.work worker -Q seenit.slow -n slow@here")
    assert "is now in use" in eventually(lambda: repo.replies(3))[0]
    assert ('"job": "retrain:1"' in slow.log, '"job": "retrain:1"' in quick.log) == (True, False)
    inspect = deployment.run("celery -A bot.work inspect --json --timeout 5 stats")
    assert inspect.popen.wait(60) == 0
    ran = {name: stats["total"]["seenit.run_job"] > 0 for name, stats in json.loads(inspect.log).items()}
    assert ran == {"quick@here": True, "slow@here": True}
    stop(web, quick, slow)


def test_killed_processes_a_flushed_broker_and_a_database_that_restarts(deploy, redis_url, github, repo):
    deployment = deploy(redis_url)
    web, events = deployment.web(), [report(repo)]
    assert web.post(events[0]) == 202
    eventually(lambda: redis.from_url(redis_url).llen("seenit.quick"))
    web.kill()
    redis.from_url(redis_url).flushall()

    posted = threading.Event()
    github.fail(r"POST .*\d/comments", after=True, then=lambda: (posted.set(), doomed.popen.wait(60)))
    doomed = deployment.run("worker")
    assert posted.wait(60)
    doomed.kill()

    web, worker = deployment.web(), deployment.worker()
    github.fail(r"POST .*/14/comments", None, after=True, then=deployment.database.turn_off)
    events += [report(repo), report(repo)]
    assert web.post(events[1]) == 202
    eventually(lambda: not deployment.database.is_on and "could not work the queue" in worker.log)
    assert web.post(events[2]) == 503
    assert requests.get(f"{web.url}/readyz", timeout=20).status_code == 503

    deployment.database.is_on = True
    assert web.post(events[2]) == 202
    eventually(lambda: all(f'"issue": {number_of(event)}, "comment"' in worker.log for event in events))
    stop(web, worker)
    assert [len(repo.answers(number_of(event))) for event in events] == [1, 1, 1]
