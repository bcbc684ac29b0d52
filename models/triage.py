"""The one function that decides what seenit says about an issue, whoever asks."""

from dataclasses import replace

from models.matching.judging import judge
from models.matching.later_logs import with_later_logs
from models.matching.model import Model
from models.policy import DEFAULT_POLICY, NO_CORRECTIONS, Corrections, Policy
from models.problems.choosing import TOO_WEAK, Chooser
from models.problems.offers import Threads
from models.problems.problem import Problems
from models.request import CHECK, Purpose, Request
from models.secrets import mask_secrets
from models.verdict import Match, Verdict, Workaround
from training_data.records import Issue


def triage(
    issue: Issue,
    model: Model,
    threads: Threads,
    policy: Policy = DEFAULT_POLICY,
    corrections: Corrections = NO_CORRECTIONS,
    request: Request = CHECK,
) -> Verdict:
    issue = with_later_logs(issue, model.errors_in)
    earlier_only = request.purpose in (Purpose.ANSWER, Purpose.UPDATE)
    judgement = judge(issue, model, policy, corrections, earlier_only=earlier_only)
    chooser = Chooser(judgement, threads, policy, corrections, request)
    matches = chooser.matches()
    unsure = request.purpose is Purpose.INSIST and all(match.left_out for match in matches)
    if unsure:
        matches = _listed_anyway(matches, policy, chooser)
    listed = [match for match in matches if not match.left_out]
    quotable = _workarounds(issue, listed if policy.max_workarounds else [], model, chooser.problems)
    return Verdict(
        number=issue.number,
        created_at=issue.created_at,
        errors=tuple(mask_secrets(error.text) for error in judgement.neighbours.errors),
        candidates=tuple(candidate.entry.number for candidate in judgement.candidates[:10]),
        confidence=judgement.confidence,
        matches=tuple(matches),
        workarounds=tuple(filter(request.may_quote, quotable))[: policy.max_workarounds],
        worth_asking=chooser.worth_asking(),
        unsure=unsure,
        silence=None if listed else _silence(issue, matches),
    )


def _listed_anyway(matches: list[Match], policy: Policy, chooser: Chooser) -> list[Match]:
    weak = [match for match in matches if match.left_out == TOO_WEAK and not chooser.lacks_substance(match.number)]
    weak = weak[: policy.max_matches]
    return [*(replace(match, left_out=None) for match in weak), *(match for match in matches if match not in weak)]


def _workarounds(issue: Issue, listed: list[Match], model: Model, problems: Problems) -> list[Workaround]:
    found: list[Workaround] = []
    for match in listed:
        found += problems.workarounds(problems.reports(match.number), model.entries[match.number], but=issue.number)
    notices = [each for each in found if each.unchecked]  # one is enough, and more would push out honest help
    return sorted((each for each in found if each not in notices[1:]), key=lambda each: not each.pinned)


def _silence(issue: Issue, matches: list[Match]) -> str:
    if not (issue.title.strip() or issue.body.strip()):
        return "the issue is empty"
    if not matches:
        return "no earlier issue resembles it"
    return f"the nearest issue is #{matches[0].number}, but {matches[0].left_out}"
