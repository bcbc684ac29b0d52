"""Which version of the project a reporter runs, and whether it is older than a fix. In doubt, there is no answer."""

import re
from collections.abc import Iterator
from enum import IntEnum
from itertools import islice
from typing import NamedTuple

from packaging.version import Version

from models.version_numbers import VERSION, Build, is_product, most_exact, parse_build
from training_data.markdown import Line, Markup, read_markdown
from training_data.records import Issue

_REACH = 80  # how many characters on each side of a version say what it is
_MOST_IN_A_LINE = 20
_FIRST_YEAR = 1900
_WIDEST_GAP = 10  # between major versions, past which 1.2 and 24.04 count different things

_VERSION = re.compile(rf"(?<![a-z\d])(?<!\d\.){VERSION}", re.IGNORECASE)
_DECORATION = re.compile(r"[*`\"]|\((?:[\w-]{1,30} -{1,2}\w{1,10})\)")
_HEADING = re.compile(r"#{1,6} .*|\*\*[^*]+\*\*:?|.{1,60}[:?]")
_LABEL_FILLER = re.compile(
    r"\b(?:what|which|version|release|of|the|are|do|did|is|you|your|using|use|running|run|used|installed|affected"
    r"|number|output|info|information|v|current)\b"
)
# What may stand between a name and its version: "Tea/1.2", "tea --version: 1.2", "Tea 'Green Leaf' (v1.2)".
_LINK = re.compile(r"(?:'[\w ]{1,40}'|\b(?:version|ver|release|tag|is|v)\b|==|[-\s:=/@_(.,|])*$")
_NAME = re.compile(r"[\w-]+(?: [\w-]+){0,2}$")
_UNNAMED = re.compile(
    r"(?:^|\b(?:on|in|with|using|use|running|run|to|for|the|latest|current|my|at|of|since) )(?:version|ver|release|v)"
    r"[\s.(]*v?$"
)
_OF_PRODUCT = re.compile(r"\)? of (?:the )?([\w-]+)")
# In "Tea 1.2, 1.3 and 1.4", all three are Tea's.
_LIST_JOINT = re.compile(r"(?: ?\([^()]{0,30}\))?(?:[\s,/&>-]|\b(?:and|or|to|also|as well as|in|on|with)\b)+")
_CLAUSE_END = re.compile(r"[.!?;](?:\s|$)|,? \b(?:but|while|whereas|however)\b")
_NOT_RUN = re.compile(
    r"\b(?:e\.?g|example|such as|fixed|before|prior to|until|older|earlier|previous(?:ly)?|downgrad\w+|revert\w*"
    r"|back to|requires?|required|at least|minimum|(?:upgrad|updat|migrat|switch|mov)\w+ from|will|planned|deprecated"
    r"|introduced|added|removed|since|after|starting (?:with|from|in))\b(?: [\w-]+){0,4}\W*$|[<>]=? ?$"
)
_OPEN_ENDED = re.compile(
    r"\+(?!\w)|\.[x*]|\s?(?:and|or) (?:later|newer|above|up|higher|earlier|older|below|prior|before)\b"
)
_WORKS = re.compile(
    r"\b(?:work(?:s|ed|ing)?|fine|ok(?:ay)?|no (?:such )?(?:problem|issue|error)s?|without (?:any )?(?:problem|issue)s?"
    r"|(?:not|n't) (?:happen|occur|appear|present|reproduc)\w*)\b"
)
_DOES_NOT_WORK = re.compile(r"(?:\bnot|n'?t|\bno longer|\bstop\w*|\bnever|\bcannot) (?:\w+ ){0,2}work\w*")
_ALSO_ON_A_BRANCH = re.compile(
    r"\b(?:also|still|and|as well as|both|same|latest|current|tested|tried|reproduc\w+)\b[^.\n]{0,30}"
    r"\b(?:master|nightly|trunk|main branch|dev branch|git head)\b",
    re.IGNORECASE,
)


class _Source(IntEnum):
    """How plainly a mention is about this project."""

    UNNAMED = 0  # "on v1.2"
    NAMED = 1  # "Tea 1.2", in the prose or the log
    FORM = 2  # the answer to a question about its version


class _Mention(NamedTuple):
    version: str
    source: _Source


def reported_version(issue: Issue) -> str | None:
    """The version of this project in which the reporter sees the problem."""
    lines = [line for line in read_markdown(issue.body) if line.markup is not Markup.COMMENT and line.text.strip()]
    mentions = list(_mentions([Line(-1, issue.title), *lines], issue.url))
    if not mentions:
        return None
    plainest = max(mention.source for mention in mentions)
    version = most_exact([mention.version for mention in mentions if mention.source == plainest])
    if version is None or (build := parse_build(version)) is None:
        return None
    # Someone who has also tried something newer must not be told to upgrade.
    if any(_is_newer(mention.version, build) for mention in mentions):
        return None
    also_on_a_branch = any(_ALSO_ON_A_BRANCH.search(line.text) for line in lines if line.markup is Markup.TEXT)
    return None if also_on_a_branch and not (build.is_snapshot or build.is_past_tag) else version


