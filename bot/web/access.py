"""Signing in to the pages, which hold private repositories' text."""

import hashlib
import hmac
import secrets
from datetime import timedelta
from http import HTTPStatus

from flask import Blueprint, redirect, render_template, request, session, url_for
from flask.typing import ResponseReturnValue
from sqlalchemy import delete, select

from bot.service import Service
from bot.settings.environment import reveal
from bot.store.database import upsert
from bot.store.tables import Secret, SignInAttempt, now

WINDOW = timedelta(minutes=15)
ATTEMPTS_PER_ADDRESS = 5
ATTEMPTS_IN_ALL = 50


def signing_key(service: Service) -> bytes:
    """The same in every web process. A new password signs everyone out."""
    with service.database.write() as store:
        store.execute(upsert(store, Secret).values(name="pages", value=secrets.token_hex(32)).on_conflict_do_nothing())
        stored = store.get_one(Secret, "pages").value
    return hmac.digest(stored.encode(), (reveal(service.settings.admin_password) or "").encode(), hashlib.sha256)


def guard(service: Service) -> ResponseReturnValue | None:
    """What to answer instead of a page, unless the visitor has signed in."""
    if not service.settings.admin_password:
        return render_template("shut.html"), HTTPStatus.FORBIDDEN
    return None if session.get("signed_in") else redirect(url_for("access.sign_in"))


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
        if not _may_try(service, address):
            problem = "Too many wrong passwords. Try again in 15 minutes."
            return render_template("sign_in.html", problem=problem), HTTPStatus.TOO_MANY_REQUESTS
        if not hmac.compare_digest(request.form.get("password", "").encode(), password.encode()):
            return render_template("sign_in.html", problem="That is not the password."), HTTPStatus.UNAUTHORIZED
        with service.database.write() as store:
            store.execute(delete(SignInAttempt).filter_by(address=address))
        session.clear()
        session.permanent = session["signed_in"] = True
        return redirect(url_for("pages.home"))

    @routes.post("/logout")
    def sign_out() -> ResponseReturnValue:
        session.clear()
        return redirect(url_for("access.sign_in"))

    return routes


def _may_try(service: Service, address: str) -> bool:
    """The attempt is counted before the password is looked at, so guessing in parallel gains nothing."""
    with service.database.write() as store:
        store.get_one(Secret, "pages", with_for_update=True)
        store.execute(delete(SignInAttempt).where(SignInAttempt.at < now() - WINDOW))
        recent = store.scalars(select(SignInAttempt.address)).all()
        if recent.count(address) >= ATTEMPTS_PER_ADDRESS or len(recent) >= ATTEMPTS_IN_ALL:
            return False
        store.add(SignInAttempt(address=address))
        return True
