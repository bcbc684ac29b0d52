"""References from one issue to another."""

import re

_PAGE = re.compile(
    r"https?://(?P<host>[^/\s]+)/(?P<repository>[\w.-]+/[\w.-]+)/(?P<kind>issues|pull|discussions)/\d+", re.I
)
# Every reference holds one of these, and they are far quicker to find than a whole reference.
_HINT = re.compile(r"#\d|/issues/\d|/pull/\d|/discussions/\d|[Gg][Hh]-\d")
REFERENCE = re.compile(
    r"""
      https?://(?P<host>[\w.:-]{1,253})/(?P<url_repository>[\w.-]{1,100}/[\w.-]{1,100})
        /(?P<kind>issues|pull|discussions)/ (?P<url_number>\d{1,9})\b (?:[/?\#][\w/?\#=&%-]*)?
    | https?://[^\s<>()]+                                   # any other address: its #12 is an anchor
    | (?<![\w&/.-]) (?P<repository>[\w.-]{1,100}/[\w.-]{1,100}) \#(?P<qualified_number>\d{1,9})\b
    | (?<![\w&]) (?:\#|GH-) (?P<number>[1-9]\d{0,8})\b
    """,
    re.IGNORECASE | re.VERBOSE | re.ASCII,
)
_WORDED_HINT = re.compile(r"(?:issue|bug|ticket) (?:\d|no|number)")
# Only at the start of a clause or after a word that points: "this issue 3 times" and "GCC bug 13" are not ours.
_WORDED = re.compile(
    r"""
    (?: ^[\s>*\#+-]{0,10} | [.,;:!?]\s | \(
      | \b(?:see|also|in|of|to|as|at|from|with|and|or|like|by|for|on|per|cf|re|fix(?:e[sd])?|close[sd]|related)\s )
    (?:issue|bug|ticket)\s (?:no\.?\s?|number\s)? (?P<number>[1-9]\d{0,8})\b
    (?! [.,/-]\d | \.x | \s?% | \s(?:out\s)?of\s\d | \s(?:times|(?:second|minute|hour|day|week|month|year)s?)\b )
    """,
    re.IGNORECASE | re.VERBOSE | re.ASCII,
)
_LIST_HEADING = re.compile(r"[\s>*_#(+-]{0,10}(?:issue|bug|ticket) (?:no\.? ?|number )?(\d)[\s*_]*(?:[:.?)(–—-]|$)")
_STACK_FRAME = re.compile(r"^[ \t]*(?:frame )?#\d+:?\s+(?:0x[0-9a-f]|\S+ \(.*\) at |/\S+\(\d+\))")


def repository_of(url: str) -> str | None:
    """The "owner/name" in the address of an issue or comment, on any host."""
    page = _PAGE.match(url)
    return page["repository"] if page else None


def repository_address(url: str) -> str:
    """The address of an issue or a discussion, up to and including the name of its repository."""
    page = _PAGE.match(url)
    return url[: page.end("repository")] if page else url.rpartition("/issues/")[0]


def is_pull_request(url: str) -> bool:
    page = _PAGE.match(url)
    return page is not None and page["kind"].lower() == "pull"


def cited_issues(text: str, issue_url: str) -> set[int]:
    """The numbers that `text` refers to in the repository of `issue_url`."""
    return _marked_numbers(text, issue_url) | _worded_numbers(text)


def _marked_numbers(text: str, issue_url: str) -> set[int]:
    if not _HINT.search(text):
        return set()
    lines = (line for line in text.splitlines() if _HINT.search(line) and not _STACK_FRAME.match(line))
    numbers = (_local_number(reference, issue_url) for line in lines for reference in REFERENCE.finditer(line))
    return {number for number in numbers if number}


def _worded_numbers(text: str) -> set[int]:
    """As in "see issue 13". Beside a link or a "#12", such words are the link's caption or mean something else."""
    text = text.lower()
    if not _WORDED_HINT.search(text):
        return set()
    lines = [line for line in text.splitlines() if _WORDED_HINT.search(line)]
    own_points = {int(heading[1]) for line in lines if (heading := _LIST_HEADING.match(line))}
    unlinked = (line for line in lines if not REFERENCE.search(line))
    return {int(reference["number"]) for line in unlinked for reference in _WORDED.finditer(line)} - own_points


def shorten_references(text: str, issue_url: str) -> str:
    """Spell each reference into this repository "#12" or "PR #12", and any other reference or address "ELSEWHERE"."""

    def shorten(reference: re.Match[str]) -> str:
        number = _local_number(reference, issue_url)
        if not number:
            return "ELSEWHERE"
        return f"PR #{number}" if reference["kind"] == "pull" else f"#{number}"

    return REFERENCE.sub(shorten, text)


def _local_number(reference: re.Match[str], issue_url: str) -> int | None:
    if reference["number"]:
        return int(reference["number"])
    home = _PAGE.match(issue_url)
    repository = reference["repository"] or reference["url_repository"]
    if not home or not repository or repository.lower() != home["repository"].lower():
        return None
    if reference["host"] and not is_on_site_of(reference["host"], issue_url):
        return None
    return int(reference["qualified_number"] or reference["url_number"])


def is_on_site_of(host: str, issue_url: str) -> bool:
    home = _PAGE.match(issue_url)
    return home is not None and _site(host) == _site(home["host"])


def _site(host: str) -> str:
    return host.lower().removeprefix("www.").removeprefix("redirect.")
