"""Text to terms: stems, the parts of identifiers, and character pairs for scripts written without spaces."""

import re
import unicodedata
from functools import lru_cache
from itertools import chain

import Stemmer

LONGEST_WORD = 60
GRAM_LENGTH = 4

# Thai, Lao, kana, Han and Hangul
_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_UNSPACED_RUN = re.compile(f"[{_UNSPACED}]+")
_WORD = re.compile(rf"\b\w{{1,{LONGEST_WORD}}}\b")
_ACCENT = re.compile("[\u0300-\u036f]")
_IDENTIFIER_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\dA-Z_]+|\d+")
_HEX_ID = re.compile(r"0x[0-9a-f]+|(?=.*\d)[0-9a-f]{7,}|\d{1,2}")

# Short on purpose: words such as "while", "not" and "move" mean something in a bug report.
_STOP_WORDS = """
    a about also am an and any are as at be because been being but by can could did do does doing for from had has have
    he here how however i if in into is it its just ll m me might my of on or our please s she should so some such t
    than thanks that the their them then there these they think this those to us ve very was we were what when which
    who why will with would you your
"""
STOP_WORDS = frozenset(_STOP_WORDS.split())


def split_words(text: str) -> list[str]:
    """The words as written, without accents. Unspaced text becomes overlapping pairs of characters."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFKD", text)))
        text = _UNSPACED_RUN.sub(_character_pairs, text)
    return _WORD.findall(text)


def terms_of(text: str) -> list[str]:
    return list(chain.from_iterable(map(word_terms, split_words(text))))


def character_grams(text: str) -> list[str]:
    """Runs of characters, which survive typos and keep the operators that words drop."""
    padded = f" {' '.join(text.casefold().replace('`', '').split())} "
    return [padded[start : start + GRAM_LENGTH] for start in range(len(padded) - GRAM_LENGTH + 1)]


@lru_cache(maxsize=30_000)
def word_terms(word: str) -> tuple[str, ...]:
    """`readFiles` gives `readfil`, `read` and `file`; a stop word or a hash gives nothing."""
    whole = word.casefold().replace("_", "")
    if not whole or whole in STOP_WORDS or _HEX_ID.fullmatch(whole):
        return ()
    parts = [part.casefold() for part in _IDENTIFIER_PART.findall(word)]
    parts = [part for part in parts if part != whole and len(part) > 1 and part.isalpha() and part not in STOP_WORDS]
    # A stemmer must not be shared between threads, and costs little to make.
    return tuple(Stemmer.Stemmer("english", 0).stemWords([whole, *parts]))


def _character_pairs(run: re.Match[str]) -> str:
    text = run.group()
    return f" {' '.join(text[start : start + 2] for start in range(max(len(text) - 1, 1)))} "
