"""The problems with an error that a tracker sees again and again."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import count
from typing import NamedTuple

from models.errors import shared_root
from models.matching.entries import Entry
from models.matching.later_logs import with_attached_error, with_later_logs
from models.matching.model import Model
from models.policy import NO_CORRECTIONS, Corrections
from models.problems.offers import Threads
from models.problems.personal import common_error
from models.problems.problem import Lead, Problems, Reports
from models.secrets import mask_secrets
from models.verdict import Fix, Workaround
from training_data.records import GHOST
from training_data.sibling_links import Reference

WORDINGS_COMPARED = 7
BARS = 24
YEAR = timedelta(days=365)


class Wording(NamedTuple):
    typical: Entry
    text: str
    clean_text: str


class MarkElsewhere(NamedTuple):
    report: Entry
    original: Reference


@dataclass(frozen=True, slots=True)
class Trend:
    since: datetime
    until: datetime
    counts: tuple[int, ...]  # of reports, in equal parts of that time


@dataclass(frozen=True, slots=True)
class RecurringError:
    text: str  # as its latest reporter wrote it
    clean_text: str  # what its reporters have in common, without personal values. It can be empty
    issues: tuple[Entry, ...]  # oldest first
    lead: Lead
    workarounds: tuple[Workaround, ...]  # best first
    marked_elsewhere: MarkElsewhere | None = None

    @property
    def is_open(self) -> bool:
        return self.lead.entry.outcome == "open"

    @property
    def fix(self) -> Fix | None:
        return self.lead.fix if self.lead.entry.outcome == "completed" else None

    @property
    def reports_since_closing(self) -> int:
        return sum(entry.created > self.lead.entry.closed for entry in self.issues)

    @property
    def workaround(self) -> Workaround | None:
        return self.workarounds[0] if self.workarounds else None

    @property
    def filing_times(self) -> list[datetime]:
        return list(map(_filed, self.issues))

    @property
    def first_seen(self) -> datetime:
        return _filed(self.issues[0])

    @property
    def last_seen(self) -> datetime:
        return _filed(self.issues[-1])

    def trend(self, until: datetime, since: datetime | None = None) -> Trend:
        """Without `since`, over a year."""
        since = since or until - YEAR
        shares = ((filed - since) / (until - since) for filed in self.filing_times if since <= filed <= until)
        bars = Counter(min(int(share * BARS), BARS - 1) for share in shares)
        return Trend(since, until, tuple(bars[bar] for bar in range(BARS)))


@dataclass(frozen=True, slots=True, kw_only=True)
class Selection:
    at_least: int = 2  # reports
    search: str = ""  # words, each in the error or in the lead's title
    only_open: bool = False
    since: datetime | None = None  # last reported then or later
    skip: int = 0  # how many of the first to pass over


ALL_THAT_RECUR = Selection()


def recurring_errors(
    model: Model, threads: Threads, corrections: Corrections = NO_CORRECTIONS, selection: Selection = ALL_THAT_RECUR
) -> Iterator[RecurringError]:
    """Most frequent first. Threads are read only as far as the caller goes, and only a few for each problem."""
    wanted, problems = selection.search.lower().split(), Problems(model, threads, corrections)
    selected = (reports for reports in problems.every() if _is_selected(reports, selection))
    places = count()
    for reports in sorted(selected, key=lambda each: (len(each), each[-1].created), reverse=True):
        lead = problems.present_lead(reports)
        if selection.only_open and lead.entry.outcome != "open":
            continue
        if not (wording := wording_of(reports, lead.entry, model, threads)):
            continue
        _, text, clean_text = wording
        is_wanted = all(word in f"{text} {clean_text} {lead.entry.title}".lower() for word in wanted)
        if is_wanted and next(places) >= selection.skip:
            workarounds = tuple(problems.workarounds(reports, lead.entry))
            yield RecurringError(text, clean_text, tuple(reports), lead, workarounds)


def wording_of(reports: Reports, lead: Entry, model: Model, threads: Threads) -> Wording | None:
    """The error by which a problem is listed."""
    if not any(entry.known_errors for entry in reports):
        return None
    typical = _with_the_commonest_error(reports, lead)
    if not (texts := _wordings(typical, reports, model, threads)):
        return None
    # The error of one duplicate alone says little about the problem, and has nothing to be compared with.
    return Wording(typical, texts[0], common_error(texts) if len(texts) > 1 or typical is lead else "")


def _is_selected(reports: Reports, selection: Selection) -> bool:
    is_recent = selection.since is None or _filed(reports[-1]) >= selection.since
    return len(reports) >= selection.at_least and is_recent and any(entry.known_errors for entry in reports)


def _with_the_commonest_error(reports: Reports, lead: Entry) -> Entry:
    """Marks can join reports of different errors."""
    with_error = [entry for entry in reports if entry.known_errors]
    roots = Counter(entry.known_errors[0].root for entry in with_error)
    return max(with_error, key=lambda entry: (roots[entry.known_errors[0].root], entry is lead))


def _wordings(typical: Entry, reports: Reports, model: Model, threads: Threads) -> list[str]:
    """The error of `typical` as different people wrote it, newest first."""
    sharing = [each for each in reports if each is typical or shared_root(each.known_errors, typical.known_errors)]
    by_author = {each.url if each.author == GHOST else each.author: each for each in sharing}
    compared = sorted(by_author.values() if len(by_author) > 1 else sharing, key=_filed, reverse=True)
    texts = []
    for issue in filter(None, (threads(entry.number) for entry in compared[:WORDINGS_COMPARED])):
        if model.entries[issue.number].later_errors:  # else a later log may show an error that is not the problem's
            issue = with_later_logs(issue, model.errors_in)
        else:
            issue = with_attached_error(issue, model.errors_in)
        if errors := model.errors_in(issue.title, issue.body):
            texts.append(mask_secrets((shared_root(errors, typical.known_errors) or errors[0]).text))
    return texts


def _filed(entry: Entry) -> datetime:
    return datetime.fromtimestamp(entry.created, UTC)
