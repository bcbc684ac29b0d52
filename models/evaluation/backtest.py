"""Replays a tracker in order through the live triage. Each answer knows only what existed when its issue was filed."""

import heapq
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial
from typing import get_args

from models.matching.model import Model
from models.policy import DEFAULT_POLICY, NO_CORRECTIONS, Eagerness, Policy
from models.request import CHECK
from models.training import train
from models.triage import triage, with_second_opinion
from models.verdict import Verdict
from training_data.history import as_filed, as_of
from training_data.people import is_bot
from training_data.records import Issue

# The model is retrained each time the tracker has grown by this factor. Counting issues, and not the file's length,
# keeps every answer the same wherever the file is cut.
GROWTH = 1.3


@dataclass(frozen=True, slots=True)
class Replayed:
    issue: Issue
    verdict: Verdict  # at the setting in force
    verdict_at: dict[Eagerness, Verdict]

    @property
    def listed_at(self) -> dict[Eagerness, tuple[int, ...]]:
        return {each: tuple(match.number for match in verdict.listed) for each, verdict in self.verdict_at.items()}


def in_filing_order(issues: Iterable[Issue]) -> list[Issue]:
    by_number = {issue.number: issue for issue in issues}
    return sorted(by_number.values(), key=lambda issue: (issue.created_at, issue.number))


def replay(
    issues: Iterable[Issue],
    since: datetime | None = None,
    policy: Policy = DEFAULT_POLICY,
    opinions: Mapping[int, Mapping[int, bool]] | None = None,
) -> Iterator[Replayed]:
    """`opinions` answer, for each issue, what an earlier replay found worth asking."""
    ordered = in_filing_order(issues)
    first = next((place for place, issue in enumerate(ordered) if not since or issue.created_at >= since), len(ordered))
    past = _Past(policy)
    for start, end in _stretches(len(ordered)):
        if end > first:
            past.retrain(ordered[:start], ordered[start].created_at)
            for place, issue in enumerate(ordered[start:end], start):
                if place >= first:
                    past.advance(issue.created_at)
                    yield _answer(issue, past, policy, (opinions or {}).get(issue.number, {}))
                past.add(issue)


def _stretches(count: int) -> Iterator[tuple[int, int]]:
    start = 0
    while start < count:
        end = int(start * GROWTH) + 1
        yield start, min(end, count)
        start = end


class _Past:
    """The tracker and its model as they stood at one moment, which only moves forward."""

    def __init__(self, policy: Policy) -> None:
        self._policy = policy
        self._whole: dict[int, Issue] = {}
        self._changes: list[tuple[datetime, int]] = []  # a heap: when each issue changes next
        self._unseen: list[int] = []
        self.threads: dict[int, Issue] = {}
        self.model = Model()

    def retrain(self, issues: list[Issue], moment: datetime) -> None:
        if self._whole:
            self.advance(moment)
        else:
            self._whole = {issue.number: issue for issue in issues}
            self.threads = {issue.number: self._as_of(issue, moment) for issue in issues}
        self.model, _ = train(self.threads.values, self.threads.get, self._policy, NO_CORRECTIONS, spare=self.model)

    def add(self, issue: Issue) -> None:
        self._whole[issue.number] = issue
        self._unseen.append(issue.number)

    def advance(self, moment: datetime) -> None:
        changed, self._unseen = self._unseen, []
        while self._changes and self._changes[0][0] < moment:
            changed.append(heapq.heappop(self._changes)[1])
        for number in sorted(changed):
            self.threads[number] = self._as_of(self._whole[number], moment)
            self.model.update(self.threads[number])

    def _as_of(self, issue: Issue, moment: datetime) -> Issue:
        times = [issue.closed_at, *(comment.created_at for comment in issue.comments)]
        if later := [time for time in times if time and time >= moment]:
            heapq.heappush(self._changes, (min(later), issue.number))
        return as_of(issue, moment)


def _answer(issue: Issue, past: _Past, policy: Policy, opinions: Mapping[int, bool]) -> Replayed:
    def verdict_at(eagerness: Eagerness) -> Verdict:
        given = as_filed(issue), past.model, past.threads.get, replace(policy, eagerness=eagerness), NO_CORRECTIONS
        return with_second_opinion(partial(triage, *given), lambda _: opinions, CHECK)

    # What the eager setting passes over, the others do too.
    eager = verdict_at("eager")
    verdicts = {each: verdict_at(each) if eager.listed and each != "eager" else eager for each in get_args(Eagerness)}
    if is_bot(issue):
        verdicts = {each: verdict.silenced("a bot filed it") for each, verdict in verdicts.items()}
    return Replayed(issue, verdicts[policy.eagerness], verdicts)
