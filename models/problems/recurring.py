"""The errors that a tracker sees again and again."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

from models.matching.later_logs import with_later_logs
from models.matching.model import Model
from models.policy import NO_CORRECTIONS, Corrections
from models.problems.offers import Threads
from models.problems.problem import Problems
from models.secrets import mask_secrets
from models.verdict import Workaround
from training_data.records import Issue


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
    wanted, problems = search.lower().split(), Problems(model, threads, corrections)
    with_error = (each for each in problems.every() if len(each) >= at_least and any(e.known_errors for e in each))
    for reports in sorted(with_error, key=lambda each: (len(each), each[-1].created), reverse=True):
        latest = threads(next(entry.number for entry in reversed(reports) if entry.known_errors))
        latest = latest and with_later_logs(latest, model.errors_in)
        errors = model.errors_in(latest.title, latest.body) if latest else []
        text = mask_secrets(errors[0].text) if errors else ""
        if text and all(word in text.lower() for word in wanted):
            issues = tuple(filter(None, (threads(entry.number) for entry in reports)))
            workarounds = problems.workarounds(reports, problems.present_lead(reports).entry)
            yield RecurringError(text, issues, workarounds[0] if workarounds else None)
