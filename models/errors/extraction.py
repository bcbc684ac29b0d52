"""Finds the lines of a post that state a failure, and puts the root cause first."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property
from itertools import islice, takewhile

from models.errors.frames import frames_of, heads_a_trace, is_frame
from models.errors.identity import UNMISTAKABLE, Error, describe, recognise
from models.errors.lines import LogLine, Setting, read_lines
from models.errors.patterns import TimedPatterns
from models.errors.roles import Roles, roles_of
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

MAX_ERRORS = 8
# Of a log with more distinct failures than this, only the first and the last ones are kept.
MAX_FINDINGS = 60
MAX_DETAIL_LINES = 6
MARGIN = 0.2  # by which another line must be the likelier cause, for one to be dropped
MAX_JUDGED_LINES = 160  # half from each end
# How sure the model of lines must be to overrule the patterns, or to add to them.
PLAUSIBLE, LIKELY = 0.2, 0.5
SURELY_NOISE, SURELY_WRAPPER, SURELY_DETAIL = 0.7, 0.5, 0.5


class Strength(IntEnum):
    CUSTOM = 0  # matched by a maintainer's pattern
    STATED = 1  # a program's own marker
    ROUTINE = 2  # in a service's log, which holds errors even when the service works
    MENTIONED = 3  # in a sentence or the title
    WORDED = 4  # only a failing word in pasted output
    ANNOUNCED = 5  # whatever follows "fails with this error:"


@dataclass(frozen=True)
class _Finding:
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
        # A summary that goes on to give the cause is no longer one.
        leads_nowhere = last.endswith(":") and ("\n" not in self.text or len(last.split()) < 3)
        return leads_nowhere or (summary is not None and len(last[summary.end() :].partition(": ")[2].split()) < 5)


_CAUSE = re.compile(r"Caused by:|---> |\[cause\]:")
_BARE_EXCEPTION = re.compile(rf"{EXCEPTION}$|[\w.]+\.[A-Z]\w+(?:: .*)?$|[A-Z]\w+: ")
_LEADS_TO_DETAIL = re.compile(r":$|: mismatched types$|^Execution failed for task|^Error compiling")
_DETAIL_BULLET = re.compile(r"(?:>|\d{1,2}:|[-*•]) +")
_EXPECTATION = re.compile(r"\bexpected .*, found .*")
_LOG_FIELD = re.compile(r"\b(?:msg|message|err|error|reason)\"?(?:=|: ?)\"((?:[^\"\\]|\\.)*)\"")
_TABLE_CELL = re.compile(r"(?:^| )\|(?: |$)|\t")
_EVENT_COLUMNS = re.compile(
    r"(?:\S+ +)?Warning +(?=\w*(?:Fail|Unhealthy))\w+ .*?(?:\S {2,}|kubelet,? )(?=[^ ]+(?: [^ ]+)+$)"
)


def extract_errors(
    title: str, body: str, error_patterns: Sequence[str] = (), noise_patterns: Sequence[str] = ()
) -> list[Error]:
    lines = read_lines(body)
    noise = TimedPatterns(noise_patterns)
    found = [
        *_judged(list(_findings(lines, TimedPatterns(error_patterns))), lines),
        *_title_findings(title, len(lines)),
    ]
    distinct = list({finding.text: finding for finding in reversed(found) if not noise.search(finding.text)}.values())
    distinct.reverse()
    if len(distinct) > MAX_FINDINGS:
        distinct = distinct[: MAX_FINDINGS // 2] + distinct[-MAX_FINDINGS // 2 :]
    ranked = sorted(((finding, _error(finding, lines)) for finding in distinct), key=_rank)
    errors: dict[str, Error] = {}
    for finding, error in ranked:
        # WORDED and ANNOUNCED lines are often advice or progress, so they count only if nothing better is found.
        best, best_error = ranked[0]
        if finding.is_summary and not best.is_summary and best_error.specific:
            continue
        if finding.strength < Strength.WORDED or finding.strength <= best.strength or not best_error.specific:
            errors.setdefault(error.signature, error)
    return list(islice(errors.values(), MAX_ERRORS))


def find_known(title: str, body: str, known: Iterable[Error]) -> Error | None:
    """For a report in which no error stood out: the first of other reports' errors that it repeats."""
    lower = f"{title}\n{body}".lower()
    unmistakable = (error for error in known if error.weight >= UNMISTAKABLE)
    likely = (error for error in unmistakable if all(word in lower for word in error.root.split() if word.isalpha()))
    for error in islice(likely, MAX_ERRORS):
        longest = max(filter(str.isalpha, error.root.split()), key=len, default="")
        lines = (line for line in (*(each.text for each in read_lines(body)), title) if longest in line.lower())
        if found := next(filter(None, (recognise(error, line) for line in islice(lines, MAX_ERRORS))), None):
            return found
    return None


