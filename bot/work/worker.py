"""A worker: Celery's threads, woken by the broker, and sweepers that find what the broker lost or never knew."""

import threading
import time
from collections.abc import Callable
from typing import Any

import structlog

from bot.service import Service
from bot.work.broker import DRAIN_TASK, SCHEDULE_TASK
from bot.work.runner import drain
from bot.work.schedule import EVERY, queue_due_work

SWEEP_SECONDS = 1.0
# Heroku allows thirty seconds between SIGTERM and SIGKILL.
GRACE_SECONDS = 20

log = structlog.get_logger(__name__)


class Worker:
    def __init__(self, service: Service, app: Any) -> None:
        self._service, self._app = service, app
        self._stopping = threading.Event()
        # Celery's threads and the sweepers share these, which bounds the quick jobs that run at once.
        self._turns = threading.Semaphore(service.settings.worker_threads)

        def drain_task() -> None:
            log.info("woken by the broker")
            self._guarded(self._drain_quick)

        def schedule_task() -> None:
            self._guarded(self._schedule)

        app.task(drain_task, name=DRAIN_TASK, shared=False)
        app.task(schedule_task, name=SCHEDULE_TASK, shared=False)

    def start(self, *, with_beat: bool) -> None:
        threads = self._service.settings.worker_threads
        self._app.set_default()  # Celery's pool threads look their tasks up in the default app
        consumer = self._app.WorkController(
            pool_cls="threads", concurrency=threads, without_mingle=True, without_gossip=True, without_heartbeat=True
        )
        _in_background(consumer.start)
        for _ in range(threads):
            _in_background(lambda: self._repeat(self._drain_quick, SWEEP_SECONDS))
        # Syncs and retrains have one thread to themselves, so they can never take triage's.
        _in_background(lambda: self._repeat(lambda: drain(self._service, "slow", self._stopping), SWEEP_SECONDS))
        _in_background(lambda: self._guarded(lambda: queue_due_work(self._service, after_start=True)))
        if with_beat:
            _in_background(lambda: self._repeat(self._schedule, EVERY.total_seconds()))

    def stop(self) -> None:
        """Lets quick jobs finish. A slow one resumes elsewhere when its lease ends."""
        self._stopping.set()
        deadline = time.monotonic() + GRACE_SECONDS
        for _ in range(self._service.settings.worker_threads):
            self._turns.acquire(timeout=max(deadline - time.monotonic(), 0))
        log.info("stopped")

    def _drain_quick(self) -> None:
        if self._turns.acquire(blocking=False):
            try:
                drain(self._service, "quick", self._stopping)
            finally:
                self._turns.release()

    def _schedule(self) -> None:
        queue_due_work(self._service)

    def _repeat(self, work: Callable[[], None], seconds: float) -> None:
        while not self._stopping.wait(seconds):
            self._guarded(work)

    def _guarded(self, work: Callable[[], None]) -> None:
        """A job's own failure is recorded with the job. What gets here is the database being away."""
        try:
            work()
        except Exception as error:
            log.warning("could not work the queue", error=f"{type(error).__name__}: {error}"[:300])


def _in_background(work: Callable[[], object]) -> None:
    threading.Thread(target=work, daemon=True).start()
