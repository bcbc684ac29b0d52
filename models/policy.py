"""What maintainers have decided: their settings and their corrections, as triage needs them."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

Eagerness = Literal["quiet", "balanced", "eager"]
Quoting = Literal["any", "confirmed", "pinned"]

# The share of comments that should help at each eagerness.
AIMS: dict[Eagerness, float] = {"quiet": 0.9, "balanced": 0.8, "eager": 0.6}
ENOUGH_RULINGS = 10
# Confirmations say little about the matches under the threshold, which nobody saw, so it falls less than it rises.
MOST_RAISED, MOST_LOWERED = 0.15, 0.03

_ISSUE_NUMBER = re.compile(r"/(?:issues|discussions)/(\d+)")


@dataclass(frozen=True, slots=True)
class Policy:
    eagerness: Eagerness = "balanced"
    max_matches: int = 3
    max_workarounds: int = 2
    open_candidates: bool = True
    ignored_labels: frozenset[str] = frozenset()  # case-folded; an issue with one of them is never suggested
    error_patterns: tuple[str, ...] = ()
    noise_patterns: tuple[str, ...] = ()
    threshold_shift: float = 0.0  # from maintainers' confirmations and rejections
    workarounds: Quoting = "any"


@dataclass(frozen=True, slots=True)
class Rulings:
    """How many of seenit's recent comments maintainers confirmed, and how many they rejected."""

    confirmed: int = 0
    rejected: int = 0

    @property
    def total(self) -> int:
        return self.confirmed + self.rejected

    def threshold_shift(self, eagerness: Eagerness) -> float:
        """Confidence is a probability, so the threshold rises by as much as the comments fall short of their aim."""
        if self.total < ENOUGH_RULINGS:
            return 0.0
        aim = AIMS[eagerness]
        # As if some more had come out exactly as aimed, so that a few unlucky ones move it little.
        shortfall = aim - (self.confirmed + aim * ENOUGH_RULINGS) / (self.total + ENOUGH_RULINGS)
        if shortfall > 0:
            return round(min(shortfall, MOST_RAISED), 2)
        return round(MOST_LOWERED * shortfall / (1 - aim), 2)  # nobody can beat the aim by more than 1 - aim


@dataclass(frozen=True, slots=True)
class Pin:
    """A workaround that a maintainer chose: a whole post, or their own `text` from the command at `url`."""

    url: str
    at: datetime
    text: str | None = None


@dataclass(frozen=True, slots=True)
class Corrections:
    """One repository's corrections. They overrule whatever the threads say."""

    duplicates: Mapping[int, int] = field(default_factory=dict)  # duplicate -> original
    by_reporter: frozenset[int] = frozenset()  # the duplicates that only their own reporter marked
    also_confirmed: frozenset[tuple[int, int]] = frozenset()  # (duplicate, a further original that a maintainer chose)
    distinct: frozenset[tuple[int, int]] = frozenset()  # (issue, match that was withdrawn from it)
    pins: Mapping[int, tuple[Pin, ...]] = field(default_factory=dict)  # by issue, newest first
    ended_pins: frozenset[str] = frozenset()  # URLs of posts whose advice was edited after they were pinned
    banned: frozenset[str] = frozenset()  # URLs of posts never to quote

    @property
    def marks(self) -> list[tuple[int, int]]:
        """Every (duplicate, original)."""
        return [*self.duplicates.items(), *sorted(self.also_confirmed)]

    @property
    def ruled_on(self) -> set[int]:
        """The issues that have a pin, and those whose threads hold a post that was pinned or banned."""
        urls = (*self.banned, *(pin.url for pins in self.pins.values() for pin in pins))
        return {*self.pins, *(int(found[1]) for url in urls if (found := _ISSUE_NUMBER.search(url)))}


DEFAULT_POLICY = Policy()
NO_CORRECTIONS = Corrections()
