"""The reports that have a pasted error. Someone who pastes one asks what is known of it, whatever its trigger."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
from itertools import islice

from models.errors import Error, same_error, shared_root
from models.errors.identity import CAUSE_MARK, describe, telling_words
from models.errors.vocabulary import STOCK_PHRASES
from models.matching.entries import Entry
from models.matching.features import DAY
from models.matching.judging import is_routine
from models.matching.model import Model
from models.problems.offers import Threads
from models.problems.problem import Problems
from models.problems.recurring import wording_of
from models.safe_markdown import shortened
from training_data.groups import Groups

# A paste within these is one message, so it is compared whole, even if no line of it looks like an error.
MESSAGE_LINES, MESSAGE_LENGTH = 3, 1000
# A part of an error names it if it has a symbol, or this many words of which this many are telling.
PART_WORDS, PART_TELLING_WORDS = 3, 2
LISTED_LENGTH = 400  # of an error on the pages
LISTINGS_COMPARED = 8  # each costs a few threads

_FENCE = re.compile(r"^```\w*$", re.MULTILINE)
_STOCK_PHRASE = re.compile("|".join(STOCK_PHRASES))


class Likeness(IntEnum):
    PART = 1  # of the report's root error
    FURTHER_DOWN = 2  # the report has it, but its root error is another
    SAME_ERROR = 3
    SAME_WORDS = 4
    AS_LISTED = 5


@dataclass(frozen=True, slots=True)
class Sighting:
    entry: Entry
    error: Error  # in the words of the paste
    likeness: Likeness


def message_in(paste: str) -> str:
    """All of a short paste, and nothing of a log or a report."""
    text = _FENCE.sub("", paste).strip()
    return text if len(text) <= MESSAGE_LENGTH and text.count("\n") < MESSAGE_LINES else ""


def sightings_of(paste: str, errors: Sequence[Error], model: Model, groups: Groups) -> list[Sighting]:
    """Every report is compared, since a bare error reads little like the long reports that hold it."""
    message = describe(message_in(paste))
    found = [each for entry in model.entries.values() if (each := _sighting(entry, errors, message))]
    found = [each for each in found if each.likeness > Likeness.PART] or found
    days = {model.entries[groups.canonical(each.entry.number)].created // DAY for each in found}
    return [] if is_routine(len(days), model) else found


def listings_of(
    paste: str, near: Iterable[Entry], problems: Problems, model: Model, threads: Threads
) -> Iterator[Sighting]:
    """The problems that are listed by these very words. With its personal parts left out, an error reads as another."""
    if not (message := " ".join(message_in(paste).split())):
        return
    error = describe(message)
    alike = (entry.number for entry in near if any(_share_half(error, each) for each in entry.known_errors))
    recurring = (reports for reports in problems.holding(alike) if len(reports) > 1)
    for reports in islice(recurring, LISTINGS_COMPARED):
        wording = wording_of(reports, problems.present_lead(reports).entry, model, threads)
        if wording and message == shortened(wording.clean_text or wording.text, LISTED_LENGTH):
            yield Sighting(wording.typical, error, Likeness.AS_LISTED)


def _sighting(entry: Entry, errors: Sequence[Error], message: Error) -> Sighting | None:
    if not entry.known_errors:
        return None
    root = entry.known_errors[0]
    # The paste's own root only: a warning further down is not what it asks about.
    shared = shared_root(errors[:1], entry.known_errors) or shared_root([message], entry.known_errors)
    if shared and _has_its_symbols(entry, shared):
        if not same_error(shared, root):
            return Sighting(entry, shared, Likeness.FURTHER_DOWN)
        is_verbatim = root.chain in (shared.chain, message.chain) and root.names == shared.names
        return Sighting(entry, shared, Likeness.SAME_WORDS if is_verbatim else Likeness.SAME_ERROR)
    return Sighting(entry, message, Likeness.PART) if _is_part_of(message, root) else None


def _has_its_symbols(entry: Entry, error: Error) -> bool:
    """With no story to go by, "X was not declared" is not "Y was not declared", even if Y was masked."""
    theirs = {word for each in entry.known_errors for word in (*each.chain.split(), *each.names)}
    pasted = describe(error.text)  # an error that was recognised by its wording has the other report's root
    return all(word in theirs for word in pasted.root.split() if "_" in word)


def _is_part_of(message: Error, error: Error) -> bool:
    words = _words(message)
    if not words or f" {words} " not in f" {_words(error)} " or not set(message.names) <= set(error.names):
        return False
    telling = telling_words(_STOCK_PHRASE.sub(" ", words)) & set(error.root.split())
    is_phrase = len(words.split()) >= PART_WORDS and len(telling) >= PART_TELLING_WORDS
    return is_phrase or any("_" in word for word in telling)


def _share_half(one: Error, other: Error) -> bool:
    ours, theirs = (set(_words(each).split()) for each in (one, other))
    return 2 * len(ours & theirs) >= min(len(ours), len(theirs))


def _words(error: Error) -> str:
    return error.chain.replace(f" {CAUSE_MARK} ", " ")
