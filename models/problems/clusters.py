"""Reports that share a root error. Each is compared with the first of them only, so no chain of weak links forms.

A report's place depends only on earlier reports. So a new one is placed at once, a change moves only later ones, and
the result is the same as if all were placed afresh.
"""

import heapq
from bisect import bisect_left, insort
from collections import defaultdict
from collections.abc import Iterable, Iterator

from models.matching.entries import Entry
from models.matching.model import LARGE_TRACKER, Model
from models.policy import Corrections
from models.problems.membership import Anchor, anchors_of, has_the_same_cause, is_same_period, shared_symbol

MAX_COMPARISONS = 50  # with the latest first reports, for each anchor
# A symbol or a message that more reports than this had before is a part of the product, not of the problem.
EARLIER_MENTIONS = 2

Order = tuple[float, int]


class Clusters:
    def __init__(self, model: Model) -> None:
        self._model, self._is_large = model, len(model) >= LARGE_TRACKER
        self._placed: dict[int, Entry] = {}
        self._having: defaultdict[Anchor, list[Order]] = defaultdict(list)
        self._firsts_having: defaultdict[Anchor, list[Order]] = defaultdict(list)
        self._first_of: dict[int, int] = {}
        self._members: defaultdict[int, set[int]] = defaultdict(set)
        self._corrections = Corrections()
        self._apart: defaultdict[int, set[int]] = defaultdict(set)

    @classmethod
    def of(cls, model: Model, corrections: Corrections) -> "Clusters":
        """The model's own, brought up to date."""
        clusters: Clusters | None = model.derived.get(cls)
        if clusters is None or clusters._is_large != (len(model) >= LARGE_TRACKER):
            clusters = model.derived[cls] = cls(model)
            model.changed = set(model.entries)
        if model.changed or corrections != clusters._corrections:
            clusters._follow(model.changed, corrections)
            model.changed = set()
        return clusters

    def first_of(self, number: int) -> int:
        return self._first_of.get(number, number)

    def members(self, number: int) -> set[int]:
        return self._members.get(self.first_of(number)) or {number}

    def first_for(self, report: Entry) -> Entry | None:
        """The earlier report that this one belongs with. It need not be in the model."""
        order, entries = report.filing_order, self._model.entries
        near = {
            first for anchor in anchors_of(report) for first in _just_before(order, self._firsts_having.get(anchor, []))
        }
        firsts = (entries[number] for _, number in sorted(near) if number != report.number)
        return next((first for first in firsts if self._belongs(report, first)), None)

    def _belongs(self, report: Entry, first: Entry) -> bool:
        if report.number in self._apart and self._is_held_apart(report, first):
            return False
        if not (symbol := shared_symbol(report, first)):
            is_new = any(self._is_new(anchor, first) for anchor in anchors_of(report) & anchors_of(first))
            return has_the_same_cause(report, first, self._model, is_new=is_new)
        return is_same_period(report, first) and self._is_new(("", symbol.lower()), first)

    def _is_new(self, anchor: Anchor, first: Entry) -> bool:
        return bisect_left(self._having[anchor], first.filing_order) <= EARLIER_MENTIONS

    def _is_held_apart(self, report: Entry, first: Entry) -> bool:
        groups = self._model.groups(self._corrections)
        others = {member for other in self._apart[report.number] for member in groups.members(other)}
        earlier = (n for n in others if n in self._placed and self._placed[n].filing_order < report.filing_order)
        return first.number in others or any(self.first_of(number) == first.number for number in earlier)

    def _follow(self, changed: Iterable[int], corrections: Corrections) -> None:
        waiting = set(self._apart)
        self._corrections, self._apart = corrections, defaultdict(set)
        for one, other in corrections.distinct:
            self._apart[one].add(other)
            self._apart[other].add(one)
        moved = [each for number in changed for each in self._enter(number)]
        entered = {entry.number for entry in moved}  # whatever they can move is waiting already
        waiting.update(self._apart, entered, self._later_than(moved))
        queue = sorted(self._placed[number].filing_order for number in waiting if number in self._placed)
        while queue:
            entry = self._placed[heapq.heappop(queue)[1]]
            was_first = self._first_of.get(entry.number) == entry.number
            self._leave(entry)
            self._join(entry, self.first_for(entry) or entry)
            if was_first != (self._first_of[entry.number] == entry.number) and entry.number not in entered:
                for number in self._later_than([entry]) - waiting:
                    waiting.add(number)
                    heapq.heappush(queue, self._placed[number].filing_order)

    def _enter(self, number: int) -> Iterator[Entry]:
        """Takes the model's present entry in place of the old. Yields those of them that may move other reports."""
        old, new = self._placed.pop(number, None), self._model.entries.get(number)
        if old and new and (old.known_errors, old.traits, old.created) == (new.known_errors, new.traits, new.created):
            self._placed[number] = new
            return
        if old:
            self._leave(old)
            for anchor in anchors_of(old):
                self._having[anchor].remove(old.filing_order)
            yield old
        if new and (anchors := anchors_of(new)):
            self._placed[number] = new
            for anchor in anchors:
                insort(self._having[anchor], new.filing_order)
            yield new

    def _later_than(self, entries: Iterable[Entry]) -> set[int]:
        earliest: dict[Anchor, Order] = {}
        for entry in sorted(entries, key=lambda each: each.filing_order, reverse=True):
            earliest.update(dict.fromkeys(anchors_of(entry), entry.filing_order))
        return {order[1] for anchor, start in earliest.items() for order in self._having[anchor] if order > start}

    def _join(self, entry: Entry, first: Entry) -> None:
        self._first_of[entry.number] = first.number
        self._members[first.number].add(entry.number)
        for anchor in anchors_of(entry) if first is entry and entry.known_errors else ():
            insort(self._firsts_having[anchor], entry.filing_order)

    def _leave(self, entry: Entry) -> None:
        if (first := self._first_of.pop(entry.number, None)) is not None:
            self._members[first].discard(entry.number)
            for anchor in anchors_of(entry) if first == entry.number and entry.known_errors else ():
                self._firsts_having[anchor].remove(entry.filing_order)


def _just_before(order: Order, orders: list[Order]) -> list[Order]:
    end = bisect_left(orders, order)
    return orders[max(0, end - MAX_COMPARISONS) : end]
