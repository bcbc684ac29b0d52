"""Whether two errors are the same, and whether two reports have one in common."""

import re
from collections.abc import Sequence
from itertools import product
from string import digits

from models.errors.identity import CAUSE_MARK, COMMON_WORDS, SPECIFIC, UNMISTAKABLE, Error, codes_in, telling_words
from models.errors.vocabulary import STOCK_PHRASE

LONG_MESSAGE = 7  # in English, one of more words than this has some common word
COMPARED_ERRORS = 3

_CLASS_AND_MESSAGE = re.compile(r"(?<!\S)(?P<class>\w+\.[\w.]*exception)\b[^:]*: (?P<message>.*)")
# Built-in exceptions have the same message in unrelated bugs, so their top frames must agree too.
_RAISED_ANYWHERE = re.compile(r"\b(?:type|key|index|value|attribute|assertion)error\b|\bpanicked\b")


def same_error(first: Error, second: Error) -> bool:
    has_frames = bool(first.frames and second.frames)
    if has_frames and first.frames == second.frames and _is_one_exception_in_two_languages(first, second):
        return True
    # Nearly every pair ends at this cheap test.
    may_agree = first.root in second.chain or second.root in first.chain or has_frames or bool(codes_in(first))
    if not (first.specific and second.specific and may_agree):
        return False
    weight = min(first.weight, second.weight)
    if weight == 0:  # a crash, whose words say little
        return has_frames and first.frames[0] == second.frames[0] and _share_most_words(first, second)
    if _is_translation(first, second):
        return True
    if not (_holds(first, second) or _holds(second, first)) or codes_differ(first, second):
        return False
    if weight >= UNMISTAKABLE:
        return True
    if weight == SPECIFIC and _about_different_files(first, second):
        return False
    shares_a_name = bool(set(first.names) & set(second.names))
    if weight < SPECIFIC and first.names and second.names and not shares_a_name:
        return False
    if has_frames:
        return first.frames[0] == second.frames[0] or (weight >= SPECIFIC and not _RAISED_ANYWHERE.search(first.chain))
    return weight + shares_a_name >= SPECIFIC


def shared_root(ours: Sequence[Error], theirs: Sequence[Error]) -> Error | None:
    """The error of `ours` that two reports share, if it is the root error of at least one of them."""
    if not ours or not theirs:
        return None
    pairs = [(ours[0], other) for other in theirs[:COMPARED_ERRORS]]
    pairs += [(own, theirs[0]) for own in ours[1:COMPARED_ERRORS]]
    for own, other in pairs:
        if same_error(own, other) and not _head_different_causes(own, ours, other, theirs):
            return own
    return None


def _head_different_causes(own: Error, ours: Sequence[Error], other: Error, theirs: Sequence[Error]) -> bool:
    """Then what they share is a heading, although the repository has not shown that yet."""
    our_causes = [each for each in ours if each.under == own.root]
    their_causes = [each for each in theirs if each.under == other.root]
    if not (our_causes and their_causes) or own.frames:
        return False
    return not any(same_error(a, b) for a, b in (*product(our_causes, theirs), *product(ours, their_causes)))


def _holds(error: Error, other: Error) -> bool:
    """One reporter may have left out the line of detail that another pasted."""
    lacks_detail = "\n" in error.text and "\n" not in other.text and other.weight >= SPECIFIC
    return _ends_in(error, other.root) or (lacks_detail and f" {other.root} {CAUSE_MARK}" in f" {error.chain}")


def _ends_in(error: Error, root: str) -> bool:
    """Whether `error` holds the root and does not go on to a deeper cause. It may go on to a remark."""
    _, found, rest = f" {error.chain} ".rpartition(f" {root} ")
    same_cause, _, deeper = rest.partition(CAUSE_MARK)
    goes_deeper = telling_words(deeper) or STOCK_PHRASE.search(deeper)
    return bool(found) and not (goes_deeper and len(telling_words(same_cause)) < SPECIFIC - 1)


def _share_most_words(first: Error, second: Error) -> bool:
    """Not all words, because each platform adds details of its own to a crash."""
    return any(
        len(set(one.root.split()) - set(other.chain.split())) <= len(one.root.split()) // 4
        for one, other in ((first, second), (second, first))
    )


def _about_different_files(first: Error, second: Error) -> bool:
    """Whether they name different files or symbols, or only one names any and their roots differ."""
    ours, theirs = ({name for name in error.names if "." in name or "_" in name} for error in (first, second))
    return ours.isdisjoint(theirs) and bool((ours and theirs) or ((ours or theirs) and first.root != second.root))


def codes_differ(first: Error, second: Error) -> bool:
    """Whether they have different codes of one kind, like E0308 and E0277. An extra kind of code is no conflict."""
    ours, theirs = codes_in(first), codes_in(second)
    return not _kinds_of(ours - theirs).isdisjoint(_kinds_of(theirs - ours))


def _kinds_of(codes: set[str]) -> set[str]:
    return {code.rstrip(digits) for code in codes}


def _is_one_exception_in_two_languages(first: Error, second: Error) -> bool:
    """A runtime translates the whole message, so the two have the class in common and next to nothing else."""
    ours, theirs = (_CLASS_AND_MESSAGE.search(error.chain) for error in (first, second))
    if not (ours and theirs and ours["class"] == theirs["class"]) or codes_differ(first, second):
        return False
    shared_words = set(ours["message"].split()) & set(theirs["message"].split())
    is_one_foreign = _is_foreign(ours["message"]) != _is_foreign(theirs["message"])
    return is_one_foreign and len(shared_words) <= 1 and _symbols(first) == _symbols(second)


def _is_foreign(words: str) -> bool:
    return not words.isascii() or (words.count(" ") >= LONG_MESSAGE and COMMON_WORDS.isdisjoint(words.split()))


def _symbols(error: Error) -> set[str]:
    return {*error.names, *(word for word in error.root.split() if "_" in word or "." in word)}


def _is_translation(first: Error, second: Error) -> bool:
    """Whether one is the other in another language. Translation leaves codes, symbols and file names alone."""
    if not codes_in(first) - COMMON_WORDS or codes_in(first) != codes_in(second) or _symbols(first) != _symbols(second):
        return False
    shared = set(first.root.split()) & set(second.root.split())
    if _is_foreign(first.root) != _is_foreign(second.root):
        return sum(word.isalpha() for word in shared) < SPECIFIC  # else only a name is foreign
    return bool(shared) and shared == _symbols(first)
