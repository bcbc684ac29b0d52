"""Version numbers as people, tags and build tools write them, and the names that a project goes by."""

import re
from typing import NamedTuple

from packaging.version import InvalidVersion, Version

_NUMBERS = r"\d{1,4}(?:\.\d{1,8}){1,3}"
_PRE_RELEASE = r"(?:[-. ]?(?:alpha|beta|rc)(?:[-. ]?\d{1,3}(?!\.?\d))?|(?:a|b)\d{1,3})"
_SNAPSHOT = r"[-.+]?(?:dev|nightly|snapshot|canary|master|git|pre)\d{0,14}"
_COMMIT = r"(?:-\d{1,5})?[-+]g?(?=\d{0,39}[a-f])[\da-f]{7,40}"
# Matches 1.2, v1.2.3-rc.1, 3.0a6, 0.10.0-dev and 1.2-45-g1a2b3c4. Use it with re.IGNORECASE.
VERSION = rf"v?{_NUMBERS}{_PRE_RELEASE}?(?:{_SNAPSHOT})?(?:{_COMMIT})?(?![a-z\d]|\.\d)"

_PARTS = re.compile(
    rf"v?(?P<release>{_NUMBERS}{_PRE_RELEASE}?)(?P<snapshot>{_SNAPSHOT}(?:[-+.][\w.+-]*)?)?(?P<commit>{_COMMIT})?",
    re.IGNORECASE,
)
_TITLE = re.compile(rf"(?:(?P<prefix>[a-z][\w-]{{0,60}}?)[ _/@-])?(?P<version>{VERSION})(?: release)?", re.IGNORECASE)
_PROGRAM_ENDING = re.compile(r"(?:d|cli|ctl|core|app|daemon|server|exe|js)$")


class Build(NamedTuple):
    version: Version
    is_snapshot: bool = False  # built from a branch on its way to `version`
    is_past_tag: bool = False  # built from some commit after `version`


def parse_build(text: str) -> Build | None:
    parts = _PARTS.fullmatch(text.strip())
    if not parts:
        return None
    try:
        version = Version(parts["release"].replace(" ", ""))
    except InvalidVersion:
        return None
    return Build(version, bool(parts["snapshot"]), bool(parts["commit"]))


def version_in_title(title: str, issue_url: str) -> str | None:
    """The version that a tag or milestone stands for. "1.x", "Sprint 4.2" and another package's tag stand for none."""
    found = _TITLE.fullmatch(title.strip())
    if not found or (build := parse_build(found["version"])) is None or build.is_snapshot or build.is_past_tag:
        return None
    prefix = (found["prefix"] or "release").lower()
    return found["version"] if prefix in ("release", "version") or is_product(prefix, issue_url) else None


def most_exact(versions: list[str]) -> str | None:
    """1.4.2 for 1.4 and 1.4.2. None if they are not all ways to write one version."""
    builds = {version: build for version in versions if (build := parse_build(version))}
    if not builds:
        return None

    def exactness(version: str) -> tuple[int, bool, bool, int]:
        build = builds[version]
        return len(build.version.release), build.is_snapshot, build.is_past_tag, len(version)

    exact = max(builds, key=exactness)
    return exact if all(_abbreviates(build, builds[exact]) for build in builds.values()) else None


def is_product(name: str, issue_url: str) -> bool:
    """For neovim/neovim, "Neovim" and "nvim" are. For tea/tea-gui, so are "Tea GUI" and "GUI", but not "Tea"."""
    owner, repository = [*issue_url.lower().split("/")[3:5], "", ""][:2]
    words = re.findall(r"[a-z\d]+", repository)
    full, given = "".join(words), "".join(re.findall(r"[a-z\d]+", name.lower()))
    if not (full and given):
        return False
    if full in (given, _PROGRAM_ENDING.sub("", given)) or given == _PROGRAM_ENDING.sub("", full) == owner:
        return True
    if len(words) > 1:
        return owner.startswith(words[0]) and given == "".join(words[1:]) and given in ("gui", "cli", "app", "desktop")
    return _is_contraction(given, full)


def _abbreviates(short: Build, exact: Build) -> bool:
    numbers = short.version.release
    is_plain = short == Build(short.version) and not short.version.is_prerelease
    is_same = short.version == exact.version and short.is_snapshot == exact.is_snapshot
    return is_same or (is_plain and numbers == exact.version.release[: len(numbers)])


def _is_contraction(short: str, full: str) -> bool:
    """Whether it is `full` with some inner letters left out."""
    letters = iter(full)  # each search goes on from the last, so they must come in order
    return len(short) >= 4 and short[0] == full[0] and short[-3:] == full[-3:] and all(c in letters for c in short)
