"""Who seenit is on GitHub: nobody, a token's owner, or an App and its installations."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from functools import cached_property

import jwt
from github.Auth import AppAuth

from bot.github.errors import BadCredentials, Forbidden
from bot.github.requester import Request, Response, Transport
from training_data.records import Post

RENEW_BEFORE_EXPIRY = timedelta(minutes=2)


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


class Session:
    """Sends requests with the right token."""

    def __init__(self, credentials: Credentials) -> None:
        self.credentials = credentials
        self.transport = Transport(credentials.api_url)
        self.requests_left: int | None = None
        self._installation_tokens: dict[int, tuple[str, datetime]] = {}

    def send(self, request: Request, installation_id: int | None = None, *, follow: bool = False) -> Response:
        """Acts as the installation if one is given, else with the configured token."""
        send = self.transport.follow if follow else self.transport.send
        if installation_id is None:
            response = send(request, self._plain_token())
        else:
            response = self._as_installation(installation_id, lambda token: send(request, token))
        remaining = response.headers.get("x-ratelimit-remaining", "")
        if remaining.isdecimal() and response.headers.get("x-ratelimit-resource", "core") == "core":
            self.requests_left = int(remaining)
        return response

    def send_as_app(self, request: Request) -> Response:
        return self.transport.follow(request, self._app_token())

    def installation_token(self, installation_id: int) -> str:
        cached = self._installation_tokens.get(installation_id)
        if cached and datetime.now(UTC) < cached[1] - RENEW_BEFORE_EXPIRY:
            return cached[0]
        grant = self.send_as_app(Request("POST", f"/app/installations/{installation_id}/access_tokens")).data
        self._installation_tokens[installation_id] = (grant["token"], datetime.fromisoformat(grant["expires_at"]))
        return str(grant["token"])

    def is_author_of(self, post: Post) -> bool:
        if self.credentials.is_anonymous:
            return False
        return post.author_is_app if self.login is None else post.author.casefold() == self.login.casefold()

    @cached_property
    def login(self) -> str | None:
        """None for a token that may not ask, such as that of GitHub Actions. Those all write as a bot."""
        if self.credentials.is_app:
            return f"{self.send_as_app(Request('GET', '/app')).data['slug']}[bot]"
        try:
            return str(self.send(Request("GET", "/user"), follow=True).data["login"])
        except Forbidden:
            return None

    def _as_installation(self, installation_id: int, send: Callable[[str], Response]) -> Response:
        token = self.installation_token(installation_id)
        try:
            return send(token)
        except BadCredentials:
            # Revoked, or expired early. GitHub did nothing with the request, so even a write is safe to resend.
            self._installation_tokens.pop(installation_id, None)
            return send(self.installation_token(installation_id))

    def _plain_token(self) -> str | None:
        token = (self.credentials.token or "").strip()
        if not (token.isascii() and token.isprintable()):
            raise BadCredentials("The GitHub token holds characters that no token has: copy it again")
        return token or None

    def _app_token(self) -> str:
        app_id, private_key = self.credentials.app_id, self.credentials.private_key
        if not (app_id and private_key):
            raise BadCredentials("This needs a GitHub App's id and private key")
        try:
            # One-line settings often spell a key's line breaks as \n.
            return AppAuth(app_id.strip(), private_key.replace("\\n", "\n")).create_jwt()
        except (jwt.PyJWTError, ValueError, TypeError):
            raise BadCredentials("The App's private key is not the RSA key of a .pem file from GitHub") from None
