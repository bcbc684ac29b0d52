"""Turns a report's candidates into matches, one for each problem, and gives each that is not listed its reason."""

from dataclasses import dataclass, field, replace
from datetime import timedelta
from functools import cached_property
from itertools import islice

from models.errors import Error, shared_root
from models.matching.entries import Entry
from models.matching.evidence import Evidence
from models.matching.fields import Field
from models.matching.judging import Candidate, Judgement, may_suggest
from models.matching.model import LARGE_TRACKER
from models.matching.substance import says_nothing, share_only_a_template
from models.matching.words import terms_of
from models.policy import Corrections, Policy
from models.problems.membership import is_same_period, shared_symbol
from models.problems.offers import Threads, version_in
from models.problems.problem import Lead, Problems, Reports, has_the_fix
from models.problems.sightings import Likeness, Sighting, listings_of, sightings_of
from models.request import Purpose, Request, Visit
from models.secrets import mask_secrets
from models.verdict import Match
from training_data.records import GHOST

REPORTED_MATCHES = 3
MOST_SIGHTED = 10  # problems with a pasted error, listed or not
# A further match is listed only if it is nearly as likely as the first.
COMPANION_SHARE = 0.85
# Someone who wrote in a thread this lately has not forgotten it.
STILL_REMEMBERED = timedelta(days=30)
# On a large tracker, one recent report of the same error may be chance, so the ranker must agree. This many are not.
RECENT_REPORTS = 2
# An error that two repositories have had on more occasions than this sends nobody to an old issue of the other.
RARE_OCCASIONS = 2

# A pasted sentence of this many terms finds an issue whose title has this cosine with it.
SENTENCE_TERMS, SAME_TITLE = 3, 0.8

MOST_ASKED = 3

TOO_WEAK = "it is not similar enough"
WITHDRAWN = "someone said that it is not the same problem"
TURNED_DOWN = "the second opinion is that it is another problem"


@dataclass(slots=True)
class _Option:
    """A problem that the report may repeat."""

    reports: Reports
    closest: Entry
    candidate: Candidate | None = None  # for `closest`, unless the ranker did not find it
    is_own: bool = False  # the report's error makes it a member
    is_posted: bool = False
    sightings: list[Sighting] = field(default_factory=list)  # its reports that have a pasted error

    @property
    def confidence(self) -> float:
        return self.candidate.confidence if self.candidate else 0.0

    @property
    def kind_of_claim(self) -> tuple[bool, bool]:
        """Whether a pasted error is its root error, and whether it recurs."""
        return any(each.likeness >= Likeness.SAME_ERROR for each in self.sightings), len(self.reports) > 1

    @property
    def claim_to_the_paste(self) -> tuple[float, ...]:
        """By its kind, then the nearest wording, then the one that has had the error most and last."""
        if not self.sightings:
            return ()
        likeness = max(each.likeness for each in self.sightings)
        return *self.kind_of_claim, likeness, len(self.sightings), len(self.reports), self.reports[-1].created


