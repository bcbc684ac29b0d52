"""Pastes each of a tracker's recurring errors back, and then things that have nothing to do with it.

python -m benchmarks.look_up TRACKER OTHER_TRACKER
"""

import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from benchmarks.data import read_tracker
from bot.answering.pasted import pasted_report
from models.matching.model import Model
from models.problems.recurring import recurring_errors
from models.problems.sightings import LISTED_LENGTH
from models.request import CHECK, LOOK_UP, Request
from models.safe_markdown import shortened
from models.training import build_index
from models.triage import triage
from training_data.records import Issue

TITLES = 100
EVERYDAY = (
    "banana bread",
    "Mash three ripe bananas with melted butter.\nStir in sugar, an egg and flour.\nBake for an hour.\nLet it cool.",
    "hello",
    "it does not work",
    "please help me",
    "error",
    "Something went wrong",
    "What time does the last train leave?",
    "My cake failed to rise",
    "The meeting has moved to Thursday, so please update your calendars.",
    "I cannot find my keys",
    "How do I build a garden shed?",
    "The dishwasher shows error E24 and will not drain",
    "Thanks a lot, have a nice weekend",
    "Il pleut depuis trois jours",
    "the quick brown fox jumps over the lazy dog",
    "Your payment could not be processed",
    "Which pool is open on Sundays?",
    "My memory is not what it was",
    "Is a python a good pet?",
)


@dataclass(frozen=True)
class Tracker:
    model: Model
    threads: Mapping[int, Issue]

    @classmethod
    def named(cls, name: str) -> "Tracker":
        threads = {issue.number: issue for issue in read_tracker(name)}
        return cls(build_index(threads.values), threads)

    def errors(self) -> list[tuple[str, int]]:
        """As the Errors page shows them, with their leads."""
        found = recurring_errors(self.model, self.threads.get)
        return [(shortened(each.clean_text or each.text, LISTED_LENGTH), each.lead.entry.number) for each in found]

    def titles(self) -> list[tuple[str, int]]:
        """Of the newest issues with no error."""
        plain = [entry for _, entry in sorted(self.model.entries.items()) if not entry.errors]
        return [(entry.title, entry.number) for entry in plain[-TITLES:]]

    def answer(self, text: str, request: Request) -> list[tuple[int, ...]]:
        """For each listed match, its lead and then the reports that it stands for."""
        verdict = triage(pasted_report(text), self.model, self.threads.get, request=request)
        return [(match.number, *match.group) for match in verdict.listed]


def measure(tracker: Tracker, other: Tracker, request: Request) -> dict[str, Sequence[bool]]:
    errors = [(lead, [match[0] for match in tracker.answer(text, request)]) for text, lead in tracker.errors()]
    titles = [(number, tracker.answer(text, request)) for text, number in tracker.titles()]
    return {
        "errors whose lead is listed": [lead in listed for lead, listed in errors],
        "errors whose lead is first": [[lead] == listed[:1] for lead, listed in errors],
        "titles that find their issue": [any(number in match for match in listed) for number, listed in titles],
        "the other's errors with a match": [bool(tracker.answer(text, request)) for text, _ in other.errors()],
        "the other's titles with a match": [bool(tracker.answer(text, request)) for text, _ in other.titles()],
        "everyday prose with a match": [bool(tracker.answer(text, request)) for text in EVERYDAY],
    }


def main(name: str, other_name: str) -> None:
    trackers = {each: Tracker.named(each) for each in (name, other_name)}
    for ours, theirs in ((name, other_name), (other_name, name)):
        for request in (CHECK, LOOK_UP):
            print(f"{ours}, {'judged as a report' if request is CHECK else 'looked up'}")
            for what, results in measure(trackers[ours], trackers[theirs], request).items():
                print(f"    {what}: {sum(results)} of {len(results)}")


if __name__ == "__main__":
    main(*sys.argv[1:])
