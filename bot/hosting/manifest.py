"""Creates the GitHub App by the manifest flow: the browser carries a description there and a code back."""

import hmac
import json
import os
import secrets
from collections.abc import Callable
from http import HTTPStatus
from pathlib import Path
from typing import Any
from urllib.parse import quote

from flask import Flask, render_template, request
from flask.typing import ResponseReturnValue

from bot.github.client import GitHub
from bot.github.errors import GitHubError
from bot.github.remote import SETTINGS_PATH
from bot.ingest.events import HANDLERS
from bot.settings.environment import CREDENTIALS_FILE, Settings
from bot.web.filters import style_sheet

# `single_file` lets the App read the settings file and none of the code.
PERMISSIONS = {"issues": "write", "metadata": "read", "single_file": "read"}
# GitHub sends these to every App, and refuses a subscription to them.
_ALWAYS_SENT = ("installation", "installation_repositories", "ping")
EVENTS = [name for name in HANDLERS if name not in _ALWAYS_SENT]


def manifest(name: str, public_url: str, redirect_url: str) -> dict[str, Any]:
    base = public_url.rstrip("/").removesuffix("/webhook")
    return {
        "name": name,
        "url": base,
        "description": "Answers new issues with their likely duplicates and known workarounds.",
        "hook_attributes": {"url": f"{base}/webhook"},
        "redirect_url": redirect_url,
        "public": False,
        "default_permissions": PERMISSIONS,
        "single_file_name": SETTINGS_PATH,
        "default_events": EVENTS,
    }


def setup_app(
    settings: Settings, name: str, public_url: str, organization: str | None, done: Callable[[str], None]
) -> tuple[Flask, str]:
    """An app for loopback, and the path to open. `done` gets the address at which to install the new App."""
    app, state = Flask("bot.web"), secrets.token_urlsafe(16)
    app.jinja_env.globals["style"] = style_sheet()
    owner = f"/organizations/{quote(organization, safe='')}" if organization else ""

    @app.get(f"/{state}")
    def start() -> ResponseReturnValue:
        action = f"{settings.github_site}{owner}/settings/apps/new?state={state}"
        description = json.dumps(manifest(name, public_url, f"{request.host_url}created"))
        return render_template("setup.html", action=action, manifest=description)

    @app.get("/created")
    def created() -> ResponseReturnValue:
        if not hmac.compare_digest(request.args.get("state", "").encode(), state.encode()):
            problem = "This is not the set-up that was started here."
            return render_template("setup.html", problem=problem), HTTPStatus.FORBIDDEN
        try:
            registration = GitHub(settings.credentials).convert_manifest(request.args.get("code", ""))
        except GitHubError as error:
            return render_template("setup.html", problem=f"{error}. Reload to try again."), HTTPStatus.BAD_GATEWAY
        saved, install = save_credentials(settings, registration), f"{registration['html_url']}/installations/new"
        response = app.make_response(render_template("setup.html", saved=saved, install=install))
        response.call_on_close(lambda: done(install))
        return response

    return app, f"/{state}"


def save_credentials(settings: Settings, registration: dict[str, Any]) -> Path:
    values = {
        "SEENIT_APP_ID": str(registration["id"]),
        "SEENIT_APP_PRIVATE_KEY": registration["pem"],
        "SEENIT_WEBHOOK_SECRET": registration["webhook_secret"],
        "SEENIT_GITHUB_API_URL": settings.github_api_url,
    }
    settings.home.mkdir(mode=0o700, parents=True, exist_ok=True)
    path = settings.home / CREDENTIALS_FILE
    with open(path, "x", encoding="utf-8", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.writelines(f"{name}={json.dumps(value)}\n" for name, value in values.items())
    return path
