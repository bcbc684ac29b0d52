"""What makes two errors the same: the root of their chain of causes, and for a crash, its stack frames."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import product

from models.errors.masking import NAME_MARK, mask
from models.errors.vocabulary import CRASH, STOCK_PHRASE, STOCK_PHRASES

# Counts of telling words: those not in _COMMON. A root grows from the innermost cause until it has this many.
SPECIFIC = 3
# With this many, it is the same error wherever it was raised.
UNMISTAKABLE = 4
LONG_MESSAGE = 7  # in English, one of more words than this has some common word
COMPARED_ERRORS = 3
CAUSE_MARK = ":"

_COMMON = """
    a an and are as at be been but by can cannot could did do doe for from had ha have in into is it its no not of on or
    s t that the thi to was were when while with you your error err fail failed failure fatal exception panic
    panicked unable unexpected unknown internal occurred code statu exit desc rpc message msg level thread task main
    caused uncaught unhandled runtime compiler ice npm found invalid value type expected mismatched file n1 n2 has
    dial tcp connect getsockopt open stat lstat read write get post exec sh bash zsh enoent eacce errno oserror
"""
_COMMON_WORDS = frozenset(_COMMON.split())
_TOKEN = re.compile(rf"<[a-z]+>|{NAME_MARK}[\w.@/+:-]*\w|\w+(?:\.\w+)*")
_CODE = re.compile(r"[a-z]{1,8}\d{3,}|n\d+|h[\da-f]{8}")
_CAUSE_BREAK = re.compile(
    r": +| -+> |\b(?:error|err|msg)=|\*\* \([\w.]+\) |\[(?:ERROR|error|FATAL)\] |ERR! |npm error |(?<=ed at )'"
)
# Whatever follows the first sentence of a cause is advice.
_ADVICE = re.compile(
    r"(?<=[\w'\")>])[.!?] +(?![^:.]*(?:rror|ail|atal|ause|eason|etail)[^:.]{0,10}: )|\(see |; (?![^:]*: )|, (?:did you"
    r"|see|try) | \[~[\w.]+\]$"
)
_FOOTNOTE = re.compile(r"(?<=.{20})(?:\\n\\n|-> \[Help|(?:\b|\\n)(?:HINT|LINE \d+):).*", re.DOTALL)
_PANIC_PLACE = re.compile(
    rf"(?:panicked|failed) at (?:'.*', )?{NAME_MARK}?(?!(?:lib|mod|option|result|vec)\.)([\w-]+\.rs)"
)
_ANY_STOCK_PHRASE = re.compile("|".join(STOCK_PHRASES))
_SOMETHING_MISSING = re.compile(r"no such file|command not found|shared object|is not recognized as", re.IGNORECASE)
_CLASS_AND_MESSAGE = re.compile(r"(?<!\S)(\w+\.[\w.]*exception)\b[^:]*: (.*)")
_THREAD = re.compile(r"(?:thread|task) ['\"][^'\"]*['\"]")
# Built-in exceptions have the same message in unrelated bugs, so their top frames must agree too.
_RAISED_ANYWHERE = re.compile(r"\b(?:type|key|index|value|attribute|assertion)error\b|\bpanicked\b")


@dataclass(frozen=True, slots=True)
class Error:
    text: str  # as the reporter wrote it
    chain: str  # its masked words in lower case, with CAUSE_MARK between one cause and the next
    root: str  # the last words of the chain
    weight: int  # how many telling words the root has
    names: tuple[str, ...] = ()  # the files and resources that the root names
    frames: tuple[str, ...] = ()
    under: str = field(default="", compare=False)  # the root of the error or wrapper just above it in the log

    @property
    def specific(self) -> bool:
        return bool(self.root) and (self.weight + len(self.names[:1]) >= SPECIFIC or bool(self.frames))

    @property
    def signature(self) -> str:
        """Equal for errors that are plainly the same. `same_error` also allows for small differences."""
        return self.root if self.weight >= SPECIFIC else " ".join((self.root, *self.names, *self.frames[:1]))


def describe(text: str, frames: tuple[str, ...] = (), *, is_summary: bool = False) -> Error:
    masked = mask(_THREAD.sub("thread", _FOOTNOTE.sub("", text)).replace("\n", ": "))
    if place := _PANIC_PLACE.search(masked):
        frames = (place[1], *frames)
    causes = _CAUSE_BREAK.split(_without_advice(masked))
    if len(causes) > 1 and " " not in causes[0]:
        causes[0] = re.sub(rf"{NAME_MARK}\S+", "", causes[0])  # the file that the error is in, not what it is about
    chain = [_tokens(cause) for cause in causes]
    start, weight = _root_of(causes)
    names = tuple(dict.fromkeys(token[1:] for cause in chain[start:] for token in cause if token[0] == NAME_MARK))
    if is_summary:
        weight, names, frames = 0, (), ()
    elif CRASH.search(": ".join(causes[start:])) or (frames and CRASH.search(text)):
        weight, names = 0, ()
    return Error(text, _join(chain), _join(chain[start:]), weight, names, frames)


def _root_of(causes: list[str]) -> tuple[int, int]:
    """Which cause the root starts at, and its weight."""
    start, weight, telling = len(causes) - 1, 0, set[str]()
    for place in reversed(range(len(causes))):
        said = " ".join(causes[place:]).lower()
        new = telling_words(_ANY_STOCK_PHRASE.sub(" ", causes[place].lower())) - telling
        telling |= new
        start = place if new or len(telling) < SPECIFIC - 1 else start
        weight = len(telling) + sum("_" in word for word in telling)  # a symbol counts twice
        is_missing = _SOMETHING_MISSING.search(said) or ("not found" in said and NAME_MARK not in said)
        if weight >= SPECIFIC or (telling and is_missing):
            return start, max(weight, SPECIFIC)  # saying which thing is missing takes only one word
    if _ANY_STOCK_PHRASE.search(said):
        return start, max(weight, SPECIFIC - 1) if NAME_MARK in said else weight
    # Two words are enough if they are all that the program had to say, as in "deadlock detected".
    return start, SPECIFIC if weight == SPECIFIC - 1 and len(causes) > 1 else weight


def same_error(first: Error, second: Error) -> bool:
    has_frames = bool(first.frames and second.frames)
    # Nearly every pair ends at this cheap test.
    may_agree = first.root in second.chain or second.root in first.chain or has_frames or bool(codes_in(first))
    if has_frames and first.frames == second.frames and _is_one_exception_in_two_languages(first, second):
        return True
    if not (first.specific and second.specific and may_agree):
        return False
    weight = min(first.weight, second.weight)
    if weight == 0:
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
    return next(
        (
            own
            for own, other in pairs
            if same_error(own, other) and not _head_different_causes(own, ours, other, theirs)
        ),
        None,
    )


def _head_different_causes(own: Error, ours: Sequence[Error], other: Error, theirs: Sequence[Error]) -> bool:
    """Then what they share is a heading, although the repository has not shown that yet."""
    below = [[each for each in errors if each.under == one.root] for one, errors in ((own, ours), (other, theirs))]
    if not all(below) or own.frames:
        return False
    return not any(same_error(a, b) for a, b in (*product(below[0], theirs), *product(ours, below[1])))


def chain_of(text: str) -> str:
    """Every word of `text` as an error's chain would have it, advice and all."""
    return _join([_tokens(cause) for cause in _CAUSE_BREAK.split(mask(text))])


