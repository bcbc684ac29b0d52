"""Who seenit is on GitHub: nobody, a token's owner, or an App and its installations."""

import threading
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeVar

from github import Auth

from bot.github.errors import BadCredentials, Forbidden
from bot.github.requester import Connection, StrictRequester, translated_errors

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Credentials:
    """An App is used when it has both its id and key, else the token. With neither, only public reads work."""

    api_url: str = "https://api.github.com"
    token: str | None = field(default=None, repr=False)
    app_id: str | None = None
    private_key: str | None = field(default=None, repr=False)

    @property
    def is_app(self) -> bool:
        return bool(self.app_id and self.private_key)

    @property
    def is_anonymous(self) -> bool:
        return not (self.is_app or self.token)


class Identity:
    """Gives each call a requester with the right authentication."""

    def __init__(self, credentials: Credentials) -> None:
        self.credentials = credentials
        self.connection = Connection(credentials.api_url)
        self.requests_left: int | None = None
        self._installations: dict[int, Auth.AppInstallationAuth] = {}
        self._token_locks: defaultdict[int, threading.Lock] = defaultdict(threading.Lock)

    def send(self, call: Callable[[StrictRequester], T], installation: Callable[[], int | None] = lambda: None) -> T:
        """Makes one request: as the installation if there is one, else with the configured token."""
        installation_id = installation()
        requester = self.requester(installation_id)
        try:
            answer = call(requester)
        except BadCredentials:
            if installation_id is None:
                raise
            # Revoked, or the App was reinstalled. GitHub did nothing with the request, so a write is safe to resend.
            self._installations.pop(installation_id, None)
            requester = self.requester(installation())
            answer = call(requester)
        if rate := requester.current_rate_limits.rate:
            self.requests_left = rate.remaining
        return answer

    def requester(self, installation_id: int | None) -> StrictRequester:
        token = self._installation_token(installation_id) if installation_id else (self.credentials.token or "").strip()
        if not (token.isascii() and token.isprintable()):
            raise BadCredentials("The GitHub token holds characters that no token has: copy it again")
        return StrictRequester(self.connection, Auth.Token(token) if token else None)

    def as_app(self) -> StrictRequester:
        return StrictRequester(self.connection, self._app_auth)

    @cached_property
    def login(self) -> str | None:
        """None for a token that may not ask, such as that of GitHub Actions. Those all write as a bot."""
        if self.credentials.is_app:
            return f"{self.as_app().look_up('/app')['slug']}[bot]"
        try:
            return str(self.send(lambda requester: requester.look_up("/user"))["login"])
        except Forbidden:
            return None

    def _installation_token(self, installation_id: int) -> str:
        """PyGithub keeps and renews it, over a connection that only one thread may use at a time."""
        app, asked = self.as_app(), f"POST /app/installations/{installation_id}/access_tokens"
        with self._token_locks[installation_id], translated_errors(asked, app.hostname):
            if (auth := self._installations.get(installation_id)) is None:
                auth = self._app_auth.get_installation_auth(installation_id, requester=app)
                self._installations[installation_id] = auth
            if not (token := auth.token):
                self._installations.pop(installation_id, None)
                raise ValueError("no token in the answer")
            return token

    @cached_property
    def _app_auth(self) -> Auth.AppAuth:
        app_id, private_key = self.credentials.app_id, self.credentials.private_key
        if not (app_id and private_key):
            raise BadCredentials("This needs a GitHub App's id and private key")
        try:
            # One-line settings often spell a key's line breaks as \n.
            auth = Auth.AppAuth(app_id.strip(), private_key.replace("\\n", "\n"))
            auth.create_jwt()
        except Exception:  # each wrong kind of key fails in its own way
            raise BadCredentials("The App's private key is not the RSA key of a .pem file from GitHub") from None
        return auth
