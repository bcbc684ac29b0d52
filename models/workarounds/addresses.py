"""Finds the addresses in a text, and names each by whoever controls what it serves."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from ipaddress import ip_address
from urllib.parse import unquote

# These hide what they serve.
LOCKERS_AND_SHORTENERS = (
    r"mediafire\.com|mega\.(?:nz|io)|dropbox(?:usercontent)?\.com|drive\.google\.com|1drv\.ms|box\.com"
    r"|gofile\.io|wetransfer\.com|we\.tl|sendspace\.com|pixeldrain\.com|catbox\.moe|transfer\.sh|cdn\.discordapp\.com"
    r"|bit\.ly|tinyurl\.com|t\.co|is\.gd|cutt\.ly|rb\.gy|goo\.gl|shorturl\.at"
)
# Places where anyone can publish, each with the part of the address that tells publishers apart.
_SHARED_PLACES = [
    r"github\.com/user-attachments/.*",
    r"(?:api\.github\.com/repos|hub\.docker\.com/r|cdn\.jsdelivr\.net/\w+|huggingface\.co/\w+s)(?:/[^/?#]+){1,2}",
    r"(?:(?:gist\.|codeload\.)?github\.com|(?:raw|gist)\.githubusercontent\.com|gitlab\.com|bitbucket\.org|gitee\.com"
    r"|codeberg\.org|git\.sr\.ht|(?:\w+\.)?(?:docker|ghcr|quay|gcr)\.io|public\.ecr\.aws|huggingface\.co"
    r"|sourceforge\.net|(?:ppa\.)?launchpad\.net|[\w-]+\.github\.io)(?:/[^/?#@:]+){1,2}",
    rf"(?:[\w-]+\.)*(?:{LOCKERS_AND_SHORTENERS}|(?:npmjs|pypi|pythonhosted|crates|rubygems|nuget|anaconda|unpkg)\.\w+"
    r"|[\w-]{0,20}(?:paste|hastebin|termbin|rentry)[\w.-]{0,40}|0x0\.st"
    r"|githubusercontent\.com|amazonaws\.com|googleapis\.com"
    r"|(?:docs|sites)\.google\.com|archive\.org|aur\.archlinux\.org|visualstudio\.com|jsdelivr\.net|deno\.land|esm\.sh"
    r"|pkg\.dev|t\.me|discord\.(?:gg|com)|youtu\.be|youtube\.com|reddit\.com|medium\.com|git\.io)/.*",
]
_PUBLISHER = re.compile("|".join(_SHARED_PLACES))

_REST = r"(?:(?![a-z]{2,5}://|&&)[^\s<>\"'`|;()])"
_ADDRESS = re.compile(
    rf"(?P<scheme>(?<![a-z])(?!file|unix)[a-z][a-z0-9]{{1,15}}://|\bhttps?:[/\\]*|(?<=[(\"'=])//(?=[\w-]+\.\w)|\bgit@"
    rf"|(?<!\S)\\\\(?=[\w-]+\.\w))(?P<full>{_REST}+)"
    rf"|(?<![\w./\\$%~-])(?P<bare>(?P<host>\w[\w-]*+(?:\.[\w-]++)++)(?::\d+)?(?P<path>/{_REST}*)?)",
    re.IGNORECASE,
)
# Most endings are also those of files or attributes, as in setup.py and log.info. They need more evidence.
_SURE_HOST = re.compile(r"www\..*\..*|.*\.(?:com|org|edu|gov|xyz|ru|cn|onion)|(?!java\.|system\.|asp\.|vb\.).*\.net")
_LIKELY_ENDING = re.compile(r"io|dev|app|co|ai|me|uk|de|fr|eu|nl|us|tk|info|biz|top|site|online|cloud|test|example")
_PATH_ENDING = re.compile(r"\w\w|pro|fun|run|win|icu|club|tech|link|live|shop|store|space|click|page|tools|xn--.*")
_FILE_ENDING = re.compile(
    r"[a-z]|js|ts|[jt]sx|py[xi]?|pxd|rs|go|rb|md|txt|lua|n?vim|json|ya?ml|toml|xml|html|css|cpp|exe|dll|bat|cmd|ps1"
    r"|zip|t?gz|xz|bz2|tar|deb|rpm|whl|jar|bin|log|conf|cfg|ini|lock|pem|crt|key|git|app|egg|framework|service|.*\d.*"
)
_FETCHES = re.compile(r"\b(?:curl|wget|iwr|irm|invoke-\w+|clone|ssh|scp|nc|ncat)\b", re.IGNORECASE)
_SOURCE = re.compile(r"index|registry|prox(?:y|ies)|mirror|repo|source|download|install|fetch|image", re.IGNORECASE)
_POINTS_TO = re.compile(
    r"(?:\b(?:visit|go to|from|at|on|see)|(?:host|server|url|node|pool|address|proxy|registry|mirror)\w*(?: to)?)"
    r"[ =:\"'`]+$",
    re.IGNORECASE,
)
_SETTING = re.compile(r"(?:=|\w[\"']?:|--[\w-]+|\bset \S+ to) *[\"'`]?$", re.IGNORECASE)
# Kubernetes and others put a domain in front of a key: team.example.org/role=db, apps.example.org/v1.
_NAMESPACED_KEY = re.compile(r"[\w.-]+/(?:v\d(?:(?:alpha|beta)\d)?$|[\w.-]+(?:=|:[A-Z]|-$))")
_LOCAL_HOST = re.compile(r"(?!\d{4}|0x)[^.:]*|.*\.(?:localhost|local|localdomain|internal|lan|svc)")
_EXAMPLE_HOST = re.compile(r"(?:.*\.)?(?:example(?:\.com|\.org|\.net)?|test|invalid)")
_DOCUMENTATION_RANGES = ("192.0.2.", "198.51.100.", "203.0.113.", "[2001:db8:")
_GITHUB_MIRRORS = ("raw.githubusercontent.com", "codeload.github.com", "redirect.github.com", "ghcr.io")
# A fork's commits and pull requests, and anyone's attachments, are served under the project's address too.
_PLANTED = re.compile(
    r"^/(?:files|assets)/|refs/pull/|\.(?:patch|diff)\b|/\.[./]|//|-g[0-9a-f]{4}|[^\w./#?=&@+~:,-]"
    r"|(?:^/(?:(?:blob|raw|tree|archive|tarball|zipball|zip|tar\.gz)/)?|[@#]|(?:rev|ref)=)"
    r"(?:pull/\d+/(?:head|merge)|[0-9a-f]{4,40}(?:$|[/#?&~@:]|\.[a-z]))"
)
# How many characters before an address are read to tell what it is for.
CONTEXT = 120


@dataclass(frozen=True, slots=True)
class Address:
    host: str
    path: str  # with the query and the fragment

    @property
    def whole(self) -> str:
        return self.host + self.path

    @property
    def is_local(self) -> bool:
        with suppress(ValueError):
            return not ip_address(self.host.strip("[]")).is_global and not self.host.startswith(_DOCUMENTATION_RANGES)
        return bool(_LOCAL_HOST.fullmatch(self.host))

    def is_own(self, issue_url: str) -> bool:
        inside = self._inside(issue_url)
        return inside is not None and not _PLANTED.search(inside)

    def name(self, issue_url: str) -> str:
        publisher = _PUBLISHER.match(self.whole)
        # What was planted is named in full, so that trust in one file does not spread to the next.
        if self._inside(issue_url) is not None or (publisher and re.search(r"/\.\.|[{\[]", self.path)):
            return self.whole
        return publisher[0].removesuffix(".git") if publisher else self.host

    def _inside(self, issue_url: str) -> str | None:
        """The rest of the path, if this is under the project's address."""
        host, owner, repository = project_of(issue_url)
        roots = [f"{host}/{owner}/{repository}"]
        if host == "github.com":
            roots += [f"{owner}.github.io", *(f"{mirror}/{owner}/{repository}" for mirror in _GITHUB_MIRRORS)]
        for root in roots:
            rest = self.whole.removeprefix(root)
            if self.whole.startswith(root) and re.match(r"(?:\.git)?(?:$|[/#?@:])", rest):
                return rest.removeprefix(".git")
        return None


