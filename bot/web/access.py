"""Signing in to the pages, which hold private repositories' text."""

import hashlib
import hmac
from http import HTTPStatus

from flask import Blueprint, redirect, render_template, request, session, url_for
from flask.typing import ResponseReturnValue

from bot.service import Service
from bot.settings.environment import reveal
from bot.store import sign_ins


def signing_key(service: Service) -> bytes:
    """The same in every web process. A new password signs everyone out."""
    stored = service.database.commit(sign_ins.cookie_secret)
    return hmac.digest(stored.encode(), (reveal(service.settings.admin_password) or "").encode(), hashlib.sha256)


def guard(service: Service) -> ResponseReturnValue | None:
    """What to answer instead of a page, unless the visitor has signed in."""
    if not service.settings.admin_password:
        return render_template("shut.html"), HTTPStatus.FORBIDDEN
    if "token" in session and service.database.query(sign_ins.is_live, session["token"]):
        return None
    session.pop("token", None)
    return redirect(url_for("access.sign_in"))


def access_routes(service: Service) -> Blueprint:
    routes = Blueprint("access", __name__)

    @routes.route("/login", methods=["GET", "POST"])
    def sign_in() -> ResponseReturnValue:
        password = reveal(service.settings.admin_password)
        if not password:
            return render_template("shut.html"), HTTPStatus.FORBIDDEN
        if request.method != "POST":
            return render_template("sign_in.html")
        address = request.remote_addr or ""
        # The attempt is counted before the password is looked at, so guessing in parallel gains nothing.
        if not service.database.commit(sign_ins.count_attempt, address):
            problem = "Too many wrong passwords. Try again in 15 minutes."
            return render_template("sign_in.html", problem=problem), HTTPStatus.TOO_MANY_REQUESTS
        if not hmac.compare_digest(request.form.get("password", "").encode(), password.encode()):
            return render_template("sign_in.html", problem="That is not the password."), HTTPStatus.UNAUTHORIZED
        service.database.commit(sign_ins.clear_attempts, address)
        _end_session(service)
        session.permanent = True
        session["token"] = service.database.commit(sign_ins.begin)
        return redirect(url_for("pages.home"))

    @routes.post("/logout")
    def sign_out() -> ResponseReturnValue:
        _end_session(service)
        return redirect(url_for("access.sign_in"))

    return routes


def _end_session(service: Service) -> None:
    if "token" in session:
        service.database.commit(sign_ins.end, session["token"])
    session.clear()
