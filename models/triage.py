"""The one function that decides what seenit says about an issue, whoever asks."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from models.errors import Error
from models.matching.attached import file_with
from models.matching.judging import Judgement, judge
from models.matching.later_logs import with_later_logs
from models.matching.model import Model
from models.policy import DEFAULT_POLICY, NO_CORRECTIONS, Corrections, Policy
from models.problems.choosing import TOO_WEAK, TURNED_DOWN, Chooser
from models.problems.offers import Threads
from models.problems.problem import Problems
from models.problems.sightings import message_in
from models.request import CHECK, Purpose, Request
from models.secrets import mask_secrets
from models.verdict import Match, Verdict, Workaround
from training_data.records import Issue

NOT_REVIEWED = "it has no yes from the second opinion"


def triage(
    issue: Issue,
    model: Model,
    threads: Threads,
    policy: Policy = DEFAULT_POLICY,
    corrections: Corrections = NO_CORRECTIONS,
    request: Request = CHECK,
) -> Verdict:
    as_posted, issue = issue, with_later_logs(issue, model.errors_in)
    if request.purpose is Purpose.LOOK_UP:
        issue = _with_a_sentence_as_its_title(issue, model)
    earlier_only = request.purpose in (Purpose.ANSWER, Purpose.UPDATE)
    linked = request.visit.linked if request.visit else None
    judgement = judge(issue, model, policy, corrections, earlier_only=earlier_only, linked=linked)
    chooser, matches = _choose(judgement, threads, policy, corrections, request)
    unsure = request.purpose is Purpose.INSIST and all(match.left_out for match in matches)
    if unsure and all(match.left_out != TURNED_DOWN for match in matches):  # what is left after a no is weaker still
        matches = _listed_anyway(matches, policy, chooser)
    errors = judgement.neighbours.errors
    matches = [_with_files(match, as_posted, errors, model, threads) for match in matches]
    listed = [match for match in matches if not match.left_out]
    quotable = _workarounds(issue, listed if policy.max_workarounds else [], model, chooser.problems)
    quotable = [each for each in quotable if each.meets(policy.workarounds)]
    return Verdict(
        number=issue.number,
        created_at=issue.created_at,
        errors=tuple(mask_secrets(error.text) for error in errors),
        error_file=file_with(errors[:1], as_posted, model.errors_in),
        candidates=tuple(candidate.entry.number for candidate in judgement.candidates[:10]),
        confidence=judgement.confidence,
        occasions=judgement.occasions,
        matches=tuple(matches),
        workarounds=tuple(filter(request.may_quote, quotable))[: policy.max_workarounds],
        worth_asking=chooser.worth_asking(),
        unsure=unsure,
        silence=None if listed else _silence(issue, matches),
    )


def with_second_opinion(
    triage_for: Callable[[Request], Verdict], ask: Callable[[Sequence[int]], Mapping[int, bool]], request: Request
) -> Verdict:
    """`ask` runs between two triages, so it may be slow. What it leaves unanswered, the gate decides."""
    if request.purpose is Purpose.UPDATE:  # nothing is asked, so what was turned down must not slip in now
        return triage_for(replace(request, needs_a_yes=True))
    first = triage_for(request)
    if not (opinions := ask(first.worth_asking)):
        return first
    return triage_for(replace(request, opinions=opinions, needs_a_yes=opinions.keys() >= set(first.worth_asking)))


def _with_a_sentence_as_its_title(paste: Issue, model: Model) -> Issue:
    """A few words that state no error describe the problem, as a title does, and the gate looks for one."""
    message = message_in(paste.body)
    if not message or "\n" in message or any(error.specific for error in model.errors_in("", paste.body)):
        return paste
    return replace(paste, title=message, body=message)


def _choose(
    judgement: Judgement, threads: Threads, policy: Policy, corrections: Corrections, request: Request
) -> tuple[Chooser, list[Match]]:
    """A match that lacks the yes it needs is withdrawn for this choice alone, so that it takes no other's place."""
    number, model = judgement.neighbours.issue.number, judgement.neighbours.model
    chooser, held_back = Chooser(judgement, threads, policy, corrections, request), dict[int, Match]()
    if not request.needs_a_yes:
        return chooser, chooser.matches()
    agreed = (other for other, same in request.opinions.items() if same)
    backed = {*agreed, *request.posted, *model.groups(corrections).members(number)} - {number}

    def lacks_a_yes(match: Match) -> bool:
        return not match.left_out and backed.isdisjoint(each.number for each in chooser.problems.reports(match.number))

    while lacking := list(filter(lacks_a_yes, matches := chooser.matches())):
        held_back |= {match.number: replace(match, left_out=NOT_REVIEWED) for match in lacking}
        withdrawn = replace(corrections, distinct=corrections.distinct | {(number, other) for other in held_back})
        chooser = Chooser(judgement, threads, policy, withdrawn, request)
    shown = {each.number for other in held_back for each in chooser.problems.reports(other)}
    return chooser, [*(each for each in matches if not each.left_out or each.number not in shown), *held_back.values()]


def _with_files(match: Match, issue: Issue, errors: Sequence[Error], model: Model, threads: Threads) -> Match:
    """Only a listed match's thread is worth reading."""
    if not match.shared_error:
        return match
    shared = [error for error in errors if mask_secrets(error.text) == match.shared_error]
    holder = None if match.left_out else threads(match.error_in or match.number)
    theirs = file_with(shared, holder, model.errors_in) if holder else None
    return replace(match, our_file=file_with(shared, issue, model.errors_in), their_file=theirs)


def _listed_anyway(matches: list[Match], policy: Policy, chooser: Chooser) -> list[Match]:
    weak = [match for match in matches if match.left_out == TOO_WEAK and not chooser.lacks_substance(match.number)]
    weak = weak[: policy.max_matches]
    return [*(replace(match, left_out=None) for match in weak), *(match for match in matches if match not in weak)]


def _workarounds(issue: Issue, listed: list[Match], model: Model, problems: Problems) -> list[Workaround]:
    found: list[Workaround] = []
    for match in listed:
        pooled = problems.workarounds(problems.reports(match.number), model.entries[match.number], but=issue.number)
        found += (replace(each, lead=match.number) for each in pooled)
    notices = [each for each in found if each.unchecked]  # one is enough, and more would push out honest help
    return sorted((each for each in found if each not in notices[1:]), key=lambda each: not each.pinned)


def _silence(issue: Issue, matches: list[Match]) -> str:
    if not (issue.title.strip() or issue.body.strip()):
        return "the issue is empty"
    if not matches:
        return "no earlier issue resembles it"
    return f"the nearest issue is #{matches[0].number}, but {matches[0].left_out}"
