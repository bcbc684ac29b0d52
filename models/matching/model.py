"""Everything that triage knows about one repository. Issues join, change and leave with no refit."""

from bisect import insort
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from models.ahead import for_each
from models.errors import Error
from models.errors.headings import learn_headings
from models.matching.boilerplate import checksum
from models.matching.entries import NEVER, Entry
from models.matching.fields import COMMENT_FIELDS, LONGEST_TITLE, Counts, Field, comment_counts
from models.matching.index import Index, Source
from models.matching.reading import Reading, citations_in, indexed_comments, marks_in
from models.matching.themes import Themes
from models.matching.traits import topic_of
from models.matching.weights import Weights, shipped_weights
from models.outcome import outcome_of
from models.policy import NO_CORRECTIONS, Corrections, Eagerness
from training_data.groups import Groups
from training_data.records import GHOST, Comment, Issue

LARGE_TRACKER = 600
SMALL_TRACKER_DISCOUNT = 0.75
BYTES_PER_ISSUE = 5000  # of memory, besides its terms


class _KnownGroups(NamedTuple):
    corrections: Corrections  # that they were built under
    of_every_mark: Groups
    vouched: Groups


@dataclass
class Model:
    reading: Reading = field(default_factory=Reading)
    weights: Weights = field(default_factory=shipped_weights)

    def __post_init__(self) -> None:
        self.reports = Index(len(Field)).fit([])
        self.comments = Index(len(COMMENT_FIELDS)).fit([])
        self.themes = Themes()
        self.entries: dict[int, Entry] = {}
        self.cited_by: defaultdict[int, dict[int, float]] = defaultdict(dict)
        self.with_root: defaultdict[str, list[int]] = defaultdict(list)  # by the root error's signature
        self.filed_by: defaultdict[str, list[float]] = defaultdict(list)
        # For `models.problems`, which keeps its groups here and follows the issues that have changed.
        self.derived: dict[type, Any] = {}
        self.changed: set[int] = set()
        self._marking: set[int] = set()  # the issues whose threads hold marks
        self._groups: _KnownGroups | None = None

    def __len__(self) -> int:
        return len(self.entries)

    @property
    def estimated_bytes(self) -> int:
        return self.reports.nbytes + self.comments.nbytes + BYTES_PER_ISSUE * len(self)

    def update(self, issue: Issue) -> None:
        """Adds an issue, or follows its changes. Only the posts that changed are read again."""
        old = self.entries.get(issue.number)
        entry = self._entry_for(issue, old)
        marks = marks_in(issue)
        entry.url, entry.title, entry.author = issue.url, issue.title[:LONGEST_TITLE], issue.author
        entry.outcome = outcome_of(issue, marks)
        ended_at = issue.accepted_at or issue.closed_at
        entry.closed = ended_at.timestamp() if ended_at else NEVER
        entry.locked = issue.locked
        entry.closed_by_reporter = issue.closed_by == issue.author and not issue.by_maintainer
        entry.later_errors = () if entry.known_errors else self.reading.later_errors(issue)
        entry.labels = [label.casefold() for label in issue.labels]
        comments = indexed_comments(issue)
        entry.comments = self._comment_rows(issue.number, comments, old.comments if old else [])
        entry.comment_times = sorted(comment.created_at.timestamp() for comment in comments)
        entry.marks = [(mark.duplicate, mark.original, mark.at.timestamp()) for mark in marks]
        entry.marked_by_reporter = any(mark.by_reporter for mark in marks)
        entry.cites.update(citations_in(issue))
        if old:
            self._unlink(old)
        self.link(entry)
        old_marks = (old.marks, old.marked_by_reporter) if old else ([], False)
        # An issue that was cited before it arrived may be the original in someone's mark.
        was_awaited = not old and (issue.number in self.cited_by or self._is_named_by_a_correction(issue.number))
        if (entry.marks, entry.marked_by_reporter) != old_marks or was_awaited:
            self._groups = None

    def _is_named_by_a_correction(self, number: int) -> bool:
        return self._groups is not None and any(number in pair for pair in self._groups.corrections.marks)

    def remove(self, number: int) -> None:
        if entry := self.entries.get(number):
            self.reports.remove(entry.document)
            self._forget(entry)

    def count_terms_again(self, issues: Iterable[Issue], boilerplate: frozenset[int]) -> None:
        """Indexes the reports anew under other boilerplate. Their errors and their comments need no second reading."""
        digests, unseen = self.reports.documents_["digest"].copy(), dict(self.entries)
        self.reading, self.reports = replace(self.reading, boilerplate=boilerplate), self.reports.fit([])
        self.themes = Themes()

        def read_ahead(issue: Issue) -> None:
            if entry := unseen.get(issue.number):
                self.reading.report_terms(issue, entry.errors)
            else:
                self.reading.whole_thread(issue)

        def count(issue: Issue) -> None:
            entry = unseen.pop(issue.number, None)
            if entry is None:
                self.update(issue)
                return
            terms, digest = self.reading.report_terms(issue, entry.errors), int(digests[entry.document])
            if entry.traits and entry.traits.topic:
                entry.traits = entry.traits._replace(topic=topic_of(terms))
            entry.document = _add(self.reports, terms, (entry.number, entry.created, digest))
            if digest != self.reading.digest_of(issue):
                self.update(issue)

        for_each(issues, count, ahead=read_ahead)
        for entry in unseen.values():
            self._forget(entry)

    def fit_headings(self, issues: Iterable[Issue]) -> None:
        """Learns the repository's headings, and reads the reports again that hold a new or a former one."""
        headings = learn_headings(entry.errors for entry in self.entries.values())
        changed, self.reading = headings ^ self.reading.headings, replace(self.reading, headings=headings)
        for issue in issues if changed else ():
            entry = self.entries.get(issue.number)
            if entry and any(error.root in changed for error in (*entry.errors, *entry.later_errors)):
                self.remove(issue.number)
                self.update(issue)

    def fit_term_weights(self, teachers: Collection[int]) -> None:
        for index in (self.reports, self.comments):
            index.fit_idf(np.isin(index.documents_["number"], list(teachers)))
        self.themes = Themes().fit(self.reports)
        self.derived.clear()

    def marks(self, corrections: Corrections = NO_CORRECTIONS) -> list[tuple[int, int]]:
        """(duplicate, original) for the issues that are here, as the threads and the corrections have it."""
        projects, reporters = self._marks_by_backing(corrections)
        return [*projects, *reporters]

    def groups(self, corrections: Corrections = NO_CORRECTIONS, *, vouched: bool = False) -> Groups:
        """With `vouched`, without the marks that only a reporter stands behind."""
        if self._groups is None or self._groups.corrections != corrections:
            projects, reporters = self._marks_by_backing(corrections)
            self._groups = _KnownGroups(corrections, Groups([*projects, *reporters]), Groups(projects))
        return self._groups.vouched if vouched else self._groups.of_every_mark

    def mentioning(self, words: str, count: int) -> list[int]:
        """The issues whose reports or comments are most like a few words."""
        query, numbers = comment_counts(words, []), []
        for index in (self.comments, self.reports):
            numbers += index.documents_["number"][index.nearest(index.search(query).cosines[:, 0], count)].tolist()
        return list(dict.fromkeys(numbers))

    def threshold(self, eagerness: Eagerness) -> float:
        """Lower on a small tracker, where confidences run low and chance resemblances are rare."""
        return self.weights.thresholds[eagerness] * (SMALL_TRACKER_DISCOUNT if len(self) < LARGE_TRACKER else 1)

    def errors_in(self, title: str, body: str) -> list[Error]:
        return self.reading.errors_in(title, body)

    def link(self, entry: Entry) -> None:
        """Enters an issue whose documents are already in the indexes."""
        self.entries[entry.number] = entry
        self.changed.add(entry.number)
        insort(self.filed_by[entry.author], entry.created)
        for cited, time in entry.cites.items():
            self.cited_by[cited][entry.number] = time
        for duplicate, original, time in entry.marks:
            self.cited_by[original].setdefault(duplicate, time)
            self._marking.add(entry.number)
        if entry.errors:
            self.with_root[entry.errors[0].signature].append(entry.number)

    def _marks_by_backing(self, corrections: Corrections) -> tuple[list[tuple[int, int]], list[tuple[int, int]]]:
        """The project's marks, and reporters' own."""
        marks = {
            (duplicate, original): self.entries[number].marked_by_reporter and duplicate == number
            for number in self._marking
            for duplicate, original, _ in self.entries[number].marks
            # seenit itself closes an issue on its reporter's command, which the thread shows as the project's closing.
            if duplicate not in corrections.by_reporter
            and corrections.distinct.isdisjoint([(duplicate, original), (original, duplicate)])
        }
        marks |= {pair: pair[0] in corrections.by_reporter for pair in corrections.duplicates.items()}
        marks |= dict.fromkeys(sorted(corrections.also_confirmed), False)
        marks = {pair: is_own for pair, is_own in marks.items() if self.entries.keys() >= set(pair)}
        projects = [pair for pair, is_own in marks.items() if not is_own]
        grouped = {number for pair in projects for number in pair}

        def takes_the_lead(duplicate: Entry, original: Entry) -> bool:
            """To the reporter's own issue, or from the project's choice to a newer one."""
            is_newer = original.filing_order > duplicate.filing_order
            return original.author == duplicate.author != GHOST or (duplicate.number in grouped and is_newer)

        own = (pair for pair, is_own in marks.items() if is_own)
        return projects, [pair for pair in own if not takes_the_lead(self.entries[pair[0]], self.entries[pair[1]])]

    def _forget(self, entry: Entry) -> None:
        for row in entry.comments:
            self.comments.remove(row)
        self._unlink(entry)
        self._groups = None

    def _unlink(self, entry: Entry) -> None:
        del self.entries[entry.number]
        self.changed.add(entry.number)
        self.filed_by[entry.author].remove(entry.created)
        self._marking.discard(entry.number)
        for citing, cited in [*((entry.number, cited) for cited in entry.cites), *(mark[:2] for mark in entry.marks)]:
            self.cited_by[cited].pop(citing, None)
            if (time := self._time_of_citation(citing, cited)) is not None:
                self.cited_by[cited][citing] = time
        if entry.errors:
            self.with_root[entry.errors[0].signature].remove(entry.number)

    def _time_of_citation(self, citing: int, cited: int) -> float | None:
        """A mark counts as a citation by the duplicate, and either thread may hold it."""
        if (entry := self.entries.get(citing)) and cited in entry.cites:
            return entry.cites[cited]
        threads = filter(None, (entry, self.entries.get(cited)))
        return next((mark[2] for thread in threads for mark in thread.marks if mark[:2] == (citing, cited)), None)

    def _entry_for(self, issue: Issue, old: Entry | None) -> Entry:
        digest, created = self.reading.digest_of(issue), issue.created_at.timestamp()
        if old and self.reports.documents_["digest"][old.document] == digest and (old.traits or not old.errors):
            return Entry(issue.number, created, old.document, old.errors, traits=old.traits)
        if old:
            self.reports.remove(old.document)
        errors, terms, traits = self.reading.report(issue)
        document = _add(self.reports, terms, (issue.number, created, digest))
        self.themes.add(terms)
        return Entry(issue.number, created, document, errors, traits=traits)

    def _comment_rows(self, number: int, comments: list[Comment], old_rows: list[int]) -> list[int]:
        unclaimed = dict(zip(self.comments.documents_["digest"][old_rows].tolist(), old_rows, strict=True))
        rows = []
        for comment in comments:
            digest = checksum(f"{comment.id}\n{comment.body}")
            row = unclaimed.pop(digest, None)
            if row is None:
                terms = self.reading.comment_terms(comment)
                row = _add(self.comments, terms, (number, comment.created_at.timestamp(), digest))
            rows.append(row)
        for row in unclaimed.values():
            self.comments.remove(row)
        return rows


def _add(index: Index, terms: Counts, source: Source) -> int:
    return len(index.partial_fit([terms], [source]).documents_) - 1
