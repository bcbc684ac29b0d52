"""Signing in to the pages, which hold private repositories' text."""

import hashlib
import hmac
from datetime import timedelta
from http import HTTPStatus

from flask import Blueprint, flash, redirect, render_template, request, session, url_for
from flask.typing import ResponseReturnValue

from bot.service import Service
from bot.settings.environment import reveal
from bot.store import sign_ins
from bot.web.way_back import own_page, page_of_request

_TOO_MANY = (
    f"Too many wrong passwords: the limit is {sign_ins.ATTEMPTS_PER_ADDRESS} from one address, and "
    f"{sign_ins.ATTEMPTS_IN_ALL} in all. Try again in {sign_ins.WINDOW.seconds // 60} minutes."
)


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
    session["back"], session["lost_a_form"] = page_of_request(), request.method == "POST"
    return redirect(url_for("access.sign_in"))


def refuse_form(service: Service) -> ResponseReturnValue:
    """For a form whose CSRF token is not this session's. Nearly always, the session has ended since it was loaded."""
    if request.endpoint == "access.sign_in" and service.settings.admin_password:
        problem = "This page had been open too long, or the browser keeps no cookies. Sign in again."
        return _sign_in_page(problem), HTTPStatus.BAD_REQUEST
    if instead := guard(service):
        if request.endpoint == "access.sign_out":
            session.clear()
        return instead
    words = "Nothing was changed, because that page is from before you last signed in. Reload it, and try again."
    shown = render_template("problem.html", title="That page is out of date", words=words, back=page_of_request())
    return shown, HTTPStatus.BAD_REQUEST


def access_routes(service: Service) -> Blueprint:
    routes = Blueprint("access", __name__)

    @routes.route("/login", methods=["GET", "POST"])
    def sign_in() -> ResponseReturnValue:
        password = reveal(service.settings.admin_password)
        if not password:
            return render_template("shut.html"), HTTPStatus.FORBIDDEN
        if request.method != "POST":
            return _sign_in_page()
        address = request.remote_addr or ""
        # The attempt is counted before the password is looked at, so guessing in parallel gains nothing.
        if not service.database.commit(sign_ins.count_attempt, address):
            return _sign_in_page(_TOO_MANY), HTTPStatus.TOO_MANY_REQUESTS
        if not hmac.compare_digest(request.form.get("password", "").encode(), password.encode()):
            return _sign_in_page("That is not the password."), HTTPStatus.UNAUTHORIZED
        service.database.commit(sign_ins.clear_attempts, address)
        back, lost_a_form = _back(), session.get("lost_a_form")
        _end_session(service)
        session.permanent = True
        session["token"] = service.database.commit(sign_ins.begin)
        if lost_a_form:
            flash("Your session had ended, so what you last sent was not carried out. Please do it again.")
        return redirect(back or url_for("pages.home"))

    @routes.post("/logout")
    def sign_out() -> ResponseReturnValue:
        _end_session(service)
        return redirect(url_for("access.sign_in"))

    return routes


def _sign_in_page(problem: str | None = None) -> str:
    return render_template("sign_in.html", problem=problem, back=_back(), hours=sign_ins.LIFETIME // timedelta(hours=1))


def _back() -> str | None:
    """The form's own comes first, since all tabs share the session's."""
    return own_page(request.form.get("back") or session.get("back"))


def _end_session(service: Service) -> None:
    if "token" in session:
        service.database.commit(sign_ins.end, session["token"])
    session.clear()
