"""The hidden first line of seenit's comment, by which it can be taken up again with no stored state."""

import re
from collections.abc import Mapping
from types import MappingProxyType
from typing import NamedTuple

from training_data.records import OWN_COMMENT_PREFIX
from training_data.sibling_links import Reference

_SIBLING = r"([\w.-]+/[\w.-]+#\d{1,10})(?::(\d{1,10}))?"
# The siblings have an HTML comment of their own, so that an earlier release still knows the first.
_MARKER = re.compile(
    rf"{OWN_COMMENT_PREFIX}triage matches=([\d,]*) text=(\w+)( unsure)? -->"
    rf"(?:{OWN_COMMENT_PREFIX}siblings ((?:{_SIBLING} )+)-->)?"
)


class Marker(NamedTuple):
    matches: list[int]
    text_digest: str  # of the report that it answers
    unsure: bool
    # The listed issues of other repositories, each with the match here whose mark led to it, if one did.
    siblings: Mapping[Reference, int | None] = MappingProxyType({})

    def __str__(self) -> str:
        numbers = ",".join(map(str, self.matches))
        own = f"{OWN_COMMENT_PREFIX}triage matches={numbers} text={self.text_digest}{' unsure' * self.unsure} -->"
        others = "".join(f"{issue}:{via} " if via else f"{issue} " for issue, via in self.siblings.items())
        return f"{own}{OWN_COMMENT_PREFIX}siblings {others}-->" if others else own

    @property
    def found_here(self) -> list[int]:
        return [*self.matches, *filter(None, self.siblings.values())]

    @property
    def found_elsewhere(self) -> list[Reference]:
        return [issue for issue, via in self.siblings.items() if not via]


def read_marker(body: str | None) -> Marker | None:
    if not (found := _MARKER.match(body or "")):
        return None
    siblings = {
        Reference.parse(issue): int(via) if via else None for issue, via in re.findall(_SIBLING, found[4] or "")
    }
    return Marker([int(n) for n in found[1].split(",") if n], found[2], bool(found[3]), siblings)


def without_marker(body: str) -> str:
    return _MARKER.sub("", body, count=1)
