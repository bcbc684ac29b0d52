"""Replays Monero and Monero GUI together in time order, each searching the other.

python -m benchmarks.siblings replay    keeps the answers, and says which marked pairs between the two were found
python -m benchmarks.siblings tune      prints the first halves' matches from the sibling, surest first
python -m benchmarks.siblings draw DIR  writes 40 comments of each kind, mixed, for a reader who is to see only DIR
python -m benchmarks.siblings score DIR reads the labels.jsonl that the reader has put there
"""

import heapq
import json
import random
import sys
from collections import Counter
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.data import DATA, HELPFUL, LEFT_OUT_WEIGHTS, read_rows, read_tracker
from benchmarks.helpfulness import PAIRS, SEED, shown
from models.evaluation.backtest import GROWTH, in_filing_order
from models.policy import DEFAULT_POLICY, NO_CORRECTIONS, Policy
from models.request import CHECK, Request
from models.siblings import Tracker, policy_for_sibling, with_siblings
from models.training import train, untrained
from models.triage import triage
from models.verdict import Verdict
from training_data.history import as_filed, as_of
from training_data.people import is_bot
from training_data.records import Issue

OWNER, NAMES = "monero-project", ("monero", "monero-gui")
ANSWERS = LEFT_OUT_WEIGHTS.with_name("siblings.jsonl")
KEY = ANSWERS.with_name("siblings.key.jsonl")  # which pair is of which kind, out of the reader's sight
RUBRIC = """# Labelling

`pairs.txt` has numbered pairs of reports. A bot has pointed the author of NEW to OLD. Long reports are cut at `[...]`.
Judge each pair from those two texts alone, and open nothing outside this folder.

| Label | Means |
| --- | --- |
| `same` | A maintainer would close NEW as a duplicate or a recurrence of OLD |
| `useful` | Another problem, but a shared cause or remedy makes the link clearly welcome |
| `known` | The author of NEW knew of OLD already |
| `noise` | Anything else, and whenever you are in doubt |

Write `labels.jsonl` here, with one line for each pair: `{"pair": 1, "label": "noise", "reason": "A few words"}`.
"""


class Past:
    """A tracker and its model as they stood at one moment, which only moves forward."""

    def __init__(self, name: str) -> None:
        self.name, self.issues = f"{OWNER}/{name}", in_filing_order(read_tracker(name))
        self.latest: Verdict | None = None
        self._whole = {issue.number: issue for issue in self.issues}
        self._changes = sorted(
            (time, issue.number)
            for issue in self.issues
            for time in (issue.created_at, issue.closed_at, *(comment.created_at for comment in issue.comments))
            if time and time >= issue.created_at
        )
        self._threads: dict[int, Issue] = {}
        self._model, self._trained_on = untrained(DEFAULT_POLICY), 0

    def just_before(self, moment: datetime, policy: Policy) -> Tracker:
        changed = set()
        while self._changes and self._changes[0][0] < moment:
            changed.add(heapq.heappop(self._changes)[1])
        for number in sorted(changed):
            self._threads[number] = as_of(self._whole[number], moment)
            self._model.update(self._threads[number])
        if len(self._threads) > self._trained_on * GROWTH:
            train(self._threads.values, self._threads.get, DEFAULT_POLICY, NO_CORRECTIONS, spare=self._model)
            self._trained_on = len(self._threads)
        return Tracker(self.name, partial(self._triage, policy), self._threads.get)

    def _triage(self, policy: Policy, issue: Issue, request: Request) -> Verdict:
        self.latest = triage(issue, self._model, self._threads.get, policy, NO_CORRECTIONS, request)
        return self.latest


def replay() -> None:
    one, other = map(Past, NAMES)
    filed = [
        (issue, place, *pair) for pair in ((one, other), (other, one)) for place, issue in enumerate(pair[0].issues)
    ]
    rows = []
    for issue, place, here, there in sorted(filed, key=lambda each: each[0].created_at):
        if is_bot(issue):
            continue
        report, home = as_filed(issue), here.just_before(issue.created_at, DEFAULT_POLICY)
        sibling = there.just_before(issue.created_at, policy_for_sibling(DEFAULT_POLICY, DEFAULT_POLICY))
        own = home.triage(report, CHECK)
        verdict = with_siblings(report, own, home, [sibling], DEFAULT_POLICY, CHECK)
        assert there.latest
        rows.append(
            {
                "issue": f"{here.name}#{issue.number}",
                "second_half": place >= len(here.issues) // 2,
                "spoke_alone": bool(own.listed),
                "candidates": [f"{there.name}#{number}" for number in there.latest.candidates],
                "left_out": {each.label: each.left_out for each in verdict.sibling_matches if each.left_out},
                "listed": [
                    [f"{each.repository or here.name}#{each.number}", round(each.confidence, 3), each.same_error]
                    for each in verdict.shown
                ],
            }
        )
    ANSWERS.parent.mkdir(exist_ok=True)
    ANSWERS.write_text("".join(f"{json.dumps(row)}\n" for row in rows))
    _report(rows)


