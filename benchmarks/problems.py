"""Prints a tracker's largest problems, for a reader to judge whether each is truly one.

python -m benchmarks.problems TRACKER
"""

import sys
from collections.abc import Mapping

from benchmarks.data import read_tracker
from models.matching.model import Model
from models.policy import NO_CORRECTIONS
from models.problems.problem import Problems
from models.training import build_index
from training_data.records import Issue

LARGEST = 20
SHOWN_CHARACTERS = 100


def print_largest(model: Model, threads: Mapping[int, Issue]) -> None:
    problems, groups = Problems(model, threads.get, NO_CORRECTIONS), model.groups()
    for reports in sorted(problems.every(), key=lambda each: (-len(each), each[0].number))[:LARGEST]:
        print(f"===== {len(reports)} reports, led by #{problems.present_lead(reports).entry.number}")
        last_root = ""
        for entry in reports:
            original = groups.canonical(entry.number)
            mark = f" [marked: #{original}]" if original != entry.number else ""
            print(f"#{entry.number} {threads[entry.number].created_at:%Y-%m-%d}{mark} {entry.title[:SHOWN_CHARACTERS]}")
            root = entry.known_errors[0].root if entry.known_errors else "(no error)"
            if root != last_root:
                print(f"    {root[:SHOWN_CHARACTERS]}")
            last_root = root


def main(name: str) -> None:
    threads = {issue.number: issue for issue in read_tracker(name)}
    print_largest(build_index(threads.values), threads)


if __name__ == "__main__":
    main(*sys.argv[1:])
