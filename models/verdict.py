"""What triage found out about one issue."""

from dataclasses import dataclass, replace
from datetime import datetime
from typing import Literal

Outcome = Literal["open", "completed", "not_planned", "stale", "duplicate"]


@dataclass(frozen=True, slots=True, kw_only=True)
class Fix:
    """What fixed an issue, and the first version with the fix."""

    pull_request: int | None = None
    version: str | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Match:
    """A problem, shown by its lead."""

    number: int
    url: str
    title: str
    confidence: float
    outcome: Outcome
    closed_at: datetime | None = None
    fix: Fix | None = None
    shared_error: str | None = None  # in the words of the issue being triaged
    error_in: int | None = None  # the duplicate that has that error, if this issue does not
    shared_terms: tuple[str, ...] = ()  # the rarest words in common, as evidence
    shared_symbol: str | None = None  # in its error, and in the prose of an issue that has none
    group: tuple[int, ...] = ()  # the lead, its marked duplicates, and the report that matched
    earlier_reporters: int = 0  # how many other people reported the problem first
    locked: bool = False
    reporters_version: str | None = None
    has_the_fix: bool | None = None  # whether that version does; None if unsure
    regression_of: int | None = None  # the fixed issue that the lead has outlived
    left_out: str | None = None  # why the comment does not list it, as a clause for a maintainer

    @property
    def may_be_regression(self) -> bool:
        return bool(self.has_the_fix or self.regression_of)

    @property
    def same_error(self) -> bool:
        return self.shared_error is not None


@dataclass(frozen=True, slots=True, kw_only=True)
class Workaround:
    url: str
    number: int  # the issue whose thread holds it
    comment_id: int | None  # None when it stands in the report itself
    text: str  # the author's own Markdown, trimmed, with secrets masked
    created_at: datetime
    confirmed: int = 0
    failed: int = 0
    pinned: bool = False
    caution: str | None = None  # a sentence to show beside a risky command
    by_maintainer: bool = False
    unchecked: bool = False  # it brings in outside code that nobody has vouched for, so `text` is only a notice
    lapsed: bool = False  # its advice was edited after it was confirmed or pinned
    downvoted: bool = False
    may_vouch: tuple[str, ...] = ()  # the logins whose roles decide whether it is unchecked

    @property
    def is_backed(self) -> bool:
        return not self.unchecked and (self.pinned or self.by_maintainer or self.confirmed > self.failed)

    def meets(self, setting: Literal["any", "confirmed", "pinned"]) -> bool:
        return {"any": True, "confirmed": self.is_backed, "pinned": self.is_backed and self.pinned}[setting]


@dataclass(frozen=True, slots=True, kw_only=True)
class Verdict:
    number: int
    created_at: datetime
    errors: tuple[str, ...] = ()  # as the reporter wrote them, root cause first
    candidates: tuple[int, ...] = ()  # the ten likeliest duplicates, best first, before anything is left out
    confidence: float = 0.0
    matches: tuple[Match, ...] = ()  # best first, listed or not
    workarounds: tuple[Workaround, ...] = ()  # from the listed matches
    worth_asking: tuple[int, ...] = ()  # the issues about which a second opinion would decide, best first
    unreviewed_because: str | None = None  # why the second opinion was not had, as a clause for a maintainer
    unsure: bool = False  # matches are listed only because someone asked for them
    silence: str | None = None  # why nothing is listed, as a clause for a maintainer

    @property
    def listed(self) -> tuple[Match, ...]:
        return tuple(match for match in self.matches if match.left_out is None)

    def silenced(self, reason: str) -> "Verdict":
        matches = tuple(replace(match, left_out=match.left_out or reason) for match in self.matches)
        return replace(self, matches=matches, workarounds=(), worth_asking=(), silence=reason)
