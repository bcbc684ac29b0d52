"""What one sentence says about duplicates. Its references are spelt "#12", as `prose.sentences` leaves them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto
from functools import partial


class Stance(Enum):
    SURE = auto()  # "Duplicate of #12"
    LEANING = auto()  # "Looks like a duplicate of #12"
    GUESSING = auto()  # "Might be a duplicate of #12"
    DENYING = auto()  # "Not a duplicate of #12"


@dataclass(frozen=True, slots=True)
class Claim:
    other: int
    stance: Stance
    this_is_original: bool = False


_pattern = partial(re.compile, flags=re.IGNORECASE)

_DUPLICATE = r"(?:dup(?:e|licate)?|dupl?icat?e?|dublicate)"
_FILLER = (
    r"(?:(?:the|an?|this|my|older|earlier|newer|existing|closed|open|now|e\.g\.|issues?|bug|ticket|report)[ :,]+){0,4}"
)
_ONE = r"\(?#\d+\)?"
_LIST = rf"(?P<numbers>{_ONE}(?:(?: ?[,/&+] ?| )(?:and |or |and/or )?(?:also )?(?:issue )?{_ONE}){{0,20}})"
_TARGET = rf"[ :,(-]*{_FILLER}{_LIST}(?!'s)"
_THIS = r"this(?: (?:one|issue|bug|ticket|report))?(?= ?(?:[^\w\s]|$)| (?:and|so|but|too|as|which|i|with)\b)"
_CLOSING = r"\bclos(?:e|ed|es|ing)\b"

# Each says that this issue repeats the ones in `numbers`.
_REPEATS = (
    _pattern(rf"\b{_DUPLICATE}[sd]?\.?(?: (?:issue|bug|report|ticket))? (?:of|to|with|for|from)\b{_TARGET}"),
    _pattern(rf"(?:^\W*|\b(?:this|it|issue|bug|just|also|basically|essentially) )(?:duplicates|dupes){_TARGET}"),
    _pattern(rf"(?:^\W*|\b(?:a|as|is) ){_DUPLICATE}d?[ :,.;(-]+(?:(?:please )?see:? )?{_LIST}"),
    _pattern(rf"(?:^\W*|{_CLOSING}.{{0,60}} )in favou?r of{_TARGET}"),
    _pattern(rf"\b(?:superse[de]+d|superceded|subsumed) by{_TARGET}"),
)
# These say so only from someone who is closing the issue.
_POINTS_TO = (
    _pattern(rf"\b(?:same (?:(?:issue|bug|problem|thing|(?:root |underlying )?cause) )?as|identical to){_TARGET}"),
    _pattern(rf"\b(?:already (?:been |being )?(?:reported|filed)|tracked|covered) (?:in|by|as|at|here){_TARGET}"),
)
# Each says that the issues in `numbers` repeat this one.
_REPEATED_BY = (
    _pattern(rf"{_LIST} (?P<link>(?:[\w']+ ){{0,7}}?){_DUPLICATE}s? of {_THIS}"),
    _pattern(rf"{_LIST} (?P<link>(?:[\w']+ ){{0,2}}?)(?:duplicates|in favou?r of) {_THIS}"),
    _pattern(rf"\b(?:clos|mark)(?:ed|ing) {_LIST} (?P<link>as (?:an? )?){_DUPLICATE}s?\b(?! (?:of|to|with))"),
    _pattern(rf"\bduplicated by{_TARGET}(?P<link>)"),
)

_CLAUSE_BREAK = _pattern(r"[;:,(]| - |\b(?:but|so|because|since|and|as(?= (?:it|this)))\b")
_NEGATION = _pattern(r"\b(?:not|no|never|nor|neither|isnt|hardly|rather than|instead of|wrongly|incorrectly)\b|n't\b")
_UNREAL = _pattern(
    r"\b(?:if|whether|unless|thought|wonder\w*|partial\w*|partly|half|almost|nearly|part of|before|mistaken\w*)\b"
    r"|^\W*(?:is|isn't|was|are|could|can|would|should|does|why|how) (?:this|it|that|these|we|I|#)"
)
_GUESS = _pattern(r"\b(?:possibl[ey]|potential(?:ly)?|maybe|may|might|could|perhaps|suspect\w*|sure|related|similar)\b")
_LEAN = _pattern(r"\b(?:likely|probabl[ey]|looks?|seems?|sounds?|appears?|think|believe|guess|(?:kind|sort) of)\b")
# "#34 is a duplicate of #12" and "that is a duplicate of #12" are about some other issue.
_OTHER_SUBJECT = _pattern(
    r"(?:#\d+\)?|ELSEWHERE|\b(?:which|(?:first|second|third|last|other|latter|former) \w+)),? "
    r"(?:(?!this|it\b|and|so\b|clos)[\w']+ ){0,5}$"
)
_BARE_NUMBER = _pattern(rf"(\b{_DUPLICATE} of (?:issue |bug )?)(?:# )?([1-9]\d{{0,8}})(?=[.,;)]?(?: ?$|(?<=\W) ))")


def claims_in(sentence: str) -> Iterator[Claim]:
    sentence = _BARE_NUMBER.sub(r"\1#\2", sentence)
    for pattern in (*_REPEATS, *_POINTS_TO):
        for found in pattern.finditer(sentence):
            before = sentence[: found.start()]
            if _OTHER_SUBJECT.search(before[-120:]):
                continue
            stance = _stance(before + sentence[found.start() : found.start("numbers")], sentence[found.end() :])
            if pattern in _POINTS_TO:
                stance = _weakened(stance, sentence)
            if stance is Stance.SURE and " or " in found["numbers"]:
                stance = Stance.LEANING
            if stance:
                yield from (Claim(number, stance) for number in _numbers(found))
    for pattern in _REPEATED_BY:
        for found in pattern.finditer(sentence):
            if stance := _stance(sentence[: found.start()] + found["link"], sentence[found.end() :]):
                yield from (Claim(number, stance, this_is_original=True) for number in _numbers(found))


def _numbers(found: re.Match[str]) -> list[int]:
    return [int(number) for number in re.findall(r"#(\d{1,9})\b", found["numbers"])]


def _stance(before: str, after: str) -> Stance | None:
    """Read the words around a claim. None for a question or a supposition."""
    clause = _CLAUSE_BREAK.split(before.rstrip(" :,("))[-1]
    rest = re.split(r"[;(]|, (?!right|no\b|isn't)| - ", after)[0]
    if "?" in rest or after.startswith(" (?") or _UNREAL.search(clause) or re.match(r"\W*if\b", before, re.I):
        return None
    if _NEGATION.search(clause):
        return None if _GUESS.search(clause) else Stance.DENYING
    if _GUESS.search(clause):
        return Stance.GUESSING
    return Stance.LEANING if _LEAN.search(clause) or _LEAN.search(after[:20]) else Stance.SURE


def _weakened(stance: Stance | None, sentence: str) -> Stance | None:
    """For "same as #12", which is one step less sure than "duplicate of #12" unless it comes with a closing."""
    if stance is Stance.SURE:
        return stance if re.search(_CLOSING, sentence, re.IGNORECASE) else Stance.LEANING
    return Stance.GUESSING if stance is Stance.LEANING else stance
