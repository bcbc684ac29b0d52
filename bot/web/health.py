"""Liveness, readiness and metrics. They are read from the database, so every web process gives the same answer."""

import hmac
from collections.abc import Iterator
from datetime import timedelta
from http import HTTPStatus

from flask import Blueprint, Response, abort, request
from flask.typing import ResponseReturnValue
from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, ProcessCollector, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from bot.clock import now
from bot.service import Service
from bot.settings.environment import reveal
from bot.store import DatabaseError, alerts, answers, jobs, repositories, soundness
from bot.store.database import sqlite_file

STUCK_AFTER = timedelta(minutes=5)
# Anyone may ask for /readyz, so it does not write each time.
WRITE_TRUSTED_FOR = timedelta(seconds=30)


def health_routes(service: Service) -> Blueprint:
    routes = Blueprint("health", __name__)
    readiness, registry = _Readiness(service), CollectorRegistry()
    registry.register(_StoreCollector(service))
    ProcessCollector(registry=registry)

    @routes.get("/healthz")
    def alive() -> ResponseReturnValue:
        return {"status": "ok"}

    @routes.get("/readyz")
    def ready() -> ResponseReturnValue:
        problem = readiness.problem()
        return {"status": problem or "ok"}, HTTPStatus.SERVICE_UNAVAILABLE if problem else HTTPStatus.OK

    @routes.get("/metrics")
    def metrics() -> ResponseReturnValue:
        token = reveal(service.settings.metrics_token)
        given = request.headers.get("Authorization", "").encode(errors="replace")
        if not token or not hmac.compare_digest(given, f"Bearer {token}".encode()):
            abort(HTTPStatus.UNAUTHORIZED, "Set SEENIT_METRICS_TOKEN, and send it as a bearer token")
        return Response(generate_latest(registry), content_type=CONTENT_TYPE_LATEST)

    return routes


class _Readiness:
    def __init__(self, service: Service) -> None:
        self._database, self._file = service.database, sqlite_file(service.settings)
        self._trusted_until, self._known_failures = now(), 0

    def problem(self) -> str | None:
        if soundness.is_disk_full(self._file):
            return soundness.FULL
        try:
            wait = self._database.query(jobs.longest_wait)
        except DatabaseError as error:
            return soundness.cause_of(error) or "the database is unreachable"
        return self._write_problem() or ("the queue is stuck" if wait > STUCK_AFTER else None)

    def _write_problem(self) -> str | None:
        failures = self._database.failed_writes
        if now() < self._trusted_until and failures == self._known_failures:
            return None
        if not (problem := soundness.write_problem(self._database)):
            self._trusted_until, self._known_failures = now() + WRITE_TRUSTED_FOR, failures
        return problem


class _StoreCollector(Collector):
    def __init__(self, service: Service) -> None:
        self._service = service

    def collect(self) -> Iterator[GaugeMetricFamily]:
        queue = GaugeMetricFamily("seenit_jobs", "Jobs in the queue", labels=["kind", "state"])
        seen = GaugeMetricFamily("seenit_issues_answered", "Issues that were triaged", labels=["repository"])
        posted = GaugeMetricFamily("seenit_comments_posted", "Issues that got a comment", labels=["repository"])
        synced = GaugeMetricFamily("seenit_sync_age_seconds", "Time since the last whole sync", labels=["repository"])
        raised = GaugeMetricFamily("seenit_alerts", "Problems with an alert", labels=["repository", "kind"])
        with self._service.database.read() as session:
            wait = jobs.longest_wait(session).total_seconds()
            yield GaugeMetricFamily("seenit_queue_wait_seconds", "Wait of the oldest due job", wait)
            for kind, state, count in jobs.counts(session):
                queue.add_metric([kind, state], count)
            for repository in repositories.everyone(session):
                answered, commented = answers.totals(session, repository.id)
                seen.add_metric([repository.name], answered)
                posted.add_metric([repository.name], commented)
                kinds = [each.alert.kind for each in alerts.shown(session, repository.id)]
                for kind in alerts.KINDS:
                    raised.add_metric([repository.name, kind], kinds.count(kind))
                if repository.synced_at:
                    synced.add_metric([repository.name], (now() - repository.synced_at).total_seconds())
        yield from (queue, seen, posted, synced, raised)
