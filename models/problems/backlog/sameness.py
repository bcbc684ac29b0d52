"""How likely a maintainer is to close one of two issues for the other.

The gate asks less, and of other pairs. Two look-alikes that have both stayed open are often a series by one author, or
known to each other and kept apart on purpose.
"""

import json
import math
from bisect import bisect_right
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from scipy.special import expit, logit

from models.matching.entries import NEVER, Entry
from models.matching.judging import Judgement
from training_data.records import GHOST

WEIGHTS_FILE = Path(__file__).with_name("weights.json")

_OF_THE_GATE = (
    *("intercept", "score", "margin", "text", "title_grams", "titles_covered", "same_error", "another_error"),
    *("error_in_own_code", "one_is_nearly_empty", "name_missing", "their_name_missing", "another_code"),
)


def features_of(judgement: Judgement, rank: int, other: Entry, *, has_fix: bool) -> dict[str, float]:
    """For the judged issue and `other`, which is its candidate at that rank or the issue that marks lead to from it."""
    candidate, model = judgement.candidates[rank], judgement.neighbours.model
    ours = model.entries[judgement.neighbours.issue.number]
    earlier, later = sorted((ours, other), key=lambda entry: entry.filing_order)
    gated = {name: judgement.gate_features[name][rank] for name in _OF_THE_GATE}
    same_author = ours.author == other.author != GHOST
    signs = {
        "gate": logit(min(max(candidate.confidence, 0.001), 0.999)),
        "same_author": same_author,
        "same_author_and_text": same_author * gated["text"],
        # Someone who files many issues knows the tracker, and seldom repeats one.
        "authors_reports": math.log1p(len(model.filed_by[later.author]) if later.author != GHOST else 1),
        "cited_at_filing": later.cites.get(earlier.number, NEVER) <= later.created,
        "cited_later": later.created < later.cites.get(earlier.number, NEVER) < NEVER or later.number in earlier.cites,
        "through_a_duplicate": other is not candidate.entry,
        "closed_without_fix": other.closed != NEVER and not has_fix,
        "active_after_closing": bisect_right(ours.comment_times, other.closed) < len(ours.comment_times),
    }
    return {name: float(value) for name, value in (gated | signs).items()}


@cache
def shipped_weights() -> Mapping[str, float]:
    weights: Mapping[str, float] = json.loads(WEIGHTS_FILE.read_text(encoding="utf-8"))
    return weights


def sameness(features: Mapping[str, float], weights: Mapping[str, float]) -> float:
    return float(expit(sum(value * weights[name] for name, value in features.items())))
