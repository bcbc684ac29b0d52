"""Prints random comments of a backtest as pairs of issues, for a reader who is to see nothing else.

python -m benchmarks.blind_pairs TRACKER PREDICTIONS
"""

import random
import re
import sys
from pathlib import Path

from benchmarks.data import read_rows, read_tracker

PAIRS = 40
SHOWN_CHARACTERS = 1100


def main(name: str, predictions: str) -> None:
    issues = {issue.number: issue for issue in read_tracker(name)}
    commented = [row for row in read_rows(Path(predictions)) if row["comment"]]
    for row in random.Random(0).sample(commented, PAIRS):
        print(f"===== {name} {row['number']} {row['listed'][0]}")
        for role, issue in (("NEW", issues[row["number"]]), ("OLD", issues[row["listed"][0]])):
            body = re.sub(r"\s+", " ", issue.body)[:SHOWN_CHARACTERS]
            print(f"{role} #{issue.number}, by {issue.author} on {issue.created_at:%Y-%m-%d}: {issue.title}\n{body}")


if __name__ == "__main__":
    main(*sys.argv[1:])
