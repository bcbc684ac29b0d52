"""Prints cases for a reader to judge how versions are read. The rules were written on each tracker's first half.

python -m benchmarks.versions reports     # random reports, with the version that was read
python -m benchmarks.versions verdicts    # reports that are told to upgrade, or that it may be a regression

The answers, model-labelled, are in labels/versions.*.jsonl.
"""

import random
import re
import sys
from collections.abc import Iterator
from dataclasses import replace

from benchmarks.data import SUPPORT_TRACKERS, read_rows, read_tracker, tracker_path
from models.evaluation.backtest import in_filing_order
from models.outcome import fix_of
from models.policy import NO_CORRECTIONS, Policy
from models.problems.versions import is_older, reported_version
from models.training import train
from models.triage import triage
from models.verdict import Fix
from training_data.history import as_filed
from training_data.marks import find_marks
from training_data.records import Issue

TRACKERS = (*SUPPORT_TRACKERS, "cython", "neovim")
CASES = 40
# Marks and listed matches are few, so the sample is filled with unlisted matches, then with fixed issues themselves.
KINDS = ("marked", "listed", "unlisted", "own")
_REFERENCE = re.compile(r"#(\d+)\b")
_NUMBER_IN_CONTEXT = re.compile(r".{0,45}\d\.\d.{0,35}")


def reports() -> None:
    for name in TRACKERS:
        issues = in_filing_order(read_tracker(name))
        for issue in random.Random(0).sample(issues[len(issues) // 2 :], CASES // len(TRACKERS)):
            print(f"===== {name} {issue.number}: {reported_version(issue)}\n{_excerpt(issue)}")


def verdicts() -> None:
    cases = [case for name in TRACKERS for case in _cases(name)]
    cases.sort(key=lambda case: (KINDS.index(case[0]), random.Random(case[2].number).random()))
    print({kind: sum(case[0] == kind for case in cases) for kind in KINDS})
    for kind, name, report, fixed in cases[:CASES]:
        reported, fix = reported_version(report), _fix_version(fixed)
        verdict = {True: "upgrade", False: "regression", None: "unsure"}[is_older(reported, fix)]
        print(f"===== {name} {report.number} {fixed.number} {kind}: {reported} against {fix}: {verdict}")
        print(f"REPORT {_excerpt(report)}\nFIXED {fixed.title if fixed is report else _excerpt(fixed)}")
        print("SAID", [comment.body[:300] for comment in fixed.comments if fix and fix in comment.body][-2:])


def _cases(name: str) -> Iterator[tuple[str, str, Issue, Issue]]:
    """Each thread is read as it ended, since a comment is edited when its match is fixed."""
    issues = _with_releases(name, in_filing_order(read_tracker(name)))
    threads = {issue.number: issue for issue in issues}
    fixed = {issue.number for issue in issues if _fix_version(issue)}
    model, _ = train(threads.values, threads.get, Policy(), NO_CORRECTIONS)
    for report in filter(reported_version, issues[len(issues) // 2 :]):
        verdict = triage(as_filed(report), model, threads.get, Policy(eagerness="eager"))
        related = [
            *(("marked", mark.original) for mark in find_marks(report) if mark.duplicate == report.number),
            *(("listed", match.number) for match in verdict.listed),
            *(("unlisted", number) for number in verdict.candidates[:1]),
            ("own", report.number),
        ]
        if case := next((each for each in related if each[1] in fixed), None):
            yield case[0], name, report, threads[case[1]]


def _with_releases(name: str, issues: list[Issue]) -> list[Issue]:
    """Exports have no commits, so the first release whose notes cite an issue or its fix stands in for GitHub."""
    path = tracker_path(name).with_name(f"{name}.releases.jsonl")
    first: dict[int, str] = {}
    for release in sorted(read_rows(path) if path.exists() else [], key=lambda release: release["published_at"]):
        for number in _REFERENCE.findall(release["body"] or ""):
            first.setdefault(int(number), release["tag_name"])
    return [
        replace(issue, release=first.get(issue.number) or first.get((fix_of(issue) or Fix()).pull_request or 0))
        for issue in issues
    ]


def _fix_version(issue: Issue) -> str | None:
    fix = fix_of(issue)
    return fix.version if fix else None


def _excerpt(issue: Issue) -> str:
    numbers = list(dict.fromkeys(_NUMBER_IN_CONTEXT.findall(issue.body)))[:8]
    return f"{issue.title} | {' '.join(issue.body.split())[:250]}\n  {numbers}"


if __name__ == "__main__":
    {"reports": reports, "verdicts": verdicts}[sys.argv[1]]()
