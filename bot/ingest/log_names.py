"""What a file's name says of whether it is a log. An archive or a gist is as often a project that shows the bug."""

import re
from enum import IntEnum

_TEXT = re.compile(r"^[^.]*$|\.(?:txt|text|jsonl?|ndjson|out|err)$|\.log(?![a-z])")
_ARCHIVE = re.compile(r"\.(?:gz|tgz|zip|xz|bz2|zst)$")
_OF_A_PROJECT = re.compile(
    r"(?:readme|licen[cs]e|copying|notice|authors|changelog|changes|makefile|dockerfile|cmakelists|cmakecache"
    r"|requirements|package|composer|tsconfig)(?:[.-](?:lock|dev|mit|apache))?(?:\.txt|\.json)?"
)
_NOT_THE_REPORTERS = re.compile(r"(?:^|/)(?:\.git|node_modules|site-packages)/")
_OUTPUT = re.compile(r"(?:logs?|out|output|trace|debug|build|console)(?![a-z])")
_ROTATED = re.compile(r"\.log[.-](?:[\d_.-]+|old|bak)$")
_FAILURE = re.compile(r"crash|error|panic|fatal|fail|(?<![a-z])(?:err|stderr|latest)(?![a-z])")


class Rank(IntEnum):
    """The higher, the likelier to hold the failure."""

    NO_LOG = 0
    ANY_TEXT = 1  # it may as well be source code, settings or notes
    OLDER_LOG = 2
    LOG = 3
    LOG_OF_A_FAILURE = 4


def rank_of(path: str) -> Rank:
    path = path.lower().replace("\\", "/")
    name = path.rpartition("/")[2]
    is_text = name[:1] not in ("", ".") and _TEXT.search(name) and not _ARCHIVE.search(name)
    if not is_text or _OF_A_PROJECT.fullmatch(name) or _NOT_THE_REPORTERS.search(path):
        return Rank.NO_LOG
    if _ROTATED.search(name):
        return Rank.OLDER_LOG
    if _FAILURE.search(name):
        return Rank.LOG_OF_A_FAILURE
    return Rank.LOG if _OUTPUT.search(name) else Rank.ANY_TEXT


def rank_of_what_is_in(name: str) -> Rank:
    """For a file that may be packed, such as `logs.zip` or `app.log.gz`."""
    if not _ARCHIVE.search(name := name.lower()):
        return rank_of(name)
    return max(rank_of(f"{_ARCHIVE.sub('', name)}.txt"), Rank.ANY_TEXT)
