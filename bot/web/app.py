"""Puts the Flask app together."""

from collections.abc import Callable
from http import HTTPStatus

from flask import Flask, Response, render_template, request
from flask.sessions import SecureCookieSessionInterface
from flask.typing import ResponseReturnValue
from flask_wtf import CSRFProtect
from flask_wtf.csrf import CSRFError
from werkzeug.exceptions import HTTPException

from bot.errors import UserError
from bot.service import Service
from bot.settings.environment import reveal
from bot.store import sign_ins
from bot.web.access import access_routes, refuse_form, signing_key
from bot.web.banner import add_banner
from bot.web.filters import add_filters
from bot.web.health import health_routes
from bot.web.pages.routes import page_routes
from bot.web.way_back import page_of_request
from bot.web.webhook import webhook_routes

MAX_FORM_BYTES = 2_000_000

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; style-src 'self'; img-src 'self'; script-src 'self'; connect-src 'self'; "
        "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


class _Cookies(SecureCookieSessionInterface):
    def get_cookie_secure(self, app: Flask) -> bool:
        """A forged header can only make the forger's own cookie stricter."""
        return request.is_secure or request.headers.get("X-Forwarded-Proto") == "https"


def create_app(service: Service, wake: Callable[[], None] = lambda: None) -> Flask:
    secret = reveal(service.settings.webhook_secret)
    if not secret:
        raise UserError(
            "Set SEENIT_WEBHOOK_SECRET to the webhook's secret, or run `seenit setup` to create a GitHub App"
        )
    app = Flask(__name__)
    app.session_interface = _Cookies()
    app.config.update(
        SECRET_KEY=signing_key(service),
        SESSION_COOKIE_NAME="seenit",
        SESSION_COOKIE_SAMESITE="Lax",
        PERMANENT_SESSION_LIFETIME=sign_ins.LIFETIME,
        SESSION_REFRESH_EACH_REQUEST=False,
        WTF_CSRF_TIME_LIMIT=None,
        MAX_CONTENT_LENGTH=MAX_FORM_BYTES,
        MAX_FORM_MEMORY_SIZE=MAX_FORM_BYTES,
    )
    add_filters(app.jinja_env)
    add_banner(app, service)
    webhook = webhook_routes(service, secret, wake)
    CSRFProtect(app).exempt(webhook)
    for routes in (webhook, health_routes(service), access_routes(service), page_routes(service)):
        app.register_blueprint(routes)
    app.after_request(_with_headers)
    app.register_error_handler(HTTPException, _explain)
    app.register_error_handler(CSRFError, lambda _: refuse_form(service))
    return app


def _with_headers(response: Response) -> Response:
    response.headers.update(_HEADERS)
    return response


def _explain(error: HTTPException) -> ResponseReturnValue:
    status = error.code or HTTPStatus.INTERNAL_SERVER_ERROR
    if request.blueprint in ("webhook", "health"):
        return {"error": error.description}, status
    title, words = error.name, error.description
    if status == HTTPStatus.REQUEST_ENTITY_TOO_LARGE:
        title = "That is too much to send"
        words = f"A form can hold {MAX_FORM_BYTES // 10**6} MB. Of a long log, send the part around the error."
    back = page_of_request() if request.method == "POST" else None
    return render_template("problem.html", title=title, words=words, back=back), status
