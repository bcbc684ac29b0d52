"""Builds a repository's model from its history, and decides whether it should replace the one in use."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from models.cores import spread
from models.matching import ranker
from models.matching.boilerplate import learn_boilerplate
from models.matching.features import pair_features
from models.matching.judging import judge
from models.matching.model import LARGE_TRACKER, Model
from models.matching.neighbours import find_neighbours
from models.matching.reading import Reading
from models.matching.weights import Weights, shipped_weights
from models.policy import DEFAULT_POLICY, NO_CORRECTIONS, Corrections, Policy
from models.problems.offers import Threads
from training_data.groups import Groups
from training_data.history import as_filed
from training_data.records import Issue

# Called once for each pass, so that a large tracker need not be held in memory.
History = Callable[[], Iterable[Issue]]

ENOUGH_CLOSED = 200  # issues, to learn boilerplate and IDF from closed ones alone
# Numbers of marked duplicates.
HELD_OUT = 50  # the newest, which score a model and never teach it
ENOUGH_TO_COMPARE = 20
ENOUGH_TO_ADAPT = 100
MOST_EXAMPLES = 800
# Divided by the number of a repository's own marks: a few move the shipped weights little, and many move them freely.
STIFFNESS = 12_000
# Each eagerness keeps its shipped threshold while that comments on a share of issues in this range.
AIMED_RATES = {"quiet": (0.012, 0.05), "balanced": (0.032, 0.09), "eager": (0.09, 0.2)}
MOST_LOWERING, MOST_RAISING = 0.25, 0.15
CALIBRATION_ISSUES = 1000


@dataclass(frozen=True, slots=True)
class Figures:
    issues: int
    marks: int
    adapted: bool
    held_out: int = 0
    found: int = 0  # held-out duplicates whose original is in the first three
    found_by_current: int | None = None


@dataclass(frozen=True, slots=True)
class Retrained:
    model: Model
    figures: Figures
    promote: bool
    reason: str


def untrained(policy: Policy) -> Model:
    return Model(Reading(frozenset(), policy.error_patterns, policy.noise_patterns))


def build_index(history: History, policy: Policy = DEFAULT_POLICY, spare: Model | None = None) -> Model:
    """A model with the shipped weights. Boilerplate and IDF come from closed issues, or from all if few are closed.

    `spare` is an up-to-date model that is rebuilt in place, which saves reading its errors and comments again.
    """
    model = untrained(policy)
    if spare is not None and replace(spare.reading, boilerplate=frozenset(), headings=frozenset()) == model.reading:
        model = spare
        model.weights = shipped_weights()
    all_teach = _few_are_closed(history())
    boilerplate = learn_boilerplate(issue for issue in history() if all_teach or not issue.is_open)
    model.count_terms_again(history(), boilerplate)
    model.fit_headings(history())
    model.fit_term_weights([entry.number for entry in model.entries.values() if all_teach or entry.outcome != "open"])
    return model


def _few_are_closed(issues: Iterable[Issue]) -> bool:
    closed = (issue.number for issue in issues if not issue.is_open)
    return len(list(islice(closed, ENOUGH_CLOSED))) < ENOUGH_CLOSED


def train(
    history: History, threads: Threads, policy: Policy, corrections: Corrections, spare: Model | None = None
) -> tuple[Model, Figures]:
    """Builds the index, adapts the ranker where there are marks enough, and sets the thresholds."""
    model = build_index(history, policy, spare)
    shipped = model.weights
    duplicates, groups = marked_duplicates(model, corrections), model.groups(corrections)
    held_out = examples(model, duplicates[-HELD_OUT:], threads, groups)
    teaching = duplicates[:-HELD_OUT][-MOST_EXAMPLES:]
    if len(teaching) >= ENOUGH_TO_ADAPT:
        fitted = ranker.fit(examples(model, teaching, threads, groups), shipped.ranker, STIFFNESS / len(teaching))
        adapted = replace(shipped, ranker=fitted)
        if _found(held_out, adapted) >= _found(held_out, shipped):
            model.weights = adapted
    is_adapted = model.weights is not shipped
    model.weights = replace(model.weights, thresholds=_thresholds(model, threads, corrections))
    return model, Figures(len(model), len(duplicates), is_adapted, len(held_out), _found(held_out, model.weights))


def retrain(
    history: History, threads: Threads, current: Model | None, policy: Policy, corrections: Corrections
) -> Retrained:
    """`current` is an up-to-date copy of the model in use, and is overwritten."""
    if current is None:
        return Retrained(*train(history, threads, policy, corrections), True, "it is the first model")
    newest, groups = marked_duplicates(current, corrections)[-HELD_OUT:], current.groups(corrections)
    before = _found(examples(current, newest, threads, groups), current.weights)
    marks = set(current.marks(corrections))
    model, figures = train(history, threads, policy, corrections, spare=current)
    if len(newest) < ENOUGH_TO_COMPARE:
        return Retrained(model, figures, True, "there are too few marked duplicates to compare it with the last")
    is_scored = set(model.marks(corrections)) == marks  # with the same marks, `train` held out the same duplicates
    after = figures.found if is_scored else _found(examples(model, newest, threads, groups), model.weights)
    reason = f"it finds {after} of the {len(newest)} newest duplicates, and the last model found {before}"
    return Retrained(model, replace(figures, found=after, found_by_current=before), after >= before, reason)


def marked_duplicates(model: Model, corrections: Corrections = NO_CORRECTIONS) -> list[int]:
    """The issues that have an earlier one in their group, oldest first."""
    groups = model.groups(corrections)
    members = {groups.members(number) for pair in model.marks(corrections) for number in pair}
    in_order = (sorted(model.entries[number].filing_order for number in group) for group in members)
    return [number for _, number in sorted(later for group in in_order for later in group[1:])]


def examples(model: Model, numbers: Sequence[int], threads: Threads, groups: Groups) -> list[ranker.Example]:
    found = []
    for issue in filter(None, map(threads, numbers)):
        near = find_neighbours(as_filed(issue), model, earlier_only=True, until=issue.created_at.timestamp())
        is_right = np.array([groups.same(issue.number, entry.number) for entry in near.entries], np.bool_)
        pair = pair_features(near)
        found.append(ranker.Example(tuple(pair), np.column_stack(list(pair.values())).astype(np.float32), is_right))
    return found


def _found(held_out: Sequence[ranker.Example], weights: Weights) -> int:
    return sum(ranker.is_in_first_three(example, weights.ranker) for example in held_out)


def _thresholds(model: Model, threads: Threads, corrections: Corrections) -> dict[str, float]:
    """Replays the newest issues, since the same confidence is common on one tracker and rare on another."""
    thresholds = dict(model.weights.thresholds)
    if len(model) < LARGE_TRACKER:
        return thresholds
    by_age = sorted(model.entries.values(), key=lambda entry: entry.filing_order)
    newest = by_age[-min(CALIBRATION_ISSUES, len(model) // 2) :]
    issues = list(map(as_filed, filter(None, (threads(entry.number) for entry in newest))))

    def confidence_at_the_time(issue: Issue) -> float:
        filed = issue.created_at.timestamp()
        return judge(issue, model, corrections=corrections, earlier_only=True, until=filed).confidence

    confidences = list(spread(confidence_at_the_time, issues))
    for eagerness, (fewest, most) in AIMED_RATES.items():
        usual = thresholds[eagerness]
        wanted = np.clip(usual, *np.quantile(confidences, [1 - most, 1 - fewest]))
        thresholds[eagerness] = round(float(np.clip(wanted, usual - MOST_LOWERING, usual + MOST_RAISING)), 4)
    return thresholds