def _without_advice(masked: str) -> str:
    for advice in _ADVICE.finditer(masked):
        if len(telling_words(_CAUSE_BREAK.split(masked[: advice.start()])[-1])) >= SPECIFIC - 1:
            codes = re.findall(r"\bN\d{3,}\b", masked[advice.start() :])  # a status may come sentences later
            return " ".join([masked[: advice.start()], *codes[:1]])
    return masked


def _tokens(masked: str) -> list[str]:
    """Without a plural's or a verb's "s", which programs add or drop with the count."""
    words = (token for token in _TOKEN.findall(masked.lower()) if token[0] != "<")
    return [word[:-1] if len(word) > 3 and word.isalpha() and word[-1] == "s" != word[-2] else word for word in words]


def telling_words(masked: str) -> set[str]:
    return {word for word in _tokens(masked) if word[0] != NAME_MARK and word not in _COMMON_WORDS and len(word) > 1}


def _join(causes: list[list[str]]) -> str:
    worded = (" ".join(token for token in cause if token[0] != NAME_MARK) for cause in causes)
    chain = f" {CAUSE_MARK} ".join(cause for cause in worded if cause not in ("", "error", "fatal"))
    return re.sub(r"(?: (?:in|at|for|from|to|on))+$", "", chain)  # the word after these was masked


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


def codes_in(error: Error) -> set[str]:
    return set(filter(_CODE.fullmatch, error.chain.split())) - {"n1"}


def codes_differ(first: Error, second: Error) -> bool:
    """Whether they have different codes of one kind, like E0308 and E0277. An extra kind of code is no conflict."""
    ours, theirs = codes_in(first), codes_in(second)
    return bool({code.rstrip("0123456789") for code in ours - theirs} & {c.rstrip("0123456789") for c in theirs - ours})


def _is_one_exception_in_two_languages(first: Error, second: Error) -> bool:
    """A runtime translates the whole message, so the two have the class in common and next to nothing else."""
    ours, theirs = (_CLASS_AND_MESSAGE.search(error.chain) for error in (first, second))
    if not (ours and theirs and ours[1] == theirs[1]) or codes_differ(first, second):
        return False
    words = set(ours[2].split()), set(theirs[2].split())
    is_one_foreign = _is_foreign(ours[2]) != _is_foreign(theirs[2])
    return is_one_foreign and len(words[0] & words[1]) <= 1 and _symbols(first) == _symbols(second)


def _is_foreign(words: str) -> bool:
    return not words.isascii() or (words.count(" ") >= LONG_MESSAGE and _COMMON_WORDS.isdisjoint(words.split()))


def _symbols(error: Error) -> set[str]:
    return {*error.names, *(word for word in error.root.split() if "_" in word or "." in word)}


def _is_translation(first: Error, second: Error) -> bool:
    """Whether one is the other in another language. Translation leaves codes, symbols and file names alone."""
    if (
        not codes_in(first) - _COMMON_WORDS
        or codes_in(first) != codes_in(second)
        or _symbols(first) != _symbols(second)
    ):
        return False
    shared = set(first.root.split()) & set(second.root.split())
    if _is_foreign(first.root) != _is_foreign(second.root):
        return sum(word.isalpha() for word in shared) < SPECIFIC  # else only a name is foreign
    return bool(shared) and shared == _symbols(first)
