"""How likely it is that showing a match helps. Unlike the ranker, it may turn every neighbour down."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from models.matching.index import Floats
from models.matching.neighbours import Neighbours
from models.matching.weights import vector

CROWD = 5  # this many neighbours down, similarity shows how ordinary the report is
# A small tracker lacks the middling neighbours that a large one has. An imagined rival stands in for them.
RIVAL_SCORE = 2.0
REGULARISATION = 0.01

_PAIR_FEATURES = (
    *("text", "title", "title_grams", "lead", "prose", "pairs", "code", "error_lines", "error_words", "title_in_text"),
    *("comment_text", "text_covered", "title_covered", "rare_shared", "rarest_title_term_shared"),
    *("rarest_title_term_missing", "same_error", "same_rare_error", "another_error", "only_one_has_an_error"),
    *("age", "same_day", "closed", "since_closing", "times_cited", "length_gap", "title_length"),
    *("their_title_covered", "their_prose_covered", "their_errors_covered"),
)


def features_of(neighbours: Neighbours, chosen: Mapping[int, float], cites_others: bool) -> dict[str, Floats]:
    """For the `chosen` neighbours, given by row with their scores."""
    rows, scores, pair = np.array(list(chosen), np.intp), np.array(list(chosen.values())), neighbours.features
    contenders = np.append(scores, RIVAL_SCORE)
    others = np.where(np.eye(len(rows), len(contenders), dtype=np.bool_), -np.inf, contenders)
    rivals = np.logaddexp.reduce(others, axis=1)
    context = neighbours.context | {
        "intercept": 1.0,
        "cites_others": float(cites_others),
        "text_crowd": _nth_largest(pair["text"]),
        "title_crowd": _nth_largest(pair["title"]),
    }
    return {
        "score": scores,
        "margin": np.minimum(scores - rivals, 4),
        "titles_covered": np.minimum(pair["title_covered"], pair["their_title_covered"])[rows],
        **{name: pair[name][rows] for name in _PAIR_FEATURES},
        **{name: np.full(len(rows), value) for name, value in context.items()},
    }


def confidences(features: Mapping[str, Floats], weights: Mapping[str, float]) -> Floats:
    log_odds = np.column_stack(list(features.values())) @ vector(weights, list(features))
    return np.asarray(expit(log_odds))


def fit(names: Sequence[str], rows: Floats, helped: NDArray[np.bool_], importance: Floats) -> dict[str, float]:
    mean, spread = rows.mean(axis=0), rows.std(axis=0) + 0.05
    fitted = LogisticRegression(C=REGULARISATION, max_iter=1000).fit((rows - mean) / spread, helped, importance)
    weights = dict(zip(names, fitted.coef_[0] / spread, strict=True))
    weights["intercept"] = fitted.intercept_[0] - (fitted.coef_[0] / spread) @ mean
    return {name: round(float(weight), 4) for name, weight in weights.items()}


def _nth_largest(values: Floats) -> float:
    return float(np.sort(values)[-CROWD]) if len(values) >= CROWD else 0.0
