"""What tells a report from a neighbour that resembles it. For the gate, which looks at only a few."""

import math
import re
from bisect import bisect_left
from collections.abc import Sequence

import numpy as np

from models.errors import Error
from models.matching.entries import NO_TRAITS, Entry, Traits
from models.matching.features import DAY
from models.matching.fields import LONGEST_TITLE, text_key
from models.matching.index import Floats
from models.matching.neighbours import Neighbours
from models.matching.particulars import KINDS, conflict
from models.matching.words import split_words, word_terms

# An error that returns after much longer than this has more often a new cause.
SEASON = 90 * DAY

# A call or an option: in a code span, or spelt as no word is.
_NAME = re.compile(
    r"`([^`]{2,40})`|(?<![\w.])([A-Za-z]\w*(?:(?:_|\.|::)[A-Za-z]\w*)+|[A-Za-z][a-z]+[A-Z]\w+|--[a-z][\w-]+)"
)


def differences(near: Neighbours, traits: Traits, rows: list[int], occasions: int) -> dict[str, Floats]:
    """`occasions`: how often unrelated issues have reported the report's error."""
    own_names = np.isin(near.text_keys, _name_keys(near.issue.title))
    own_keys = set(near.text_keys.tolist())
    found = [
        {
            "name_missing": float(not near.holds[own_names, row].all()),
            "their_name_missing": float(not own_keys.issuperset(_name_keys(near.entries[row].title))),
            **_circumstances(near, traits, near.entries[row]),
            **_behind_the_error(near, traits, row, occasions),
        }
        for row in rows
    ]
    return {name: np.array([each[name] for each in found], float) for name in found[0]} if found else {}


def _name_keys(title: str) -> list[int]:
    words = (word for found in _NAME.findall(title[:LONGEST_TITLE]) for word in split_words(" ".join(found)))
    return [text_key(terms[0]) for word in words if (terms := word_terms(word))]


def _circumstances(near: Neighbours, traits: Traits, other: Entry) -> dict[str, float]:
    theirs = other.traits or NO_TRAITS
    our_frames, their_frames = _frames(near.errors), _frames(other.errors)
    return {
        **{f"another_{kind}": conflict(kind, traits.particulars, theirs.particulars) for kind in KINDS},
        "same_frames": bool(our_frames & their_frames),
        "other_frames": bool(our_frames and their_frames) and our_frames.isdisjoint(their_frames),
        "theirs_is_about_its_error": bool(theirs.topic),
        "unanswered": not bisect_left(other.comment_times, near.until) and not theirs.mentions_a_cure,
    }


def _behind_the_error(near: Neighbours, traits: Traits, row: int, occasions: int) -> dict[str, float]:
    """Signs that a shared error has one cause, or two."""
    other, is_shared = near.entries[row], near.shared_errors[row] is not None
    theirs = other.traits or NO_TRAITS
    signs = {
        "error_is_recent": math.exp(-abs(near.issue.created_at.timestamp() - other.created) / SEASON),
        "error_is_the_topic": bool(traits.topic and theirs.topic),
        "error_in_own_code": traits.has_code or theirs.has_code,
        "error_occasions": math.log(max(occasions, 1)),
    }
    return {name: sign * is_shared for name, sign in signs.items()}


def _frames(errors: Sequence[Error]) -> set[str]:
    return {frame for error in errors for frame in error.frames}