def _error(finding: _Finding, lines: list[LogLine]) -> Error:
    frames = frames_of(lines, finding.index) if finding.strength is Strength.STATED else ()
    return describe(finding.text, frames, is_summary=finding.is_summary)


def _rank(pair: tuple[_Finding, Error]) -> tuple[bool, bool, bool, bool, int, int, int]:
    finding, error = pair
    is_found = finding.strength is not Strength.CUSTOM
    is_cause = _CAUSE.match(finding.text) is not None
    is_vague = not (error.specific or is_cause)
    return (
        is_found,
        is_vague,
        finding.is_summary,
        not finding.is_likeliest,
        finding.strength,
        -finding.depth,
        finding.index,
    )


def _judged(findings: list[_Finding], lines: list[LogLine]) -> list[_Finding]:
    """What the patterns found, corrected and completed by the model of lines."""
    logged = {each.index: each for each in findings if each.strength not in (Strength.CUSTOM, Strength.MENTIONED)}
    near = {index + step for index in logged for step in range(-1, 4)}
    indexes = [index for index, line in enumerate(lines) if line.text and (index in near or _may_be_logged(line))]
    roles = roles_of(lines, sorted({*indexes[: MAX_JUDGED_LINES // 2], *indexes[-MAX_JUDGED_LINES // 2 :]}))
    taken = {each.index for each in findings}
    # Where something has plainly failed, its likeliest line is worth having even if the model is unsure.
    enough = min(LIKELY, max(PLAUSIBLE, *(role.cause for role in roles.values()))) if roles and logged else LIKELY
    for index, role in roles.items():
        text = lines[index].text
        if index not in taken and role.cause >= enough and not (NOISE.search(text) or is_frame(text)):
            logged[index] = _Finding(_message_of(lines[index]), Strength.ROUTINE, index)
    best = max((roles[i].cause for i, each in logged.items() if i in roles and not each.is_summary), default=0.0)
    judged = [each for each in findings if each.strength in (Strength.CUSTOM, Strength.MENTIONED)]
    details: set[int] = set()
    for index, finding in sorted(logged.items()):
        role = roles.get(index, Roles(0, 0, 0, 0))
        is_outdone = role.cause < best - MARGIN and not _CAUSE.match(finding.text)
        if index in details or (role.noise >= SURELY_NOISE and is_outdone):
            continue
        text = finding.text
        reach = roles.keys() & range(index + 1, index + MAX_DETAIL_LINES)
        below = [each for each in sorted(reach) if roles[each].detail >= SURELY_DETAIL]
        if below and "\n" not in text and role.cause >= role.wrapper:
            details.add(below[0])
            text = f"{text}\n{lines[below[0]].text}"
        is_wrapper = role.wrapper >= SURELY_WRAPPER and is_outdone and "\n" not in text
        judged.append(replace(finding, text=text, is_likeliest=not is_outdone, is_wrapper=is_wrapper))
    return sorted(judged, key=lambda finding: finding.index)


def _may_be_logged(line: LogLine) -> bool:
    if line.setting is Setting.BARE:
        return states_failure(line.text) and not FIRST_PERSON.search(line.text)
    return line.setting is Setting.PASTED


def _title_findings(title: str, index: int) -> Iterator[_Finding]:
    title = title[:1000]
    marker = MARKER.search(title)
    for text in quoted_errors(title) or ([title[marker.start() :]] if marker else []):
        yield _Finding(text, Strength.MENTIONED, index)
    if not marker and ": " in title and (STOCK_PHRASE.search(title) or " failed: " in title):
        yield _Finding(title, Strength.MENTIONED, index)


def _findings(lines: list[LogLine], custom: TimedPatterns) -> Iterator[_Finding]:
    depth = 0
    is_announced = in_traceback = False
    last_index = -MAX_DETAIL_LINES
    for index, line in enumerate(lines):
        text = line.text
        if not text:
            continue
        if custom.search(text):
            yield _Finding(text, Strength.CUSTOM, index)
        elif in_traceback and _BARE_EXCEPTION.match(text) and not NOISE.search(text):
            yield _Finding(text, Strength.STATED, index)
            in_traceback = False
        elif found := _read(line):
            is_detail = index - last_index < MAX_DETAIL_LINES and text.startswith(("- ", "> "))
            depth = depth + 1 if _CAUSE.match(text) else is_detail * (1 + line.indent)
            last_index = index
            for message, strength in found:
                detailed = message if strength is Strength.MENTIONED else _with_detail(message, lines, index)
                yield _Finding(detailed, strength, index, depth)
        elif heads_a_trace(lines, index) and _could_be_a_message(line):
            yield _Finding(text, Strength.STATED, index)
        elif is_announced and _could_be_a_message(line):
            yield _Finding(text, Strength.ANNOUNCED, index)
        is_announced = line.setting is Setting.BARE and bool(ANNOUNCEMENT.search(text[-60:]))
        in_traceback = in_traceback or text.startswith(('File "', "Traceback ("))


def _could_be_a_message(line: LogLine) -> bool:
    text = line.text
    if line.setting is Setting.SOURCE or NOISE.search(text) or SOURCE_CODE.search(text) or is_frame(text):
        return False
    return len(re.findall(r"(?<!\S)[A-Za-z]{2,}(?!\S)", text)) >= 4 and not FIRST_PERSON.search(text)


def _read(line: LogLine) -> list[tuple[str, Strength]]:
    text = _message_of(line)
    is_marked = bool(MARKER.search(line.text))
    if not (is_marked or line.level or text == "Caused by:" or states_failure(text)):
        return []
    if NOISE.search(text) or is_frame(text) or (line.level in ("i", "d", "t", "n") and not is_marked):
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
    if line.level in ("f", "c", "p") or (is_marked and line.level not in ("w", "i", "d")):
        is_service_log = line.level == "e" and not text.lstrip("[").startswith("ERR")
        return Strength.ROUTINE if is_service_log else Strength.STATED
    if CRASH.search(text) and STOCK_PHRASE.search(text):
        return Strength.STATED
    if line.setting is Setting.SOURCE and not reads_as_log(text):
        return None
    if line.level in ("e", "s") or is_marked:
        return Strength.ROUTINE
    if " " not in text or not states_failure(text) or FIRST_PERSON.search(text):
        return None
    return Strength.ROUTINE if STOCK_PHRASE.search(text) or text.count(": ") > 1 else Strength.WORDED


def _message_of(line: LogLine) -> str:
    """The part of a structured line that a person reads."""
    text = line.text.removeprefix("``").removesuffix("``")
    if line.level and (fields := list(_LOG_FIELD.finditer(text))) and re.match(r"\{|\w+=", text):  # cut short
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
    if message.endswith("mismatched types"):
        details = [found[0] for line in below if (found := _EXPECTATION.search(line.text))][:1]
    elif below and _DETAIL_BULLET.match(below[0].text):
        listed = takewhile(lambda line: _DETAIL_BULLET.match(line.text) or line.indent > below[0].indent, below)
        details = [line.text for line in listed if _DETAIL_BULLET.match(line.text) and not is_frame(line.text)]
    else:
        details = [line.text for line in below[:1] if not MARKER.search(line.text) and not is_frame(line.text)]
    return "\n".join([message, *(text for text in details if any(map(str.isalpha, text)) and not NOISE.search(text))])
