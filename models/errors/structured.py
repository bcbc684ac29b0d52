"""The message and level of a line that a logger wrote as JSON or logfmt."""

import json
import re
from contextlib import suppress
from typing import Any, NamedTuple

_MESSAGE_KEYS = ("msg", "message", "@m", "@message", "event", "log")
_CAUSE_KEYS = ("err", "error", "reason", "cause", "exception", "@x", "exc_info", "error.message", "stderr")
_TRACE_KEYS = ("stack", "stack_trace", "stacktrace")
_LEVEL_KEYS = ("level", "lvl", "severity", "levelname", "@l", "@level", "loglevel", "log.level", "s")
# As pino and Bunyan count.
_NUMBERED_LEVELS = {"10": "trace", "20": "debug", "30": "info", "40": "warn", "50": "error", "60": "fatal"}
_LEVEL = re.compile(r"(?i)trace|debug|info\w*|notice|warn\w*|err(?:or)?|severe|crit(?:ical)?|fatal|panic|[dwief]")
_NOTHING = ("nil", "<nil>", "null", "None", "false")
_PAIR = re.compile(r'(?<!\S)([\w.@]++)=("(?:[^"\\]|\\.)*+"|\S*+)')
MAX_NESTING = 3


class Record(NamedTuple):
    text: str  # it may have several lines
    level: str


def read_record(line: str) -> Record | None:
    fields = _fields(line.strip().strip("`"))
    level = next((fields[key] for key in _LEVEL_KEYS if key in fields), "")
    level = _NUMBERED_LEVELS.get(str(level), str(level))
    if not _LEVEL.fullmatch(level):
        level = "error" if _message(fields.get("err") or fields.get("error"), MAX_NESTING) else ""
    text = _message(fields, MAX_NESTING) if level or "stream" in fields else ""  # Docker's has no level
    # JSON's escapes can spell what no text may hold.
    return Record(text.encode(errors="replace").decode().replace("\0", " "), level) if text else None


def _fields(text: str) -> dict[str, Any]:
    with suppress(ValueError, RecursionError):
        if text.startswith('{"'):
            return {key.lower(): value for key, value in json.loads(text, strict=False).items()}
        if _PAIR.match(text):
            pairs = _PAIR.findall(text)
            return {key: json.loads(value, strict=False) if value.startswith('"') else value for key, value in pairs}
    return {}


def _message(value: object, depth: int) -> str:
    if not (isinstance(value, dict) and depth):
        return value.strip() if isinstance(value, str) and value not in _NOTHING else ""
    said = dict.fromkeys(_message(value.get(key), depth - 1) for key in (*_MESSAGE_KEYS, *_CAUSE_KEYS))
    trace = (_message(value.get(key), 0) for key in _TRACE_KEYS)
    return "\n".join([": ".join(filter(None, said)), *filter(None, trace)]).strip()
