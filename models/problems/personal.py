"""Takes what is a reporter's own out of text that will be published.

Unlike `models.errors.masking`, which makes errors comparable, this leaves them readable and searchable.
"""

import re
from collections import Counter
from collections.abc import Sequence

from models.safe_markdown import visible
from models.secrets import mask_secrets

GAP = "…"

_SEGMENT = r"[^\s/\\\"'`‘’:,;=()<>\[\]|]++"
_FOLDER = rf"{_SEGMENT}(?: {_SEGMENT}){{0,3}}(?=\\)|{_SEGMENT}"  # on Windows, it often has spaces
# Not those that often end the name of a file or of a module.
_DOMAINS = "com|org|net|io|dev|edu|gov|biz|xyz|local|internal|lan|corp|ru|cn|de|uk|fr|eu|us|jp|br|nl|ca|au|ch"

# Each row is what it finds, a pattern, and what takes its place.
_IN_ANY_TEXT = (
    ("home folder", rf"(?i)([/\\](?:home|users|documents and settings)[/\\]++)(?:{_FOLDER})", r"\1USER"),
    ("mail address", r"(?<![\w.+-])(?!git@)[\w.+-]++@(?:[\w-]++\.)++[A-Za-z]{2,}", "USER@HOST"),
    ("prompt", r"(?<![\w.+-])(?!git@)[\w.+-]++@[\w.-]++(?=:[~/]| ~| [\w-]++ ?[\]%$#])", "USER@HOST"),
    ("wallet", r"\b(?:0x[\da-fA-F]{40}|(?=[^\W_]*\d[^\W\d_]+\d[^\W\d_]+\d)(?![\da-f]+\b)[A-Za-z\d]{30,}+)\b", "ID"),
)
_IN_A_TITLE = (
    *_IN_ANY_TEXT,
    ("address", r"(?<![\w.])(?!127\.|0\.)\d{1,3}(?:\.\d{1,3}){3}(?::\d+)?(?!\.?\w)", "HOST"),
    ("host and port", r"(?<![\w.-])(?:[\w-]++\.){2,}+[a-z]{2,}:\d{4,5}\b(?!:\d)", "HOST"),
)
_IN_AN_ERROR = (
    ("url", r"\b[a-z][a-z0-9+]{1,15}://[^\s\"'`<>]*[^\s\"'`<>:,.;)\]]", "URL"),
    *_IN_A_TITLE,
    ("time", r"\[?\b\d{4}[-/]\d\d[-/]\d\d[T ][\d:.,]+Z?\]?", ""),
    ("folders on a drive", rf"\b[A-Z]:/(?:{_SEGMENT}(?: {_SEGMENT}| \(x86\)){{0,3}}/)++", ""),
    ("folders", rf"(?<![^\s\"'`‘(\[<=:])(?:[A-Za-z]:|~|\.++|\$\w++)?[/\\]++(?:(?:{_FOLDER})[/\\]++)++", ""),
    ("folders of a file", rf"(?<![^\s\"'`‘(\[<=])(?:{_SEGMENT}[/\\]++)++(?=[\w.-]+\.\w+[:(|])", ""),
    ("host", rf"(?<![\w.-])(?:[a-z\d-]++\.)++(?:{_DOMAINS})\b(?::\d+)?(?!\.\w)", "HOST"),
    ("IPv6 or hardware address", r"(?i)\[[\da-f]*+:[\da-f]*+:[\da-f:]*+\](?::\d+)?|\b\w\w(?::[\da-f]{2}){5}\b", "HOST"),
    ("uuid or hash", r"(?i)\b[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}\b|\b[\da-f]{32,}+\b", "ID"),
    ("place in a file", r"(?<=[A-Za-z+])(?::\d++){1,2}(?=[: ])|(?<=[A-Za-z])\(\d++(?:,\d++)?\)(?= ?:)", ""),
)
_WORD = re.compile(r"\w+")
_GAPS = re.compile(rf"{GAP}(?:\W{{0,4}}{GAP})+")
_LOOSE_ENDS = re.compile(rf"^(?:[-> ]|{GAP}(?:\.\w++)?[:\]]*+ )++| {GAP}$")


def impersonal_advice(markdown: str) -> str:
    """Hosts and paths stay, since they are often the advice."""
    return _replaced(markdown, _IN_ANY_TEXT)


def without_people(text: str) -> str:
    """Of an attached log. Hosts and paths stay, so that its error still matches a pasted one."""
    return _replaced(text, _IN_ANY_TEXT)


def impersonal_title(title: str) -> str:
    return _replaced(title, _IN_A_TITLE)


def common_error(texts: Sequence[str]) -> str:
    """One error, given as different people wrote it. Only words that most of them have are kept.

    No pattern can tell a user's or a machine's name from any other word, but other reporters don't have it.
    """
    cleaned = [_replaced(text, _IN_AN_ERROR) for text in texts]
    vocabularies = [_words(text) for text in cleaned]
    counts = Counter(word for words in vocabularies for word in words)
    common = {word for word, count in counts.items() if count * 2 > len(texts)}
    typical, _ = max(zip(cleaned, vocabularies, strict=True), key=lambda pair: _likeness(pair[1], common))
    shared = _WORD.sub(lambda word: word[0] if word[0].casefold() in common else GAP, " ".join(typical.split()))
    return _LOOSE_ENDS.sub("", _GAPS.sub(GAP, shared)) if common else ""


def _replaced(text: str, rows: Sequence[tuple[str, str, str]]) -> str:
    text = mask_secrets(visible(text))
    for _, pattern, replacement in rows:
        text = re.sub(pattern, replacement, text)
    return text


def _words(text: str) -> set[str]:
    return set(_WORD.findall(text.casefold()))


def _likeness(words: set[str], common: set[str]) -> tuple[int, int]:
    return len(words & common), -len(words - common)
