"""Celery's tasks, and the sweeper of each queue that this process consumes."""

import os
import socket
import threading
from functools import partial
from typing import Any

import structlog
from celery import signals
from celery.beat import EmbeddedService

from bot.service import Service
from bot.store import DatabaseError, jobs
from bot.work.broker import JOB_TASK, QUEUES, SCHEDULE_TASK
from bot.work.runner import run
from bot.work.schedule import queue_due_work
from bot.work.sweeper import Consumer, Sweeper

# Heroku allows thirty seconds between SIGTERM and SIGKILL.
GRACE_SECONDS = 20

log = structlog.get_logger(__name__)


class Worker:
    def __init__(self, service: Service, app: Any) -> None:
        self._service, self._app = service, app
        self._sweepers: dict[jobs.Lane, Sweeper] = {}
        self._stopping = threading.Event()
        # One slow job at a time, so that syncs and retrains can never take triage's threads.
        self._turns = {"quick": service.settings.worker_threads, "slow": 1}
        self._free, self._changed = dict(self._turns), threading.Condition()
        self._job_task = app.task(self._run_job, name=JOB_TASK, shared=False)
        app.task(self._schedule, name=SCHEDULE_TASK, shared=False)
        app.set_default()  # Celery's pool threads look their tasks up in the default app
        signals.worker_init.connect(self._begin, weak=False)
        signals.worker_shutting_down.connect(lambda **_: self._stopping.set(), weak=False)

    def start(self, *, with_beat: bool) -> None:
        """Consumes both queues, in the background."""
        name = f"seenit-{os.getpid()}@{socket.gethostname()}"
        celery_worker = self._app.WorkController(hostname=name, without_mingle=True, without_gossip=True)
        threading.Thread(target=celery_worker.start, daemon=True).start()
        if with_beat:
            EmbeddedService(self._app, thread=True).start()

    def wake(self, lane: jobs.Lane = "quick") -> None:
        if lane in self._sweepers:
            self._sweepers[lane].wake()

    def stop(self) -> None:
        """Lets quick jobs finish. A slow one resumes elsewhere when its lease ends."""
        self._stopping.set()
        with self._changed:
            self._changed.wait_for(lambda: self._free["quick"] == self._turns["quick"], GRACE_SECONDS)
        log.info("stopped")

    def _begin(self, **_: object) -> None:
        for lane, queue in QUEUES.items():
            if queue in self._app.amqp.queues.consume_from:
                consumer = Consumer(partial(self._free_turns, lane), lambda key: self._job_task.apply([key]))
                self._sweepers[lane] = Sweeper(self._app, self._service.database, lane, consumer)
        threading.Thread(target=self._catch_up, daemon=True).start()

    def _catch_up(self) -> None:
        try:
            queue_due_work(self._service, after_start=True)
        except DatabaseError as error:
            log.warning("could not queue the first sync", error=type(error).__name__)

    def _schedule(self) -> None:
        queue_due_work(self._service)

    def _free_turns(self, lane: jobs.Lane) -> int:
        return 0 if self._stopping.is_set() else self._free[lane]

    def _run_job(self, key: str) -> None:
        """It never waits for a turn, because that would hold a thread that the other queue needs."""
        lane, database = jobs.lane_of(key), self._service.database
        with self._changed:
            has_turn = self._free_turns(lane) > 0
            if has_turn:
                self._free[lane] -= 1
        if not has_turn:
            database.commit(jobs.mark_unpublished, key)  # for the next worker that has one
            return
        try:
            if job := jobs.claim(database, key):
                self.wake(lane)  # the next in line is now first
                with structlog.contextvars.bound_contextvars(in_place=self._job_task.request.is_eager):
                    run(self._service, job)
        finally:
            with self._changed:
                self._free[lane] += 1
                self._changed.notify_all()
        self.wake(lane)
