"""Groups pairs into rows of a lead and the open issues to close for it. No issue is in two rows."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import product
from statistics import fmean
from typing import Literal

from models.matching.entries import Entry
from models.matching.model import Model
from models.outcome import fix_of
from models.policy import Corrections, Policy
from models.problems.backlog.twins import Twin, is_fixed_by, may_lead
from models.problems.offers import Threads
from models.problems.problem import Problems
from models.verdict import Fix

MARKED, AGREED = 1.0, 0.9  # the confidence of a pair that someone marked, and of one that a second opinion agrees to
# An issue joins a row only if its confidence is the square of the row's best, or this. So a sure row stays sure.
SURE_ENOUGH = 0.4
# Two groups merge only with this many links for each issue of the smaller. So no chain of weak links forms.
ENOUGH_LINKS = 2
LONG_SHOT = 0.1  # few rows with less confidence are right

Pair = frozenset[int]


@dataclass(frozen=True, slots=True)
class Member:
    entry: Entry
    evidence: Twin


@dataclass(frozen=True, slots=True)
class Row:
    lead: Entry
    fix: Fix | None
    members: tuple[Member, ...]  # surest first

    @property
    def kind(self) -> Literal["duplicates", "fixed"]:
        return "duplicates" if self.lead.outcome == "open" else "fixed"

    @property
    def confidence(self) -> float:
        return fmean(member.evidence.confidence for member in self.members)

    @property
    def is_long_shot(self) -> bool:
        return self.confidence < LONG_SHOT


@dataclass(slots=True)
class _Group:
    numbers: list[int]
    confidences: list[float] = field(default_factory=list)


class Backlog:
    """`opinions` are a second opinion's answers. Like marks and rejections, they overrule how alike two issues read."""

    def __init__(
        self, model: Model, threads: Threads, policy: Policy, corrections: Corrections, opinions: Mapping[Pair, bool]
    ) -> None:
        self._model, self._threads, self._policy, self._opinions = model, threads, policy, opinions
        self._problems, self._marks = Problems(model, threads, corrections), model.groups(corrections)
        self._confirmed, self._rejected = corrections.duplicates.keys(), set(map(frozenset, corrections.distinct))
        refused = [tuple(pair) for pair, same in opinions.items() if not same and not self._marks.same(*pair)]
        self._apart: defaultdict[int, set[int]] = defaultdict(set)  # by the issues that marks lead to
        for pair in (*corrections.distinct, *refused):
            one, other = map(self._marks.canonical, pair)
            self._apart[one].add(other)
            self._apart[other].add(one)

    def rows(self, twins: Iterable[Twin]) -> list[Row]:
        """Surest first."""
        links = self._links([*twins, *self._marked()])
        group_of: dict[int, _Group] = {}
        joined_by: dict[int, Twin] = {}
        for link in sorted(links.values(), key=lambda twin: (-twin.confidence, twin.number, twin.other)):
            ours, theirs = (group_of.get(number) or _Group([number]) for number in (link.number, link.other))
            if ours is not theirs and self._may_merge(ours, theirs, link, links):
                merged = _Group(
                    ours.numbers + theirs.numbers, [*ours.confidences, *theirs.confidences, link.confidence]
                )
                group_of.update(dict.fromkeys(merged.numbers, merged))
                for number in (link.number, link.other):
                    joined_by.setdefault(number, link)
        groups = {id(group): group for group in group_of.values()}.values()
        rows = (self._row(group, links, joined_by) for group in groups)
        return sorted(rows, key=lambda row: (-row.confidence, row.lead.number))

    def _marked(self) -> Iterator[Twin]:
        """Open issues that someone marked as duplicates, and nobody closed."""
        for number, entry in self._model.entries.items():
            original = self._model.entries[self._marks.canonical(number)]
            # A thread's mark on a closed issue has usually been overtaken, or the duplicate would be closed too.
            still_holds = original.outcome == "open" or (number in self._confirmed and may_lead(original))
            if entry.outcome == "open" and original is not entry and still_holds:
                yield Twin(number, original.number, MARKED)

    def _links(self, twins: list[Twin]) -> dict[Pair, Twin]:
        by_pair: defaultdict[Pair, list[Twin]] = defaultdict(list)
        for twin in twins:
            if self._may_close(twin):
                by_pair[frozenset((twin.number, twin.other))].append(twin)
        links = {}
        for pair, found in by_pair.items():
            best = max(found, key=lambda twin: (bool(twin.shared_terms), twin.confidence))
            floor = AGREED if self._opinions.get(pair) else 0
            links[pair] = replace(best, confidence=max(floor, *(twin.confidence for twin in found)))
        return links

    def _may_close(self, twin: Twin) -> bool:
        entries = self._model.entries
        if frozenset((twin.number, twin.other)) in self._rejected:  # marks may still join the two through a third
            return False
        if not self._policy.ignored_labels.isdisjoint(entries[twin.number].labels + entries[twin.other].labels):
            return False
        return self._marks.canonical(twin.number) in (twin.number, twin.other)  # a mark has settled where it goes

    def _may_merge(self, ours: _Group, theirs: _Group, link: Twin, links: Mapping[Pair, Twin]) -> bool:
        if self._marks.same(link.number, link.other):
            return True
        our_leads, their_leads = (set(map(self._marks.canonical, each.numbers)) for each in (ours, theirs))
        if any(not self._apart[number].isdisjoint(their_leads) for number in our_leads):
            return False
        if link.confidence < min(max(ours.confidences + theirs.confidences, default=0) ** 2, SURE_ENOUGH):
            return False
        fewer, more = sorted(map(len, (our_leads, their_leads)))
        linked = sum(frozenset(pair) in links for pair in product(our_leads, their_leads))
        is_linked = linked >= fewer * min(more, ENOUGH_LINKS)
        numbers = ours.numbers + theirs.numbers
        return (is_linked or self._are_one_problem(numbers)) and self._is_fixed_for_all(numbers)

    def _are_one_problem(self, numbers: list[int]) -> bool:
        return all(self._problems.reports(number) is self._problems.reports(numbers[0]) for number in numbers)

    def _is_fixed_for_all(self, numbers: list[int]) -> bool:
        """True too if none is closed."""
        closed = [number for number in numbers if self._model.entries[number].outcome != "open"]
        if len(closed) != 1:
            return not closed
        fixed = self._threads(closed[0])
        unmarked = (self._threads(number) for number in numbers if not self._marks.same(number, closed[0]))
        return fixed is not None and all(issue and is_fixed_by(issue, fixed) for issue in unmarked)

    def _row(self, group: _Group, links: Mapping[Pair, Twin], joined_by: Mapping[int, Twin]) -> Row:
        entries = sorted(map(self._model.entries.__getitem__, group.numbers), key=lambda entry: entry.filing_order)
        lead = next((entry for entry in entries if entry.outcome != "open"), None) or self._elect(entries, group)

        def evidence_for(number: int) -> Twin:
            """What it shares with another member, it need not share with the lead."""
            if direct := links.get(frozenset((number, lead.number))):
                return direct
            twin = joined_by[number]
            error = twin.shared_error if self._are_one_problem([number, lead.number]) else None
            is_marked_for_another = twin.confidence == MARKED
            return Twin(
                number, lead.number, min(group.confidences) if is_marked_for_another else twin.confidence, error
            )

        members = (Member(entry, evidence_for(entry.number)) for entry in entries if entry is not lead)
        fixed = self._threads(lead.number) if lead.outcome != "open" else None
        surest_first = sorted(members, key=lambda member: -member.evidence.confidence)
        return Row(lead, fix_of(fixed) if fixed else None, tuple(surest_first))

    def _elect(self, entries: list[Entry], group: _Group) -> Entry:
        """An election reads the threads for workarounds, which is too slow for the many long shots."""
        return entries[0] if max(group.confidences) < LONG_SHOT else self._problems.present_lead(entries).entry
