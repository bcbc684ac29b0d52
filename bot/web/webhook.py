"""POST /webhook: verify, store, answer. Everything else happens in a worker."""

import hashlib
import hmac
import json
import re
from collections.abc import Callable
from http import HTTPStatus

import structlog
from flask import Blueprint, abort, request
from flask.typing import ResponseReturnValue

from bot.ingest import events
from bot.ingest.payloads import parse_event
from bot.service import Service
from bot.store import DatabaseError, jobs

MAX_BODY_BYTES = 25 * 1024 * 1024

_GUID = re.compile(r"[\w.:-]{1,100}", re.ASCII)

log = structlog.get_logger(__name__)


def signature_of(body: bytes, secret: str) -> str:
    return f"sha256={hmac.new(secret.encode(), body, hashlib.sha256).hexdigest()}"


def webhook_routes(service: Service, secret: str, wake: Callable[[], None]) -> Blueprint:
    routes = Blueprint("webhook", __name__)

    @routes.post("/webhook")
    def receive() -> ResponseReturnValue:
        request.max_content_length = request.max_form_memory_size = MAX_BODY_BYTES
        body, event = request.get_data(), request.headers.get("X-GitHub-Event", "")
        given = request.headers.get("X-Hub-Signature-256", "")
        if not hmac.compare_digest(given.encode(errors="replace"), signature_of(body, secret).encode()):
            problem = "The signature is wrong: GitHub and SEENIT_WEBHOOK_SECRET need the same secret"
            abort(HTTPStatus.UNAUTHORIZED, problem)
        payload = _payload(body, event)
        guid = request.headers.get("X-GitHub-Delivery", "")
        guid = guid if _GUID.fullmatch(guid) else hashlib.sha256(body).hexdigest()
        if event not in events.HANDLERS:
            return {"status": "ignored"}, HTTPStatus.ACCEPTED
        try:
            service.database.commit(jobs.add_delivery, guid, event, payload)
        except DatabaseError as error:
            log.error("could not store the delivery", delivery=guid, error=type(error).__name__)
            abort(HTTPStatus.SERVICE_UNAVAILABLE, "The delivery could not be stored")
        log.info("delivery stored", delivery=guid, github_event=event)
        wake()
        return {"status": "queued"}, HTTPStatus.ACCEPTED

    return routes


def _payload(body: bytes, event: str) -> dict[str, object]:
    is_form = request.mimetype == "application/x-www-form-urlencoded" and "payload" in request.form
    try:
        payload = json.loads(request.form["payload"] if is_form else body)
        if not event or not isinstance(payload, dict):
            raise ValueError("expected a JSON object and an X-GitHub-Event header")
        if event in events.HANDLERS:
            parse_event(event, payload)
    except (ValueError, RecursionError) as error:
        abort(HTTPStatus.BAD_REQUEST, f"The body is not a GitHub event: {error}")
    return payload
