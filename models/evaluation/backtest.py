"""Replays a tracker in order through the live triage. Each answer knows only what existed when its issue was filed."""

import heapq
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial
from itertools import chain
from operator import attrgetter
from typing import get_args

from models.ahead import Results, knowing, merged, run_ahead
from models.cores import spread, would_spread
from models.matching.model import Model
from models.matching.reading import citations_in, marks_in
from models.policy import DEFAULT_POLICY, NO_CORRECTIONS, Eagerness, Policy
from models.request import CHECK
from models.training import train, untrained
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
    return Replay(issues, policy, opinions).answers(since)


def posts_read(issues: Sequence[Issue], policy: Policy) -> Iterator[Results]:
    """A replay asks for each post's errors, marks and citations several times. With these known, it reads them once."""
    reading = untrained(policy).reading

    def read(issue: Issue) -> None:
        reading.errors_in(issue.title, issue.body)
        marks_in(issue)
        citations_in(issue)
        for comment in issue.comments:
            reading.errors_of(comment)

    return run_ahead(read, issues)


def _stretches(count: int) -> Iterator[tuple[int, int]]:
    start = 0
    while start < count:
        end = int(start * GROWTH) + 1
        yield start, min(end, count)
        start = end


class Replay:
    """The tracker and its model as they stood at one moment, which only moves forward."""

    def __init__(
        self, issues: Iterable[Issue], policy: Policy, opinions: Mapping[int, Mapping[int, bool]] | None = None
    ) -> None:
        self._issues, self._policy, self._opinions = in_filing_order(issues), policy, opinions or {}
        self._whole = {issue.number: issue for issue in self._issues}
        self._changes: list[tuple[datetime, int]] = []  # a heap: when each issue changes next
        self._filed = 0  # how many of the issues
        self._threads: dict[int, Issue] = {}
        self._model = untrained(policy)

    def answers(self, since: datetime | None = None) -> Iterator[Replayed]:
        first = bisect_left(self._issues, since, key=attrgetter("created_at")) if since else 0
        for start, end in _stretches(len(self._issues)):
            if end > first:
                self._retrain_before(start)
                with knowing(self._terms_read(start, end)):
                    self._advance_to(max(start, first))
                    places = range(max(start, first), end)
                    for verdicts, place in zip(spread(self._verdicts_on, places), places, strict=True):
                        self._advance_to(place)  # as the process that answered has done
                        yield Replayed(self._issues[place], verdicts[self._policy.eagerness], verdicts)

    def present_model(self) -> Model:
        """Ends the replay. Its last model, caught up with the whole tracker as a service's would be."""
        for issue in self._issues:
            if self._threads.pop(issue.number, None) != issue:
                self._model.update(issue)
        return self._model

    def _retrain_before(self, place: int) -> None:
        if self._filed:
            self._advance_to(place)
        else:
            moment = self._issues[place].created_at
            self._threads = {issue.number: self._as_of(issue, moment) for issue in self._issues[:place]}
            self._filed = place
        train(self._threads.values, self._threads.get, self._policy, NO_CORRECTIONS, spare=self._model)

    def _terms_read(self, start: int, end: int) -> Results:
        """The posts that a stretch adds, so that each process that goes through it need not read them itself."""
        if not would_spread(end - start):
            return {}
        since, until = self._issues[start].created_at, self._issues[end - 1].created_at
        comments = (each for issue in self._issues[:end] for each in issue.comments if since <= each.created_at < until)
        reports = run_ahead(self._model.reading.report, self._issues[start:end])
        return merged(chain(reports, run_ahead(self._model.reading.comment_terms, list(comments))))

    def _advance_to(self, place: int) -> None:
        """To just before that issue was filed. It goes issue by issue, so that the model is the same whoever asks."""
        while self._filed < place:
            self._filed += 1
            moment, changed = self._issues[self._filed].created_at, [self._issues[self._filed - 1].number]
            while self._changes and self._changes[0][0] < moment:
                changed.append(heapq.heappop(self._changes)[1])
            for number in sorted(changed):
                self._threads[number] = self._as_of(self._whole[number], moment)
                self._model.update(self._threads[number])

    def _as_of(self, issue: Issue, moment: datetime) -> Issue:
        times = [issue.closed_at, *(comment.created_at for comment in issue.comments)]
        if later := [time for time in times if time and time >= moment]:
            heapq.heappush(self._changes, (min(later), issue.number))
        return as_of(issue, moment)

    def _verdicts_on(self, place: int) -> dict[Eagerness, Verdict]:
        self._advance_to(place)
        issue = as_filed(self._issues[place])
        opinions = self._opinions.get(issue.number, {})

        def verdict_at(eagerness: Eagerness) -> Verdict:
            given = issue, self._model, self._threads.get, replace(self._policy, eagerness=eagerness), NO_CORRECTIONS
            verdict = with_second_opinion(partial(triage, *given), lambda _: opinions, CHECK)
            return replace(verdict, matches=tuple(verdict.listed))  # the others would only take memory

        # What the eager setting passes over, the others do too.
        eager = verdict_at("eager")
        settings = get_args(Eagerness)
        verdicts = {each: verdict_at(each) if eager.listed and each != "eager" else eager for each in settings}
        if is_bot(issue):
            return {each: verdict.silenced("a bot filed it") for each, verdict in verdicts.items()}
        return verdicts
