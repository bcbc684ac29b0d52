"""Fits how the backlog rates a pair, on the issues that were open at the middle of each tracker's history.

python -m benchmarks.fit_backlog           refits the shipped weights, and once without each tracker
python -m benchmarks.fit_backlog TRACKER   prints the likeliest pairs, to label in labels/TRACKER.backlog.jsonl
"""

import json
import sys
from collections.abc import Collection, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from benchmarks.data import ALL_TRACKERS, LABELS, LEFT_OUT_WEIGHTS, read_rows
from benchmarks.fit_matching import TRACKER_WEIGHTS, Half, Row, area_under_roc, first_half, fit_gate
from benchmarks.helpfulness import shown
from models.policy import NO_CORRECTIONS
from models.problems.backlog.sameness import WEIGHTS_FILE
from models.problems.backlog.twins import Twins
from training_data.history import as_filed
from training_data.records import Issue

PAIRS = 150
LABELLED_WEIGHT, REOPENED_WEIGHT = 10.0, 0.75
LAST_COMMENTS, COMMENT_LENGTH = 2, 220


class Pair(NamedTuple):
    number: int
    other: int
    features: dict[str, float]


def pairs_in(half: Half, numbers: Collection[int] = ()) -> Iterator[Pair]:
    twins = Twins(half.model, half.threads.get, NO_CORRECTIONS)
    for number in numbers or twins.waiting():
        for _, other, features in twins.rated(twins.judged(half.threads[number])):
            yield Pair(number, other.number, features)


def with_last_comments(issue: Issue) -> str:
    state = f"closed on {issue.closed_at:%Y-%m-%d}" if issue.closed_at else "open"
    said = (
        f"\n  {c.author} on {c.created_at:%Y-%m-%d}: {' '.join(c.body.split())[:COMMENT_LENGTH]}"
        for c in issue.comments
    )
    return f"({state}) {shown(issue)}{''.join(list(said)[-LAST_COMMENTS:])}"


def print_pairs(half: Half, pairs: Sequence[Pair], count: int = PAIRS) -> None:
    by_numbers = {frozenset(pair[:2]): pair for pair in sorted(pairs, key=lambda pair: -pair.features["gate"])}
    for number, other, _ in sorted(list(by_numbers.values())[:count], key=lambda pair: pair[:2]):
        print(f"== {half.name} {number} {other}")
        print("A", with_last_comments(half.threads[number]), "\nB", with_last_comments(half.threads[other]))


def rows_of(half: Half) -> Iterator[Row]:
    """Few open issues repeat another, so pairs that people marked are reopened to show more of what those look like."""
    labels = read_rows(LABELS / f"{half.name}.backlog.jsonl")
    is_right = {frozenset((row["number"], row["match"])): row["label"] == "right" for row in labels}
    for pair in pairs_in(half):
        label = is_right.get(frozenset(pair[:2]))
        yield Row(half.name, pair.features, bool(label), LABELLED_WEIGHT, label is not None)
    groups, marked = half.model.groups(half.marks), set(chain(*half.model.marks(half.marks)))
    for number in marked:
        half.threads[number] = as_filed(half.threads[number])
        half.model.update(half.threads[number])
    for pair in pairs_in(half, marked):
        yield Row(half.name, pair.features, groups.same(*pair[:2]), REOPENED_WEIGHT * TRACKER_WEIGHTS[half.name], False)


def main() -> None:
    rows = [row for name in ALL_TRACKERS for row in rows_of(first_half(name))]
    WEIGHTS_FILE.write_text(json.dumps(fit_gate(rows), indent=1) + "\n", encoding="utf-8")
    LEFT_OUT_WEIGHTS.mkdir(parents=True, exist_ok=True)
    for name in ALL_TRACKERS:
        weights = fit_gate([row for row in rows if row.tracker != name])
        (LEFT_OUT_WEIGHTS / f"{name}.backlog.json").write_text(json.dumps(weights), encoding="utf-8")
        area = area_under_roc([row for row in rows if row.tracker == name and row.is_labelled], weights)
        print(f"{name}, left out: the area under the ROC curve is {area:.3f}")


if __name__ == "__main__":
    if sys.argv[1:]:
        chosen = first_half(sys.argv[1])
        print_pairs(chosen, list(pairs_in(chosen)))
    else:
        main()
