"""Whether a report belongs with the first report of an error, or shows signs of another trigger."""

import numpy as np

from models.errors import Error, same_error
from models.errors.identity import UNMISTAKABLE
from models.matching.entries import NO_TRAITS, Entry
from models.matching.features import DAY
from models.matching.fields import Field, hash_terms
from models.matching.model import LARGE_TRACKER, Model
from models.matching.words import terms_of

# Reports this close to the first are presumed to share its cause.
SAME_PERIOD = 30 * DAY
ALIKE_TOPICS = 0.3
# Errors that are the same have roots that start or end alike.
ANCHOR_WORDS = 3
COMPARED_FRAMES = 2

Anchor = tuple[str, ...]


def anchors_of(entry: Entry) -> set[Anchor]:
    """Only reports with an anchor in common are ever compared."""
    anchors: set[Anchor] = {("", symbol.lower()) for symbol in (entry.traits or NO_TRAITS).symbols}
    for root in entry.known_errors[:1]:
        words = root.root.split()
        anchors |= {(root.signature,), tuple(words[:ANCHOR_WORDS]), tuple(words[-ANCHOR_WORDS:])}
    return anchors


def shared_symbol(report: Entry, first: Entry) -> str | None:
    """What a report with no error of its own names from the first report's."""
    if report.known_errors or not first.known_errors:
        return None
    theirs = {symbol.lower() for symbol in (first.traits or NO_TRAITS).symbols}
    return next((symbol for symbol in (report.traits or NO_TRAITS).symbols if symbol.lower() in theirs), None)


def is_same_period(report: Entry, first: Entry) -> bool:
    return abs(report.created - first.created) <= SAME_PERIOD


def has_the_same_cause(report: Entry, first: Entry, model: Model, *, is_new: bool) -> bool:
    """`is_new` says that the tracker had hardly seen the error before `first`."""
    ours, theirs = report.known_errors, first.known_errors
    if not (ours and theirs and same_error(ours[0], theirs[0])):
        return False
    is_telling = all(root.weight >= UNMISTAKABLE or root.frames for root in (ours[0], theirs[0]))
    traits = [each.traits or NO_TRAITS for each in (report, first)]
    has_code = any(each.has_code for each in traits)
    if (has_code or not is_telling) and _go_on_differently(ours, theirs):
        return False
    if len(model) < LARGE_TRACKER:  # where one error seldom has had two causes
        return True
    # Nearness in time is enough only with two of three signs that the error has a single cause.
    is_one_occasion = is_same_period(report, first) and is_telling + is_new + (not has_code) >= 2
    # An old warning that many logs hold says nothing of what each reporter came about.
    if any(map(_gives_it_in_passing, (report, first))):
        return is_one_occasion and is_new
    # A log that was pasted later cannot be checked against the title.
    if is_one_occasion or report.later_errors or first.later_errors:
        return is_one_occasion
    # An error about the reporter's own code has as many triggers as there are programs.
    if is_telling and not has_code and not _are_reached_differently(ours[0], theirs[0]):
        return True
    return _likeness(report, first, model, ours[0] if has_code else None) >= ALIKE_TOPICS


def _gives_it_in_passing(entry: Entry) -> bool:
    return entry.traits is not None and not (entry.traits.topic or entry.later_errors)


def _are_reached_differently(ours: Error, theirs: Error) -> bool:
    return bool(ours.frames and theirs.frames) and ours.frames[:COMPARED_FRAMES] != theirs.frames[:COMPARED_FRAMES]


def _go_on_differently(ours: tuple[Error, ...], theirs: tuple[Error, ...]) -> bool:
    """Whether the shared error only heads another one, which is not shared."""
    below = [[e for e in errors[1:3] if e.specific and not same_error(e, errors[0])] for errors in (ours, theirs)]
    return all(below) and not any(same_error(one, other) for one in below[0] for other in below[1])


def _likeness(report: Entry, first: Entry, model: Model, left_out: Error | None) -> float:
    """The cosine of their titles and opening words."""
    ignored = set(hash_terms({Field.LEAD: terms_of(left_out.chain)}).keys.tolist()) if left_out else set()
    ours, theirs = (set((each.traits or NO_TRAITS).topic) - ignored for each in (report, first))
    shared, *lengths = (
        float(np.sum(model.reports.idf_of(np.fromiter(keys, np.int32)) ** 2)) for keys in (ours & theirs, ours, theirs)
    )
    return shared and shared / float(np.sqrt(lengths[0] * lengths[1]))
