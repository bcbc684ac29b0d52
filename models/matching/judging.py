"""Ranks a report's neighbours, one for each group of duplicates, and says how sure it is of the best."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from models.errors import Error
from models.matching import gate
from models.matching.differences import differences
from models.matching.entries import NEVER, Entry, Traits
from models.matching.features import DAY, pair_features
from models.matching.index import Floats
from models.matching.model import LARGE_TRACKER, Model
from models.matching.neighbours import Neighbours, find_neighbours
from models.matching.traits import traits_of
from models.matching.weights import weighted_sum
from models.policy import DEFAULT_POLICY, NO_CORRECTIONS, Corrections, Policy
from training_data.groups import Groups
from training_data.links import cited_issues
from training_data.records import Issue

CANDIDATES = 10
# An error is routine, and no evidence, once reported on more days than both this number and this share of issues.
ROUTINE_DAYS, ROUTINE_SHARE = 7, 0.2
# Below these similarities, two reports with different root errors have only their logs in common.
ALIKE_TITLES, ALIKE_PROSE = 0.25, 0.4
# The reporter's own issue is a double submission, not a follow-up, when it is this alike.
DOUBLE_SUBMISSION = 0.85


@dataclass(frozen=True, slots=True)
class Candidate:
    entry: Entry
    row: int  # in the neighbours
    confidence: float
    shared_error: Error | None
    error_suffices: bool
    only_looks_alike: bool
    known_because: str | None  # why the reporter must know this issue already


@dataclass(frozen=True, slots=True)
class Judgement:
    neighbours: Neighbours
    traits: Traits
    candidates: list[Candidate]  # in the ranker's order
    gate_features: dict[str, Floats]
    linked: frozenset[int]  # the issues that the report names
    occasions: int  # on which unrelated issues have reported its error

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
    linked: frozenset[int] | None = None,
) -> Judgement:
    """`linked` are the issues here that the report names, if it is from another repository."""
    is_picky = policy.ignored_labels or not policy.open_candidates
    is_allowed = (lambda entry: may_suggest(entry, policy)) if is_picky else None
    neighbours = find_neighbours(issue, model, is_allowed=is_allowed, earlier_only=earlier_only, until=until)
    groups, pair = model.groups(corrections), pair_features(neighbours)
    rows = _best_of_each_group(neighbours, weighted_sum(pair, model.weights.ranker), groups)
    cited = cited_issues(f"{issue.title}\n{issue.body}", issue.url) - {issue.number}
    known_to_reporter = frozenset(cited) if linked is None else linked
    occasions = _occasions_of_the_error(neighbours, groups, earlier_only)
    traits = traits_of(issue.title, issue.body, neighbours.errors, neighbours.terms)
    features = gate.features_of(neighbours, pair, rows, bool(cited or linked))
    features |= differences(neighbours, traits, list(rows), occasions)
    is_common = is_routine(occasions, model)
    candidates = []
    for row, confidence in zip(rows, gate.confidences(features, model.weights.gate).tolist(), strict=True):
        entry = neighbours.entries[row]
        error = None if is_common else neighbours.shared_errors[row]
        is_root = error is not None and error is neighbours.errors[0]
        suffices = is_root and len(model) < LARGE_TRACKER  # on a large one, an error often has unrelated triggers
        known = _known_because(pair, row, not known_to_reporter.isdisjoint(groups.members(entry.number)))
        looks_alike = _only_looks_alike(pair, row, len(model))
        candidates.append(Candidate(entry, row, confidence, error, suffices, looks_alike, known))
    return Judgement(neighbours, traits, candidates, features, known_to_reporter, occasions)


def is_routine(days: int, model: Model) -> bool:
    return days > max(ROUTINE_DAYS, ROUTINE_SHARE * len(model))


def may_suggest(entry: Entry, policy: Policy) -> bool:
    return (policy.open_candidates or entry.closed != NEVER) and policy.ignored_labels.isdisjoint(entry.labels)


def _best_of_each_group(neighbours: Neighbours, scores: Floats, groups: Groups) -> dict[int, float]:
    """The row of each group's best member, with the odds of all its members added up. Best group first."""
    members: defaultdict[int, list[int]] = defaultdict(list)
    for row in np.argsort(-scores, kind="stable").tolist():
        entry = neighbours.entries[row]
        joined_later = any(duplicate == entry.number and at >= neighbours.until for duplicate, _, at in entry.marks)
        members[entry.number if joined_later else groups.canonical(entry.number)].append(row)
    pooled = {}
    for rows in members.values():
        best = next((row for row in rows if neighbours.shared_errors[row]), rows[0])
        pooled[best] = float(np.logaddexp.reduce(scores[rows]) if len(rows) > 1 else scores[rows[0]])
    ranked = sorted(pooled, key=lambda row: -pooled[row])
    first_with_the_error = [row for row in ranked if neighbours.shared_errors[row]][:1]
    return {row: pooled[row] for row in (*ranked[:CANDIDATES], *first_with_the_error)}


def _occasions_of_the_error(neighbours: Neighbours, groups: Groups, earlier_only: bool) -> int:
    """On how many days an unrelated issue reported it. A burst is one occasion, however large."""
    numbers = {entry.number for entry, error in zip(neighbours.entries, neighbours.shared_errors, strict=True) if error}
    if numbers:
        others = neighbours.model.with_root.get(neighbours.errors[0].signature, ())
        numbers.update(number for number in others if number < neighbours.issue.number or not earlier_only)
    leads = {groups.canonical(number) for number in numbers - {neighbours.issue.number}}
    return len({neighbours.model.entries[lead].created // DAY for lead in leads})


def _only_looks_alike(pair: dict[str, Floats], row: int, tracker_size: int) -> bool:
    likeness = max(pair["title_grams"][row] / ALIKE_TITLES, pair["prose"][row] / ALIKE_PROSE)
    # On a small tracker common words get too much weight, which inflates similarities, so twice as much is needed.
    reads_alike = likeness >= (1 if tracker_size >= LARGE_TRACKER else 2)
    return bool(pair["another_error"][row]) and not reads_alike


def _known_because(pair: dict[str, Floats], row: int, is_cited: bool) -> str | None:
    if is_cited:
        return "the reporter has already linked it"
    is_double_submission = min(pair["text"][row], pair["title_grams"][row]) >= DOUBLE_SUBMISSION
    return "it is the reporter's own earlier issue" if pair["same_author"][row] and not is_double_submission else None
