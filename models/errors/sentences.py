"""Errors that stand inside a sentence or a title, without the words around them."""

import re

from models.errors.vocabulary import FAILURE, FIRST_PERSON, MARKER, SOURCE_CODE, STOCK_PHRASE

MIN_WORDS = 3

_SPAN = re.compile(
    r"(`{1,3})(?P<code>[^`]+(?:`[^`\s]+`[^`]+)*?)\1(?!\w)|(?<!\w)[\"“](?P<quoted>[^\"“”]{12,})[\"”](?!\w)"
)
_INTRODUCTION = re.compile(
    r"：|\.{3} |…|\b(?:says?|saying|said|shows?|showing|prints?|printing|reports?|logs?|logging|throws?|gives?"
    r"|gets?|got|getting|see|seeing|returns?|with|following|this|message|output)(?: me| us| only| just)?"
    r"(?: (?:an?|the|this))?(?: (?:same|following))?(?: error)?(?: message)?[:,]? "
)
_END = re.compile(
    r"[，。；！]|[.!?] +(?=[A-Z][a-z]* |I\b)|,? (?:and (?:then|I|it|the|nothing)|but|when(?:ever)?|which|every time"
    r"|after I|so I) "
)
_PROGRAM_VOICE = re.compile(r"(?:[Ff]ailed to|[Uu]nable to|[Cc]ould not|Cannot|Error \w+ing) ")
_CHAIN = re.compile(r"\S: \S")


def quoted_errors(sentence: str) -> list[str]:
    """The errors in code spans or quotation marks."""
    spans = ((span["code"] or span["quoted"]).strip() for span in _SPAN.finditer(sentence))
    failures = (text for text in spans if MARKER.search(text) or states_failure(text))
    messages = (text for text in failures if not SOURCE_CODE.search(text))
    return [text for text in messages if len(text.split()) >= (2 if MARKER.search(text) else MIN_WORDS)]


def unquoted_error(sentence: str) -> str | None:
    """An error recognised by a marker such as "error:", or by a chain of causes such as "a: b"."""
    marker = MARKER.search(sentence)
    if not marker and ": " not in sentence:
        return None
    sign = marker or STOCK_PHRASE.search(sentence)
    starts = [found.end() for found in _INTRODUCTION.finditer(sentence)]
    if not sign:
        # With no sign but a failing word, the error must be introduced and must look like a chain.
        introduced = (sentence[start:] for start in starts[:5])
        texts = (_until_end(text) for text in introduced if FAILURE.match(text))
        return next((text for text in texts if _CHAIN.search(text)), None)
    start = max((start for start in starts if start <= sign.start()), default=None)
    if marker and (start is None or FIRST_PERSON.search(sentence, start, marker.start())):
        start = marker.start()
    if start is None:
        return None
    text = _until_end(sentence[start:])
    is_own_voice = FIRST_PERSON.search(text) or text.endswith(":")
    return text if len(text.split()) >= MIN_WORDS and not is_own_voice and (marker or _CHAIN.search(text)) else None


def states_failure(text: str) -> bool:
    return bool(FAILURE.search(text) or STOCK_PHRASE.search(text))


def reads_as_log(text: str) -> bool:
    """Whether a line with no markup is a program's output rather than a person's sentence."""
    marker = MARKER.search(text)
    if not marker and _PROGRAM_VOICE.match(text) and not FIRST_PERSON.search(text):
        return not text.endswith("?")
    if not marker and ": " not in text:
        return False
    stock_phrase = STOCK_PHRASE.search(text)
    sign = marker or stock_phrase or FAILURE.search(text)
    if not sign:
        return False
    before = text[: sign.start()]
    if FIRST_PERSON.search(before) or _INTRODUCTION.search(before.partition(": ")[0] + ": ") or "：" in before:
        return False
    if marker:
        return "`" not in before.lstrip("`") and not re.search(r"(?:\b[A-Za-z]+,? ){4}$", before.partition(": ")[0])
    if FIRST_PERSON.search(text) or text.endswith((":", "?")) or "`" in text:
        return False
    return bool(stock_phrase) or not _is_labelled_remark(text)


def _is_labelled_remark(text: str) -> bool:
    """Like "Expected: it fails" or "This is invalid: see below", which have one colon and start as a sentence does."""
    starts_as_sentence = re.match(r"(?:[-*] |\d\. )?[A-Z][A-Za-z']*[ :,]", text) and not FAILURE.match(text)
    return bool(starts_as_sentence) and text.count(": ") < 2


def _until_end(text: str) -> str:
    return _END.split(text, maxsplit=1)[0].strip(" `*")
