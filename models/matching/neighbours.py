"""The issues nearest to a report, with everything that the ranker and the gate weigh about each pair."""

import math
from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from models.errors import Error, find_known, shared_root
from models.matching.entries import NEVER, Entry
from models.matching.fields import COMMENT_FIELDS, HASH_BITS, HASH_MASK, Counts, Field, report_counts
from models.matching.index import TINY, Floats, Overlap
from models.matching.model import LARGE_TRACKER, Model
from training_data.records import GHOST, Issue

NEIGHBOURS = 100
NEAREST_COMMENTS = 400
FAINT = 0.04
COMMON_IN_COMMENTS_IDF = 1 + math.log(30)  # a term that one comment in thirty has
NEAREST_ERRORS = 10
DAY = 86_400
# On a small tracker the best similarity can be tiny. Being the best of nothing should not count as being the best.
WEAKEST_BEST = 0.2
# How rare a term is, on the scale where 1 is a term that no other issue has.
RARE = 0.7

_SIMILARITIES = [*(field.name.lower() for field in Field), "comment_text", "comment_errors"]
_FIRST_PASS = np.array([2, 1, 0.6, 0.6, 1, 1, 0.6, 0.3, 0.5, 0.6, 0.6, 0.3], np.float32)


@dataclass(frozen=True, slots=True)
class Neighbours:
    errors: list[Error]  # the report's own
    entries: list[Entry]
    features: dict[str, Floats]  # each with a value for every entry
    context: dict[str, float]  # about the report alone
    shared_errors: list[Error | None]
    text_keys: NDArray[np.int32]  # the report's terms, with their rarity and the entries that hold each
    rarity: Floats
    holds: NDArray[np.bool_]

    def matrix(self) -> Floats:
        return np.column_stack(list(self.features.values()))


def find_neighbours(
    issue: Issue,
    model: Model,
    *,
    is_allowed: Callable[[Entry], bool] | None = None,
    earlier_only: bool = False,
    until: float = NEVER,
) -> Neighbours:
    """With `until`, only what had happened before that time counts. Weights are fitted that way."""
    errors = model.errors_in(issue.title, issue.body)
    query = report_counts(issue.title, issue.body, errors, model.reading.boilerplate, as_query=True)
    overlap = model.reports.search(query)
    similarities = np.hstack([overlap.cosines, _comment_similarities(query, model, until)])
    rows = _nearest(similarities, issue, model, is_allowed, earlier_only)
    entries = [model.entries[number] for number in model.reports.documents_["number"][rows].tolist()]
    if not any(error.specific for error in errors):
        roots = (entry.errors[0] for entry in entries[:NEAREST_ERRORS] if entry.errors)
        errors = [*filter(None, [find_known(issue.title, issue.body, roots)]), *errors]
    shared_errors = [shared_root(errors, entry.errors) for entry in entries]

    in_text = overlap.keys >> HASH_BITS == Field.TEXT
    frequencies = np.sum([part[:, rows].toarray() for part in overlap.parts], axis=0)
    lengths = model.reports.documents_["lengths"][rows]
    holds = frequencies[in_text] > 0
    rarity = overlap.idf[in_text] / model.reports.unseen_idf_
    features = {
        **_similarity_features(similarities[rows]),
        **_term_features(overlap, in_text, holds, rarity),
        **_their_coverage(overlap, frequencies, lengths),
        **_length_features(overlap, lengths / model.reports.unseen_idf_, model),
        **_error_features(errors, entries, shared_errors, model, until, issue.number),
        **_history_features(issue, entries, model, until),
    }
    earlier_reports = bisect_left(model.filed_by.get(issue.author, []), issue.created_at.timestamp())
    context = {
        "own_text_length": math.log1p(overlap.lengths[Field.TEXT] / model.reports.unseen_idf_),
        "own_title_length": math.log1p(overlap.lengths[Field.TITLE] / model.reports.unseen_idf_),
        "own_error": float(bool(errors) and errors[0].specific),
        "earlier_reports": math.log1p(earlier_reports * (issue.author != GHOST)),
    }
    return Neighbours(errors, entries, features, context, shared_errors, overlap.keys[in_text], rarity, holds)


def _comment_similarities(query: Counts, model: Model, until: float) -> Floats:
    """For each report, its most similar comment."""
    size = np.searchsorted(query.keys, len(COMMENT_FIELDS) << HASH_BITS)
    min_idf = COMMON_IN_COMMENTS_IDF if len(model) >= LARGE_TRACKER else 0
    cosines = model.comments.search(Counts(query.keys[:size], query.counts[:size]), min_idf).cosines
    nearest = model.comments.nearest(cosines[:, 0] + cosines[:, 1], NEAREST_COMMENTS, above=FAINT, until=until)
    best = np.zeros((len(model.reports.documents_), len(COMMENT_FIELDS)), np.float32)
    rows = [model.entries[number].document for number in model.comments.documents_["number"][nearest].tolist()]
    np.maximum.at(best, np.array(rows, np.intp), cosines[nearest])
    return best


def _nearest(
    similarities: Floats, issue: Issue, model: Model, is_allowed: Callable[[Entry], bool] | None, earlier_only: bool
) -> NDArray[np.intp]:
    numbers, times = model.reports.documents_["number"], model.reports.documents_["time"]
    eligible = numbers != issue.number
    if earlier_only:
        created = issue.created_at.timestamp()
        eligible &= (times < created) | ((times == created) & (numbers < issue.number))
    closeness = (similarities @ _FIRST_PASS) * eligible
    if is_allowed is None:
        return model.reports.nearest(closeness, NEIGHBOURS)
    wider = model.reports.nearest(closeness, 20 * NEIGHBOURS)
    allowed = [is_allowed(model.entries[number]) for number in numbers[wider].tolist()]
    return wider[np.array(allowed, np.bool_)][:NEIGHBOURS]


