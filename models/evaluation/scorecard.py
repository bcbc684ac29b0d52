"""What a backtest means for a maintainer: how much the bot would have said, and how often rightly."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import get_args

from models.evaluation.backtest import Replayed
from models.matching.reading import marks_in
from models.policy import Eagerness
from training_data.groups import Groups
from training_data.records import Issue

ENOUGH_MARKS = 20
# Where people mark fewer issues than this, they have no habit of marking, and good comments score next to nothing.
ENOUGH_MARKED_SHARE = 0.02


@dataclass(frozen=True, slots=True)
class Tally:
    comments: int
    named_a_duplicate: int
    with_workaround: int


@dataclass(frozen=True, slots=True)
class Scorecard:
    issues: int
    duplicates: int  # of those issues, how many people later marked as repeating an earlier one
    found: int  # of those duplicates, how many had their original among the first three candidates
    tallies: dict[Eagerness, Tally]

    @property
    def marks_needed(self) -> int:
        return max(ENOUGH_MARKS, math.ceil(self.issues * ENOUGH_MARKED_SHARE))

    @property
    def has_enough_marks(self) -> bool:
        return self.duplicates >= self.marks_needed


def score(rows: Sequence[Replayed], tracker: Iterable[Issue]) -> Scorecard:
    """`tracker` is the whole history, future included: here it only marks the answers."""
    filed, pairs = {}, []
    for issue in tracker:
        filed[issue.number] = issue.created_at, issue.number
        pairs += [(mark.duplicate, mark.original) for mark in marks_in(issue)]
    groups = Groups(pair for pair in pairs if filed.keys() >= set(pair))

    def names_a_duplicate(row: Replayed, numbers: Iterable[int]) -> bool:
        return any(groups.same(row.issue.number, number) for number in numbers)

    def repeats_an_earlier(number: int) -> bool:
        return min(groups.members(number), key=filed.__getitem__) != number

    def tally(eagerness: Eagerness) -> Tally:
        spoken = [row for row in rows if row.listed_at[eagerness]]
        named = sum(names_a_duplicate(row, row.listed_at[eagerness]) for row in spoken)
        return Tally(len(spoken), named, sum(bool(row.verdict_at[eagerness].workarounds) for row in spoken))

    return Scorecard(
        issues=len(rows),
        duplicates=sum(repeats_an_earlier(row.issue.number) for row in rows),
        found=sum(names_a_duplicate(row, row.verdict.candidates[:3]) for row in rows),
        tallies={each: tally(each) for each in get_args(Eagerness)},
    )


def samples(rows: Sequence[Replayed], count: int) -> list[Replayed]:
    """Comments spread evenly over the replay, newest first, so that they show neither its best nor its worst."""
    spoken = [row for row in reversed(rows) if row.verdict.listed]
    return spoken if len(spoken) <= count else [spoken[step * len(spoken) // count] for step in range(count)]
