"""The lines of a post that patterns take for failures."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from itertools import takewhile

from models.errors.frames import heads_a_trace, is_frame
from models.errors.lines import Level, LogLine, Setting
from models.errors.sentences import quoted_errors, reads_as_log, states_failure, unquoted_error
from models.errors.vocabulary import (
    ANNOUNCEMENT,
    CRASH,
    EXCEPTION,
    FIRST_PERSON,
    MARKER,
    NOISE,
    SOURCE_CODE,
    STOCK_PHRASE,
    SUMMARY,
)
from models.timed_patterns import TimedPatterns

MAX_DETAIL_LINES = 6
MAX_TITLE = 1000


class Strength(IntEnum):
    CUSTOM = 0  # matched by a maintainer's pattern
    STATED = 1  # a program's own marker
    ROUTINE = 2  # in a service's log, which holds errors even when the service works
    MENTIONED = 3  # in a sentence or the title
    WORDED = 4  # only a failing word in pasted output
    ANNOUNCED = 5  # whatever follows "fails with this error:"


@dataclass(frozen=True)
class Finding:
    text: str
    strength: Strength
    index: int  # of its line
    depth: int = 0  # how many "Caused by" stand between it and the outermost error
    is_likeliest: bool = False  # to be the cause, or nearly so
    is_wrapper: bool = False

    @cached_property
    def is_summary(self) -> bool:
        if self.is_wrapper:
            return True
        last = self.text.rpartition("\n")[2].lower()
        summary = SUMMARY.search(last)
        leads_nowhere = last.endswith(":") and ("\n" not in self.text or len(last.split()) < 3)
        # A summary that goes on to give the cause is no longer one.
        return leads_nowhere or (summary is not None and len(last[summary.end() :].partition(": ")[2].split()) < 5)


CAUSED_BY = re.compile(r"Caused by:|---> |\[cause\]:")
_BARE_EXCEPTION = re.compile(rf"{EXCEPTION}$|[\w.]+\.[A-Z]\w+(?:: .*)?$|[A-Z]\w+: ")
_LEADS_TO_DETAIL = re.compile(
    r":$|rror: \[[\w-]+\]$|(?:: mismatched types|cannot find symbol)$|^Execution failed for task|^Error compiling"
)
_DETAIL_BULLET = re.compile(r"(?:>|\d{1,2}:|[-*•]) +")
_LABELLED_DETAIL = re.compile(r"\bexpected .*, found .*|\bsymbol: .*")
_LOG_FIELD = re.compile(r"\b(?:msg|message|err|error|reason)\"?(?:=|: ?)\"((?:[^\"\\]|\\.)*)\"")
_TABLE_CELL = re.compile(r"(?:^| )\|(?: |$)|\t")
_EVENT_COLUMNS = re.compile(
    r"(?:\S+ +)?Warning +(?=\w*(?:Fail|Unhealthy))\w+ .*?(?:\S {2,}|kubelet,? )(?=[^ ]+(?: [^ ]+)+$)"
)


def title_findings(title: str, index: int) -> Iterator[Finding]:
    title = title[:MAX_TITLE]
    marker = MARKER.search(title)
    for text in quoted_errors(title) or ([title[marker.start() :]] if marker else []):
        yield Finding(text, Strength.MENTIONED, index)
    if not marker and ": " in title and (STOCK_PHRASE.search(title) or " failed: " in title):
        yield Finding(title, Strength.MENTIONED, index)


def line_findings(lines: list[LogLine], custom: TimedPatterns) -> Iterator[Finding]:
    depth = 0
    is_announced = in_traceback = False
    last_index = -MAX_DETAIL_LINES
    for index, line in enumerate(lines):
        text = line.text
        if not text:
            continue
        if custom.search(text):
            yield Finding(text, Strength.CUSTOM, index)
        elif in_traceback and _BARE_EXCEPTION.match(text) and not NOISE.search(text):
            yield Finding(text, Strength.STATED, index)
            in_traceback = False
        elif found := _failures_on(line):
            is_detail = index - last_index < MAX_DETAIL_LINES and text.startswith(("- ", "> "))
            if CAUSED_BY.match(text):
                depth += 1
            else:
                depth = 1 + line.indent if is_detail else 0
            last_index = index
            for message, strength in found:
                detailed = message if strength is Strength.MENTIONED else _with_detail(message, lines, index)
                yield Finding(detailed, strength, index, depth)
        elif heads_a_trace(lines, index) and _could_be_a_message(line):
            yield Finding(text, Strength.STATED, index)
        elif is_announced and _could_be_a_message(line):
            yield Finding(text, Strength.ANNOUNCED, index)
        is_announced = line.setting is Setting.BARE and bool(ANNOUNCEMENT.search(text[-60:]))
        in_traceback = in_traceback or text.startswith(('File "', "Traceback ("))


def _could_be_a_message(line: LogLine) -> bool:
    text = line.text
    if line.setting is Setting.SOURCE or NOISE.search(text) or SOURCE_CODE.search(text) or is_frame(text):
        return False
    return len(re.findall(r"(?<!\S)[A-Za-z]{2,}(?!\S)", text)) >= 4 and not FIRST_PERSON.search(text)


def _failures_on(line: LogLine) -> list[tuple[str, Strength]]:
    text = message_of(line)
    is_marked = bool(MARKER.search(line.text))
    if not (is_marked or line.level or text == "Caused by:" or states_failure(text)):
        return []
    is_progress = line.level in (Level.TRACE, Level.DEBUG, Level.INFO, Level.NOTICE) and not is_marked
    if NOISE.search(text) or is_frame(text) or is_progress:
        return []
    if text == "Caused by:":
        return [(text, Strength.STATED)]
    if line.setting is Setting.BARE and not line.level and not (reads_as_log(text) or reads_as_log(line.text)):
        mentioned = quoted_errors(text) or filter(None, [unquoted_error(text)])
        return [(message, Strength.MENTIONED) for message in mentioned]
    if SOURCE_CODE.search(text) and not ((marker := MARKER.search(text.lstrip("*- "))) and marker.start() == 0):
        return []
    strength = _strength(line, text, is_marked)
    return [(text, strength)] if strength else []


def _strength(line: LogLine, text: str, is_marked: bool) -> Strength | None:
    if line.level in (Level.CRITICAL, Level.FATAL, Level.PANIC) or (is_marked and not line.is_logged_as_harmless):
        is_service_log = line.level == Level.ERROR and not text.lstrip("[").startswith("ERR")
        return Strength.ROUTINE if is_service_log else Strength.STATED
    if CRASH.search(text) and STOCK_PHRASE.search(text):
        return Strength.STATED
    if line.setting is Setting.SOURCE and not reads_as_log(text):
        return None
    if line.level in (Level.ERROR, Level.SEVERE) or is_marked:
        return Strength.ROUTINE
    if " " not in text or not states_failure(text) or FIRST_PERSON.search(text):
        return None
    return Strength.ROUTINE if STOCK_PHRASE.search(text) or text.count(": ") > 1 else Strength.WORDED


def message_of(line: LogLine) -> str:
    """The part of a structured line that a person reads."""
    text = line.text.removeprefix("``").removesuffix("``")
    # A record that is whole has been read already, so this one was cut short.
    if line.level and (fields := list(_LOG_FIELD.finditer(text))) and re.match(r"\{|\w+=", text):
        return ": ".join(field[1] for field in fields)
    if columns := _EVENT_COLUMNS.match(text):
        return text[columns.end() :]
    if len(cells := _TABLE_CELL.split(text)) > 2:
        return max(cells, key=lambda cell: cell.count(" ")).strip()
    return text


def _with_detail(message: str, lines: list[LogLine], index: int) -> str:
    """Some programs say only that something failed, and what it was on the lines below."""
    if not _LEADS_TO_DETAIL.search(message):
        return message
    below = [line for line in lines[index + 1 : index + 1 + MAX_DETAIL_LINES] if line.text]
    if message.endswith(("mismatched types", "cannot find symbol")):
        details = [found[0] for line in below if (found := _LABELLED_DETAIL.search(line.text))][:1]
    elif below and _DETAIL_BULLET.match(below[0].text):
        listed = takewhile(lambda line: _DETAIL_BULLET.match(line.text) or line.indent > below[0].indent, below)
        details = [line.text for line in listed if _DETAIL_BULLET.match(line.text) and not is_frame(line.text)]
    else:
        details = [line.text for line in below[:1] if not MARKER.search(line.text) and not is_frame(line.text)]
    return "\n".join([message, *(text for text in details if any(map(str.isalpha, text)) and not NOISE.search(text))])
