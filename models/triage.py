"""The one function that decides what seenit says about an issue, whoever asks."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from datetime import timedelta
from enum import Enum, auto

from models.errors import shared_root
from models.matching.evidence import Evidence
from models.matching.judging import Candidate, Judgement, judge, may_suggest
from models.matching.model import Model
from models.outcome import fix_of
from models.policy import DEFAULT_POLICY, NO_CORRECTIONS, Corrections, Policy
from models.secrets import mask_secrets
from models.verdict import Match, Verdict, Workaround
from models.workarounds import pool_workarounds
from training_data.records import GHOST, Issue

Threads = Callable[[int], Issue | None]

REPORTED_MATCHES = 3
# A further match is listed only if it is nearly as likely as the first.
COMPANION_SHARE = 0.85
# Someone who wrote in a thread this lately has not forgotten it.
STILL_REMEMBERED = timedelta(days=30)
MAX_POOLED_THREADS = 20
THREADS_SEARCHED = 6  # by their reports, and as many by their comments, for a sign that the project uses something

TOO_WEAK = "it is not similar enough"


class Purpose(Enum):
    CHECK = auto()  # compare a text with every issue
    ANSWER = auto()  # answer a new or edited report, from the issues that came before it
    UPDATE = auto()  # bring a posted comment up to date: its matches are listed, and no others
    INSIST = auto()  # someone has asked, so weak matches are listed if there are no strong ones


@dataclass(frozen=True, slots=True)
class Request:
    purpose: Purpose
    posted: Collection[int] = ()  # the matches of the comment that is already there
    may_quote: Callable[[Workaround], bool] = lambda _: True


CHECK = Request(Purpose.CHECK)


def triage(
    issue: Issue,
    model: Model,
    threads: Threads,
    policy: Policy = DEFAULT_POLICY,
    corrections: Corrections = NO_CORRECTIONS,
    request: Request = CHECK,
) -> Verdict:
    judgement = judge(issue, model, policy, corrections, earlier_only=request.purpose is Purpose.ANSWER)
    matches = _Chooser(judgement, threads, policy, corrections, request).matches()
    unsure = request.purpose is Purpose.INSIST and all(match.left_out for match in matches)
    if unsure:
        matches = _listed_anyway(matches, policy)
    listed = [match for match in matches if not match.left_out]
    quotable = _workarounds(issue, listed if policy.max_workarounds else [], model, threads, corrections)
    return Verdict(
        number=issue.number,
        created_at=issue.created_at,
        errors=tuple(mask_secrets(error.text) for error in judgement.neighbours.errors),
        candidates=tuple(candidate.entry.number for candidate in judgement.candidates[:10]),
        confidence=judgement.confidence,
        matches=tuple(matches),
        workarounds=tuple(filter(request.may_quote, quotable))[: policy.max_workarounds],
        unsure=unsure,
        silence=None if listed else _silence(issue, matches),
    )


class _Chooser:
    """Turns candidates into matches, and gives each that is not to be listed its reason."""

    def __init__(
        self, judgement: Judgement, threads: Threads, policy: Policy, corrections: Corrections, request: Request
    ):
        issue, model = judgement.neighbours.issue, judgement.neighbours.model
        self._issue, self._model, self._threads, self._policy = issue, model, threads, policy
        self._judgement, self._keep, self._settled = judgement, set(request.posted), request.purpose is Purpose.UPDATE
        self._evidence = Evidence(issue, judgement.neighbours)
        self._groups = model.groups(corrections)
        self._withdrawn = {match for number, match in corrections.distinct if number == issue.number}
        self._threshold = model.threshold(policy.eagerness)

    def matches(self) -> list[Match]:
        matches: list[Match] = []
        for candidate in sorted(self._judgement.candidates, key=self._precedence, reverse=True):
            if len(matches) >= REPORTED_MATCHES and not self._is_strong(candidate):
                continue
            matches.append(self._match(candidate, [match for match in matches if not match.left_out]))
        listed = [match for match in matches if not match.left_out]
        if all(match.same_error for match in listed):
            # Among reports of one error, the thread where people have been talking is the one to follow.
            listed.sort(key=lambda match: not self._model.entries[match.number].comments)
        return [*listed, *(match for match in matches if match.left_out)]

    def _precedence(self, candidate: Candidate) -> tuple[bool, bool, float]:
        is_strong = self._is_strong(candidate)
        return is_strong, candidate.error_suffices if is_strong else bool(candidate.shared_error), candidate.confidence

    def _is_strong(self, candidate: Candidate) -> bool:
        if self._settled:
            return not self._keep.isdisjoint(self._groups.members(candidate.entry.number))
        return candidate.error_suffices or candidate.confidence >= self._threshold

    def _match(self, candidate: Candidate, listed: list[Match]) -> Match:
        """Threads are read only for the few matches that are strong enough to be listed."""
        shown = self._model.entries[self._shown_number(candidate)]
        group = self._groups.members(shown.number)
        left_out = self._reason_to_leave_out(candidate, shown.number, group, listed)
        thread = None if left_out else self._threads(shown.number)
        has_the_error = not candidate.shared_error or shared_root(self._judgement.neighbours.errors, shown.errors)
        return Match(
            number=shown.number,
            url=shown.url,
            title=shown.title,
            confidence=candidate.confidence,
            outcome=shown.outcome,
            closed_at=shown.closed_at,
            fix=fix_of(thread) if thread else None,
            shared_error=mask_secrets(candidate.shared_error.text) if candidate.shared_error else None,
            error_in=None if has_the_error else candidate.entry.number,
            shared_terms=self._evidence.shared_terms(candidate.row),
            group=group,
            left_out=left_out,
        )

    def _shown_number(self, candidate: Candidate) -> int:
        canonical = self._groups.canonical(candidate.entry.number)
        is_fit = canonical != self._issue.number and may_suggest(self._model.entries[canonical], self._policy)
        return canonical if is_fit else candidate.entry.number

    def _reason_to_leave_out(
        self, candidate: Candidate, number: int, group: tuple[int, ...], listed: list[Match]
    ) -> str | None:
        if not self._withdrawn.isdisjoint(group):
            return "someone said that it is not the same problem"
        if not self._is_strong(candidate):
            return TOO_WEAK
        if self._keep.isdisjoint(group):
            if candidate.known_because:
                return candidate.known_because
            if candidate.only_looks_alike:
                return "its root error is a different one"
            if self._took_part_in(self._threads(number)):
                return "the reporter has lately written in that thread"
        is_weaker = bool(listed) and candidate.confidence < COMPANION_SHARE * listed[0].confidence
        if is_weaker and not (self._settled or (candidate.error_suffices and listed[0].same_error)):
            return "it is much weaker than the best match"
        return "the comment is full" if len(listed) >= self._policy.max_matches else None

    def _took_part_in(self, thread: Issue | None) -> bool:
        filed, author = self._issue.created_at, self._issue.author
        own = (comment for comment in (thread.comments if thread else ()) if comment.author == author != GHOST)
        return any(filed - STILL_REMEMBERED < comment.created_at < filed for comment in own)


def _listed_anyway(matches: list[Match], policy: Policy) -> list[Match]:
    weak = [match for match in matches if match.left_out == TOO_WEAK][: policy.max_matches]
    return [*(replace(match, left_out=None) for match in weak), *(match for match in matches if match not in weak)]


def workarounds_in(issues: list[Issue], model: Model, threads: Threads, corrections: Corrections) -> list[Workaround]:
    """Pooled from the threads of one problem, with what the rest of the tracker knows about outside code."""
    groups, vouched = model.groups(corrections), model.groups(corrections, vouched=True)
    self_marked = {each.number for each in issues if groups.canonical(each.number) != vouched.canonical(each.number)}
    return pool_workarounds(
        issues,
        corrections,
        pins_only=self_marked if len(issues) > 1 else (),
        mentioning=lambda words: filter(None, map(threads, model.mentioning(words, THREADS_SEARCHED))),
    )


def _workarounds(
    issue: Issue, listed: list[Match], model: Model, threads: Threads, corrections: Corrections
) -> list[Workaround]:
    found: list[Workaround] = []
    for match in listed:
        pinned = [number for number in match.group if number in corrections.pins]
        numbers = [n for n in dict.fromkeys([match.number, *pinned, *reversed(match.group)]) if n != issue.number]
        found += workarounds_in(
            list(filter(None, map(threads, numbers[:MAX_POOLED_THREADS]))), model, threads, corrections
        )
    notices = [each for each in found if each.unchecked]  # one is enough, and more would push out honest help
    return sorted((each for each in found if each not in notices[1:]), key=lambda each: not each.pinned)


def _silence(issue: Issue, matches: list[Match]) -> str:
    if not (issue.title.strip() or issue.body.strip()):
        return "the issue is empty"
    if not matches:
        return "no earlier issue resembles it"
    return f"the nearest issue is #{matches[0].number}, but {matches[0].left_out}"
