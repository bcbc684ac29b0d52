"""Ranks a report's neighbours, one for each group of duplicates, and says how sure it is of the best."""

from dataclasses import dataclass

import numpy as np

from models.errors import Error
from models.matching import gate, ranker
from models.matching.entries import NEVER, Entry
from models.matching.index import Floats
from models.matching.model import Model
from models.matching.neighbours import Neighbours, find_neighbours
from models.policy import DEFAULT_POLICY, NO_CORRECTIONS, Corrections, Policy
from training_data.groups import Groups
from training_data.links import cited_issues
from training_data.records import Issue

CANDIDATES = 10
# An error that more unrelated issues than this have, and more than this share of them, is the tracker's daily bread.
COMMON_ERROR_ISSUES = 5
COMMON_ERROR_SHARE = 0.2
# A root error that at most this many unrelated issues have is enough to speak.
RARE_ERROR_ISSUES = 2
# The reporter's own issue is a double submission, not a follow-up, when it is this alike.
DOUBLE_SUBMISSION = 0.85

ALREADY_LINKED = "the reporter has already linked it"
OWN_FOLLOW_UP = "it is the reporter's own earlier issue"


@dataclass(frozen=True, slots=True)
class Candidate:
    entry: Entry
    row: int  # in the neighbours
    confidence: float
    shared_error: Error | None
    error_is_rare: bool
    known_because: str | None


@dataclass(frozen=True, slots=True)
class Judgement:
    neighbours: Neighbours
    candidates: list[Candidate]  # in the ranker's order
    gate_features: dict[str, Floats]

    @property
    def confidence(self) -> float:
        return max((each.confidence for each in self.candidates if not each.known_because), default=0.0)


def judge(
    issue: Issue,
    model: Model,
    policy: Policy = DEFAULT_POLICY,
    corrections: Corrections = NO_CORRECTIONS,
    *,
    earlier_only: bool = False,
    until: float = NEVER,
) -> Judgement:
    is_picky = policy.ignored_labels or not policy.open_candidates
    is_allowed = (lambda entry: may_suggest(entry, policy)) if is_picky else None
    neighbours = find_neighbours(issue, model, is_allowed=is_allowed, earlier_only=earlier_only, until=until)
    groups = model.groups(corrections)
    scores = ranker.scores(neighbours, model.weights.ranker)
    rows = _best_of_each_group(neighbours, scores, groups)
    cited = cited_issues(f"{issue.title}\n{issue.body}", issue.url) - {issue.number}
    features = gate.features_of(neighbours, scores, rows, bool(cited))
    sharing = _groups_sharing_the_error(issue, neighbours, model, groups)
    is_common = sharing > max(COMMON_ERROR_ISSUES, COMMON_ERROR_SHARE * len(model))
    candidates = []
    for row, confidence in zip(rows, gate.confidences(features, model.weights.gate), strict=True):
        entry, error = neighbours.entries[row], None if is_common else neighbours.shared_errors[row]
        is_rare = error is not None and error is neighbours.errors[0] and sharing <= RARE_ERROR_ISSUES
        known = _known_because(neighbours, row, not cited.isdisjoint(groups.members(entry.number)))
        candidates.append(Candidate(entry, row, float(confidence), error, is_rare, known))
    return Judgement(neighbours, candidates, features)


def may_suggest(entry: Entry, policy: Policy) -> bool:
    return (policy.open_candidates or entry.closed != NEVER) and policy.ignored_labels.isdisjoint(entry.labels)


def _best_of_each_group(neighbours: Neighbours, scores: Floats, groups: Groups) -> list[int]:
    best: dict[int, int] = {}
    for row in np.argsort(-scores, kind="stable").tolist():
        group = groups.canonical(neighbours.entries[row].number)
        is_first_with_the_error = neighbours.shared_errors[row] and not any(
            neighbours.shared_errors[other] for other in best.values()
        )
        if group not in best and (len(best) < CANDIDATES or is_first_with_the_error):
            best[group] = row
    return list(best.values())


def _groups_sharing_the_error(issue: Issue, neighbours: Neighbours, model: Model, groups: Groups) -> int:
    numbers = {entry.number for entry, error in zip(neighbours.entries, neighbours.shared_errors, strict=True) if error}
    if numbers:
        numbers.update(model.with_root.get(neighbours.errors[0].signature, ()))
    return len({groups.canonical(number) for number in numbers - {issue.number}})


def _known_because(neighbours: Neighbours, row: int, is_cited: bool) -> str | None:
    pair = neighbours.features
    if is_cited:
        return ALREADY_LINKED
    is_double_submission = min(pair["text"][row], pair["title_grams"][row]) >= DOUBLE_SUBMISSION
    return OWN_FOLLOW_UP if pair["same_author"][row] and not is_double_submission else None
