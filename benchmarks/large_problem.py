"""What a triage costs when the report's problem is large, beside the same with a small one.

python -m benchmarks.large_problem
"""

import random
import time
from dataclasses import replace
from datetime import timedelta
from statistics import median

from bot.answering.wording import render_comment
from bot.settings.repository import Config
from models.request import Purpose, Request
from models.training import build_index
from models.triage import triage
from tests.support import day, invented_tracker, make_comment, make_issue
from training_data.records import Issue

ISSUES, SMALL, LARGE, QUERIES = 1000, 5, 500, 60
LOG = "```\nError: loading theme: template kettle_footer refers to itself\n```"
TITLES = ("Build fails since the upgrade", "Cannot load my theme", "Help", "The site no longer starts")
REMARKS = ("Same here.", "I see this too, on two machines.", "Is there any news?")
WORKAROUND = "As a workaround, set `footer: none` in the config file. That fixed it for me."


def as_report(issue: Issue) -> Issue:
    title = random.Random(issue.number).choice(TITLES)
    return replace(issue, title=title, body=f"{issue.body}\n\n{LOG}")


def on_release_day(number: int, other: Issue) -> Issue:
    """A third of them have a remark, and a few have a workaround."""
    filed = day(ISSUES + 1) + timedelta(minutes=number - ISSUES)
    said = [WORKAROUND] if number % 100 == 2 else [REMARKS[number // 3 % 3]] if number % 3 == 0 else []
    comments = [make_comment(body, f"user-{number}", created_at=filed) for body in said]
    return make_issue(number, other.title, other.body, comments, created_at=filed)


class Tracker:
    """All are equal, apart from how many of the last day's issues report the problem."""

    def __init__(self, reports: int) -> None:
        others = invented_tracker(LARGE + QUERIES, seed=1)
        issues = [on_release_day(number, other) for number, other in enumerate(others, ISSUES + 1)]
        known = [*invented_tracker(ISSUES), *map(as_report, issues[:reports]), *issues[reports:LARGE]]
        self._reports, self._threads = reports, {issue.number: issue for issue in known}
        self._model = build_index(self._threads.values)
        self.queries = [as_report(replace(issue, comments=())) for issue in issues[LARGE:]]

    def seconds_to_answer(self, issue: Issue) -> float:
        started = time.perf_counter()
        verdict = triage(issue, self._model, self._threads.get, request=Request(Purpose.ANSWER))
        render_comment(issue, verdict, Config())
        seconds = time.perf_counter() - started
        assert verdict.listed[0].earlier_reporters == self._reports
        assert verdict.workarounds
        return seconds

    def seconds_after_a_restart(self, issue: Issue) -> float:
        self._model.derived.clear()
        return self.seconds_to_answer(issue)


def main() -> None:
    trackers = Tracker(SMALL), Tracker(LARGE)
    print(f"| One triage | {SMALL} reports | {LARGE} reports | Ratio |\n| --- | --- | --- | --- |")
    ways = {"The first after a start": Tracker.seconds_after_a_restart, "Any later one": Tracker.seconds_to_answer}
    for name, measure in ways.items():
        # They take turns, so that both meet the same load.
        times = [[measure(tracker, query) for tracker in trackers] for query in trackers[0].queries]
        small, large = map(median, zip(*times, strict=True))
        print(f"| {name} | {small * 1000:.1f} ms | {large * 1000:.1f} ms | {large / small:.1f} |")


if __name__ == "__main__":
    main()
