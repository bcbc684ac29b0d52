"""Everything that triage knows about one repository. Issues join, change and leave with no refit."""

import re
from bisect import insort
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

import numpy as np

from models.errors import Error, extract_errors
from models.matching.boilerplate import checksum, clip
from models.matching.entries import NEVER, Entry
from models.matching.fields import COMMENT_FIELDS, LONGEST_TITLE, Counts, Field, comment_counts, report_counts
from models.matching.index import Index, Source
from models.matching.weights import Weights, shipped_weights
from models.outcome import outcome_of
from models.policy import NO_CORRECTIONS, Corrections, Eagerness
from training_data.groups import Groups
from training_data.links import cited_issues
from training_data.marks import find_marks
from training_data.people import is_bot
from training_data.records import Comment, Issue

LARGE_TRACKER = 600
SMALL_TRACKER_DISCOUNT = 0.75

# To save time, a comment is searched for errors only if it has a code block or a word such as "error:".
_MAY_HOLD_A_LOG = re.compile(r"```|\n    |\n\t|(?:rror|ERROR|atal|anic|xception|ailed)\S{0,8}:")


@cache
def _code_checksum() -> int:
    """Changes whenever an upgrade may read a post differently."""
    root = Path(__file__).parents[2]
    sources = sorted(file for package in ("models", "training_data") for file in (root / package).rglob("*.py"))
    return checksum("".join(file.read_text(encoding="utf-8") for file in sources))


@dataclass(frozen=True, slots=True)
class Reading:
    """How a repository's reports are read."""

    boilerplate: frozenset[int] = frozenset()
    error_patterns: tuple[str, ...] = ()
    noise_patterns: tuple[str, ...] = ()
    code: int = field(default_factory=_code_checksum)


