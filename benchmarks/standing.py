"""What the rules of standing take away: first quotes that become a notice or go, and marks that no longer count.

python -m benchmarks.standing [TRACKER...]
"""

import sys
from collections import Counter
from dataclasses import replace
from unittest.mock import patch

from benchmarks.data import SUPPORT_TRACKERS, TRACKERS, read_tracker
from models.policy import NO_CORRECTIONS
from models.problems.problem import Problems
from models.training import build_index
from models.workarounds import find_workarounds, pooling, replies, vetting
from training_data.marks import find_marks
from training_data.records import UNKNOWN, Issue


def with_nobody_known(issue: Issue) -> Issue:
    comments = tuple(replace(comment, association=UNKNOWN) for comment in issue.comments)
    return replace(issue, association=UNKNOWN, comments=comments)


def first_quotes_with_no_rules(issues: list[Issue]) -> dict[int, str]:
    with (
        patch.object(vetting, "brought_in", lambda *_: frozenset()),
        patch.object(pooling, "objections", lambda *_: ()),
        patch.object(replies, "still_stands", lambda *_: True),
    ):
        return {issue.number: found[0].url for issue in issues if (found := find_workarounds(issue))}


def main(names: list[str]) -> None:
    print("| Tracker | First quotes | Become a notice | Go | Marks | Do not count |")
    for name in names:
        issues = read_tracker(name)
        threads, fates = {issue.number: issue for issue in issues}, Counter()
        model, before = build_index(threads.values), first_quotes_with_no_rules(issues)
        for number, url in before.items():
            now = {each.url: each for each in Problems(model, threads.get, NO_CORRECTIONS).pool([threads[number]])}
            fates["gone" if url not in now else "notice" if now[url].unchecked else "kept"] += 1
        marks, counted = (
            sum(len(find_marks(each)) for each in its) for its in (map(with_nobody_known, issues), issues)
        )
        print(
            f"| {name} | {len(before)} | {fates['notice']} | {fates['gone']} | {marks} | {marks - counted} |",
            flush=True,
        )


if __name__ == "__main__":
    main(sys.argv[1:] or [*TRACKERS, *SUPPORT_TRACKERS])
