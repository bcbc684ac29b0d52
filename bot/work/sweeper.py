"""Publishes a queue's due jobs to Celery: new ones, retries whose wait is over, and those that the broker lost."""

import threading
from collections.abc import Callable
from datetime import timedelta
from typing import Any, NamedTuple

import structlog

from bot.clock import now
from bot.store import jobs
from bot.store.database import Database
from bot.work.broker import JOB_TASK, QUEUES

SWEEP_SECONDS = 1.0
# After a failure, the broker is left alone for this long. Celery's consumer needs some of that to reconnect too.
BROKER_REST = timedelta(seconds=20)
# A broker that has gone quiet must fail, or nothing would be run in its place.
BROKER_SECONDS = 4
# Each kind of broker reads its own options.
_TIMEOUTS = ("socket_timeout", "socket_connect_timeout", "read_timeout", "write_timeout")
_FAIL_SOON = {"max_retries": 0, "confirm_publish": True} | dict.fromkeys(_TIMEOUTS, BROKER_SECONDS)

log = structlog.get_logger(__name__)


class Consumer(NamedTuple):
    free_turns: Callable[[], int]
    run_in_place: Callable[[str], object]


class Sweeper:
    """It has a thread of its own, so that a broker that is down never delays a webhook's answer."""

    def __init__(self, app: Any, database: Database, lane: jobs.Lane, consumer: Consumer | None = None) -> None:
        """With no consumer, as in a web process, it sweeps only when it is woken."""
        self._app, self._database, self._lane, self._consumer = app, database, lane, consumer
        self._resting_until = now()
        self._woken = threading.Event()
        self._connection: Any = None
        threading.Thread(target=self._keep_sweeping, daemon=True).start()

    def wake(self) -> None:
        self._woken.set()

    def _keep_sweeping(self) -> None:
        while True:
            self._woken.wait(SWEEP_SECONDS if self._consumer else None)
            self._woken.clear()
            try:
                self._sweep()
            except Exception as error:  # a job's own failure is recorded with the job, so this is the database
                log.warning("could not work the queue", error=f"{type(error).__name__}: {error}"[:300])

    def _sweep(self) -> None:
        """Only as many jobs as can start now, so that a backlog stays in the table, which decides its order."""
        room = self._consumer.free_turns() if self._consumer else 1
        lost_before = now() - jobs.PUBLISH_AGAIN_AFTER
        due = self._database.query(jobs.due, self._lane, room)
        if keys := [job.key for job in due if not job.published_at or job.published_at < lost_before]:
            keys = self._database.commit(jobs.mark_published, keys, lost_before)
        unpublished = [key for key in keys if not self._publish(key)]
        for key in unpublished:
            if self._consumer:
                self._consumer.run_in_place(key)
            else:
                self._database.commit(jobs.mark_unpublished, key)  # for a worker's sweeper to find

    def _publish(self, key: str) -> bool:
        if now() < self._resting_until:
            return False
        try:
            self._connection = self._connection or self._app.connection_for_write(transport_options=_FAIL_SOON)
            queue = QUEUES[self._lane]
            self._app.send_task(
                JOB_TASK, [key], queue=queue, connection=self._connection, confirm_timeout=BROKER_SECONDS
            )
        except Exception as error:  # every broker has errors of its own
            log.warning("could not reach the broker", error=type(error).__name__)
            if self._connection:
                self._connection.collect()
            self._connection, self._resting_until = None, now() + BROKER_REST
            return False
        return True
