"""What triage found out about one issue."""

import heapq
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Literal

from training_data.records import ThreadKind

Outcome = Literal["open", "completed", "not_planned", "stale", "duplicate", "answered"]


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
    our_file: str | None = None  # the name of the reporter's attached file, if that error is only there
    their_file: str | None = None  # the same, for the issue that shares it
    shared_terms: tuple[str, ...] = ()  # the rarest words in common, as evidence
    shared_symbol: str | None = None  # in its error, and in the prose of an issue that has none
    group: tuple[int, ...] = ()  # the lead, its marked duplicates, and the report that matched
    earlier_reporters: int = 0  # how many other people reported the problem first
    locked: bool = False
    reporters_version: str | None = None
    has_the_fix: bool | None = None  # whether that version does; None if unsure
    regression_of: int | None = None  # the fixed issue that the lead has outlived
    left_out: str | None = None  # why the comment does not list it, as a clause for a maintainer
    repository: str | None = None  # OWNER/NAME, if it is a sibling's. Then every number above is that repository's
    via: "Match | None" = None  # the match at home that is marked as its duplicate

    @property
    def label(self) -> str:
        return f"{self.repository or ''}#{self.number}"

    @property
    def strength(self) -> tuple[bool, float]:
        """For comparing the matches of different repositories. Two that have the same error tie."""
        return self.same_error, 0.0 if self.same_error else self.confidence

    @property
    def kind(self) -> ThreadKind:
        return "discussion" if self.outcome == "answered" else "issue"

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
    accepted: bool = False  # as a discussion's answer, by someone other than its author, and as it stands now
    caution: str | None = None  # a sentence to show beside a risky command
    by_maintainer: bool = False
    unchecked: bool = False  # it brings in outside code that nobody has vouched for, so `text` is only a notice
    lapsed: bool = False  # its advice was edited after it was confirmed or pinned
    downvoted: bool = False
    may_vouch: tuple[str, ...] = ()  # the logins whose roles decide whether it is unchecked
    repository: str | None = None  # OWNER/NAME, if it is a sibling's
    lead: int | None = field(default=None, compare=False)  # the match that it is quoted for

    @property
    def label(self) -> str:
        return f"{self.repository or ''}#{self.number}"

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
    error_file: str | None = None  # the name of the attached file, if the root cause is only there
    candidates: tuple[int, ...] = ()  # the ten likeliest duplicates, best first, before anything is left out
    confidence: float = 0.0
    occasions: int = 0  # on which unrelated issues have reported its error
    matches: tuple[Match, ...] = ()  # best first, listed or not
    workarounds: tuple[Workaround, ...] = ()  # from the listed matches
    worth_asking: tuple[int, ...] = ()  # the issues about which a second opinion would decide, best first
    unreviewed_because: str | None = None  # why the second opinion was not had, as a clause for a maintainer
    unsure: bool = False  # matches are listed only because someone asked for them
    silence: str | None = None  # why nothing is listed, as a clause for a maintainer
    # From other repositories. They are kept apart, so that their numbers are never taken for this one's.
    sibling_matches: tuple[Match, ...] = ()
    sibling_workarounds: tuple[Workaround, ...] = ()

    @property
    def listed(self) -> tuple[Match, ...]:
        return tuple(match for match in self.matches if match.left_out is None)

    @property
    def shown(self) -> tuple[Match, ...]:
        """What the comment lists, from every repository. This one's wins a tie."""
        theirs = (match for match in self.sibling_matches if match.left_out is None)
        return tuple(heapq.merge(self.listed, theirs, key=lambda match: match.strength, reverse=True))

    @property
    def considered(self) -> tuple[Match, ...]:
        """Those shown, and then those left out."""
        return (*self.shown, *(match for match in (*self.matches, *self.sibling_matches) if match.left_out))

    @property
    def quoted(self) -> tuple[Workaround, ...]:
        """What the comment quotes, from every repository."""
        found = (*self.sibling_workarounds, *self.workarounds)
        return tuple(sorted(found, key=lambda each: (not each.pinned, self.place_of(each))))

    def place_of(self, workaround: Workaround) -> int:
        """Where its match is among those shown, or past their end."""
        label, shown = f"{workaround.repository or ''}#{workaround.lead}", self.shown
        places = (at for at, match in enumerate(shown) if label in (match.label, match.via and match.via.label))
        return next(places, len(shown))

    def silenced(self, reason: str) -> "Verdict":
        matches = tuple(replace(match, left_out=match.left_out or reason) for match in self.matches)
        at_home = replace(self, sibling_matches=(), sibling_workarounds=())
        return replace(at_home, matches=matches, workarounds=(), worth_asking=(), silence=reason)
