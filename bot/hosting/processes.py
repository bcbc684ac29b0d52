"""The long-running processes of the Procfile."""

import os
import signal
import sys
import threading
from typing import Any

import structlog
from flask import Flask
from waitress.server import create_server

from bot.errors import UserError
from bot.service import Service
from bot.settings.environment import Settings
from bot.web.app import create_app
from bot.web.webhook import MAX_BODY_BYTES
from bot.work.broker import celery_app
from bot.work.sweeper import Sweeper
from bot.work.worker import Worker

WEB_THREADS = 8

log = structlog.get_logger(__name__)


def serve(service: Service, host: str, port: int) -> None:
    is_everything = not service.settings.is_scaled_out
    celery = celery_app(service.settings, embedded=is_everything)
    worker = Worker(service, celery) if is_everything else None
    server = listen(create_app(service, (worker or Sweeper(celery, service.database, "quick")).wake), host, port)
    if not service.has_credentials:
        log.warning("there are no GitHub credentials, so comments are recorded and none is posted")
    if worker:
        worker.start(with_beat=True)
    log.info("listening", address=f"http://{host}:{port_of(server)}", with_worker=is_everything)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    server.run()  # on an interrupt, it finishes the requests in hand and returns
    _stop(worker)


def work(service: Service) -> None:
    worker, stopping = Worker(service, celery_app(service.settings)), threading.Event()
    for each in (signal.SIGTERM, signal.SIGINT):
        signal.signal(each, lambda *_: stopping.set())
    worker.start(with_beat=not service.settings.broker_url)
    log.info("working")
    stopping.wait()
    _stop(worker)


def beat(settings: Settings) -> None:
    if not settings.broker_url:
        advice = "set SEENIT_BROKER_URL or REDIS_URL. Without one, `seenit serve` keeps time"
        raise UserError(f"beat needs a broker: {advice}")
    celery = celery_app(settings)
    celery.log.already_setup = True
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))  # until Celery puts its own handler in
    log.info("keeping time")
    celery.Beat(quiet=True, redirect_stdouts=False, socket_timeout=None).run()


def listen(app: Flask, host: str, port: int) -> Any:
    try:
        return create_server(
            app,
            host=host,
            port=port,
            threads=WEB_THREADS,
            # Above the webhook's own limit, so that a sender who is a little over gets a proper answer.
            max_request_body_size=2 * MAX_BODY_BYTES,
            clear_untrusted_proxy_headers=False,
            ident="seenit",
        )
    except (OSError, ValueError) as error:
        raise UserError(f"Cannot listen on {host}:{port} ({error}): choose another --host or --port") from None


def port_of(server: Any) -> int:
    return int(server.effective_listen[0][1] if hasattr(server, "effective_listen") else server.effective_port)


def _stop(worker: Worker | None) -> None:
    if worker:
        worker.stop()
    sys.stderr.flush()
    os._exit(0)  # Celery's pool would keep the interpreter waiting for a job that has outlasted the grace period
