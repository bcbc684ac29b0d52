"""Creates the GitHub App by the manifest flow: the browser carries a description there and a code back."""

import hmac
import ipaddress
import json
import os
import secrets
import threading
from collections.abc import Callable
from http import HTTPStatus
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote, urlsplit

from flask import Flask, render_template, request
from flask.typing import ResponseReturnValue

from bot.errors import UserError
from bot.github.client import GitHub
from bot.github.errors import GitHubError, NotFound, Rejected
from bot.github.remote import SETTINGS_PATH
from bot.ingest.events import HANDLERS
from bot.settings.environment import CREDENTIALS_FILE, Settings
from bot.web.filters import style_sheet


class Permission(NamedTuple):
    title: str
    access: str
    purpose: str


# `single_file` would do for the settings, but a manifest has no key to name the file.
PERMISSIONS = {
    "issues": Permission("Issues", "write", "Comments, reactions, labels, and closing on a maintainer's command"),
    "metadata": Permission("Metadata", "read", "The roles of those who give commands"),
    "contents": Permission("Contents", "read", f"{SETTINGS_PATH}, and which release first holds a fix"),
    "pull_requests": Permission("Pull requests", "read", "Which pull request fixed an issue"),
    "discussions": Permission("Discussions", "read", "Suggesting answered discussions"),
}
# GitHub sends these to every App, and refuses a subscription to them.
_ALWAYS_SENT = ("installation", "installation_repositories", "ping")
EVENTS = [name for name in HANDLERS if name not in _ALWAYS_SENT]
_LOCAL_NAMES = (".localhost", ".local", ".internal", ".lan", ".home.arpa")


def manifest(name: str, public_url: str, redirect_url: str) -> dict[str, Any]:
    base = public_url.rstrip("/").removesuffix("/webhook")
    return {
        "name": name,
        "url": base,
        "description": "Answers new issues with their likely duplicates and known workarounds.",
        "hook_attributes": {"url": f"{base}/webhook"},
        "redirect_url": redirect_url,
        "public": False,
        "default_permissions": {key: permission.access for key, permission in PERMISSIONS.items()},
        "default_events": EVENTS,
    }


def check_address(url: str, settings: Settings) -> str | None:
    """Refuses an address that GitHub cannot send to, and returns a warning about one that it may not reach."""
    try:
        parts = urlsplit(url)
        host, _ = parts.hostname, parts.port  # reading the port checks it
    except ValueError:
        host = None
    if not host or not url.startswith(("https://", "http://")):
        raise UserError(f"{url} is not an address: write it like https://seenit.example.com")
    if not _is_local(host):
        return None
    if settings.github_site == "https://github.com":
        raise UserError(f"GitHub cannot reach {host}: give the service's public address, or that of a tunnel to it")
    return f"{host} is not a public address. No webhook arrives unless {settings.github_site} can reach it."


def _is_local(host: str) -> bool:
    try:
        return not ipaddress.ip_address(host).is_global
    except ValueError:
        name = host.removesuffix(".")
        return "." not in name or name.endswith(_LOCAL_NAMES)


def setup_app(
    settings: Settings, name: str, public_url: str, organization: str | None, done: Callable[[str], None]
) -> tuple[Flask, str]:
    """An app for loopback, and the path to open. `done` gets the address at which to install the new App."""
    app, state = Flask("bot.web"), secrets.token_urlsafe(16)
    owner = f"/organizations/{quote(organization, safe='')}" if organization else ""
    apps_page, handover = f"{settings.github_site}{owner}/settings/apps", _Handover(settings)
    app.jinja_env.globals.update(style=style_sheet(), permissions=PERMISSIONS.values(), apps_page=apps_page)

    @app.get(f"/{state}")
    def start() -> ResponseReturnValue:
        if handover.saved:
            return success()
        description = json.dumps(manifest(name, public_url, f"{request.host_url}created"))
        return render_template("setup.html", action=f"{apps_page}/new?state={state}", manifest=description)

    @app.get("/created")
    def created() -> ResponseReturnValue:
        if not hmac.compare_digest(request.args.get("state", "").encode(), state.encode()):
            problem = "This is not the set-up that was started here. Open the address that seenit setup printed."
            return render_template("setup.html", problem=problem), HTTPStatus.FORBIDDEN
        try:
            handover.complete(request.args.get("code", ""))
        except (NotFound, Rejected):
            problem = "GitHub's code has expired or was used already. It works once, within an hour."
            return render_template("setup.html", problem=problem, start_again=f"/{state}"), HTTPStatus.BAD_GATEWAY
        except GitHubError as error:
            return render_template("setup.html", problem=f"{error}. Reload to try again."), HTTPStatus.BAD_GATEWAY
        except OSError as error:
            problem = f"Cannot write {settings.home / CREDENTIALS_FILE}: {error.strerror}. Mend that, and reload."
            return render_template("setup.html", problem=problem), HTTPStatus.INTERNAL_SERVER_ERROR
        return success()

    def success() -> ResponseReturnValue:
        install = f"{handover.registration['html_url']}/installations/new"
        response = app.make_response(render_template("setup.html", saved=handover.saved, install=install))
        response.call_on_close(lambda: done(install))
        return response

    return app, f"/{state}"


class _Handover:
    """GitHub gives the keys once, so a reload carries on from the step that was reached."""

    def __init__(self, settings: Settings) -> None:
        self._settings, self._lock = settings, threading.Lock()
        self.registration: dict[str, Any] = {}
        self.saved: Path | None = None

    def complete(self, code: str) -> None:
        with self._lock:
            self.registration = self.registration or GitHub(self._settings.credentials).convert_manifest(code)
            self.saved = self.saved or save_credentials(self._settings, self.registration)


def save_credentials(settings: Settings, registration: dict[str, Any]) -> Path:
    values = {
        "SEENIT_APP_ID": str(registration["id"]),
        "SEENIT_APP_PRIVATE_KEY": registration["pem"],
        "SEENIT_WEBHOOK_SECRET": registration["webhook_secret"] or "",
        "SEENIT_GITHUB_API_URL": settings.github_api_url,
    }
    settings.home.mkdir(mode=0o700, parents=True, exist_ok=True)
    path = settings.home / CREDENTIALS_FILE
    descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
    try:
        with os.fdopen(descriptor, "w", encoding="utf-8") as file:
            file.writelines(f"{name}={json.dumps(value)}\n" for name, value in values.items())
    except OSError:
        path.unlink()  # half a file would stand in the way of the next try
        raise
    return path