def is_older(reported: str | None, fixed: str | None) -> bool | None:
    """Whether the reported version came before the one with the fix. None if that can't be told."""
    build, fix = parse_build(reported or ""), parse_build(fixed or "")
    if (
        build is None
        or fix is None
        or fix.is_snapshot
        or fix.is_past_tag
        or _schemes_differ(build.version, fix.version)
    ):
        return None
    ours, theirs = build.version, fix.version
    if build.is_snapshot or ours.is_prerelease:
        if Version(ours.base_version) == Version(theirs.base_version):
            return None
        # Work on 1.5 starts before 1.4.2 is out, so an early build of it may lack that fix.
        if ours > theirs and ours.release[:2] != theirs.release[:2] and any(theirs.release[2:]):
            return None
    if ours >= theirs:
        return False
    may_be_short_for_it = ours.release == theirs.release[: len(ours.release)]
    return None if may_be_short_for_it or (build.is_past_tag and not build.is_snapshot) else True


def _is_newer(version: str, than: Build) -> bool:
    build = parse_build(version)
    return build is not None and build.version > than.version and not _schemes_differ(build.version, than.version)


def _schemes_differ(one: Version, other: Version) -> bool:
    low, high = sorted((one.major, other.major))
    if high >= _FIRST_YEAR:
        return low < _FIRST_YEAR
    # People drop the zero from 0.17.3.1, and 17.3.1 is not newer for that.
    lost_its_zero = low == 0 < high and max(len(one.release), len(other.release)) == 4
    return lost_its_zero or (low < _WIDEST_GAP <= high - low)


def _mentions(lines: list[Line], url: str) -> Iterator[_Mention]:
    is_answer = False
    for line in lines:
        text = _DECORATION.sub("", line.text).strip().lower()
        source, last_end = None, 0
        for found in islice(_VERSION.finditer(text), _MOST_IN_A_LINE):
            before = text[max(found.start() - _REACH, 0) : found.start()]
            after = text[found.end() : found.end() + _REACH]
            if source is None or not _LIST_JOINT.fullmatch(text, last_end, found.start()):
                source = _source(before, found[0], after, is_answer, line, url)
            last_end = found.end()
            if source is not None and _is_run(before, after):
                yield _Mention(found[0], source)
        is_answer = bool(_HEADING.fullmatch(line.text.strip())) and _asks_for_the_version(text, url)


def _source(before: str, version: str, after: str, is_answer: bool, line: Line, url: str) -> _Source | None:
    label, colon, rest = before.replace("|", ":").rpartition(":")
    if colon and (not rest.strip() or is_product(rest, url)) and _asks_for_the_version(label, url):
        # A bare "version:" in a log or a settings file may be anything's.
        is_named = _ends_with_the_name(before, url)
        return _Source.FORM if line.markup is Markup.TEXT else _Source.NAMED if is_named else None
    if _ends_with_the_name(before, url):
        return _Source.FORM if is_answer else _Source.NAMED
    if is_answer and not _LINK.sub("", before):
        return _Source.FORM
    if owner := _OF_PRODUCT.match(after):
        return _Source.NAMED if is_product(owner[1], url) else None
    is_unnamed = _UNNAMED.search(f"{before}v" if version.startswith("v") else before)
    return _Source.UNNAMED if is_unnamed and line.markup is Markup.TEXT and not line.is_quoted else None


def _asks_for_the_version(label: str, url: str) -> bool:
    """ "Version" and "Which version of Tea do you use?" do. "Python version" does not."""
    subject = " ".join(re.findall(r"[a-z\d]+", _LABEL_FILLER.sub("", label)))
    return is_product(subject, url) if subject else "version" in label


def _ends_with_the_name(before: str, url: str) -> bool:
    name = _NAME.search(_LINK.sub("", before))
    words = name[0].split() if name else []
    return any(is_product(" ".join(words[start:]), url) for start in range(len(words)))


def _is_run(before: str, after: str) -> bool:
    """Not if it is an example, a bound, or a version that worked."""
    before = _CLAUSE_END.split(before.replace("e.g.", "eg"))[-1]
    clause = f"{before} {_CLAUSE_END.split(after)[0]}"
    return not (_NOT_RUN.search(before) or _OPEN_ENDED.match(after) or _WORKS.search(_DOES_NOT_WORK.sub("", clause)))
