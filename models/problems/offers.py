"""What one thread has to offer a reporter. It is read when first needed, and kept until the thread changes."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace

from models.matching.entries import Entry
from models.matching.later_logs import reporters_comments
from models.matching.model import Model
from models.outcome import fix_of
from models.problems.versions import reported_version
from models.verdict import Fix, Workaround
from models.workarounds import find_workarounds
from models.workarounds.objections import objection_in
from training_data.records import Issue

Threads = Callable[[int], Issue | None]

_MOVED_ON = re.compile(r"\b(?:up(?:grad|dat)(?:ed|ing)|(?:latest|newest|new) (?:version|release))\b", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Offer:
    fix: Fix | None = None
    workarounds: tuple[Workaround, ...] = ()
    has_warning: bool = False  # which must be pooled too, to keep out the advice that it is about


class Offers:
    def __init__(self, model: Model, threads: Threads) -> None:
        self._threads = threads
        # A changed thread gets a new entry, so an entry's identity says whether what is kept is current.
        self._offers: dict[int, tuple[Entry, Offer]] = model.derived.setdefault(Offer, {})
        self._versions: dict[int, tuple[Entry, str | None]] = model.derived.setdefault(Offers, {})

    def of(self, entry: Entry) -> Offer:
        if not (entry.comments or entry.outcome == "completed" or not entry.traits or entry.traits.mentions_a_cure):
            return _NOTHING
        if self._offers.get(entry.number, (None,))[0] is not entry:
            issue = self._threads(entry.number)
            self._offers[entry.number] = entry, _read(issue) if issue else _NOTHING
        return self._offers[entry.number][1]

    def version_of(self, entry: Entry) -> str | None:
        if self._versions.get(entry.number, (None,))[0] is not entry:
            issue = self._threads(entry.number)
            self._versions[entry.number] = entry, version_in(issue) if issue else None
        return self._versions[entry.number][1]


_NOTHING = Offer()


def version_in(issue: Issue) -> str | None:
    """The last that the reporter has named, unless they have moved on from it since."""
    for comment in reporters_comments(issue):
        if (version := reported_version(replace(issue, title="", body=comment.body))) or _MOVED_ON.search(comment.body):
            return version
    return reported_version(issue)


def _read(issue: Issue) -> Offer:
    has_warning = any(comment.by_maintainer and objection_in(comment) for comment in issue.comments)
    return Offer(fix_of(issue), tuple(find_workarounds(issue)), has_warning)
