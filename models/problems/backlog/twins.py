"""Compares each open issue with the whole tracker, and keeps the results while the issues stay as they are."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from models.matching.entries import Entry
from models.matching.evidence import Evidence
from models.matching.judging import Candidate, Judgement, judge
from models.matching.later_logs import with_later_logs
from models.matching.model import LARGE_TRACKER, Model
from models.matching.substance import says_nothing, share_only_a_template
from models.outcome import fix_of
from models.policy import Corrections
from models.problems.backlog.sameness import features_of, sameness, shipped_weights
from models.problems.offers import Threads, version_in
from models.problems.problem import has_the_fix
from models.secrets import mask_secrets
from training_data.records import Issue

RATED_CANDIDATES = 6
# Most pairs that people mark read little alike, so the list reaches far. A small tracker inflates similarities.
LOWEST_LISTED, LOWEST_ON_A_SMALL_TRACKER = 0.005, 0.1
# On a small tracker, one error has seldom had two causes.
BY_ERROR_ALONE = 0.75
# One author's near copies are too rare among the labels to fit, and the gate never sees them.
NEARLY_A_COPY, FILED_TWICE = 0.6, 0.4


@dataclass(frozen=True, slots=True)
class Twin:
    """An open issue, and another that is open or was fixed."""

    number: int
    other: int
    confidence: float
    shared_error: str | None = None
    shared_terms: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class _Compared:
    twins: list[Twin]
    # A changed thread gets a new entry, so an entry's identity says whether what is kept is current.
    entries: list[Entry]


class Twins:
    """A view of the model, for as long as that does not change."""

    def __init__(
        self, model: Model, threads: Threads, corrections: Corrections, weights: Mapping[str, float] | None = None
    ) -> None:
        self._model, self._threads, self._corrections = model, threads, corrections
        self._weights = weights or shipped_weights()
        self._compared: dict[int, _Compared] = model.derived.setdefault(Twins, {})

    def waiting(self) -> list[int]:
        """The open issues that are yet to be compared, or to be compared again."""
        entries = self._model.entries
        changed = [n for n, kept in self._compared.items() if any(entries.get(e.number) is not e for e in kept.entries)]
        # An issue that has just been fixed is compared no more, so those that it resembled must look for it.
        for number in {*changed, *(twin.other for each in changed for twin in self._compared[each].twins)}:
            self._compared.pop(number, None)
        return [number for number, entry in entries.items() if entry.outcome == "open" and number not in self._compared]

    def compare(self, number: int) -> None:
        if (entry := self._model.entries.get(number)) is not None:
            issue = self._threads(number)
            twins = list(self.twins_of(issue)) if issue and issue.is_open else []
            self._compared[number] = _Compared(twins, [entry, *(self._model.entries[twin.other] for twin in twins)])

    def found(self) -> list[Twin]:
        """An issue may have been closed or deleted since it was compared."""
        entries = self._model.entries
        twins = (twin for kept in self._compared.values() for twin in kept.twins)
        present = (twin for twin in twins if twin.number in entries and twin.other in entries)
        return [twin for twin in present if entries[twin.number].outcome == "open" and may_lead(entries[twin.other])]

    def between(self, number: int, other: int) -> Twin | None:
        still_open = (issue for issue in map(self._threads, (number, other)) if issue and issue.is_open)
        twins = (twin for issue in still_open if issue.number in self._model.entries for twin in self.twins_of(issue))
        ours = (twin for twin in twins if {twin.number, twin.other} == {number, other})
        return max(ours, key=lambda twin: twin.confidence, default=None)

    def judged(self, issue: Issue) -> Judgement:
        return judge(with_later_logs(issue, self._model.errors_in), self._model, corrections=self._corrections)

    def rated(self, judgement: Judgement, lowest: float = 0) -> Iterator[tuple[Candidate, Issue, dict[str, float]]]:
        """Each candidate that the issue could be closed for, the issue that it leads to, and their features."""
        issue, groups = judgement.neighbours.issue, self._model.groups(self._corrections)
        for rank, candidate in enumerate(judgement.candidates):
            entry = self._model.entries[groups.canonical(candidate.entry.number)]
            is_near = rank < RATED_CANDIDATES or candidate.shared_error
            if not (is_near and entry.number != issue.number and may_lead(entry)):
                continue
            at_best = features_of(judgement, rank, entry, has_fix=True)
            is_worth_reading = not lowest or self._confidence(candidate, at_best) >= lowest
            other = self._threads(entry.number) if is_worth_reading else None
            if other and other.is_open:
                yield candidate, other, at_best
            elif other and is_fixed_by(issue, other):
                yield candidate, other, features_of(judgement, rank, entry, has_fix=fix_of(other) is not None)

    def twins_of(self, issue: Issue) -> Iterator[Twin]:
        judgement = self.judged(issue)
        evidence = Evidence(issue, judgement.neighbours)
        lowest = LOWEST_LISTED if len(self._model) >= LARGE_TRACKER else LOWEST_ON_A_SMALL_TRACKER
        for candidate, other, features in self.rated(judgement, lowest):
            confidence, error = self._confidence(candidate, features), candidate.shared_error
            if confidence >= lowest and (error or self._have_substance(issue, other)):
                shared_error = mask_secrets(error.text) if error else None
                yield Twin(issue.number, other.number, confidence, shared_error, evidence.shared_terms(candidate.row))

    def _confidence(self, candidate: Candidate, features: Mapping[str, float]) -> float:
        is_filed_twice = features["same_author"] and min(features["text"], features["title_grams"]) >= NEARLY_A_COPY
        floor = BY_ERROR_ALONE if candidate.error_suffices else FILED_TWICE if is_filed_twice else 0
        return max(sameness(features, self._weights), floor)

    def _have_substance(self, issue: Issue, other: Issue) -> bool:
        boilerplate = self._model.reading.boilerplate
        is_empty = says_nothing(issue, boilerplate) or says_nothing(other, boilerplate)
        return not (is_empty or share_only_a_template(issue, other, boilerplate))


def may_lead(entry: Entry) -> bool:
    return entry.outcome in ("open", "completed")


def is_fixed_by(issue: Issue, closed: Issue) -> bool:
    """A report that came after the fix may be a regression, unless it is from an older version."""
    assert closed.closed_at
    fix = fix_of(closed)
    if fix is None and closed.closed_by == closed.author and not closed.by_maintainer:
        return False  # its reporter may only have given up
    already_has_it = has_the_fix(version_in(issue), fix) if fix and fix.version else None
    return issue.created_at < closed.closed_at if already_has_it is None else not already_has_it
