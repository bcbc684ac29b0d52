"""What goes wrong in the fault run. Each mishap returns once it is over."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from queue import Empty, Queue
from threading import Event

from flask import request

from benchmarks.faults_cluster import WEBS, WORKERS, Cluster, Part
from bot.github.requester import TIMEOUT_SECONDS
from bot.store.jobs import LEASE
from tests.fake_github import FakeGitHub

POSTING, LOOKING = r"POST .*\d/comments", r"GET .*\d/comments"
STALL_SECONDS = LEASE.total_seconds() + 7
DOWN_SECONDS = 4
LONGEST_AMBUSH_SECONDS = 20


@dataclass(frozen=True)
class Mishap:
    target: str  # mishaps overlap, unless they have the same one
    name: str
    happen: Callable[[], bool | None]  # False if the request that it waited for never came


def mishaps(cluster: Cluster, github: FakeGitHub) -> list[Mishap]:
    def restart(name: str, how: Callable[[Part], None]) -> None:
        how(cluster.parts[name])
        _bring_back(cluster.parts[name])

    def stall(worker: Part, release: Callable[[], None]) -> None:
        worker.stall(STALL_SECONDS, release)

    def kill(worker: Part, release: Callable[[], None]) -> None:
        worker.kill()
        release()
        _bring_back(worker)

    ambush, fail = partial(_ambush, cluster, github), partial(_fail_for, github)
    too_fast = {"message": "You have exceeded a secondary rate limit", "headers": {"retry-after": "5"}}
    ended = {"PostgreSQL": "PostgreSQL", "Redis": "Redis", "web": WEBS[0], "worker": WORKERS[0], "beat": "beat"}
    return [
        *(Mishap(kind, f"{kind} stopped", partial(restart, name, Part.stop)) for kind, name in ended.items()),
        *(Mishap(kind, f"{kind} killed", partial(restart, name, Part.kill)) for kind, name in ended.items()),
        Mishap("worker", "worker killed as its post lands", partial(ambush, POSTING, kill)),
        Mishap("worker", "worker stalled as its post lands", partial(ambush, POSTING, stall)),
        Mishap("worker", "worker stalled as it reads a thread", partial(ambush, LOOKING, stall)),
        Mishap("GitHub", "502 to everything", partial(fail, 6, "")),
        Mishap("GitHub", "502 to writes that worked", partial(fail, 6, "(POST|PATCH|DELETE) /repos/", after=True)),
        Mishap("GitHub", "401 to everything", partial(fail, 3, "", status=401)),
        Mishap("GitHub", "secondary rate limit", partial(fail, 3, "", status=403, **too_fast)),
        Mishap("GitHub", "issues switched off", partial(_switch_issues_off, github)),
        Mishap("comment list", "502 to the comment list", partial(fail, 40, "GET .*/issues/comments$")),
        Mishap("late post", "post lands long after its timeout", partial(_land_late, github)),
    ]


def _bring_back(part: Part) -> None:
    for _ in range(20):
        time.sleep(DOWN_SECONDS)
        part.start()
        if part.is_up:
            return
    raise RuntimeError("A process does not start again: see its log")


def _fail_for(github: FakeGitHub, seconds: float, pattern: str, **details: object) -> None:
    until = time.monotonic() + seconds
    github.fail(pattern, times=10**6, when=lambda _: time.monotonic() < until, **details)
    time.sleep(seconds)


def _switch_issues_off(github: FakeGitHub) -> None:
    for has_issues in (False, True):
        for tracker in github.repositories:
            tracker.has_issues = has_issues
        time.sleep(DOWN_SECONDS)


def _catch(github: FakeGitHub, pattern: str, release: Event, *, after: bool) -> int | None:
    """Holds the next such request until `release`. Returns the port that it came from, or None if none came."""
    ports: Queue[int] = Queue()

    def hold() -> None:
        request.get_data()  # while the sender is still there
        ports.put(request.environ["REMOTE_PORT"])
        release.wait()

    github.fail(pattern, None, after=after, then=hold, when=lambda _: not release.is_set())
    with suppress(Empty):
        return ports.get(timeout=LONGEST_AMBUSH_SECONDS)
    release.set()
    return None


def _ambush(
    cluster: Cluster, github: FakeGitHub, pattern: str, harm: Callable[[Part, Callable[[], None]], None]
) -> bool:
    """Harms the worker that makes the next such request, before it has the answer."""
    release = Event()
    port = _catch(github, pattern, release, after=True)
    worker = next((cluster.parts[name] for name in WORKERS if port and cluster.parts[name].calls_from(port)), None)
    if worker:
        harm(worker, release.set)
    release.set()
    return worker is not None


def _land_late(github: FakeGitHub) -> bool:
    release = Event()
    if _catch(github, POSTING, release, after=False) is None:
        return False
    time.sleep(3 * TIMEOUT_SECONDS)
    release.set()
    return True
