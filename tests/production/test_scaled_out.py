"""The Procfile's processes, on PostgreSQL with a real broker."""

import threading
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
    eventually(lambda: any('"woken by the broker"' in worker.log for worker in workers))

    deployment.broker.turn_off()
    events.append(report(repo))
    assert webs[0].post(events[-1]) == 202
    until_answered(repo, events)
    eventually(lambda: "keeping time" in beat.log)
    stop(*webs, *workers, beat)
    assert {len(repo.answers(number_of(event))) for event in events} == {1}


def test_killed_processes_a_flushed_broker_and_a_database_that_restarts(deploy, redis_url, github, repo):
    deployment = deploy(redis_url)
    web, events = deployment.web(), [report(repo)]
    assert web.post(events[0]) == 202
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
