"""A JSON document as the lines of a log. JSON Lines needs none of this."""

import json
import re
from collections import deque
from collections.abc import Iterator
from contextlib import suppress

from models.errors.structured import read_record

MAX_PARSED = 1_000_000  # characters. Parsing takes up to thirty times as many bytes
MOST_PIECES = 50_000  # from the end

_OPENING = re.compile(r'\s*(?:\[\s*)*(?:\{\s*)?"')
_KEY = re.compile(r'[,{]\s*"[\w.@-]{1,40}"\s*:')
_STRING = r'"(?:[^"\\\n]|\\.)*+"'
_FLAT_OBJECT = rf'\{{(?:[^{{}}"]|{_STRING})*+\}}'
# A value with its key, or else any other string, which is only stepped over.
_PIECE = re.compile(rf'(?:"([\w.@-]{{1,40}})"\s*:\s*)?({_STRING}|{_FLAT_OBJECT})(?!\s*:)|{_STRING}?')
_NAMES_AN_ERROR = re.compile(r"(?i)(?:\b|_|last|fatal)(?:err|errors?|exceptions?|failure|crash)(?:_?message)?$")
_PLAIN_FIELDS = ("message", "msg", "text", "value", "description")


def as_lines(text: str, *, is_json: bool) -> str:
    """Of a document that is cut or too large to parse, the strings and innermost objects are read one by one."""
    if not (is_json or _OPENING.match(text)):
        return text
    if len(text) <= MAX_PARSED:
        with suppress(ValueError, RecursionError):
            return "\n".join(_lines_of(json.loads(text, strict=False), ""))
    if text.count("\n{") > text.count("\n") / 2 or not is_json:
        return text
    first_key = _KEY.search(text)  # a cut inside a string would turn every quote inside out
    pieces = deque(_PIECE.finditer(text, first_key.start() if first_key else 0), maxlen=MOST_PIECES)
    return "\n".join(line for found in pieces if found[2] for line in _piece(found[2], found[1]))


def _piece(text: str, key: str | None) -> Iterator[str]:
    with suppress(ValueError, RecursionError):
        yield from _lines_of(json.loads(text, strict=False), key or "")


def _lines_of(value: object, key: str) -> Iterator[str]:
    if isinstance(value, str) and len(value.split(maxsplit=1)) > 1:
        yield f"ERROR {value}" if _NAMES_AN_ERROR.search(key) else value
    elif isinstance(value, list):
        for each in value:
            yield from _lines_of(each, key)
    elif isinstance(value, dict):
        fields = {name: each for name, each in value.items() if isinstance(each, str | int)}
        is_record = read_record(record := json.dumps(fields)) is not None
        if is_record:
            yield record
        for name, each in value.items():
            if not (is_record and name in fields):
                yield from _lines_of(each, key if name in _PLAIN_FIELDS else name)