def _report(rows: list[Any]) -> None:
    by_issue = {row["issue"]: row for row in rows}
    for later, earlier in map(str.split, (DATA / "trackers/monero.cross-duplicates.tsv").read_text().splitlines()[1:]):
        row = by_issue[later]
        rank = row["candidates"].index(earlier) + 1 if earlier in row["candidates"] else None
        is_listed = any(match[0] == earlier for match in row["listed"])
        print(later, earlier, f"candidate {rank}, listed {is_listed}", row["left_out"].get(earlier, ""))
    late = [row for row in rows if row["second_half"]]
    alone, together = sum(row["spoke_alone"] for row in late), sum(bool(row["listed"]) for row in late)
    crossing = sum(bool(_from_sibling(row)) for row in late)
    print(f"{len(late)} issues: {alone} comments alone, {together} together, {crossing} naming the sibling")


def tune() -> None:
    issues = _issues()
    early = [
        (row["issue"], *match) for row in read_rows(ANSWERS) if not row["second_half"] and (match := _from_sibling(row))
    ]
    for new, old, confidence, same_error in sorted(early, key=lambda each: -each[2]):
        print(f"== {confidence} {same_error=}\nNEW {shown(issues[new])}\nOLD {shown(issues[old])}")


def draw(folder: str) -> None:
    """A comment that names the sibling is judged by its first match from there, and any other by its first."""
    rows, issues, chance = [row for row in read_rows(ANSWERS) if row["listed"]], _issues(), random.Random(SEED)
    late, early = ([row for row in rows if row["second_half"] is half] for half in (True, False))
    crossing = list(filter(_from_sibling, late))
    drawn = chance.sample(crossing, min(PAIRS, len(crossing)))
    drawn += chance.sample(list(filter(_from_sibling, early)), PAIRS - len(drawn))
    drawn += chance.sample([row for row in late if not _from_sibling(row)], PAIRS)
    chance.shuffle(drawn)
    Path(folder).mkdir(parents=True, exist_ok=True)
    Path(folder, "README.md").write_text(RUBRIC)
    with Path(folder, "pairs.txt").open("w", encoding="utf-8") as pairs, KEY.open("w") as key:
        for number, row in enumerate(drawn, 1):
            new, old = row["issue"], (_from_sibling(row) or row["listed"][0])[0]
            # Numbers that are out of order would give the kind away.
            texts = [shown(issues[each]).partition(", ")[2] for each in (new, old)]
            print(f"== {number}\nNEW {texts[0]}\nOLD {texts[1]}", file=pairs)
            kind = "sibling" if _from_sibling(row) else "own"
            about = {"pair": number, "kind": kind, "issue": new, "match": old, "second_half": row["second_half"]}
            print(json.dumps(about), file=key)


def score(folder: str) -> None:
    labels = {row["pair"]: row["label"] for row in read_rows(Path(folder, "labels.jsonl"))}
    for kind in ("sibling", "own"):
        given = Counter(labels[row["pair"]] for row in read_rows(KEY) if row["kind"] == kind)
        print(kind, dict(given), f"helpful: {sum(given[label] for label in HELPFUL)} of {given.total()}")


def _from_sibling(row: Any) -> Any:
    home = row["issue"].partition("#")[0]
    return next((match for match in row["listed"] if match[0].partition("#")[0] != home), None)


def _issues() -> dict[str, Issue]:
    return {f"{OWNER}/{name}#{issue.number}": issue for name in NAMES for issue in read_tracker(name)}


if __name__ == "__main__":
    {"replay": replay, "tune": tune, "draw": draw, "score": score}[sys.argv[1]](*sys.argv[2:])
