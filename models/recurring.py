"""The errors that a tracker sees again and again."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

from models.errors import same_error
from models.matching.entries import Entry
from models.matching.model import Model
from models.policy import NO_CORRECTIONS, Corrections
from models.secrets import mask_secrets
from models.triage import MAX_POOLED_THREADS, Threads, workarounds_in
from models.verdict import Workaround
from training_data.records import Issue

# Errors that are the same have roots that start or end alike, so only those are compared, and only so many of them.
ANCHOR_WORDS = 3
MAX_COMPARISONS = 50


@dataclass(frozen=True, slots=True)
class RecurringError:
    text: str  # as its latest reporter wrote it
    issues: tuple[Issue, ...]  # oldest first
    workaround: Workaround | None

    @property
    def first_seen(self) -> datetime:
        return self.issues[0].created_at

    @property
    def last_seen(self) -> datetime:
        return self.issues[-1].created_at

    def trend(self, until: datetime, months: int = 12) -> list[int]:
        """Reports in each of the last months."""
        ages = [(until.year - i.created_at.year) * 12 + until.month - i.created_at.month for i in self.issues]
        return [ages.count(age) for age in reversed(range(months))]


def recurring_errors(
    model: Model, threads: Threads, corrections: Corrections = NO_CORRECTIONS, *, at_least: int = 2, search: str = ""
) -> Iterator[RecurringError]:
    """Most frequent first. Threads are read only as far as the caller goes."""
    wanted = search.lower().split()
    for entries in sorted(_clusters(model), key=lambda entries: (len(entries), entries[-1].created), reverse=True):
        if len(entries) < at_least:
            return
        latest = threads(entries[-1].number)
        errors = model.errors_in(latest.title, latest.body) if latest else []
        text = mask_secrets(errors[0].text) if errors else ""
        if text and all(word in text.lower() for word in wanted):
            issues = tuple(filter(None, (threads(entry.number) for entry in entries)))
            workarounds = workarounds_in(list(issues[-MAX_POOLED_THREADS:]), model, threads, corrections)
            yield RecurringError(text, issues, workarounds[0] if workarounds else None)


def _clusters(model: Model) -> list[list[Entry]]:
    clusters: list[list[Entry]] = []
    by_anchor: defaultdict[tuple[str, ...], list[list[Entry]]] = defaultdict(list)
    for entry in sorted(model.entries.values(), key=lambda entry: entry.filing_order):
        if entry.errors and (error := entry.errors[0]).specific:
            words = error.root.split()
            anchors = {(error.signature,), tuple(words[:ANCHOR_WORDS]), tuple(words[-ANCHOR_WORDS:])}
            near = (cluster for anchor in sorted(anchors) for cluster in by_anchor[anchor][-MAX_COMPARISONS:])
            if cluster := next((cluster for cluster in near if same_error(error, cluster[0].errors[0])), None):
                cluster.append(entry)
            else:
                clusters.append([entry])
                for anchor in anchors:
                    by_anchor[anchor].append(clusters[-1])
    return clusters
