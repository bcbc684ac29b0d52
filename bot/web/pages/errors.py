"""The Errors page."""

from http import HTTPStatus

from flask import abort, render_template, request
from flask.typing import ResponseReturnValue

from bot.clock import now
from bot.service import Service
from bot.store import issues
from bot.store.tables import Repository
from models.problems.recurring import YEAR, Selection

ERRORS_A_PAGE = 20
LONGEST_SEARCH = 200
LAST_PAGE = 100_000


def errors(service: Service, repository: Repository) -> ResponseReturnValue:
    typed, page = request.args.get("q", "").strip(), request.args.get("page", 1, type=int)
    if not 1 <= page <= LAST_PAGE:
        abort(HTTPStatus.NOT_FOUND, f"Pages are numbered from 1 to {LAST_PAGE:,}.")
    selection = Selection(
        search=typed[:LONGEST_SEARCH], only_open=request.args.get("show") == "open", skip=(page - 1) * ERRORS_A_PAGE
    )
    found = service.knowledge(repository).recurring_errors(selection, ERRORS_A_PAGE + 1)
    # The axis is the tracker's own, so that bars can be compared across cards, pages and searches.
    until = now()
    since = min(service.database.query(issues.first_filed, repository.id) or until, until - YEAR)
    return render_template(
        "errors.html",
        repository=repository,
        errors=found[:ERRORS_A_PAGE],
        selection=selection,
        search_was_cut=len(typed) > LONGEST_SEARCH,
        page=page,
        has_more=len(found) > ERRORS_A_PAGE,
        since=since,
        until=until,
    )
