"""The Celery app, and the call that wakes a worker. Losing a message costs a second, not a job."""

import threading
from typing import Any
from urllib.parse import urlsplit

import structlog
from celery import Celery

from bot.errors import UserError
from bot.settings.environment import Settings, reveal
from bot.work.schedule import EVERY

IN_MEMORY = "memory://localhost/"
DRAIN_TASK = "seenit.drain"
SCHEDULE_TASK = "seenit.schedule"

log = structlog.get_logger(__name__)


def celery_app(settings: Settings, *, embedded: bool = False) -> Any:
    url = IN_MEMORY if embedded else reveal(settings.broker_url) or IN_MEMORY
    if urlsplit(url).scheme not in ("memory", "redis", "rediss", "amqp", "amqps", "pyamqp"):
        raise UserError("SEENIT_BROKER_URL or REDIS_URL must start with redis://, rediss://, amqp:// or amqps://")
    app = Celery("seenit", broker=url, set_as_current=False)
    app.conf.update(
        task_default_queue="seenit",
        task_ignore_result=True,
        task_publish_retry=False,
        broker_connection_retry_on_startup=True,
        broker_connection_max_retries=None,
        broker_transport_options={"polling_interval": 0.05} if url == IN_MEMORY else {},
        worker_prefetch_multiplier=0,
        worker_enable_remote_control=False,
        worker_hijack_root_logger=False,
        worker_redirect_stdouts=False,
        beat_scheduler="celery.beat:Scheduler",  # keeps no file: what is due is worked out from the database
        beat_schedule={"schedule": {"task": SCHEDULE_TASK, "schedule": EVERY, "options": {"expires": 600}}},
    )
    return app


class Waker:
    """Sends from a thread of its own, so that a broker that is down never delays a webhook's answer."""

    def __init__(self, app: Any) -> None:
        self._app = app
        self._wanted = threading.Event()
        threading.Thread(target=self._send_when_wanted, daemon=True).start()

    def __call__(self) -> None:
        self._wanted.set()

    def _send_when_wanted(self) -> None:
        while self._wanted.wait():
            self._wanted.clear()
            try:
                self._app.send_task(DRAIN_TASK, expires=60)
            except Exception as error:  # every broker has errors of its own
                log.warning("could not reach the broker", error=type(error).__name__)
