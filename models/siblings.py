"""Adds what other repositories know to a verdict. Each is triaged through its own model, one after the other.

Issue numbers collide between repositories, so a sibling's matches are kept apart from `Verdict.matches`, and a report
visits a sibling under a number that no issue has.
"""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from models.policy import Policy
from models.problems.choosing import COMPANION_SHARE, TOO_WEAK
from models.problems.offers import Threads
from models.request import Purpose, Request, Visit
from models.verdict import Match, Verdict, Workaround
from training_data.records import GHOST, Issue
from training_data.sibling_links import Reference, cited_elsewhere, marks_into, qualified

VISITOR = 2**31 - 1
MOST_THREADS_READ = 10  # of one match, for a mark into another repository

# Replies repeat these reasons, and nothing takes a reply back, so they name no sibling.
LEADS_ON = "it is marked as a duplicate of an issue in another repository"
FULL = "the comment is full"


@dataclass(frozen=True, slots=True)
class SiblingCorrections:
    """What one repository's people have said of other repositories' issues."""

    duplicates: Mapping[int, Reference] = field(default_factory=dict)
    by_reporter: frozenset[int] = frozenset()
    distinct: frozenset[tuple[int, Reference]] = frozenset()
    banned: frozenset[tuple[Reference, int | None]] = frozenset()  # an issue, and one of its comments or none


@dataclass(frozen=True, slots=True)
class Tracker:
    name: str
    triage: Callable[[Issue, Request], Verdict]
    threads: Threads
    corrections: SiblingCorrections = SiblingCorrections()
    other_names: frozenset[str] = frozenset()  # from before a rename, in lower case

    @property
    def names(self) -> frozenset[str]:
        return self.other_names | {self.name.lower()}

    def numbers_among(self, references: Collection[Reference]) -> frozenset[int]:
        return frozenset(each.number for each in references if each.repository in self.names)


def policy_for_sibling(ours: Policy, theirs: Policy) -> Policy:
    """We decide what is shown. They decide how their issues are read, and may keep some from being suggested."""
    return replace(
        ours,
        ignored_labels=ours.ignored_labels | theirs.ignored_labels,
        error_patterns=theirs.error_patterns,
        noise_patterns=theirs.noise_patterns,
    )


def with_siblings(
    issue: Issue,
    own: Verdict,
    home: Tracker,
    siblings: Sequence[Tracker],
    policy: Policy,
    request: Request,
    posted: Collection[Reference] = (),
) -> Verdict:
    """`own` is the verdict at home. `posted` are the siblings' matches in the comment that is already there."""
    search = _Search(issue, home, request, posted, own.occasions)
    verdict = own
    for sibling in siblings:
        verdict = search.follow_marks(verdict, sibling)
    for sibling in siblings:
        if request.purpose is not Purpose.UPDATE or sibling.numbers_among(posted):
            verdict = search.add_matches(verdict, sibling)
    return own if verdict == own else _within_limits(verdict, policy)


def originals_in(other: Tracker, home: Tracker, issue: Issue) -> dict[int, bool]:
    """The issues over there that this one is marked to repeat, each with whether only its reporter says so."""
    said = home.corrections
    found = {mark.original: mark.by_reporter for name in sorted(other.names) for mark in marks_into(name, issue)}
    if (commanded := said.duplicates.get(issue.number)) and commanded.repository in other.names:
        found = {commanded.number: issue.number in said.by_reporter}
    withdrawn = other.numbers_among([each for number, each in said.distinct if number == issue.number])
    return {number: by_reporter for number, by_reporter in found.items() if number not in withdrawn}


