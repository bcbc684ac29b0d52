"""Sends webhooks to the Procfile's processes while things go wrong, and fails if anything is lost or doubled.

python -m benchmarks.faults [--deliveries 10000] [--seed 1]
"""

import argparse
import random
import shutil
import signal
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import requests
from sqlalchemy import make_url

from benchmarks.faults_audit import Finding, audit
from benchmarks.faults_cluster import WEBS, WORKERS, Cluster
from benchmarks.faults_mishaps import Mishap, mishaps
from benchmarks.faults_traffic import Delivery, Tracker, Traffic
from bot.store import DatabaseError, jobs
from bot.store.database import Database
from tests.fake_github import FakeGitHub
from tests.harness import SECRET, signed

# Each tracker is an installation of its own, and this many keep it within GitHub's hourly limit on writing.
DELIVERIES_PER_TRACKER = 1000
MOST_BETWEEN_MISHAPS = 100  # deliveries
GITHUB_WAITS_SECONDS = 10
# Deliveries are worked off first, so with a longer queue the mishaps would meet few issues' jobs.
MOST_PENDING_IN_GAPS = 1.5
SETTLE_SECONDS = 600


class Run:
    def __init__(self, cluster: Cluster, traffic: Traffic, chance: random.Random) -> None:
        self._cluster, self._traffic, self._chance = cluster, traffic, chance
        self.database = Database(make_url(cluster.database_url).set(drivername="postgresql+psycopg"))
        self.accepted: list[Delivery] = []
        self.refused = 0
        self.happened: Counter[str] = Counter()

    def send_amid(self, possible: list[Mishap], count: int) -> None:
        """Even a short run meets every mishap. One waits for the last with the same target, and the traffic slows."""
        gap, upcoming = min(max(count // len(possible), 1), MOST_BETWEEN_MISHAPS), self._in_rounds(possible)
        latest: dict[str, Future[None]] = {}
        with ThreadPoolExecutor(len(possible)) as pool:
            for place in range(0, count, gap):
                mishap = next(upcoming)
                while mishap.target in latest and not latest[mishap.target].done():
                    self._send(self._traffic.next())
                    time.sleep(1)
                if mishap.target in latest:
                    latest[mishap.target].result()
                latest[mishap.target] = pool.submit(self._suffer, mishap)
                print(f"{len(self.accepted):,} accepted, {self._pending()} pending: {mishap.name}", file=sys.stderr)
                self._send_until(min(place + gap, count), most_pending=gap * MOST_PENDING_IN_GAPS)
            while not all(each.done() for each in latest.values()):
                self._send(self._traffic.next())
                time.sleep(1)
        for each in latest.values():
            each.result()

    def settle(self) -> None:
        """Until no job and no webhook is left. What is still pending at the deadline counts as lost."""
        deadline, calm = time.monotonic() + SETTLE_SECONDS, 0
        while calm < 3 and time.monotonic() < deadline:
            for delivery in (rest := self._traffic.rest()):
                self._send(delivery)
            calm = 0 if rest or self._pending() != 0 else calm + 1
            time.sleep(1)

    def _in_rounds(self, possible: list[Mishap]) -> Iterator[Mishap]:
        order = random.Random(self._chance.random())
        while True:
            yield from order.sample(possible, len(possible))

    def _suffer(self, mishap: Mishap) -> None:
        self.happened[mishap.name] += mishap.happen() is not False

    def _send_until(self, count: int, most_pending: float) -> None:
        deadline = time.monotonic() + SETTLE_SECONDS
        while len(self.accepted) < count:
            if time.monotonic() > deadline:
                raise RuntimeError("seenit has stopped taking deliveries or working them off")
            if len(self.accepted) % 10 == 0 and (self._pending() or 0) > most_pending:
                time.sleep(1)
            elif not self._send(self._traffic.next()):
                time.sleep(0.2)

    def _send(self, delivery: Delivery) -> bool:
        """Like GitHub, it does not try again."""
        webs = [web for name in WEBS if (web := self._cluster.dynos[name]).is_up]
        with suppress(requests.RequestException):
            url = f"{webs[len(self.accepted) % len(webs)].process.url}/webhook"
            if requests.post(url, **signed(delivery.event, delivery.guid), timeout=GITHUB_WAITS_SECONDS).ok:
                self.accepted.append(delivery)
                return True
        self.refused += 1
        return False

    def _pending(self) -> int | None:
        """None while the database is down."""
        with suppress(DatabaseError):
            return sum(count for _, state, count in self.database.query(jobs.counts) if state == "pending")
        return None


def fault_run(folder: Path, count: int, seed: int) -> list[Finding]:
    chance, started = random.Random(seed), time.monotonic()
    trackers = [Tracker(place, random.Random(chance.random())) for place in range(-(-count // DELIVERIES_PER_TRACKER))]
    with FakeGitHub() as github, Cluster(folder, _variables(github, len(trackers))) as cluster:
        github.repositories += trackers
        cluster.start()
        run = Run(cluster, Traffic(trackers, random.Random(chance.random())), chance)
        for tracker in trackers:
            tracker.event("installation", "created")
            tracker.event("ping", "")
        run.settle()
        run.send_amid(mishaps(cluster, github), count)
        run.settle()
        cluster.parts[WORKERS[0]].stop()
        cluster.parts[WORKERS[0]].start()  # which syncs, as the next hour would
        run.settle()
        findings = list(audit(run.database, trackers, run.accepted))
    _report(run, trackers, findings, time.monotonic() - started)
    return findings


def _variables(github: FakeGitHub, trackers: int) -> dict[str, str]:
    app = {"SEENIT_APP_ID": github.app_id, "SEENIT_APP_PRIVATE_KEY": github.private_key}
    service = {"SEENIT_WEBHOOK_SECRET": SECRET, "SEENIT_CACHED_MODELS": str(trackers)}
    return app | service | {"SEENIT_GITHUB_API_URL": github.url}


def _report(run: Run, trackers: list[Tracker], findings: list[Finding], seconds: float) -> None:
    kinds = Counter(kind for kind, _ in findings)
    rows = {
        "Deliveries accepted": len(run.accepted),
        "Deliveries refused, and not sent again": run.refused,
        "Issues filed": sum(len(each.expected.filed) for each in trackers),
        "Issues that must get a comment": sum(len(each.expected.commented_on) for each in trackers),
        "Commands": sum(len(each.expected.commands) for each in trackers),
        **dict(sorted(run.happened.items())),
        "Comments and replies": sum(len(each.posts) for each in trackers),
        "Of those, posted more than once": sum(count > 1 for each in trackers for count in each.posts.values()),
        "Lost": kinds["lost"],
        "Doubled": kinds["doubled"],
        "Minutes": round(seconds / 60),
    }
    for what, figure in rows.items():
        print(f"| {what} | {figure:,} |")
    for kind, what in findings:
        print(f"{kind}: {what}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--deliveries", type=int, default=10_000, help="at least this many are accepted")
    parser.add_argument("--seed", type=int, default=1, help="of the traffic and the mishaps, but not their timing")
    options = parser.parse_args()
    if options.deliveries < 1:
        parser.error("--deliveries must be at least 1")
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that its processes are ended too
    folder = Path(tempfile.mkdtemp(prefix="seenit-faults-"))
    print(f"Logs are in {folder}, and stay there if the run fails", file=sys.stderr)
    if fault_run(folder, options.deliveries, options.seed):
        sys.exit(1)
    shutil.rmtree(folder)


if __name__ == "__main__":
    main()
