"""How often a surge would have been raised on the real trackers, with their problems as they are known at the end.

python -m benchmarks.surges
"""

from datetime import UTC, datetime

from benchmarks.data import SUPPORT_TRACKERS, TRACKERS, read_tracker
from models.policy import NO_CORRECTIONS
from models.problems.problem import Problems
from models.problems.surges import surges_of
from models.training import build_index


def report(name: str) -> None:
    issues = {issue.number: issue for issue in read_tracker(name)}
    problems = Problems(build_index(issues.values), issues.get, NO_CORRECTIONS)
    found = [(surge, reports) for reports in problems.every() for surge in surges_of(reports)]
    filed = [issue.created_at for issue in issues.values()]
    print(f"{name}: {len(found)} in {len(issues):,} issues over {(max(filed) - min(filed)).days / 365:.1f} years")
    for surge, reports in found:
        lead, day = problems.present_lead(reports).entry, datetime.fromtimestamp(surge.began, UTC).date()
        print(f"  {day}, {surge.people} people: #{lead.number} {lead.title[:80]}")


if __name__ == "__main__":
    for tracker in (*TRACKERS, *SUPPORT_TRACKERS):
        report(tracker)