def _similarity_features(similarities: Floats) -> dict[str, Floats]:
    relative = similarities / similarities.max(axis=0, initial=WEAKEST_BEST)
    features = {}
    for column, name in enumerate(_SIMILARITIES):
        features[name] = similarities[:, column]
        features[f"{name}_root"] = np.sqrt(similarities[:, column])
        features[f"{name}_relative"] = relative[:, column]
    return features


def _term_features(
    overlap: Overlap, in_text: NDArray[np.bool_], holds: NDArray[np.bool_], rarity: Floats
) -> dict[str, Floats]:
    """How much of the report the other one covers, however much else it says."""
    in_title = np.isin(overlap.keys[in_text], overlap.keys[overlap.keys >> HASH_BITS == Field.TITLE] & HASH_MASK)
    squares, title_squares = overlap.weights[in_text] ** 2, rarity**2 * in_title
    # A term that no neighbour has is a typo or a name, and tells none of them from another.
    is_known = holds.any(axis=1)
    return {
        "text_covered": squares @ holds,
        "known_text_covered": (squares @ holds) / (squares @ is_known + TINY),
        "title_covered": (title_squares @ holds) / (title_squares.sum() + TINY),
        "rarest_shared": (rarity[:, None] * holds).max(axis=0, initial=0),
        "rare_shared": np.log1p((rarity > RARE).astype(np.float32) @ holds),
        "rarest_title_term_shared": ((rarity * in_title)[:, None] * holds).max(axis=0, initial=0),
        "rarest_title_term_missing": ((rarity * in_title * is_known)[:, None] * ~holds).max(axis=0, initial=0),
    }


def _their_coverage(overlap: Overlap, frequencies: Floats, lengths: Floats) -> dict[str, Floats]:
    """How much of the other issue the report covers."""
    squares = (frequencies * overlap.idf[:, None]) ** 2
    fields = {
        "their_title_covered": Field.TITLE_IN_TEXT,
        "their_prose_covered": Field.PROSE,
        "their_errors_covered": Field.ERROR_WORDS,
    }
    return {
        name: squares[overlap.keys >> HASH_BITS == field].sum(axis=0) / (lengths[:, field] ** 2 + TINY)
        for name, field in fields.items()
    }


def _length_features(overlap: Overlap, lengths: Floats, model: Model) -> dict[str, Floats]:
    ours, theirs = np.log1p(overlap.lengths / model.reports.unseen_idf_), np.log1p(lengths)
    return {
        "text_length": theirs[:, Field.TEXT],
        "prose_length": theirs[:, Field.PROSE],
        "title_length": theirs[:, Field.TITLE],
        "length_gap": np.abs(theirs[:, Field.TEXT] - ours[Field.TEXT]),
        "code_gap": np.abs(theirs[:, Field.CODE] - ours[Field.CODE]),
    }


def _error_features(
    errors: list[Error], entries: list[Entry], shared: list[Error | None], model: Model, until: float, number: int
) -> dict[str, Floats]:
    has_root = bool(errors) and errors[0].specific
    sharing = sum(error is not None for error in shared)
    if errors:
        others = (model.entries[other] for other in model.with_root.get(errors[0].signature, ()) if other != number)
        sharing = max(sharing, sum(entry.created < until for entry in others))
    same = _column([error is not None for error in shared])
    theirs = _column([bool(entry.errors) and entry.errors[0].specific for entry in entries])
    return {
        "same_error": same,
        "same_rare_error": same / np.sqrt(max(sharing, 1)),
        "another_error": theirs * has_root * (1 - same),
        "only_one_has_an_error": np.abs(theirs - has_root),
    }


def _history_features(issue: Issue, entries: list[Entry], model: Model, until: float) -> dict[str, Floats]:
    now = issue.created_at.timestamp()
    created, closed = _column([entry.created for entry in entries]), _column([entry.closed for entry in entries])
    counts = [bisect_left(entry.comment_times, until) for entry in entries]
    active = _column([e.comment_times[n - 1] if n else e.created for e, n in zip(entries, counts, strict=True)])
    is_closed = closed < until
    was_marked = _column([any(mark[0] == e.number and mark[2] < until for mark in e.marks) for e in entries])
    cited = [
        sum(time < until and other != issue.number for other, time in model.cited_by.get(entry.number, {}).items())
        for entry in entries
    ]
    since_closing = np.log1p(np.where(is_closed, np.maximum(now - closed, 0), 0) / DAY)
    age = np.abs(now - created) / DAY
    return {
        "age": np.log1p(age),
        "same_day": np.exp(-age),
        "closed": _column(is_closed),
        "since_closing": since_closing,
        "closed_as_duplicate": was_marked * is_closed,
        "since_closing_as_duplicate": was_marked * since_closing,
        "since_last_comment": np.log1p(np.maximum(now - active, 0) / DAY),
        "comments": np.log1p(_column(counts)),
        "times_cited": np.log1p(_column(cited)),
        "same_author": _column([entry.author == issue.author != GHOST for entry in entries]),
    }


def _column(values: Any) -> Floats:
    return np.array(values, np.float64)
