"""When a problem gains reports much faster than it used to. People are counted, so one who files many is no surge."""

from collections import Counter, deque
from collections.abc import Iterator
from dataclasses import dataclass

from models.matching.entries import Entry
from models.matching.features import DAY
from models.problems.problem import Reports

FEWEST_PEOPLE = 4  # within a day
TIMES_THE_USUAL = 4
USUAL_DAYS = 14  # before that day, over which the usual daily rate is taken


@dataclass(frozen=True, slots=True)
class Surge:
    began: float
    lapses: float  # a day after the last report that came at that pace
    people: int  # the most within any one day of it


def surges_of(reports: Reports) -> list[Surge]:
    """Oldest first."""
    found: list[Surge] = []
    for moment, people in _fast_days(reports):
        if found and moment < found[-1].lapses:
            found[-1] = Surge(found[-1].began, moment + DAY, max(people, found[-1].people))
        else:
            found.append(Surge(moment, moment + DAY, people))
    return found


def _fast_days(reports: Reports) -> Iterator[tuple[float, int]]:
    """The time of each report that ends an unusually busy day, and how many people reported in that day."""
    last_day, before = _Period(), _Period()
    for report in reports:
        last_day.add(report)
        for older in last_day.drop_until(report.created - DAY):
            before.add(older)
        before.drop_until(report.created - DAY - USUAL_DAYS * DAY)
        if last_day.people >= max(FEWEST_PEOPLE, TIMES_THE_USUAL * before.people / USUAL_DAYS):
            yield report.created, last_day.people


class _Period:
    """The reports of a stretch of time that moves forward."""

    def __init__(self) -> None:
        self._reports: deque[Entry] = deque()
        self._by_author: Counter[str] = Counter()

    @property
    def people(self) -> int:
        return len(self._by_author)

    def add(self, report: Entry) -> None:
        self._reports.append(report)
        self._by_author[report.author] += 1

    def drop_until(self, moment: float) -> list[Entry]:
        dropped = []
        while self._reports and self._reports[0].created <= moment:
            dropped.append(report := self._reports.popleft())
            self._by_author[report.author] -= 1
            if not self._by_author[report.author]:
                del self._by_author[report.author]
        return dropped
