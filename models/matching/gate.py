"""How likely it is that showing a match helps. Unlike the ranker, it may turn every neighbour down."""

import math
from bisect import bisect_left
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from models.matching.fields import Field
from models.matching.index import Floats
from models.matching.neighbours import Neighbours
from models.matching.weights import weighted_sum
from training_data.records import GHOST

CROWD = 5  # a report is ordinary if even the neighbour at this rank is similar to it
# The margin is also taken against this fixed score, or the lack of competitors on a small tracker would inflate it.
RIVAL_SCORE = 2.0
WIDEST_MARGIN = 4
REGULARISATION = 0.01

_PAIR_FEATURES = (
    *("text", "title", "title_grams", "lead", "prose", "pairs", "code", "error_lines", "error_words", "title_in_text"),
    *("comment_text", "text_covered", "title_covered", "rare_shared", "rarest_title_term_shared"),
    *("rarest_title_term_missing", "same_error", "same_rare_error", "another_error", "only_one_has_an_error"),
    *("age", "same_day", "closed", "since_closing", "times_cited", "length_gap", "title_length"),
    *("their_title_covered", "their_prose_covered", "their_errors_covered", "title_shared", "their_title_shared"),
    *("prose_shared", "known_text_covered", "prose_length", "since_last_comment", "lead_themes"),
)


def features_of(near: Neighbours, pair: dict[str, Floats], chosen: dict[int, float], cites: bool) -> dict[str, Floats]:
    """For the `chosen` neighbours, given by row with their scores. `cites`: the report links to other issues."""
    rows, scores = np.array(list(chosen), np.intp), np.array(list(chosen.values()))
    contenders = np.append(scores, RIVAL_SCORE)
    # Row i holds every contender but neighbour i itself.
    others = np.where(np.eye(len(rows), len(contenders), dtype=np.bool_), -np.inf, contenders)
    rivals = np.logaddexp.reduce(others, axis=1)
    earlier_reports = bisect_left(near.model.filed_by.get(near.issue.author, []), near.issue.created_at.timestamp())
    prose = near.model.reports.documents_["lengths"][near.rows[rows], Field.PROSE]
    shorter = np.minimum(prose, near.overlap.lengths[Field.PROSE]) / near.model.reports.unseen_idf_
    context = {
        "own_text_length": math.log1p(near.overlap.lengths[Field.TEXT] / near.model.reports.unseen_idf_),
        "own_title_length": math.log1p(near.overlap.lengths[Field.TITLE] / near.model.reports.unseen_idf_),
        "own_error": float(near.has_specific_error),
        "earlier_reports": 0.0 if near.issue.author == GHOST else math.log1p(earlier_reports),
        "intercept": 1.0,
        "cites_others": float(cites),
        "text_crowd": _nth_largest(pair["text"]),
        "title_crowd": _nth_largest(pair["title"]),
    }
    return {
        "score": scores,
        "margin": np.minimum(scores - rivals, WIDEST_MARGIN),
        "one_is_nearly_empty": np.exp(-shorter),
        "rare_shared_besides_the_error": (pair["same_error"] * pair["rare_shared"])[rows],
        "titles_covered": np.minimum(pair["title_covered"], pair["their_title_covered"])[rows],
        **{name: pair[name][rows] for name in _PAIR_FEATURES},
        **{name: np.full(len(rows), value) for name, value in context.items()},
    }


def confidences(features: Mapping[str, Floats], weights: Mapping[str, float]) -> Floats:
    return np.asarray(expit(weighted_sum(features, weights)))


def fit(names: Sequence[str], rows: Floats, helped: NDArray[np.bool_], importance: Floats) -> dict[str, float]:
    mean, spread = rows.mean(axis=0), rows.std(axis=0) + 0.05
    # Scaling the samples' weights is the same as setting C, which scikit-learn 1.10 renames.
    fitted = LogisticRegression(max_iter=1000).fit((rows - mean) / spread, helped, importance * REGULARISATION)
    weights = dict(zip(names, fitted.coef_[0] / spread, strict=True))
    weights["intercept"] = fitted.intercept_[0] - (fitted.coef_[0] / spread) @ mean
    return {name: round(float(weight), 4) for name, weight in weights.items()}


def _nth_largest(values: Floats) -> float:
    return float(np.sort(values)[-CROWD]) if len(values) >= CROWD else 0.0
