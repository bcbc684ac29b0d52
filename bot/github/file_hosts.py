"""Which addresses are attached files and gists, and where a download may be redirected. All follows from the API's."""

import re
from typing import NamedTuple
from urllib.parse import unquote

_PART = r"(?!(?:\.|%2[eE]){1,2}(?:/|$))[^/]+"
_ADDRESS = re.compile(r"(?P<origin>https?://[\w.:\[\]-]+)(?P<path>/[!->@-\[\]-~]*)(?:\?[!-~]*)?", re.ASCII | re.I)
_ATTACHMENT = re.compile(rf"/(?:user-attachments|{_PART}/{_PART})/files/\d+/(?P<name>{_PART})")
_LOG_OR_ARCHIVE = re.compile(r"(?i).*\.(?:log|txt|jsonl?|gz|tgz|zip)")
_GIST = re.compile(
    r"(?P<page>(?:/gist|/raw)?(?:/[\w-]+)?/(?P<id>[\da-f]{20,32}))"
    rf"(?:/[\da-f]{{40}}|(?P<raw>/raw(?:/[\da-f]{{40}})?(?:/(?P<name>{_PART}))?))?/?"
)
# Anyone can name a bucket like this, so only a redirect from GitHub may lead to one.
_STORAGE = re.compile(
    r"https://(?:objects\.githubusercontent\.com"
    r"|github-production-(?:repository-file|user-asset)-[\da-z]+\.s3\.amazonaws\.com)"
)


class FileLink(NamedTuple):
    url: str
    name: str
    listing: str | None = None  # for a gist's page, where the API lists its files. `url` then gives only the first


class FileHosts:
    def __init__(self, api_url: str) -> None:
        self._api = api_url.rstrip("/")
        scheme, _, host = self._api.lower().split("/")[:3]
        self._is_github_com = host == "api.github.com"
        site = host.removeprefix("api.")
        self._site = f"{scheme}//{site}"
        if self._is_github_com:
            self._gists = {"https://gist.github.com", "https://gist.githubusercontent.com"}
            self._others = set[str]()
        else:
            has_subdomains = re.search(r"\.[a-z][\w-]*(?::\d+)?$", site)  # as an IP address has not
            self._gists = {self._site, *([f"{scheme}//gist.{site}"] if has_subdomains else [])}
            self._others = {f"{scheme}//media.{site}"} if has_subdomains else set()

    def link(self, url: str) -> FileLink | None:
        """None unless a download may start there."""
        url = re.sub(r"[^\x00-\x7f]+", lambda wide: f"%{wide[0].encode(errors='replace').hex('%')}", url)
        if not (address := _ADDRESS.fullmatch(url)):
            return None
        origin, path = address["origin"].lower(), address["path"]
        if origin == self._site and (file := _ATTACHMENT.fullmatch(path)):
            return FileLink(origin + path, unquote(file["name"])) if _LOG_OR_ARCHIVE.fullmatch(file["name"]) else None
        if origin not in self._gists or not (gist := _GIST.fullmatch(path)) or "/commit/" in path:
            return None
        if gist["raw"]:
            return FileLink(origin + path, unquote(gist["name"] or "gist"))
        return FileLink(f"{origin}{gist['page']}/raw", "gist", f"{self._api}/gists/{gist['id']}")

    def may_redirect_to(self, url: str) -> bool:
        if not (address := _ADDRESS.fullmatch(url)):
            return False
        origin = address["origin"].lower()
        if self._is_github_com:
            return bool(_STORAGE.fullmatch(origin) or self.link(url))
        return origin in self._gists | self._others
