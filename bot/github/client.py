"""The way in: one set of credentials, any number of repositories."""

import logging
from collections.abc import Callable, Iterator
from typing import Any
from urllib.parse import quote

import github

from bot.github.auth import Credentials, Identity
from bot.github.errors import GitHubError
from bot.github.paging import Listing, Query, linked_pages, read_page
from bot.github.remote import Remote, RepositoryInfo
from bot.github.requester import StrictRequester


class GitHub:
    """Safe to share between threads. Keep one for the life of the process: it caches installation tokens."""

    def __init__(self, credentials: Credentials) -> None:
        github.set_log_level(logging.WARNING)  # below that, PyGithub logs whole answers, with their tokens and keys
        self._identity = Identity(credentials)

    @property
    def requests_left(self) -> int | None:
        """What the latest successful REST answer said was left of this hour's requests."""
        return self._identity.requests_left

    @property
    def is_app(self) -> bool:
        return self._identity.credentials.is_app

    def repository(
        self,
        name: str,
        github_id: int | None = None,
        installation_id: int | None = None,
        before_write: Callable[[], None] = lambda: None,
    ) -> Remote:
        """Sends no request. `before_write` runs before each write, and may raise to prevent it."""
        return Remote(self._identity, name, github_id, installation_id, before_write)

    def installed_repositories(self, installation_id: int | None = None) -> Iterator[RepositoryInfo]:
        """Every repository that the App may act on, or those of one installation. A token has none."""
        if not self.is_app:
            return
        if installation_id:
            yield from self._repositories_of(installation_id)
            return
        for page in linked_pages(lambda query: read_page(self._identity.as_app(), "/app/installations", query)):
            for installation in page.data:
                if not installation.get("suspended_at"):
                    yield from self._repositories_of(installation["id"])

    def login(self) -> str | None:
        """Whom seenit writes as. None for a token that may not ask."""
        return self._identity.login

    def app(self) -> dict[str, Any]:
        """The App's registration: its slug, permissions and events."""
        return dict(self._identity.as_app().look_up("/app"))

    def webhook_config(self) -> dict[str, Any]:
        path = "/app/hook/config"  # PyGithub puts this in place of a missing `url`
        return {key: value for key, value in self._identity.as_app().look_up(path).items() if value != path}

    def last_delivery_status(self) -> int | None:
        """What the service answered to the App's latest webhook: 0 if it did not answer, None if none was sent."""
        deliveries = read_page(self._identity.as_app(), "/app/hook/deliveries", {"per_page": 1}).data
        return int(deliveries[0]["status_code"]) if deliveries else None

    def convert_manifest(self, code: str) -> dict[str, Any]:
        """Trades the code from the manifest flow for the new App's `id`, `pem` and `webhook_secret`."""
        secret, anonymous = quote(code, safe=""), StrictRequester(self._identity.connection, None)
        try:
            return dict(anonymous.requestJsonAndCheck("POST", f"/app-manifests/{secret}/conversions")[1])
        except GitHubError as error:
            # The message names the path, and an unused code is worth the App's keys.
            error.args = tuple(str(part).replace(f"/{secret}/", "/CODE/") for part in error.args)
            raise

    def _repositories_of(self, installation_id: int) -> Iterator[RepositoryInfo]:
        def fetch(query: Query) -> Listing:
            path = "/installation/repositories"
            return self._identity.send(lambda requester: read_page(requester, path, query), lambda: installation_id)

        for page in linked_pages(fetch):
            yield from (
                RepositoryInfo(each["id"], each["full_name"], installation_id) for each in page.data["repositories"]
            )