class Chooser:
    def __init__(
        self, judgement: Judgement, threads: Threads, policy: Policy, corrections: Corrections, request: Request
    ) -> None:
        near = judgement.neighbours
        self._judgement, self._threads, self._policy, self._request = judgement, threads, policy, request
        self._issue, self._model, self._errors = near.issue, near.model, near.errors
        self._groups, self._evidence = near.model.groups(corrections), Evidence(near.issue, near)
        self._withdrawn = {match for number, match in corrections.distinct if number == near.issue.number}
        self._withdrawn.update(request.visit.withdrawn if request.visit else ())
        self._report = Entry(
            near.issue.number, near.issue.created_at.timestamp(), -1, tuple(near.errors), traits=judgement.traits
        )
        self._order = self._report.filing_order
        self.problems = Problems(near.model, threads, corrections)

    def matches(self) -> list[Match]:
        """Those to list come first."""
        matches: list[Match] = []
        options = sorted(self._options, key=self._precedence, reverse=True)
        for option in options:
            if option.sightings and len(matches) >= MOST_SIGHTED:
                continue
            is_worth_telling = len(matches) < REPORTED_MATCHES or self._is_strong(option)
            if is_worth_telling and (match := self._match(option, [each for each in matches if not each.left_out])):
                matches.append(match)
        return sorted(matches, key=lambda match: match.left_out is not None)

    def worth_asking(self) -> tuple[int, ...]:
        """For each of the likeliest problems that nobody has ruled on, its closest report."""
        if self._request.purpose is Purpose.UPDATE:
            return ()
        lowest = self._model.threshold("eager")
        likely = (each for each in self._options if each.confidence >= lowest or self._passes_the_gate(each))
        open_questions = (
            each
            for each in likely
            if not (self._is_ruled_on(each) or (each.candidate and each.candidate.known_because))
        )
        best = sorted(
            open_questions,
            key=lambda each: (self._passes_the_gate(each), each.claim_to_the_paste, each.confidence),
            reverse=True,
        )
        return tuple(each.closest.number for each in best[:MOST_ASKED])

    def lacks_substance(self, number: int) -> str | None:
        other, boilerplate = self._threads(number), self._model.reading.boilerplate
        if says_nothing(self._issue, boilerplate):
            return "this issue says nothing of its own"
        if other and says_nothing(other, boilerplate):
            return "that one says nothing of its own"
        return (
            "they share only a template" if other and share_only_a_template(self._issue, other, boilerplate) else None
        )

    @cached_property
    def _version(self) -> str | None:
        return None if self._request.visit else version_in(self._issue)

    @cached_property
    def _options(self) -> list[_Option]:
        options: dict[int, _Option] = {}  # by the number of each of its reports

        def option_for(entry: Entry) -> _Option:
            if entry.number not in options:
                option = _Option(self.problems.reports(entry.number), entry)
                options.update((each.number, option) for each in option.reports)
            return options[entry.number]

        for candidate in self._judgement.candidates:
            option = option_for(candidate.entry)
            if not option.candidate or _strength(candidate) > _strength(option.candidate):
                option.closest, option.candidate = candidate.entry, candidate
        if first := self.problems.first_report_for(self._report):
            option_for(first).is_own = True
        for number in self._model.entries.keys() & self._request.posted:
            option_for(self._model.entries[number]).is_posted = True
        for sighting in self._sightings() if self._request.purpose is Purpose.LOOK_UP else ():
            option_for(sighting.entry).sightings.append(sighting)
        return list({id(option): option for option in options.values()}.values())

    def _sightings(self) -> list[Sighting]:
        paste = self._issue.body
        found = sightings_of(paste, self._errors, self._model, self._groups)
        nearest_first = sorted(found, key=lambda each: each.likeness, reverse=True)
        near = [*(each.entry for each in nearest_first), *self._judgement.neighbours.entries]
        return [*found, *listings_of(paste, near, self.problems, self._model, self._threads)]

    def _precedence(self, option: _Option) -> tuple[bool, tuple[float, ...], bool, bool, float]:
        is_strong, candidate = self._is_strong(option), option.candidate
        by_error = bool(candidate and (candidate.error_suffices if is_strong else candidate.shared_error))
        return is_strong, option.claim_to_the_paste, option.is_own, by_error, option.confidence

    def _is_strong(self, option: _Option) -> bool:
        if self._request.purpose is Purpose.UPDATE:
            return option.is_posted or (option.is_own and bool(self._request.posted))
        opinion = self._opinion_of(option)
        return self._passes_the_gate(option) if opinion is None else opinion

    def _opinion_of(self, option: _Option) -> bool | None:
        opinion = self._request.opinions.get(option.closest.number)
        return None if opinion is None or self._is_ruled_on(option) else opinion

    def _is_ruled_on(self, option: _Option) -> bool:
        is_marked = any(
            self._groups.same(self._issue.number, each.number) for each in (option.closest, option.reports[0])
        )
        return is_marked or any(each.number in self._withdrawn for each in option.reports)

    def _passes_the_gate(self, option: _Option) -> bool:
        if option.sightings or self._is_titled_as_pasted(option):
            return True
        if option.is_own and (len(self._model) < LARGE_TRACKER or self._is_being_reported(option)):
            return True
        suffices = option.candidate is not None and option.candidate.error_suffices
        threshold = self._model.threshold(self._policy.eagerness) + self._policy.threshold_shift
        return suffices or option.confidence >= threshold

    def _is_titled_as_pasted(self, option: _Option) -> bool:
        """The gate would hold it against a sentence that it has no story."""
        if self._request.purpose is not Purpose.LOOK_UP or not option.candidate:
            return False
        likeness = self._judgement.neighbours.similarities[option.candidate.row, Field.TITLE]
        return len(set(terms_of(self._issue.title))) >= SENTENCE_TERMS and bool(likeness >= SAME_TITLE)

    def _is_being_reported(self, option: _Option) -> bool:
        recent = (each for each in option.reports if self._is_earlier(each) and is_same_period(self._report, each))
        return len(list(islice(recent, RECENT_REPORTS))) == RECENT_REPORTS

    def _is_earlier(self, entry: Entry) -> bool:
        return (entry.created, entry.number) < self._order and entry.number != self._issue.number

    def _lead(self, option: _Option) -> Lead | None:
        reports = self._within_reach(option)
        # A posted comment follows its problem's lead, even to a later report.
        followed = self.problems.lead(reports) if self._request.purpose is Purpose.UPDATE else None

        def may_lead(entry: Entry) -> bool:
            if entry.number == self._issue.number or not may_suggest(entry, self._policy):
                return False
            return self._is_earlier(entry) or (followed is not None and entry is followed.entry)

        def any_other(entry: Entry) -> bool:
            return entry.number != self._issue.number and may_suggest(entry, self._policy)

        # A paste that names no version has the lead that the list of errors shows.
        if self._request.purpose is Purpose.LOOK_UP and not self._version:
            present = self.problems.present_lead(reports)
            if any_other(present.entry):
                return present
        lead = self.problems.lead(reports, None, may_lead)
        if lead and lead.fix and has_the_fix(self._version, lead.fix):
            lead = self.problems.lead(reports, self._version, may_lead)
        may_be_later = option.is_posted or self._request.purpose in (Purpose.CHECK, Purpose.LOOK_UP, Purpose.INSIST)
        return lead or (self.problems.lead(reports, None, any_other) if may_be_later else None)

    def _within_reach(self, option: _Option) -> Reports:
        """A report that only reads like one member says nothing of those that had its error in another season."""
        if option.is_own or option.sightings or len(self._model) < LARGE_TRACKER:
            return option.reports
        near = {self._groups.canonical(each.number) for each in option.reports if is_same_period(option.closest, each)}
        return [each for each in option.reports if self._groups.canonical(each.number) in near]

    def _match(self, option: _Option, listed: list[Match]) -> Match | None:
        """Threads are read only for the few problems that are strong enough to be listed."""
        is_asked_for = self._is_strong(option) or self._request.purpose is Purpose.INSIST
        lead = self._lead(option) if is_asked_for else Lead(self._shown_for_weak(option))
        if lead is None:
            return None
        entry, candidate = lead.entry, option.candidate
        holder, error = self._holder_of_the_error(option, entry)
        is_after_fix = entry.closed < self._report.created
        fixed = has_the_fix(self._version, lead.fix) if lead.fix else None
        authors = {
            each.author if each.author != GHOST else each.url for each in option.reports if self._is_earlier(each)
        }
        match = Match(
            number=entry.number,
            url=entry.url,
            title=entry.title,
            confidence=option.confidence,
            outcome=entry.outcome,
            closed_at=entry.closed_at,
            fix=lead.fix,
            shared_error=mask_secrets(error.text) if error else None,
            error_in=holder.number if holder and holder is not entry else None,
            shared_symbol=shared_symbol(self._report, entry) if option.is_own else None,
            shared_terms=self._evidence.shared_terms(candidate.row) if candidate else (),
            group=tuple(sorted({*self._groups.members(entry.number), option.closest.number})),
            earlier_reporters=len(authors - {self._issue.author}),
            locked=entry.locked,
            reporters_version=self._version if fixed is not None else None,
            has_the_fix=fixed if is_after_fix or not fixed else None,
            regression_of=lead.regression_of.number if lead.regression_of else None,
        )
        return replace(match, left_out=self._reason_to_leave_out(option, match, listed))

    def _shown_for_weak(self, option: _Option) -> Entry:
        canonical = self._model.entries[self._groups.canonical(option.closest.number)]
        return (
            canonical
            if canonical.number != self._issue.number and may_suggest(canonical, self._policy)
            else option.closest
        )

    def _holder_of_the_error(self, option: _Option, lead: Entry) -> tuple[Entry | None, Error | None]:
        """The lead if it has the report's error, else another report that does, and that error."""
        if option.sightings:
            nearest = max(option.sightings, key=lambda each: (each.entry is lead, each.likeness))
            return nearest.entry, nearest.error
        is_shared = option.is_own or option.is_posted or (option.candidate and option.candidate.shared_error)
        holders = (each for each in (lead, option.closest, *option.reports[:3]) if each.number != self._issue.number)
        shared = ((each, shared_root(self._errors, each.later_errors or each.errors)) for each in holders if is_shared)
        return next(((holder, error) for holder, error in shared if error), (None, None))

    def _reason_to_leave_out(self, option: _Option, match: Match, listed: list[Match]) -> str | None:
        if any(each.number in self._withdrawn for each in option.reports):
            return WITHDRAWN
        if not self._is_strong(option):
            return TURNED_DOWN if self._opinion_of(option) is False else TOO_WEAK
        firsts = {match.number, option.reports[0].number} - {self._issue.number}
        if self._request.purpose is Purpose.UPDATE and self._issue.number in map(self._groups.canonical, firsts):
            return "the marks make this issue the lead of that problem"
        if not option.is_posted and (reason := self._reason_not_to_bring_up(option, match)):
            return reason
        is_alternative = self._is_alternative(option)
        if match.same_error and not is_alternative and any(each.same_error for each in listed):
            return "the comment already leads to that error"
        is_weaker = bool(listed) and not is_alternative and option.confidence < COMPANION_SHARE * listed[0].confidence
        if is_weaker and not self._opinion_of(option) and self._request.purpose is not Purpose.UPDATE:
            return "it is much weaker than the best match"
        return "the comment is full" if len(listed) >= self._policy.max_matches else None

    def _is_alternative(self, option: _Option) -> bool:
        """One error can have several problems, and a paste does not say which it is. Those of the best kind count."""
        return bool(option.sightings) and option.kind_of_claim == max(
            each.kind_of_claim for each in self._options if each.sightings and self._is_strong(each)
        )

    def _reason_not_to_bring_up(self, option: _Option, match: Match) -> str | None:
        issue, candidate, lead = self._issue, option.candidate, self._model.entries[match.number]
        if option.sightings:
            return None
        if self._request.visit and (reason := self._reason_not_to_send_over(option, lead, self._request.visit)):
            return reason
        if candidate and (candidate.entry is lead or not option.is_own):
            if candidate.known_because:
                return candidate.known_because
        elif not self._judgement.linked.isdisjoint(self._groups.members(lead.number)):
            return "the reporter has already linked it"
        elif lead.author == issue.author != GHOST:
            return "it is the reporter's own earlier issue"
        if not (option.is_own or self._opinion_of(option)) and candidate and candidate.only_looks_alike:
            return "its root error is a different one"
        thread = self._threads(lead.number)
        own = (each for each in (thread.comments if thread else ()) if each.author == issue.author != GHOST)
        if any(issue.created_at - STILL_REMEMBERED < each.created_at < issue.created_at for each in own):
            return "the reporter has lately written in that thread"
        return None if match.same_error or option.is_own else self.lacks_substance(option.closest.number)

    def _reason_not_to_send_over(self, option: _Option, lead: Entry, visit: Visit) -> str | None:
        """For a report from another repository. People are often asked to file theirs again in the right one."""
        if self._issue.author in {lead.author, option.closest.author} - {GHOST}:
            return "it is the reporter's own earlier issue"
        if self._opinion_of(option):
            return None
        # Two products often meet one error for different reasons.
        if option.confidence < self._model.threshold("eager"):
            return "it has little in common but the error"
        is_common = len(self._model) >= LARGE_TRACKER and self._judgement.occasions + visit.occasions > RARE_OCCASIONS
        is_recent = any(is_same_period(self._report, each) for each in option.reports)
        return "it is old, and the error has come up in unrelated issues" if is_common and not is_recent else None


def _strength(candidate: Candidate) -> tuple[bool, bool, float]:
    return not candidate.known_because, candidate.error_suffices, candidate.confidence
