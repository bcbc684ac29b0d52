"""The Errors page."""

from flask import render_template, request
from flask.typing import ResponseReturnValue

from bot.clock import now
from bot.service import Service
from bot.store.tables import Repository
from models.problems.recurring import Selection

ERRORS_SHOWN = 40


def errors(service: Service, repository: Repository) -> ResponseReturnValue:
    search = request.args.get("q", "").strip()[:200]
    selection = Selection(search=search, only_open=request.args.get("show") == "open")
    found = service.knowledge(repository).recurring_errors(selection, ERRORS_SHOWN)
    until = max((error.last_seen for error in found), default=now())
    return render_template(
        "errors.html", repository=repository, errors=found, selection=selection, until=until, limit=ERRORS_SHOWN
    )
