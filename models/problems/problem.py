"""A problem is the reports that are one thing. It is derived from marks and errors each time, and never stored."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from hashlib import sha256
from operator import attrgetter

from models.matching.entries import NEVER, Entry
from models.matching.features import DAY
from models.matching.judging import is_routine
from models.matching.model import Model
from models.policy import Corrections
from models.problems.clusters import Clusters
from models.problems.membership import is_same_period
from models.problems.offers import Offers, Threads
from models.problems.versions import is_older
from models.verdict import Fix, Workaround
from models.workarounds import pool_workarounds
from training_data.records import Issue

Reports = Sequence[Entry]  # of one problem, oldest first

MOST_POOLED = 6  # threads with workarounds, besides the lead's and those with pins or warnings
MOST_READ = 20
THREADS_SEARCHED = 6  # by their reports, and as many by their comments, for a sign that the project uses something


@dataclass(frozen=True, slots=True)
class Lead:
    """Where a reporter should go."""

    entry: Entry
    fix: Fix | None = None
    regression_of: Entry | None = None  # the fixed issue that this one has outlived


class Problems:
    """A view of the model, for as long as that does not change."""

    def __init__(self, model: Model, threads: Threads, corrections: Corrections) -> None:
        self._model, self._threads, self._corrections = model, threads, corrections
        self._groups, self._vouched = model.groups(corrections), model.groups(corrections, vouched=True)
        self._clusters, self._offers = Clusters.of(model, corrections), Offers(model, threads)
        self._reports: dict[int, Reports] = {}
        self._sharing: dict[int, list[int]] = {}

    def reports(self, number: int) -> Reports:
        """The whole problem that this issue is a report of."""
        if number not in self._reports:
            numbers = self._joined_to(number)
            reports = sorted(map(self._model.entries.__getitem__, numbers), key=attrgetter("created", "number"))
            self._reports.update(dict.fromkeys(numbers, reports))
        return self._reports[number]

    def every(self) -> Iterator[Reports]:
        return self.holding(self._model.entries)

    def holding(self, numbers: Iterable[int]) -> Iterator[Reports]:
        """Each problem that one of these issues is a report of, once."""
        seen: set[int] = set()
        for number in numbers:
            if number not in seen and number in self._model.entries:
                yield (reports := self.reports(number))
                seen.update(entry.number for entry in reports)

    def first_report_for(self, report: Entry) -> Entry | None:
        """The first report of the error that this one shares. It need not be in the model."""
        first = self._clusters.first_for(report)
        return first if first and self._sharing_the_error(first.number) else None

    def lead(
        self, reports: Reports, version: str | None = None, may_lead: Callable[[Entry], bool] = bool
    ) -> Lead | None:
        """For a reporter on `version`. Only a report on the fixed version or a newer one outlives a fix."""
        lead, eligible = None, [entry for entry in reports if may_lead(entry)]
        while eligible:
            entry = self._elect(eligible)
            lead = Lead(entry, self._offers.of(entry).fix, lead.entry if lead else None)
            eligible = self._outliving(lead, eligible) if has_the_fix(version, lead.fix) else []
        return lead

    def present_lead(self, reports: Reports) -> Lead:
        """For the problem as a whole: a possible regression, if one was reported after the fix."""
        entry = self._elect(reports)
        lead = Lead(entry, self._offers.of(entry).fix)
        while later := self._outliving(lead, reports):
            entry = self._elect(later)
            lead = Lead(entry, self._offers.of(entry).fix, lead.entry)
        return lead

    def digests(self, numbers: Collection[int]) -> dict[int, str]:
        """For each issue, a value that changes when there is news for a comment that rests on it."""
        found = {}
        for reports in self.holding(numbers):
            leads = self._elect(reports), self.present_lead(reports).entry
            advice = (
                each
                for lead in {lead.number: lead for lead in leads}.values()
                for each in self.workarounds(reports, lead)
            )
            told = sorted(repr((w.url, w.text, w.is_backed, w.pinned, w.failed, w.caution)) for w in advice)
            for entry in (each for each in reports if each.number in numbers):
                states = [(e.number, e.title, e.outcome, e.locked, self._offers.of(e).fix) for e in (entry, *leads)]
                found[entry.number] = sha256(repr((states, told)).encode()).hexdigest()[:16]
        return found

    def is_marked_lead(self, entry: Entry) -> bool:
        return len(self._vouched.members(entry.number)) > 1 and self._vouched.canonical(entry.number) == entry.number

    def has_fix(self, entry: Entry) -> bool:
        return entry.outcome == "completed" and self._offers.of(entry).fix is not None

    def workarounds(self, reports: Reports, lead: Entry, but: int | None = None) -> list[Workaround]:
        """Pooled from the threads that have them, apart from that of `but`."""
        others = [entry for entry in reports if entry is not lead and entry.number != but]
        ruled_on = self._corrections.ruled_on
        offers = [(entry, self._offers.of(entry)) for entry in others]
        decided = [entry for entry, offer in offers if offer.has_warning or entry.number in ruled_on]
        lending = [entry for entry, offer in offers if offer.workarounds and self._may_lend(entry, lead)]
        offering = self._with_new_advice(sorted(lending, key=self._best_backing, reverse=True))
        numbers = list(dict.fromkeys(entry.number for entry in (lead, *decided[-MOST_READ:], *offering[:MOST_POOLED])))
        pins_only = {entry.number for entry in decided if not self._may_lend(entry, lead)}
        return self.pool(list(filter(None, map(self._threads, numbers))), pins_only)

    def pool(self, issues: list[Issue], pins_only: set[int] | None = None) -> list[Workaround]:
        def mentioning(words: str) -> Iterator[Issue]:
            return filter(None, map(self._threads, self._model.mentioning(words, THREADS_SEARCHED)))

        return pool_workarounds(issues, self._corrections, pins_only=pins_only or (), mentioning=mentioning)

    def _joined_to(self, number: int) -> set[int]:
        found, waiting, firsts = {number}, [number], set[int]()
        while waiting:
            current = waiting.pop()
            joined = set(self._groups.members(current))
            if (first := self._clusters.first_of(current)) not in firsts and self._stays_with_its_error(current):
                firsts.add(first)
                joined.update(self._sharing_the_error(first))
            waiting += [each for each in joined - found if len(self._groups.members(each)) > 1]  # only marks lead on
            found |= joined
        return found

    def _stays_with_its_error(self, number: int) -> bool:
        """A mark takes a report out of its error's problem. On the first report, it takes the others along."""
        return number in (self._groups.canonical(number), self._clusters.first_of(number))

    def _sharing_the_error(self, first: int) -> list[int]:
        if first not in self._sharing:
            numbers = list(filter(self._stays_with_its_error, self._clusters.members(first)))
            days = {self._model.entries[number].created // DAY for number in numbers}
            self._sharing[first] = [] if is_routine(len(days), self._model) else numbers
        return self._sharing[first]

    def _elect(self, reports: Reports) -> Entry:
        if len(reports) == 1:
            return reports[0]
        if marked := list(filter(self.is_marked_lead, reports)):
            return max(marked, key=lambda entry: len(self._vouched.members(entry.number)))
        unmarked = [entry for entry in reports if self._groups.canonical(entry.number) == entry.number] or reports
        oldest, oldest_open = unmarked[0], next((entry for entry in unmarked if entry.closed == NEVER), None)
        # The project's decision on the first report stands for those that were open when it was made.
        is_decided = oldest.outcome in ("completed", "not_planned") and not oldest.closed_by_reporter

        def jumps_the_queue(entry: Entry) -> bool:
            """On one person's word, nobody draws a problem's reports away from an open issue of the same days."""
            if oldest_open is None or entry.filing_order <= oldest_open.filing_order:
                return False
            return is_same_period(entry, oldest_open)

        tests: tuple[Callable[[Entry], object], ...] = (
            lambda entry: self.has_fix(entry) and not (entry.closed_by_reporter and jumps_the_queue(entry)),
            lambda entry: entry.number in self._corrections.pins,
            lambda entry: any(each.is_backed for each in self._checked(entry)),
            lambda entry: entry is oldest and is_decided and oldest_open and oldest_open.created <= oldest.closed,
            lambda entry: self._checked(entry) and not jumps_the_queue(entry),
        )
        return next((entry for test in tests for entry in unmarked if test(entry)), oldest_open or oldest)

    def _outliving(self, lead: Lead, reports: Reports) -> list[Entry]:
        if not (lead.fix and lead.fix.version):
            return []
        # An imported issue can be dated as closed before it was filed, and must not outlive itself.
        fixed_at = max(lead.entry.closed, lead.entry.created)
        later = (entry for entry in reports if entry.created > fixed_at)
        return [entry for entry in later if has_the_fix(self._offers.version_of(entry), lead.fix)]

    def _checked(self, entry: Entry) -> list[Workaround]:
        offered = self._offers.of(entry).workarounds
        return [each for each in offered if not (each.unchecked or each.url in self._corrections.banned)]

    def _with_new_advice(self, entries: Reports) -> list[Entry]:
        """Advice that is pasted into every thread must not crowd out the rest."""
        first_to_offer: dict[str, Entry] = {}
        for entry in entries:
            for each in self._offers.of(entry).workarounds:
                first_to_offer.setdefault(each.url if each.unchecked else each.text, entry)
        return list({entry.number: entry for entry in first_to_offer.values()}.values())

    def _may_lend(self, entry: Entry, lead: Entry) -> bool:
        """A reporter's own mark brings no workarounds, and a new issue is no way round a locked thread."""
        if self._groups.canonical(entry.number) != self._vouched.canonical(entry.number):
            return False
        is_the_projects = any(each.by_maintainer for each in self._offers.of(entry).workarounds)
        return not lead.locked or is_the_projects or self._vouched.same(entry.number, lead.number)

    def _best_backing(self, entry: Entry) -> tuple[bool, int]:
        return max((each.is_backed, each.confirmed - each.failed) for each in self._offers.of(entry).workarounds)


def has_the_fix(version: str | None, fix: Fix | None) -> bool | None:
    """None if either version is unknown, or they cannot be compared."""
    older = is_older(version, fix.version) if version and fix and fix.version else None
    return None if older is None else not older
