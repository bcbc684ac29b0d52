"""Finds the issues nearest to a report, by their own text and by their comments."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial

import numpy as np
from numpy.typing import NDArray

from models.errors import Error, shared_root, with_known_error
from models.matching.boilerplate import clip
from models.matching.entries import NEVER, Entry
from models.matching.fields import COMMENT_FIELDS, HASH_BITS, Counts, Field, report_counts
from models.matching.index import Floats, Overlap
from models.matching.model import LARGE_TRACKER, Model
from training_data.records import Issue

NEIGHBOURS = 100
NEIGHBOURS_TO_FILTER = 2000  # when a repository's settings rule some issues out
NEAREST_COMMENTS = 400
FAINT = 0.04  # a comment that is no more similar than this is ignored
COMMON_IN_COMMENTS_IDF = 1 + math.log(30)  # a term that one comment in thirty has
NEAREST_ERRORS = 10  # the neighbours whose errors are looked for in the report's own text

SIMILARITIES = [*(field.name.lower() for field in Field), "comment_text", "comment_errors"]
# The weight of each similarity in choosing the neighbours that the ranker gets to see.
_FIRST_PASS = np.array([2, 1, 0.6, 0.6, 1, 1, 0.6, 0.3, 0.5, 0.6, 0.6, 0.3], np.float32)

Filter = Callable[[Entry], bool]


@dataclass(frozen=True, slots=True)
class Neighbours:
    issue: Issue
    model: Model
    until: float  # only what had happened before this time counts
    errors: list[Error]  # the report's own
    terms: Counts
    overlap: Overlap  # of the report with every document
    rows: NDArray[np.intp]  # the neighbours' documents
    entries: list[Entry]
    shared_errors: list[Error | None]
    similarities: Floats  # neighbours by SIMILARITIES
    frequencies: Floats  # the report's terms by neighbours
    text_keys: NDArray[np.int32]  # the report's terms in the text field, with their rarity and who holds each
    rarity: Floats
    holds: NDArray[np.bool_]

    @property
    def has_specific_error(self) -> bool:
        return bool(self.errors) and self.errors[0].specific


def find_neighbours(
    issue: Issue, model: Model, *, is_allowed: Filter | None = None, earlier_only: bool = False, until: float = NEVER
) -> Neighbours:
    """With `until`, only earlier events count. Training passes it, so that no example sees its future."""
    errors = model.errors_in(issue.title, issue.body)
    query = report_counts(issue.title, issue.body, errors, model.reading.boilerplate, as_query=True)
    overlap = model.reports.search(query)
    similarities = np.hstack([overlap.cosines, _comment_similarities(query, model, until)])
    rows = _nearest(similarities, issue, model, is_allowed, earlier_only)
    similarities = similarities[rows]
    entries = [model.entries[number] for number in model.reports.documents_["number"][rows].tolist()]
    nearest = [entry.errors for entry in entries[:NEAREST_ERRORS] if entry.errors]
    if not any(shared_root(errors, theirs) for theirs in nearest):
        errors = with_known_error(issue.title, clip(issue.body), errors, (theirs[0] for theirs in nearest))
    shared_with = cache(partial(shared_root, errors))  # in a burst, most neighbours have the very same errors
    shared = [shared_with(entry.errors) for entry in entries]
    frequencies = np.sum([part[:, rows].toarray() for part in overlap.parts], axis=0)
    in_text = overlap.keys >> HASH_BITS == Field.TEXT
    return Neighbours(
        issue=issue,
        model=model,
        until=until,
        errors=errors,
        terms=query,
        overlap=overlap,
        rows=rows,
        entries=entries,
        shared_errors=shared,
        similarities=similarities,
        frequencies=frequencies,
        text_keys=overlap.keys[in_text],
        rarity=overlap.idf[in_text] / model.reports.unseen_idf_,
        holds=frequencies[in_text] > 0,
    )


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
    similarities: Floats, issue: Issue, model: Model, is_allowed: Filter | None, earlier_only: bool
) -> NDArray[np.intp]:
    numbers, times = model.reports.documents_["number"], model.reports.documents_["time"]
    eligible = numbers != issue.number
    if earlier_only:
        created = issue.created_at.timestamp()
        eligible &= (times < created) | ((times == created) & (numbers < issue.number))
    closeness = (similarities @ _FIRST_PASS) * eligible
    if is_allowed is None:
        return model.reports.nearest(closeness, NEIGHBOURS)
    wider = model.reports.nearest(closeness, NEIGHBOURS_TO_FILTER)
    allowed = [is_allowed(model.entries[number]) for number in numbers[wider].tolist()]
    return wider[np.array(allowed, np.bool_)][:NEIGHBOURS]