def project_of(issue_url: str) -> tuple[str, str, str]:
    """Host, owner and repository."""
    host, owner, repository, *_ = [*issue_url.lower().partition("://")[2].split("/"), "", ""]
    return host, owner, repository


def addresses_in(text: str) -> Iterator[Address]:
    for line in text.split("\n"):
        for found in _ADDRESS.finditer(line):
            before = line[max(0, found.start() - CONTEXT) : found.start()]
            if found["bare"] and not _is_an_address(found, before, line[found.end() : found.end() + 2]):
                continue
            written = found["full"] or found["bare"]
            if (found["scheme"] or "").lower() == "git@":
                written = written.replace(":", "/", 1)
            is_only_a_value = _SETTING.search(before) and not (_FETCHES.search(before) or _SOURCE.search(before))
            # A browser ends the host at a backslash, and other programs do not.
            for address in {_parse(written), _parse(written.replace("\\", "/"))}:
                if not (is_only_a_value and _is_placeholder(address)):
                    yield address


def _is_placeholder(address: Address) -> bool:
    is_reserved = _EXAMPLE_HOST.fullmatch(address.host) or address.host.startswith(_DOCUMENTATION_RANGES)
    return bool(is_reserved) and "." not in address.path


def _parse(written: str) -> Address:
    authority, *rest = re.split(r"(?=[/?#])", written.lower().rstrip(".,:!?*\\"), maxsplit=1)
    host = re.sub(r"(?::[^:\]]*|[,}]+)$", "", unquote(authority.rpartition("@")[2]))
    host = host if host.startswith("[") else host.rstrip("].")
    return Address(host.removeprefix("www."), unquote("".join(rest)).lower().rstrip("/]"))


def _is_an_address(found: re.Match[str], before: str, after: str) -> bool:
    """Whether dotted words without a scheme are a host, and not a file, a version or a name in code."""
    host, is_fetched = found["host"].lower(), bool(_FETCHES.search(re.split(r"[;|&]", before)[-1]))
    has_more, ending = found["bare"] != found["host"], host.rpartition(".")[2]
    is_pointed_to = bool(_POINTS_TO.search(before))
    if re.fullmatch(r"[12]?\d?\d(?:\.[12]?\d?\d){3}", host):
        could_be_a_version = int(host.partition(".")[0]) < 32 and not (has_more or is_fetched or is_pointed_to)
        return not could_be_a_version and not host.startswith("255.")
    if is_fetched and not re.search(r"(?:-\w*[oO]|-outfile|--output|>) *$|[@=]$", before):
        return not _FILE_ENDING.fullmatch(ending) or (ending == "app" and has_more)
    is_key = after[:1] == "=" or (not before.strip(" -\"'") and (after in ('":', "':") or found[0].endswith(":")))
    is_email = bool(re.search(r"\w@$", before)) and not has_more
    if is_key or is_email or after[:1] == "(" or _NAMESPACED_KEY.match(found["bare"]):
        return False
    if found["path"] and _PATH_ENDING.fullmatch(ending) and not _FILE_ENDING.fullmatch(ending):
        return True
    return bool(_SURE_HOST.fullmatch(host) or (_LIKELY_ENDING.fullmatch(ending) and (is_pointed_to or has_more)))
