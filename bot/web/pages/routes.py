"""The address of each page. A view is handed the service and the repository, and its name is its endpoint."""

from collections.abc import Callable
from http import HTTPStatus

from flask import Blueprint, abort, redirect, render_template, url_for
from flask.typing import ResponseReturnValue

from bot.service import Service
from bot.store import issues, repositories
from bot.web.access import guard
from bot.web.pages import backlog, errors, look_up, status
from bot.web.pages import issues as issues_page

View = Callable[..., ResponseReturnValue]

_ID = "<int(max=2147483647):"
_ROUTES: list[tuple[str, str, View]] = [
    ("GET", "/", issues_page.recent),
    ("GET", f"/issues/{_ID}number>", issues_page.one_issue),
    ("POST", f"/issues/{_ID}number>/matches/{_ID}match>", issues_page.judge),
    ("GET", "/backlog", backlog.backlog),
    ("GET", f"/backlog/{_ID}number>/{_ID}lead>", backlog.backlog_pair),
    ("POST", f"/backlog/{_ID}number>/{_ID}lead>", backlog.settle),
    ("GET", "/errors", errors.errors),
    ("GET POST", "/check", look_up.check),
    ("GET", "/status", status.status),
    ("POST", f"/jobs/{_ID}job_id>", status.retry),
]


def page_routes(service: Service) -> Blueprint:
    routes = Blueprint("pages", __name__)
    routes.before_request(lambda: guard(service))
    routes.add_url_rule("/", "home", lambda: _home(service))
    for methods, path, view in _ROUTES:
        shown = _in_repository(service, view)
        routes.add_url_rule(f"/r/{_ID}repository_id>{path}", view.__name__, shown, methods=methods.split())
    return routes


def _in_repository(service: Service, view: View) -> View:
    def shown(repository_id: int, **named: int) -> ResponseReturnValue:
        repository = service.repository(repository_id) or abort(HTTPStatus.NOT_FOUND, "No such repository is stored.")
        return view(service, repository, **named)

    return shown


def _home(service: Service) -> ResponseReturnValue:
    with service.database.read() as session:
        stored = [(each, issues.count(session, each.id)) for each in repositories.everyone(session)]
    if len(stored) == 1:
        return redirect(url_for(".recent", repository_id=stored[0][0].id))
    return render_template("home.html", stored=stored)
