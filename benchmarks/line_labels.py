"""Prints reports whose lines are to be labelled: `python -m benchmarks.line_labels TRACKER COUNT`."""

import random
import sys

from benchmarks.data import read_tracker
from models.errors.lines import LogLine, Setting, read_lines
from models.errors.vocabulary import FAILURE, MARKER

MOST_SHOWN = 18


def lines_to_label(lines: list[LogLine]) -> list[int]:
    """Those near a word of failure. A long log is shown by its two ends."""
    cued = [i for i, line in enumerate(lines) if FAILURE.search(line.text) or MARKER.search(line.text)]
    if not any(lines[i].setting is not Setting.BARE or MARKER.search(lines[i].text) for i in cued):
        return []
    near = sorted({j for i in cued for j in range(max(i - 1, 0), min(i + 4, len(lines))) if lines[j].text})
    return near if len(near) <= MOST_SHOWN else near[: MOST_SHOWN * 2 // 3] + near[-MOST_SHOWN // 3 :]


def main(tracker: str, count: int) -> None:
    issues = read_tracker(tracker)
    first_half = issues[: len(issues) // 2]
    random.Random(0).shuffle(first_half)
    for issue in first_half:
        if count and (shown := lines_to_label(lines := read_lines(issue.body))):
            count -= 1
            print(f"@{tracker} {issue.number} {issue.title[:80]}")
            print("\n".join(f"{index}|{lines[index].text[:170]}" for index in shown))


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]))