class _Search:
    def __init__(
        self, issue: Issue, home: Tracker, request: Request, posted: Collection[Reference], occasions: int
    ) -> None:
        self._issue, self._home, self._request, self._posted = issue, home, request, posted
        self._occasions = occasions
        self._linked = cited_elsewhere(f"{issue.title}\n{issue.body}", issue.url)
        self._withdrawn = [each for number, each in home.corrections.distinct if number == issue.number]

    def follow_marks(self, verdict: Verdict, sibling: Tracker) -> Verdict:
        """A match at home that is marked to repeat the sibling's issue gives its place to that one."""
        for match in verdict.listed:
            if (original := _original_of(match, self._home, sibling)) is None:
                continue
            # With no text, it finds nothing but the problem that it is sent to.
            there = self._visit(sibling, replace(self._issue, title="", body="", comments=()), Purpose.UPDATE, original)
            lead = next(iter(there.listed), None)
            if lead and sibling.numbers_among(self._linked).isdisjoint([original, *lead.group]):
                lead = replace(lead, via=match, confidence=match.confidence, shared_error=match.shared_error)
                verdict = _joined(_leaving_out(verdict, [match], LEADS_ON), [lead], there.workarounds)
        return verdict

    def add_matches(self, verdict: Verdict, sibling: Tracker) -> Verdict:
        # Even someone who insists gets only sure matches from elsewhere.
        purpose = Purpose.CHECK if self._request.purpose is Purpose.INSIST else self._request.purpose
        posted = sibling.numbers_among(self._posted)
        there = self._visit(sibling, self._issue, purpose, *posted)
        if there.listed and verdict.unsure:
            verdict = replace(_leaving_out(verdict, verdict.shown, TOO_WEAK), unsure=False)
        best = max((each.confidence for each in verdict.listed), default=0.0)
        matches = []
        for match in there.matches:
            is_secure = match.left_out or match.same_error or purpose is Purpose.UPDATE or match.number in posted
            if not match.left_out and (original := _original_of(match, sibling, self._home)) is not None:
                verdict, match = self._led_home(verdict, original, match), replace(match, left_out=LEADS_ON)
            elif not is_secure and match.confidence < COMPANION_SHARE * best:
                match = replace(match, left_out="it is much weaker than the best match")
            matches.append(match)
        return _joined(verdict, matches, there.workarounds)

    def _led_home(self, verdict: Verdict, original: int, via: Match) -> Verdict:
        if original == self._issue.number:
            return verdict
        ruled_out = any(original in each.group and each.left_out not in (None, TOO_WEAK) for each in verdict.matches)
        here = self._home.triage(self._issue, replace(self._request, purpose=Purpose.UPDATE, posted=[original]))
        shown = {each.number for each in verdict.listed}
        leads = [replace(each, confidence=via.confidence) for each in here.listed if each.number not in shown]
        if ruled_out or not leads:
            return verdict
        others = [each for each in verdict.matches if all(each.number != lead.number for lead in leads)]
        matches = sorted([*others, *leads], key=lambda each: each.left_out is not None)
        return replace(verdict, matches=tuple(matches), workarounds=(*verdict.workarounds, *here.workarounds))

    def _visit(self, sibling: Tracker, report: Issue, purpose: Purpose, *posted: int) -> Verdict:
        """The sibling's verdict, with everything in it under the sibling's name."""
        name, banned = sibling.name, self._home.corrections.banned

        def named(found: Workaround) -> Workaround:
            return replace(found, repository=name, text=qualified(found.text, name))

        def may_quote(found: Workaround) -> bool:
            is_banned = any((Reference(each, found.number), found.comment_id) in banned for each in sibling.names)
            return not is_banned and self._request.may_quote(named(found))

        visit = Visit(sibling.numbers_among(self._linked), sibling.numbers_among(self._withdrawn), self._occasions)
        there = sibling.triage(replace(report, number=VISITOR), Request(purpose, posted, may_quote, visit=visit))
        matches = (replace(each, repository=name, title=qualified(each.title, name)) for each in there.matches)
        return replace(there, matches=tuple(matches), workarounds=tuple(map(named, there.workarounds)))


def _original_of(match: Match, tracker: Tracker, other: Tracker) -> int | None:
    numbers = list(dict.fromkeys([match.number, *match.group]))
    for issue in filter(None, map(tracker.threads, numbers[:MOST_THREADS_READ])):
        for number, by_reporter in originals_in(other, tracker, issue).items():
            if (original := other.threads(number)) is None:
                continue
            # On their own word, nobody leads other reports away, or leads anyone to an issue of their own.
            if not (by_reporter and (len(numbers) > 1 or original.author == issue.author != GHOST)):
                return number
    return None


def _leaving_out(verdict: Verdict, matches: Collection[Match], reason: str) -> Verdict:
    def changed(among: Sequence[Match]) -> tuple[Match, ...]:
        after = (replace(each, left_out=reason) if each in matches else each for each in among)
        return tuple(sorted(after, key=lambda each: each.left_out is not None))

    return replace(verdict, matches=changed(verdict.matches), sibling_matches=changed(verdict.sibling_matches))


def _joined(verdict: Verdict, matches: Sequence[Match], workarounds: Sequence[Workaround]) -> Verdict:
    known = {each.label for each in verdict.sibling_matches if not each.left_out}
    return replace(
        verdict,
        sibling_matches=(*verdict.sibling_matches, *(each for each in matches if each.label not in known)),
        sibling_workarounds=(*verdict.sibling_workarounds, *workarounds),
    )


def _within_limits(verdict: Verdict, policy: Policy) -> Verdict:
    ranked = sorted(verdict.sibling_matches, key=lambda each: (not each.left_out, each.strength), reverse=True)
    verdict = replace(verdict, sibling_matches=tuple(ranked))
    verdict = _leaving_out(verdict, verdict.shown[policy.max_matches :], FULL)
    quoted = list(_distinct(verdict))[: policy.max_workarounds]
    return replace(
        verdict,
        workarounds=tuple(each for each in quoted if not each.repository),
        sibling_workarounds=tuple(each for each in quoted if each.repository),
        silence=None if verdict.shown else verdict.silence,
    )


def _distinct(verdict: Verdict) -> Iterator[Workaround]:
    """Of the matches that are shown. All notices of unchecked code count as one."""
    seen: set[str | None] = set()
    for each in verdict.quoted:
        words = None if each.unchecked else each.text
        if verdict.place_of(each) < len(verdict.shown) and words not in seen:
            seen.add(words)
            yield each
