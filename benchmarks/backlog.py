"""Measures the backlog, with weights that were fitted without the tracker. Run `benchmarks.fit_backlog` first.

python -m benchmarks.backlog draw TRACKER     prints the first 30 rows, for a reader who is to see nothing else
python -m benchmarks.backlog recall TRACKER   reopens the marked pairs, removes their comments, and looks for them
python -m benchmarks.backlog speed TRACKER    reopens 5,000 issues, and times the backlog beside as many triages
"""

import json
import sys
import time
from dataclasses import replace

from benchmarks.data import LEFT_OUT_WEIGHTS, marked_pairs, read_tracker
from benchmarks.fit_backlog import with_last_comments
from models.matching.model import Model
from models.policy import DEFAULT_POLICY, NO_CORRECTIONS
from models.problems.backlog.rows import Backlog, Row
from models.problems.backlog.twins import Twins
from models.training import build_index
from models.triage import triage
from training_data.history import as_filed
from training_data.records import Issue

ROWS, OPEN_ISSUES, TRIAGES = 30, 5000, 500


def backlog_of(name: str, threads: dict[int, Issue], model: Model) -> list[Row]:
    weights = json.loads((LEFT_OUT_WEIGHTS / f"{name}.backlog.json").read_text(encoding="utf-8"))
    twins = Twins(model, threads.get, NO_CORRECTIONS, weights)
    for number in twins.waiting():
        twins.compare(number)
    return Backlog(model, threads.get, DEFAULT_POLICY, NO_CORRECTIONS, {}).rows(twins.found())


def draw(name: str, threads: dict[int, Issue]) -> None:
    print_rows(name, threads, backlog_of(name, threads, build_index(threads.values))[:ROWS])


def print_rows(name: str, threads: dict[int, Issue], rows: list[Row]) -> None:
    for row in sorted(rows, key=lambda row: row.lead.number):
        for member in row.members:
            print(f"== {name} {member.entry.number} {row.lead.number}")
            print("A", with_last_comments(threads[member.entry.number]))
            print("B", with_last_comments(threads[row.lead.number]))


def recall(name: str, threads: dict[int, Issue]) -> None:
    pairs = [pair for pair in marked_pairs(name) if threads.keys() >= set(pair)]
    threads |= {number: as_filed(threads[number]) for pair in pairs for number in pair}
    rows = backlog_of(name, threads, build_index(threads.values))
    row_of = {entry.number: row for row in rows for entry in (row.lead, *(each.entry for each in row.members))}
    found = sum(one in row_of and row_of[one] is row_of.get(other) for one, other in pairs)
    print(f"{name}: {found} of {len(pairs)} pairs ({found / len(pairs):.2f}) are in one of {len(rows)} rows")


def speed(name: str, threads: dict[int, Issue]) -> None:
    for place, issue in enumerate(reversed(list(threads.values()))):
        threads[issue.number] = replace(issue, closed_at=None if place < OPEN_ISSUES else issue.updated_at)
    model, still_open = build_index(threads.values), [issue for issue in threads.values() if issue.is_open]
    started = time.process_time()
    backlog_of(name, threads, model)
    between = time.process_time()
    for issue in still_open[:: len(still_open) // TRIAGES][:TRIAGES]:
        triage(issue, model, threads.get)
    triages = (time.process_time() - between) * len(still_open) / TRIAGES
    print(f"{name}, {len(still_open):,} open: {between - started:.0f} s of CPU; a triage of each, {triages:.0f} s")


if __name__ == "__main__":
    measure, tracker = sys.argv[1:]
    {"draw": draw, "recall": recall, "speed": speed}[measure](tracker, {i.number: i for i in read_tracker(tracker)})
