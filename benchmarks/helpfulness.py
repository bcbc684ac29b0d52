"""Replays second halves with weights that were fitted without that tracker, and scores labels of their comments.

python -m benchmarks.helpfulness draw TRACKER   prints 40 comments as pairs, for a reader who is to see nothing else
python -m benchmarks.helpfulness score          reads the labels in labels/TRACKER.blind.jsonl

Run `python -m benchmarks.fit_matching` first.
"""

import json
import random
import re
import sys

from benchmarks.data import ALL_TRACKERS, HELPFUL, LABELS, LEFT_OUT_WEIGHTS, marked_pairs, read_rows, read_tracker
from benchmarks.quality import Answer, figures, seenit
from models.matching import weights
from training_data.groups import Groups
from training_data.records import Issue

PAIRS = 40
SEED = 1  # take a new one after changing anything because of the labels
SHOWN_OPENING, SHOWN_END = 1300, 400  # characters


def draw(name: str) -> None:
    weights.WEIGHTS_FILE = LEFT_OUT_WEIGHTS / f"{name}.json"
    issues = read_tracker(name)
    answers, by_number = list(seenit(issues)), {issue.number: issue for issue in issues}
    (LEFT_OUT_WEIGHTS / f"{name}.answers.jsonl").write_text("".join(f"{json.dumps(each)}\n" for each in answers))
    for answer in random.Random(SEED).sample([each for each in answers if each.listed], PAIRS):
        print(f"== {name} {answer.number} {answer.listed[0]}")
        print("NEW", shown(by_number[answer.number]), "\nOLD", shown(by_number[answer.listed[0]]))


def shown(issue: Issue) -> str:
    body = " ".join(re.sub(r"(?s)<!--.*?-->", "", issue.body).split())
    if len(body) > SHOWN_OPENING + SHOWN_END:
        body = f"{body[:SHOWN_OPENING]} [...] {body[-SHOWN_END:]}"
    return f"#{issue.number}, by {issue.author} on {issue.created_at:%Y-%m-%d}: {issue.title}\n{body}"


def score() -> None:
    for name in ALL_TRACKERS:
        answers = [Answer(*row) for row in read_rows(LEFT_OUT_WEIGHTS / f"{name}.answers.jsonl")]
        found = figures(read_tracker(name), Groups(marked_pairs(name)), answers)
        labels = [row["label"] for row in read_rows(LABELS / f"{name}.blind.jsonl")]
        found["helpful"] = sum(label in HELPFUL for label in labels) / len(labels)
        print(name, {key: round(value, 3) for key, value in found.items()})


if __name__ == "__main__":
    {"draw": draw, "score": score}[sys.argv[1]](*sys.argv[2:])
