"""Which issues the words after /duplicate and /not-duplicate name. What follows the issue is an explanation."""

import re
from typing import NamedTuple

from bot.commands.registry import Refusal
from training_data.links import cited_issues, shorten_references

LINK = re.compile(r"\[[^\[\]]{0,300}\]\((https?://[^\s()]+)\)")
_COURTESY = re.compile(r"\b(?:please|pls|thanks|thank you|thx|sorry|yes|indeed)\b")
_OPENING = re.compile(
    r"(?:[\s:,(<*_`–—-]|(?:with|for|in)(?= #| issue)"
    r"|(?:of|to|as|see|same|this|it|is|a|the|duplicate|issue|bug|ticket|number|no\.)(?!\w))*"
)
_NUMBER = re.compile(
    r"""
    (?: (?P<pull>pr\ )? \#\ ?
      | (?= \d+\b (?![-.][a-z]|[+:)].) \s* (?:$|[^\w\s%]|\d|(?:and|or)\b) ) )  # with no "#", not "3 times" or "2.x"
    (?P<number>[1-9]\d{0,8}) (?! [^\W_] | [.:]\d )                             # nor a version or a time
    """,
    re.ASCII | re.VERBOSE,
)
_AND = re.compile(r"(?:[\s,&+/]|(?:and|or|nor|of)\b)*")
_HAS_A_WORD = re.compile(r"\b(?!and\b|n?or\b)[a-z]")
_MARKS = r"\s.,:;!…()<>*_`👍✅–—-"  # signs that take nothing back, as "?" and "👎" do
_DOUBT = re.compile(
    rf"""
    [{_MARKS}]*
    (?: [?？❓🤔👎❌] | (?:[\w'’]+\ ?){{1,3}}+ [?？]                                     # "#12, isn't it?"
      | (?:or|but|if|unless|maybe|perhaps|possibly|probably|nope|i\ guess)\b | no\ ?(?:[^\w\s]|$)
      | (?:(?:that|this|it|i)(?:['’][sm]|\ is|\ am)\ )? (?:wrong|incorrect|not\ (?:sure|right|correct|the\ same))\b )
    """,
    re.VERBOSE,
)
# A sentence that runs on, and gives no reason, is about the mark: "duplicate of #12 is wrong".
_RUNS_ON = re.compile(
    r"[\s>*_`]+(?!(?:fixed|resolved|solved|closed|closing|same|see|because|since|as|so|which|where|and|not)\b)[a-z]"
)
# Between two issues, these words say nothing of the second one, so it may be meant as the original too.
_JOINING = re.compile(
    r"(?:[\W_]|(?:and|also|plus|as|well|of|to|issue|pr|duplicate|dupe?|same|no|wait|oops|i|meant?|actually|rather)\b)*"
)
_ALTERNATIVE = re.compile(r"\b(?:or|maybe|perhaps|possibly|i meant?)\W+(?:(?:of|even|rather|issue)\W+)*#\d")


class _Named(NamedTuple):
    number: int
    is_pull_request: bool
    rest: str


def is_bare(argument: str) -> bool:
    return re.fullmatch(f"[{_MARKS}]*", without_courtesy(argument)) is not None


def without_courtesy(argument: str, instead: str = "") -> str:
    return _COURTESY.sub(instead, argument.lower())


def original_in(argument: str, issue_url: str) -> int:
    """It closes an issue, so anything that could mean another issue, or none, is refused."""
    words = _spelt_plainly(argument, issue_url)
    if words.startswith("close "):
        raise Refusal("Nothing was closed. To close reports of this issue, write `/duplicates`, with an s.")
    named = _named_after(_OPENING, words)
    if named is None or _has_a_rival(named.rest):
        raise Refusal(
            "Nothing was closed. Name one issue by its number or its address, as in `/duplicate #12`. "
            "It must be in this repository, or in one that `also_search` names. Anything else can go on the next line."
        )
    if named.is_pull_request:
        raise Refusal("That is a pull request. Name an issue, as in `/duplicate #12`.")
    if _DOUBT.match(named.rest) or _RUNS_ON.match(named.rest):
        raise Refusal(
            f"Nothing was closed, since that may be a doubt or a remark. If you are sure: `/duplicate #{named.number}`."
        )
    return named.number


def named_first(argument: str, issue_url: str) -> set[int]:
    """The issues that open the argument, as in "#3 and #7, since mine is on 0.12"."""
    words, numbers = _spelt_plainly(argument, issue_url), set()
    if words[:1].isdecimal() and _HAS_A_WORD.search(words):
        return set()  # as in "10/11 only", though it may be an issue after all
    while (named := _named_after(_AND, words.lstrip(":<*_ ").removeprefix("issue "))) and not named.is_pull_request:
        numbers.add(named.number)
        words = named.rest.lstrip(">*_")
    if not numbers and re.fullmatch(r"\W*(?:of\W+)?(?:pr #\d+|elsewhere)\W*", words):
        raise Refusal("Name an issue of this repository, as in `/not-duplicate #12`, or none to withdraw all.")
    return numbers


def perhaps_named(argument: str, issue_url: str) -> set[int]:
    """The issues that an explanation cites, and a whole number that opens it."""
    return cited_issues(re.sub(r"^(?=\d+[,:]? )", "#", argument), issue_url)


def _spelt_plainly(argument: str, issue_url: str) -> str:
    """In lower case, with this repository's issues as "#12"."""
    return without_courtesy(shorten_references(LINK.sub(r"\1", argument), issue_url), ",").strip(", \t")


def _named_after(opening: re.Pattern[str], words: str) -> _Named | None:
    skipped = opening.match(words)
    found = _NUMBER.match(words, skipped.end() if skipped else 0)
    return _Named(int(found["number"]), bool(found["pull"]), words[found.end() :]) if found else None


def _has_a_rival(rest: str) -> bool:
    joined = _JOINING.match(rest)
    after = rest[joined.end() if joined else 0 :]
    is_reference = bool(joined and joined[0].endswith("#") and after[:1].isdecimal())
    return bool(is_reference or _NUMBER.match(after) or _ALTERNATIVE.search(rest))
