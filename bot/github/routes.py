"""Requests about one repository, wherever a rename or a new installation has put it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from bot.github.auth import Session
from bot.github.errors import Moved, NotFound
from bot.github.requester import Query, Request, Response

_FULL_NAME = re.compile(r"[\w-]+/(?!\.\.?$)[\w.-]+", re.ASCII)


@dataclass(frozen=True, slots=True)
class RepositoryInfo:
    id: int
    name: str
    installation_id: int | None
    private: bool


def parse_repository(data: Mapping[str, Any], installation_id: int | None) -> RepositoryInfo:
    return RepositoryInfo(data["id"], data["full_name"], installation_id, bool(data.get("private")))


class Routes:
    def __init__(self, session: Session, name: str, github_id: int | None, installation_id: int | None) -> None:
        self.session = session
        self.name = name
        self._github_id = github_id
        self._installation_id = installation_id

    def call(
        self, method: str, route: str, query: Query | None = None, body: Mapping[str, Any] | None = None
    ) -> Response:
        """`route` is what follows /repos/OWNER/NAME."""
        response = self.send(Request(method, self._path() + route, query, body))
        if response.is_redirect:
            # Either the repository or the issue has moved. Only the first may be followed, so ask which.
            old_name = self.name
            if self.locate().name != old_name:
                response = self.send(Request(method, self._path() + route, query, body))
        if response.is_redirect:
            raise Moved(f"{self.name}{route} has moved to another repository")
        return response

    def send(self, request: Request, *, follow: bool = False) -> Response:
        return self.session.send(request, self._installation(), follow=follow)

    def locate(self) -> RepositoryInfo:
        """Looks the repository up, and uses its present name from here on."""
        try:
            data = self.send(Request("GET", self._path()), follow=True).data
        except NotFound:
            if self._github_id is None:
                raise
            data = None
        if data is None or self._github_id not in (None, data["id"]):
            data = self.send(Request("GET", f"/repositories/{self._github_id}"), follow=True).data
        info = parse_repository(data, self._installation())
        self.name, self._github_id = info.name, info.id
        return info

    def _path(self) -> str:
        if not _FULL_NAME.fullmatch(self.name):
            raise NotFound(f"{self.name!r} is not a repository's name: write it as OWNER/NAME")
        return f"/repos/{self.name}"

    def _installation(self) -> int | None:
        if not self.session.credentials.is_app:
            return None
        if self._installation_id is None or not self._exists(self._installation_id):
            try:
                installation = self.session.send_as_app(Request("GET", f"{self._path()}/installation"))
            except NotFound:
                raise NotFound(f"The GitHub App is not installed on {self.name!r}") from None
            self._installation_id = installation.data["id"]
        return self._installation_id

    def _exists(self, installation_id: int) -> bool:
        """An App that is removed and installed again gets a new id. Free while the token is cached."""
        try:
            self.session.installation_token(installation_id)
        except NotFound:
            return False
        return True
