"""What identifies an error: the root of their chain of causes, and for a crash, its stack frames."""

import re
from dataclasses import dataclass, field

from models.errors.masking import NAME_MARK, mask
from models.errors.vocabulary import CRASH, STOCK_PHRASES

# Counts of telling words: those not in COMMON_WORDS. A root grows from the innermost cause until it has this many.
SPECIFIC = 3
# With this many, it is the same error wherever it was raised.
UNMISTAKABLE = 4
CAUSE_MARK = ":"

# Spelt as `_tokens` leaves them: "thi" is "this", and "n1" is exit code 1.
_COMMON = """
    a an and are as at be been but by can cannot could did do doe for from had ha have in into is it its no not of on or
    s t that the thi to was were when while with you your error err fail failed failure fatal exception panic
    panicked unable unexpected unknown internal occurred code statu exit desc rpc message msg level thread task main
    caused uncaught unhandled runtime compiler ice npm found invalid value type expected mismatched file n1 n2 has
    dial tcp connect getsockopt open stat lstat read write get post exec sh bash zsh enoent eacce errno oserror
"""
COMMON_WORDS = frozenset(_COMMON.split())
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
_THREAD = re.compile(r"(?:thread|task) ['\"][^'\"]*['\"]")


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
        if new or len(telling) < SPECIFIC - 1:
            start = place
        weight = len(telling) + sum("_" in word for word in telling)  # a symbol counts twice
        is_missing = _SOMETHING_MISSING.search(said) or ("not found" in said and NAME_MARK not in said)
        if weight >= SPECIFIC or (telling and is_missing):
            return start, max(weight, SPECIFIC)  # saying which thing is missing takes only one word
    whole = " ".join(causes).lower()
    if _ANY_STOCK_PHRASE.search(whole):
        return start, max(weight, SPECIFIC - 1) if NAME_MARK in whole else weight
    # Two words are enough if they are all that the program had to say, as in "deadlock detected".
    return start, SPECIFIC if weight == SPECIFIC - 1 and len(causes) > 1 else weight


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
    return [word[:-1] if _has_an_added_s(word) else word for word in words]


def _has_an_added_s(word: str) -> bool:
    return word.endswith("s") and not word.endswith("ss") and len(word) > 3 and word.isalpha()


def telling_words(masked: str) -> set[str]:
    return {word for word in _tokens(masked) if word[0] != NAME_MARK and word not in COMMON_WORDS and len(word) > 1}


def _join(causes: list[list[str]]) -> str:
    worded = (" ".join(token for token in cause if token[0] != NAME_MARK) for cause in causes)
    chain = f" {CAUSE_MARK} ".join(cause for cause in worded if cause not in ("", "error", "fatal"))
    return re.sub(r"(?: (?:in|at|for|from|to|on))+$", "", chain)  # the word after these was masked


def codes_in(error: Error) -> set[str]:
    """Without exit code 1, which any failure may have."""
    return set(filter(_CODE.fullmatch, error.chain.split())) - {"n1"}
