"""The hidden first line of seenit's comment, by which it can be taken up again with no stored state."""

import re
from typing import NamedTuple

from training_data.records import OWN_COMMENT_PREFIX

_MARKER = re.compile(rf"{OWN_COMMENT_PREFIX}triage matches=([\d,]*) text=(\w+)( unsure)? -->")


class Marker(NamedTuple):
    matches: list[int]
    text_digest: str  # of the report that it answers
    unsure: bool

    def __str__(self) -> str:
        numbers = ",".join(map(str, self.matches))
        return f"{OWN_COMMENT_PREFIX}triage matches={numbers} text={self.text_digest}{' unsure' * self.unsure} -->"


def read_marker(body: str | None) -> Marker | None:
    found = _MARKER.match(body or "")
    return Marker([int(n) for n in found[1].split(",") if n], found[2], bool(found[3])) if found else None


def without_marker(body: str) -> str:
    return _MARKER.sub("", body, count=1)
