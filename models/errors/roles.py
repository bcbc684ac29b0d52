"""A small linear model that tells a log's cause from its detail, its wrappers and its noise."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache, lru_cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from models.errors.frames import is_frame
from models.errors.lines import LogLine
from models.errors.vocabulary import FAILURE, FIRST_PERSON, MARKER, NOISE, SOURCE_CODE, STOCK_PHRASE, SUMMARY

WEIGHTS_FILE = Path(__file__).with_name("roles.json")
LONGEST_READ = 240  # characters of a line
MOST_WORDS = 24

Weights = Mapping[str, NDArray[np.float64]]  # by feature, one for each role

_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+")
_SHAPES = [
    (re.compile(kind), mark) for kind, mark in (("[a-z]+", "a"), ("[A-Z]+", "A"), (r"\d+", "0"), (r"(?:Aa)+", "B"))
]
_PATTERNS: dict[str, Callable[[str], object]] = {
    "marker": MARKER.search,
    "summary": SUMMARY.search,
    "noise": NOISE.search,
    "failure": FAILURE.search,
    "stock": STOCK_PHRASE.search,
    "code": SOURCE_CODE.search,
    "person": FIRST_PERSON.search,
    "frame": is_frame,
    "quotes": re.compile(r"['`\"‘][^'`\"]{1,80}['`\"’]").search,
    "symbol": re.compile(r"[a-z]_[a-z]|[a-z][A-Z]|::|@").search,
    "address": re.compile("https?://").search,
    "flag": re.compile(" --[a-z]").search,
    "program": re.compile(r"\A[\w./-]+(?::\d+)?: [a-z]+ [a-z]+ ").search,
    "denial": re.compile(r"(?i)\b(?:no|not|never|nothing|must|only|already|too)\b|n't\b").search,
    "colon": re.compile(":$").search,
}


class Roles(NamedTuple):
    """How likely a line is to be each."""

    cause: float
    detail: float
    wrapper: float
    noise: float


def roles_of(lines: Sequence[LogLine], indexes: Sequence[int], weights: Weights | None = None) -> dict[int, Roles]:
    weights = weights or shipped_weights()
    if not indexes:
        return {}
    scores = np.array(
        [np.add.reduce([weights[f] for f in each if f in weights]) for each in features_of(lines, indexes)]
    )
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    return dict(zip(indexes, map(Roles._make, (odds / odds.sum(axis=1, keepdims=True)).tolist()), strict=True))


@cache
def shipped_weights() -> Weights:
    return {name: np.array(row) for name, row in json.loads(WEIGHTS_FILE.read_text(encoding="utf-8")).items()}


def features_of(lines: Sequence[LogLine], indexes: Sequence[int]) -> Iterator[list[str]]:
    """Each line's words, shape, place and neighbours. `indexes` are in order, and only they count as neighbours."""
    texts = [lines[index].text[:LONGEST_READ] for index in indexes]
    tags = list(map(_tags, texts))
    words = [[word.lower() for word in _WORD.findall(text)[:MOST_WORDS]] for text in texts]
    stating = [place for place, each in enumerate(tags) if _states_a_cause(each)]
    for place, index in enumerate(indexes):
        line, own = lines[index], words[place]
        before, after = bool(stating) and stating[0] < place, bool(stating) and stating[-1] > place
        kind = "+".join(tag for tag in tags[place] if tag in ("marker", "summary", "noise", "failure", "stock"))
        found = ["bias", *tags[place], f"kind={kind}", f"among={kind},{before},{after}", f"level={line.level}"]
        found += [f"set={line.setting.name},{kind}", f"words={min(len(own) // 2, 8)}", *_wording(own)]
        found += [f"opens={_shape(texts[place][:12])[:3]}", f"ends={_shape(texts[place][-8:])[-2:]}"]
        for side, step in (("above", -1), ("below", 1), ("two above", -2)):
            other = place + step
            if not 0 <= other < len(indexes) or abs(indexes[other] - index) > abs(step) + 2:
                found.append(f"{side}=nothing")
                continue
            their_indent = lines[indexes[other]].indent
            deeper = (line.indent > their_indent) - (line.indent < their_indent)  # 1, 0 or -1
            found += [f"{side}={tag}" for tag in tags[other]]
            found.append(f"{side}:{deeper},{_states_a_cause(tags[other])},{kind}")
            if side == "above":
                found += [f"{side}~{word}" for word in words[other][:8]]
        yield list(dict.fromkeys(found))


@lru_cache(2048)  # logs of one program repeat their lines
def _tags(text: str) -> Sequence[str]:
    return [name for name, found in _PATTERNS.items() if found(text)]


def _states_a_cause(tags: Sequence[str]) -> bool:
    return ("marker" in tags or "stock" in tags or "failure" in tags) and not {"summary", "noise", "person"} & {*tags}


def _wording(words: list[str]) -> Iterable[str]:
    pairs = (f"w={one} {other}" for one, other in pairwise(words))
    return [*(f"w={word}" for word in words), *pairs, *(f"first={word}" for word in words[:1])]


def _shape(text: str) -> str:
    for pattern, mark in _SHAPES:
        text = pattern.sub(mark, text)
    return text