@dataclass
class Model:
    reading: Reading = field(default_factory=Reading)
    weights: Weights = field(default_factory=shipped_weights)

    def __post_init__(self) -> None:
        self.reports = Index(len(Field)).fit([])
        self.comments = Index(len(COMMENT_FIELDS)).fit([])
        self.entries: dict[int, Entry] = {}
        self.cited_by: defaultdict[int, dict[int, float]] = defaultdict(dict)
        self.with_root: defaultdict[str, list[int]] = defaultdict(list)  # by the root error's signature
        self.filed_by: defaultdict[str, list[float]] = defaultdict(list)
        self._marking: set[int] = set()  # the issues whose threads hold marks
        self._groups: tuple[Corrections, Groups] | None = None

    def __len__(self) -> int:
        return len(self.entries)

    def update(self, issue: Issue) -> None:
        """Adds an issue, or follows its changes. Only the posts that changed are read again."""
        old = self.entries.get(issue.number)
        entry = self._entry_for(issue, old)
        marks = find_marks(issue)
        entry.url, entry.title, entry.author = issue.url, issue.title[:LONGEST_TITLE], issue.author
        entry.outcome = outcome_of(issue, marks)
        entry.closed = issue.closed_at.timestamp() if issue.closed_at else NEVER
        entry.labels = [label.casefold() for label in issue.labels]
        comments = [comment for comment in issue.comments if not (comment.hidden or is_bot(comment))]
        entry.comments = self._comment_rows(issue.number, comments, old.comments if old else [])
        entry.comment_times = sorted(comment.created_at.timestamp() for comment in comments)
        entry.marks = [(mark.duplicate, mark.original, mark.at.timestamp()) for mark in marks]
        for post in reversed((issue, *comments)):
            cited = cited_issues(post.body, issue.url) - {issue.number}
            entry.cites.update(dict.fromkeys(cited, post.created_at.timestamp()))
        if old:
            self._unlink(old)
        self.link(entry)
        # An issue that was cited before it arrived may be the original in someone's mark.
        if entry.marks != (old.marks if old else []) or (not old and issue.number in self.cited_by):
            self._groups = None

    def remove(self, number: int) -> None:
        if entry := self.entries.get(number):
            self.reports.remove(entry.document)
            self._forget(entry)

    def count_terms_again(self, issues: Iterable[Issue], boilerplate: frozenset[int]) -> None:
        """Indexes the reports anew under other boilerplate. Their errors and their comments need no second reading."""
        digests, unseen = self.reports.documents_["digest"].copy(), dict(self.entries)
        self.reading, self.reports = replace(self.reading, boilerplate=boilerplate), self.reports.fit([])
        for issue in issues:
            if entry := unseen.pop(issue.number, None):
                terms = report_counts(issue.title, issue.body, entry.errors, boilerplate)
                digest = int(digests[entry.document])
                entry.document = _add(self.reports, terms, (entry.number, entry.created, digest))
            if entry is None or digest != _digest_of(issue):
                self.update(issue)
        for entry in unseen.values():
            self._forget(entry)

    def fit_term_weights(self, teachers: Collection[int]) -> None:
        for index in (self.reports, self.comments):
            index.fit_idf(np.isin(index.documents_["number"], list(teachers)))

    def marks(self, corrections: Corrections = NO_CORRECTIONS) -> Iterator[tuple[int, int]]:
        """(duplicate, original) for the issues that are here, as the threads and the corrections have it."""
        found = (mark[:2] for number in self._marking for mark in self.entries[number].marks)
        standing = (pair for pair in found if corrections.distinct.isdisjoint((pair, pair[::-1])))
        return (pair for pair in (*standing, *corrections.duplicates.items()) if self.entries.keys() >= set(pair))

    def groups(self, corrections: Corrections = NO_CORRECTIONS) -> Groups:
        if self._groups is None or self._groups[0] != corrections:
            self._groups = corrections, Groups(self.marks(corrections))
        return self._groups[1]

    def threshold(self, eagerness: Eagerness) -> float:
        """Lower on a small tracker, where confidences run low and chance resemblances are rare."""
        return self.weights.thresholds[eagerness] * (SMALL_TRACKER_DISCOUNT if len(self) < LARGE_TRACKER else 1)

    def errors_in(self, title: str, body: str) -> list[Error]:
        return extract_errors(title, body, self.reading.error_patterns, self.reading.noise_patterns)

    def link(self, entry: Entry) -> None:
        """Enters an issue whose documents are already in the indexes."""
        self.entries[entry.number] = entry
        insort(self.filed_by[entry.author], entry.created)
        for cited, time in entry.cites.items():
            self.cited_by[cited][entry.number] = time
        for duplicate, original, time in entry.marks:
            self.cited_by[original].setdefault(duplicate, time)
            self._marking.add(entry.number)
        if entry.errors:
            self.with_root[entry.errors[0].signature].append(entry.number)

    def _forget(self, entry: Entry) -> None:
        for row in entry.comments:
            self.comments.remove(row)
        self._unlink(entry)
        self._groups = None

    def _unlink(self, entry: Entry) -> None:
        del self.entries[entry.number]
        self.filed_by[entry.author].remove(entry.created)
        self._marking.discard(entry.number)
        for cited in (*entry.cites, *(original for _, original, _ in entry.marks)):
            self.cited_by[cited].pop(entry.number, None)
        if entry.errors:
            self.with_root[entry.errors[0].signature].remove(entry.number)

    def _entry_for(self, issue: Issue, old: Entry | None) -> Entry:
        digest, created = _digest_of(issue), issue.created_at.timestamp()
        if old and self.reports.documents_["digest"][old.document] == digest:
            return Entry(issue.number, created, old.document, old.errors)
        if old:
            self.reports.remove(old.document)
        errors = self.errors_in(issue.title, issue.body)
        terms = report_counts(issue.title, issue.body, errors, self.reading.boilerplate)
        document = _add(self.reports, terms, (issue.number, created, digest))
        return Entry(issue.number, created, document, tuple(replace(error, text="") for error in errors))

    def _comment_rows(self, number: int, comments: list[Comment], old_rows: list[int]) -> list[int]:
        unclaimed = dict(zip(self.comments.documents_["digest"][old_rows].tolist(), old_rows, strict=True))
        rows = []
        for comment in comments:
            digest = checksum(f"{comment.id}\n{comment.body}")
            row = unclaimed.pop(digest, None)
            if row is None:
                errors = self.errors_in("", clip(comment.body)) if _MAY_HOLD_A_LOG.search(comment.body) else []
                terms = comment_counts(comment.body, errors)
                row = _add(self.comments, terms, (number, comment.created_at.timestamp(), digest))
            rows.append(row)
        for row in unclaimed.values():
            self.comments.remove(row)
        return rows


def _add(index: Index, terms: Counts, source: Source) -> int:
    return len(index.partial_fit([terms], [source]).documents_) - 1


def _digest_of(issue: Issue) -> int:
    return checksum(f"{issue.created_at}\n{issue.title}\n{issue.body}")
