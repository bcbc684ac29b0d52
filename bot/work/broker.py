"""The Celery app's queues and settings. A message holds only a job's key, so losing one loses nothing."""

from typing import Any
from urllib.parse import urlsplit

from celery import Celery

from bot.errors import UserError
from bot.settings.environment import Settings, reveal
from bot.store.jobs import Lane
from bot.work.schedule import EVERY

IN_MEMORY = "memory://localhost/"
QUEUES: dict[Lane, str] = {"quick": "seenit.quick", "slow": "seenit.slow"}
JOB_TASK = "seenit.run_job"
SCHEDULE_TASK = "seenit.schedule"


def celery_app(settings: Settings, *, embedded: bool = False) -> Any:
    url = IN_MEMORY if embedded else reveal(settings.broker_url) or IN_MEMORY
    if urlsplit(url).scheme not in ("memory", "redis", "rediss", "amqp", "amqps", "pyamqp"):
        raise UserError("SEENIT_BROKER_URL or REDIS_URL must start with redis://, rediss://, amqp:// or amqps://")
    app = Celery("seenit", broker=url, set_as_current=False)
    app.conf.update(
        task_queues={queue: {"exchange": queue, "routing_key": queue} for queue in QUEUES.values()},
        task_default_queue=QUEUES["quick"],
        task_ignore_result=True,
        task_publish_retry=False,
        task_eager_propagates=True,  # to the sweeper, when it runs a task in place
        broker_connection_retry_on_startup=True,
        broker_connection_max_retries=None,
        broker_transport_options={"polling_interval": 0.02} if url == IN_MEMORY else {},
        worker_pool="threads",  # so that jobs share one copy of each model
        worker_concurrency=settings.worker_threads + 2,  # one more for slow jobs, and one to turn messages away
        worker_prefetch_multiplier=0,  # no limit: the sweeper bounds how many messages are on their way
        worker_enable_remote_control=url != IN_MEMORY,
        worker_hijack_root_logger=False,
        worker_redirect_stdouts=False,
        beat_scheduler="celery.beat:Scheduler",  # keeps no file: what is due is worked out from the database
        beat_schedule={"schedule": {"task": SCHEDULE_TASK, "schedule": EVERY, "options": {"expires": 600}}},
    )
    return app
