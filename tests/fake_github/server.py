"""Serves the fake, checks who is asking, records every request and misbehaves on demand."""

import logging
import re
import secrets
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

import jwt
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa
from flask import Flask, Response, abort, g, jsonify, request
from werkzeug.exceptions import HTTPException
from werkzeug.serving import make_server

from tests.fake_github import files
from tests.fake_github.routes import api
from tests.fake_github.state import Repository

TOKEN, ACTIONS_TOKEN, APP_ID = "ghp_fictionalfictionalfictional0000", "ghs_fictionalactionstoken0000000", "42"
# From GitHub's page "Registering a GitHub App from a manifest". Its API description has no schema for them.
MANIFEST_KEYS = {
    *("name", "url", "description", "public", "hook_attributes", "default_events", "default_permissions"),
    *("redirect_url", "callback_urls", "setup_url", "setup_on_update", "request_oauth_on_install"),
}
_LOGINS = {TOKEN: "seenit-account", ACTIONS_TOKEN: "github-actions[bot]"}


class Exchange(NamedTuple):
    method: str
    path: str
    query: dict
    body: object
    status: int
    answer: object
    at: float


@dataclass
class Fault:
    pattern: str
    status: int | None
    times: int
    after: bool  # the request takes effect first
    headers: dict = field(default_factory=dict)
    message: str = "Something went wrong"
    body: str | None = None  # sent in place of the message, as a web page unless the headers say otherwise
    then: Callable[[], object] = lambda: None
    when: Callable[[dict], object] = lambda query: True


@cache
def _key():
    return rsa.generate_private_key(65537, 2048)


class FakeGitHub:
    token, actions_token, app_id = TOKEN, ACTIONS_TOKEN, APP_ID

    def __init__(self, port=0):
        self.repositories, self.log, self._faults, self.installation_tokens = [], [], [], {}
        self.page_cap, self.requests_left = 1000, 1_000_000
        self.points_left = 5000  # of the GraphQL allowance
        self.token_life_days = 1 / 24
        self.webhook_url = "https://seenit.example.com/webhook"
        self.delivery_statuses, self.manifest_codes = [], {"good-code"}
        self.app = {
            "id": int(APP_ID),
            "slug": "seenit-app",
            "html_url": "https://github.com/apps/seenit-app",
            "permissions": {"issues": "write", "metadata": "read", "single_file": "read"},
            "events": ["issues", "issue_comment", "repository"],
        }
        self._lock = threading.Lock()
        self._server = make_server("127.0.0.1", port, self._flask(), threaded=True)
        self.url = f"http://127.0.0.1:{self._server.port}"
        self.files = files.Files(self.url)
        logging.getLogger("werkzeug").setLevel(logging.ERROR)

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()

    @property
    def private_key(self):
        form = (
            serialization.Encoding.PEM,
            serialization.PrivateFormat.TraditionalOpenSSL,
            serialization.NoEncryption(),
        )
        return _key().private_bytes(*form).decode()

    @property
    def writes(self):
        return [each for each in self.log if each.method != "GET" and each.path.startswith("/repos/")]

    def add(self, name="example/teapot", **options):
        self.repositories.append(Repository(name, **options))
        return self.repositories[-1]

    def fail(self, pattern, status=502, *, times=1, after=False, **details):
        """`pattern` is searched for in "METHOD /path". With no status, only `then` happens."""
        self._faults.append(Fault(pattern, status, times, after, **details))

    def recover(self):
        self._faults.clear()

    def register(self, manifest):
        """What confirming a manifest in the browser does. Returns the code that GitHub redirects with."""
        assert "url" in manifest
        assert manifest.keys() <= MANIFEST_KEYS, "GitHub refuses any other key"
        assert "single_file" not in manifest["default_permissions"], "it needs a path, which a manifest cannot give"
        self.app |= {"permissions": manifest["default_permissions"], "events": manifest["default_events"]}
        self.webhook_url = manifest["hook_attributes"]["url"]
        self.manifest_codes.add(code := secrets.token_hex(20))
        return code

    def new_installation_token(self, installation_id):
        token = f"ghs_{secrets.token_hex(20)}"
        self.installation_tokens[token] = installation_id
        return token

    def _flask(self):
        app = Flask(__name__)
        app.config["FAKE"] = self
        app.before_request(self._identify)
        app.before_request(lambda: self._misbehave(after=False))
        app.register_blueprint(api)
        app.register_blueprint(files.routes)
        app.after_request(self._finish)
        app.register_error_handler(HTTPException, lambda error: ({"message": error.description}, error.code))
        return app

    def _identify(self):
        token = re.sub(r"^(Bearer|token) ", "", request.headers.get("Authorization", ""))
        g.installation_id = self.installation_tokens.get(token)
        g.login = "seenit-app[bot]" if g.installation_id else _LOGINS.get(token)
        if re.match(r"/app(/|$)|/repos(itories)?/.*/installation$", request.path):
            try:
                jwt.decode(token, _key().public_key(), ["RS256"], issuer=APP_ID)
            except jwt.PyJWTError:
                abort(401, "A JSON web token could not be decoded")
        elif not g.login and not request.path.startswith("/app-manifests") and (token or request.method != "GET"):
            abort(401, "Bad credentials")
        self.requests_left -= request.path != "/graphql"
        if self.requests_left < 0:
            return {"message": "API rate limit exceeded"}, 403, {"x-ratelimit-reset": str(int(time.time()) + 3600)}
        return None

    def _misbehave(self, after):
        with self._lock:
            asked = f"{request.method} {request.path}"
            ready = (f for f in self._faults if f.times and f.after == after and re.search(f.pattern, asked))
            fault = next((f for f in ready if f.when(request.args)), None)
            if fault is None:
                return None
            fault.times -= 1
        fault.then()
        if fault.status is None:
            return None
        response = jsonify(message=fault.message) if fault.body is None else Response(fault.body)
        response.status_code = fault.status
        response.headers.update(fault.headers)
        return response

    def _finish(self, response):
        response = self._misbehave(after=True) or response
        response.headers.setdefault("x-ratelimit-remaining", str(max(self.requests_left, 0)))
        response.headers["x-ratelimit-resource"] = "graphql" if request.path == "/graphql" else "core"
        asked = (request.method, request.path, request.args.to_dict(), request.get_json(silent=True))
        answer = response.get_json(silent=True) if len(self.log) < 500 else None  # a long run would fill the memory
        self.log.append(Exchange(*asked, response.status_code, answer, time.time()))
        return response
