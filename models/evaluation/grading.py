"""A random sample of a backtest's comments, from which a reader's grades estimate the precision of every setting.

What is graded is an issue with the first match of its comment. The settings share most of these pairs, but not all: a
more eager one comments more, and may put another match first. So each pair belongs to one stratum, named by the
settings that would have said it, and each setting's comments are exactly the strata that name it.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from random import Random
from typing import NamedTuple

from models.evaluation.backtest import Replayed
from models.policy import Eagerness

SAMPLE_SIZE = 60

Stratum = tuple[Eagerness, ...]


@dataclass(frozen=True, slots=True)
class Pair:
    row: Replayed
    match: int
    stratum: Stratum


@dataclass(frozen=True, slots=True)
class Sample:
    pairs: list[Pair]  # in an order that is a stratified sample wherever the reader stops
    sizes: dict[Stratum, int]  # how many pairs each stratum has in the whole replay


class _Queued(NamedTuple):
    turn: float  # a stratum with twice the share comes up twice as often
    place: int  # in its stratum
    pair: Pair


def draw_sample(rows: Iterable[Replayed], seed: str, size: int = SAMPLE_SIZE) -> Sample:
    strata = defaultdict[Stratum, list[Pair]](list)
    for row in rows:
        for pair in _pairs(row):
            strata[pair.stratum].append(pair)
    sizes = {stratum: len(pairs) for stratum, pairs in strata.items()}
    queue = []
    for stratum, share in _shares(sizes).items():
        shuffled = sorted(strata[stratum], key=lambda pair: _lot(pair, seed))
        queue += [_Queued((place + 0.5) / share, place, pair) for place, pair in enumerate(shuffled)]
    # However small a stratum is, one of it is drawn.
    drawn = sorted(queue, key=lambda each: (each.place > 0, each.turn))[:size]
    return Sample([each.pair for each in sorted(drawn, key=lambda each: each.turn)], sizes)


def _lot(pair: Pair, seed: str) -> float:
    """Each pair draws its own, so a later backtest of the same tracker keeps most of what was graded."""
    return Random(f"{seed} {pair.row.issue.number} {pair.match}").random()


def _pairs(row: Replayed) -> Iterator[Pair]:
    first = {setting: listed[0] for setting, listed in row.listed_at.items() if listed}
    for match in dict.fromkeys(first.values()):
        yield Pair(row, match, tuple(setting for setting in first if first[setting] == match))


def _shares(sizes: dict[Stratum, int]) -> dict[Stratum, float]:
    """Neyman's allocation: sampling in these proportions makes the sum of the settings' variances least."""
    comments = Counter[Eagerness]()
    for stratum, size in sizes.items():
        comments.update(dict.fromkeys(stratum, size))
    return {stratum: math.hypot(*(size / comments[each] for each in stratum)) for stratum, size in sizes.items()}
