"""Refits the model of a log's lines, and reports it by cross-validation: `python -m benchmarks.fit_roles`."""

import json
import zlib
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression

from benchmarks.data import LABELS, SUPPORT_TRACKERS, TRACKERS, read_rows, read_tracker
from models.errors.lines import LogLine, read_lines
from models.errors.roles import WEIGHTS_FILE, Weights, features_of, roles_of

ROLES = "cdw."  # cause, detail, wrapper, noise
FOLDS = 5
WRITTEN_WEIGHT = 2.0  # they stand for every ecosystem that the trackers lack
FEWEST_REPORTS = 3  # that a feature occurs in


class Report(NamedTuple):
    lines: list[LogLine]
    roles: dict[int, str]
    is_written: bool


def checksum(line: LogLine) -> str:
    """Labels name a line by this, so that they hold none of the tracker's text."""
    return f"{zlib.crc32(line.text.encode(errors='replace')):08x}"


def labelled_reports() -> Iterator[Report]:
    for tracker in (*TRACKERS, *SUPPORT_TRACKERS):
        bodies = {issue.number: issue.body for issue in read_tracker(tracker)}
        for row in read_rows(LABELS / f"{tracker}.lines.jsonl"):
            lines = read_lines(bodies[row["number"]])
            known = [(index, row["lines"].get(checksum(line))) for index, line in enumerate(lines)]
            yield Report(lines, dict([(index, role) for index, role in known if role][:40]), False)
    for log in (LABELS / "written-logs.txt").read_text(encoding="utf-8").split("\n=== ")[1:]:
        rows = [row for row in log.splitlines()[1:] if row]
        read = [(row[0], line) for row in rows for line in read_lines(f"~~~~~~\n{row[2:]}\n~~~~~~") if line.text]
        yield Report([line for _, line in read], dict(enumerate(role for role, _ in read)), True)


def fit(reports: list[Report]) -> Weights:
    rows = [list(features_of(report.lines, list(report.roles))) for report in reports]
    seen = Counter(name for report in rows for name in {name for line in report for name in line})
    names = sorted(name for name, count in seen.items() if count >= FEWEST_REPORTS)
    matrix = CountVectorizer(analyzer=list, vocabulary=names).transform([line for report in rows for line in report])
    roles = [ROLES.index(role) for report in reports for role in report.roles.values()]
    weight = [WRITTEN_WEIGHT if report.is_written else 1.0 for report in reports for _ in report.roles]
    model = LogisticRegression(fit_intercept=False, max_iter=300).fit(matrix, roles, np.multiply(weight, 0.3))
    return {name: row for name, row in zip(names, model.coef_.T.round(2), strict=True) if np.abs(row).max() >= 0.05}


def main() -> None:
    reports = [report for report in labelled_reports() if report.roles]
    right: dict[bool, list[bool]] = {False: [], True: []}
    for fold in range(FOLDS):
        weights = fit([report for place, report in enumerate(reports) if place % FOLDS != fold])
        for report in (each for each in reports[fold::FOLDS] if "c" in each.roles.values()):
            roles = roles_of(report.lines, list(report.roles), weights)
            right[report.is_written].append(report.roles[max(roles, key=lambda index: roles[index].cause)] == "c")
    for is_written, each in right.items():
        print(f"{'Written' if is_written else 'Real'}: the likeliest line is a cause in {sum(each)} of {len(each)}")
    rows = (f"{json.dumps(name)}: {json.dumps(row.tolist())}" for name, row in fit(reports).items())
    WEIGHTS_FILE.write_text("{\n" + ",\n".join(rows) + "\n}\n", encoding="utf-8")


if __name__ == "__main__":
    main()
