"""Issues that duplicate marks join together."""

from collections import defaultdict
from collections.abc import Iterable


class Groups:
    """Built from (duplicate, original) pairs, in any order. An unmarked issue is a group of its own.

    A group's canonical issue is the one that its marks lead to, which may be newer than its duplicates.
    Where they lead to several, or round in a circle, it is the oldest of those.
    """

    def __init__(self, pairs: Iterable[tuple[int, int]] = ()) -> None:
        originals: defaultdict[int, set[int]] = defaultdict(set)
        neighbours: defaultdict[int, set[int]] = defaultdict(set)
        for duplicate, original in pairs:
            if duplicate != original:
                originals[duplicate].add(original)
                neighbours[duplicate].add(original)
                neighbours[original].add(duplicate)
        self._canonical: dict[int, int] = {}
        self._members: dict[int, tuple[int, ...]] = {}
        for number in neighbours:
            if number not in self._canonical:
                members = _connected(number, neighbours)
                canonical = _end_of_marks(members, originals)
                self._members[canonical] = members
                self._canonical.update(dict.fromkeys(members, canonical))

    def canonical(self, number: int) -> int:
        return self._canonical.get(number, number)

    def members(self, number: int) -> tuple[int, ...]:
        """The whole group, `number` included, in ascending order."""
        return self._members.get(self.canonical(number), (number,))

    def same(self, first: int, second: int) -> bool:
        return self.canonical(first) == self.canonical(second)


def _connected(start: int, neighbours: dict[int, set[int]]) -> tuple[int, ...]:
    found, waiting = {start}, [start]
    while waiting:
        new = neighbours[waiting.pop()] - found
        found |= new
        waiting += new
    return tuple(sorted(found))


def _end_of_marks(members: tuple[int, ...], originals: dict[int, set[int]]) -> int:
    if ends := [number for number in members if number not in originals]:
        return ends[0]
    # Every member is marked, so following the marks must come round in a circle.
    steps: dict[int, int] = {}  # how many marks were followed to reach each
    number = members[0]
    while number not in steps:
        steps[number] = len(steps)
        number = min(originals[number])
    circle = list(steps)[steps[number] :]
    return min(circle)
