"""What the ranker weighs about a report and each of its neighbours.

To add a feature, give it a name in one of the functions here, then run `python -m benchmarks.fit_matching`.
"""

from bisect import bisect_left

import numpy as np

from models.matching import themes
from models.matching.entries import Entry
from models.matching.fields import HASH_BITS, HASH_MASK, Field
from models.matching.index import TINY, Floats
from models.matching.neighbours import SIMILARITIES, Neighbours
from training_data.records import GHOST

DAY = 86_400
# Relative similarities are divided by at least this, so that a best neighbour that is barely alike does not score 1.
WEAKEST_BEST = 0.2
RARE = 0.7  # a term's rarity, where 1 is a term that no other issue has


def pair_features(near: Neighbours) -> dict[str, Floats]:
    """Each feature has a value for every neighbour."""
    return _similarities(near) | _themes(near) | _shared_terms(near) | _sizes(near) | _errors(near) | _history(near)


def _similarities(near: Neighbours) -> dict[str, Floats]:
    plain = near.similarities
    forms = {"": plain, "_root": np.sqrt(plain), "_relative": plain / plain.max(axis=0, initial=WEAKEST_BEST)}
    return {name + form: forms[form][:, column] for column, name in enumerate(SIMILARITIES) for form in forms}


def _themes(near: Neighbours) -> dict[str, Floats]:
    # Without themes, the root of the plain similarity is of about the same size.
    learned = near.model.themes
    cosines = learned.cosines(near.terms, near.rows) if learned else np.sqrt(near.similarities[:, themes.FIELDS])
    return {f"{field.name.lower()}_themes": cosines[:, place] for place, field in enumerate(themes.FIELDS)}


def _shared_terms(near: Neighbours) -> dict[str, Floats]:
    """How much of the report the other issue covers, however much else it says."""
    keys, holds, rarity = near.overlap.keys, near.holds, near.rarity
    in_title = np.isin(near.text_keys, keys[keys >> HASH_BITS == Field.TITLE] & HASH_MASK)
    squares, title_squares = near.overlap.weights[keys >> HASH_BITS == Field.TEXT] ** 2, rarity**2 * in_title
    # A term that no neighbour has is usually a typo or a name, and cannot help to rank them.
    is_known = holds.any(axis=1)
    return {
        "text_covered": squares @ holds,
        "known_text_covered": (squares @ holds) / (squares @ is_known + TINY),
        "title_covered": (title_squares @ holds) / (title_squares.sum() + TINY),
        "title_shared": np.log1p(title_squares @ holds),
        "rarest_shared": (rarity[:, None] * holds).max(axis=0, initial=0),
        "rare_shared": np.log1p((rarity > RARE).astype(np.float32) @ holds),
        "rarest_title_term_shared": ((rarity * in_title)[:, None] * holds).max(axis=0, initial=0),
        "rarest_title_term_missing": ((rarity * in_title * is_known)[:, None] * ~holds).max(axis=0, initial=0),
    }


def _sizes(near: Neighbours) -> dict[str, Floats]:
    """How long the other issue is, and how much of it the report covers."""
    overlap, index = near.overlap, near.model.reports
    lengths = index.documents_["lengths"][near.rows]
    squares = (near.frequencies * overlap.idf[:, None]) ** 2
    ours, theirs = np.log1p(overlap.lengths / index.unseen_idf_), np.log1p(lengths / index.unseen_idf_)

    def shared(field: Field) -> Floats:
        return np.asarray(squares[overlap.keys >> HASH_BITS == field].sum(axis=0))

    def covered(field: Field) -> Floats:
        return np.asarray(shared(field) / (lengths[:, field] ** 2 + TINY))

    return {
        "their_title_covered": covered(Field.TITLE_IN_TEXT),
        "their_title_shared": np.log1p(shared(Field.TITLE_IN_TEXT) / index.unseen_idf_**2),
        "prose_shared": np.log1p(shared(Field.PROSE) / index.unseen_idf_**2),
        "their_prose_covered": covered(Field.PROSE),
        "their_errors_covered": covered(Field.ERROR_WORDS),
        "text_length": theirs[:, Field.TEXT],
        "prose_length": theirs[:, Field.PROSE],
        "title_length": theirs[:, Field.TITLE],
        "length_gap": np.abs(theirs[:, Field.TEXT] - ours[Field.TEXT]),
        "code_gap": np.abs(theirs[:, Field.CODE] - ours[Field.CODE]),
    }


def _errors(near: Neighbours) -> dict[str, Floats]:
    same = np.array([error is not None for error in near.shared_errors], float)
    theirs = np.array([bool(entry.errors) and entry.errors[0].specific for entry in near.entries], float)
    others = near.model.with_root.get(near.errors[0].signature, []) if near.errors else []
    earlier = sum(near.model.entries[other].created < near.until for other in others if other != near.issue.number)
    return {
        "same_error": same,
        "same_rare_error": same / np.sqrt(max(same.sum(), earlier, 1)),
        "another_error": theirs * near.has_specific_error * (1 - same),
        "only_one_has_an_error": np.abs(theirs - near.has_specific_error),
    }


def _history(near: Neighbours) -> dict[str, Floats]:
    issue, entries, model, until = near.issue, near.entries, near.model, near.until
    now = issue.created_at.timestamp()
    created, closed = np.array([entry.created for entry in entries]), np.array([entry.closed for entry in entries])
    counts = [bisect_left(entry.comment_times, until) for entry in entries]
    active = np.array(list(map(_last_post, entries, counts)))
    is_closed = closed < until
    was_marked = np.array([_was_marked(entry, until) for entry in entries], float)
    cited = [
        sum(time < until and other != issue.number for other, time in model.cited_by.get(entry.number, {}).items())
        for entry in entries
    ]
    since_closing = np.log1p(np.where(is_closed, np.maximum(now - closed, 0), 0) / DAY)
    age = np.abs(now - created) / DAY
    return {
        "age": np.log1p(age),
        "same_day": np.exp(-age),
        "closed": is_closed.astype(float),
        "since_closing": since_closing,
        "closed_as_duplicate": was_marked * is_closed,
        "since_closing_as_duplicate": was_marked * since_closing,
        "since_last_comment": np.log1p(np.maximum(now - active, 0) / DAY),
        "comments": np.log1p(counts),
        "times_cited": np.log1p(cited),
        "same_author": np.array([entry.author == issue.author != GHOST for entry in entries], float),
    }


def _last_post(entry: Entry, comments_so_far: int) -> float:
    return entry.comment_times[comments_so_far - 1] if comments_so_far else entry.created


def _was_marked(entry: Entry, until: float) -> bool:
    return any(duplicate == entry.number and at < until for duplicate, _, at in entry.marks)
