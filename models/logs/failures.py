"""The errors of one long log, each cut out with its stack frames and weighed by how much it looks like the failure."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import islice, takewhile
from typing import NamedTuple

from models.errors import Error, extract_errors
from models.errors.frames import is_frame
from models.errors.lines import Level, LogLine, Setting, read_lines
from models.errors.vocabulary import CRASH, MARKER, STOCK_PHRASE
from models.secrets import mask_secrets
from models.timed_patterns import TimedPatterns

MOST_FAILURES = 12
MOST_LINES = 100_000
LONGEST_LINE = 8000
LONGEST_EXCERPT = 2000
# From the end, this many different suspect lines are looked at, and this much text around them is read closely.
MOST_SUSPECTS, CHARACTERS_READ = 1500, 120_000
REACH = 100  # lines, to either side of a suspect one
NEAR = 12  # lines of plain output, which may hold the cause of a failure that they only sum up
ERRORS_OF_A_PASSAGE = 3
LAST_LINES = 30  # a program that fails may still log its shutdown
OFTEN = 5

_FATAL_LEVELS = (Level.CRITICAL, Level.FATAL, Level.PANIC)
_CHATTER_LEVELS = (Level.TRACE, Level.DEBUG, Level.INFO, Level.NOTICE, Level.WARNING)
_SUSPECT = re.compile(
    r"err|fail|fatal|panic|exception|crit|severe|abort|assert|fault|sig[a-z]{3}|crash|denied|refused|cannot|can't|not "
    r"|unable|invalid|unexpected|undefined|no such|out of|killed|timed out"
    r"|\be\d{3}|\s[ef][\s/]|^[ef]\d*[\s/:]|level\":\s?[56]"
)
_STAMPED = re.compile(r'\{"|.{0,40}?\d\d:\d\d:\d\d')
_FROM_A_PROGRAM = re.compile(r"[a-z./][\w./-]*: ")  # as in "ld: cannot find -lssl"
_VARYING = re.compile(r"\b[\da-f-]{8,}\b|\d+")
_FATAL = re.compile(r"(?i)\b(?:fatal|panic(?:ked)?|uncaught|unhandled|internal compiler error)\b|exception in thread")
_PART_OF_A_TRACE = re.compile(r"Traceback |goroutine |\[signal |stack |note: |help: |\d* *\||During handling|The above")


class Failure(NamedTuple):
    excerpt: str  # its message and its telling frames, with secrets masked
    signature: str
    is_fatal: bool
    is_last: bool  # the log ends soon after it
    is_repeated: bool

    @property
    def standing(self) -> int:
        return 2 * self.is_fatal + 2 * self.is_last - self.is_repeated


def fenced(log: str) -> str:
    return "```\n{}\n```".format(re.sub("```+|~~~+", "''", log))


def failures_in(
    log: str, error_patterns: Sequence[str] = (), noise_patterns: Sequence[str] = (), *, only_stated: bool = False
) -> list[Failure]:
    """Likeliest first: by standing, and then the later one.

    `only_stated` is for a text that may be no log. Prose and source code are full of words like "cannot".
    """
    lines = _Lines(log, TimedPatterns(error_patterns))
    found: dict[str, Failure] = {}
    for span in lines.passages():
        passage = fenced(mask_secrets("\n".join(lines.raw[span.start : span.stop])[-CHARACTERS_READ // 4 :]))
        errors = (each for each in extract_errors("", passage, error_patterns, noise_patterns) if each.specific)
        for error in islice(errors, ERRORS_OF_A_PASSAGE):
            index = lines.place_of(error, span)
            is_custom = bool(lines.custom.search(error.text))
            is_doubtful = lines.level(index) == Level.WARNING or (only_stated and not lines.is_stated(error, index))
            if error.signature not in found and (is_custom or not is_doubtful):
                found[error.signature] = Failure(
                    _excerpt(error, passage, error_patterns),
                    error.signature,
                    is_fatal=is_custom or lines.is_fatal(error, index, span),
                    is_last=len(lines.raw) - span.stop <= LAST_LINES,
                    is_repeated=lines.count(index) >= OFTEN,
                )
    return sorted(found.values(), key=lambda each: -each.standing)[:MOST_FAILURES]


class _Lines:
    """Only the lines near a suspect one are read closely, which is what makes a long log affordable."""

    def __init__(self, log: str, custom: TimedPatterns) -> None:
        pieces = log.replace("\0", " ").replace("\r\n", "\n").replace("\r", "\n").rstrip().rsplit("\n", MOST_LINES)
        self.raw, self.custom = [each[:LONGEST_LINE] for each in pieces[-MOST_LINES:]], custom
        self._kinds: dict[int, str] = {}  # of the suspect lines, last first
        for index in reversed(range(len(self.raw))):
            lower = self.raw[index].lower()
            if _SUSPECT.search(lower) or self._stands_out(index) or custom.search(self.raw[index]):
                self._kinds[index] = _VARYING.sub("", lower)
        self._counts = Counter(self._kinds.values())
        self._read = cache(self._read_closely)
        self._characters_left = CHARACTERS_READ

    def passages(self) -> Iterator[range]:
        """Around the last of each kind of suspect line, from the end of the log."""
        last_of_a_kind = sorted({kind: index for index, kind in reversed(self._kinds.items())}.values(), reverse=True)
        unread = len(self.raw)
        for index in last_of_a_kind[:MOST_SUSPECTS]:
            if self._characters_left <= 0:
                return
            if index < unread and self._may_state_an_error(index):
                span = self._around(index)
                self._characters_left -= sum(map(len, self.raw[span.start : span.stop]))
                unread = span.start
                yield span

    def place_of(self, error: Error, span: range) -> int:
        opening = error.text.partition("\n")[0][:40]
        return next((index for index in span if opening in self._read(index).text), span.start)

    def level(self, index: int) -> str:
        return self._read(index).level

    def count(self, index: int) -> int:
        return self._counts[self._kinds.get(index, "")]

    def is_fatal(self, error: Error, index: int, span: range) -> bool:
        said = self._heading_of(index) + error.text
        went_round_its_logger = error.frames and not self.level(span.start)
        return bool(
            self.level(index) in _FATAL_LEVELS or went_round_its_logger or _FATAL.search(said) or CRASH.search(said)
        )

    def is_stated(self, error: Error, index: int) -> bool:
        """Whether a program says that it is an error, by more than its choice of words."""
        said = self._heading_of(index) + error.text
        is_output = self.level(index) or _STAMPED.match(self.raw[index]) or _FROM_A_PROGRAM.match(said) or error.frames
        return bool(is_output or any(each.search(said) for each in (MARKER, CRASH, STOCK_PHRASE)))

    def _heading_of(self, index: int) -> str:
        """The line before, if it announces this one."""
        before = self.raw[index - 1].rstrip() if index > 0 else ""
        return f"{before}\n" if before.endswith(":") else ""

    def _around(self, index: int) -> range:
        start = index if self.level(index) else self._last_where(self._belongs_to_a_failure, index, -REACH)
        end = self._last_where(self._carries_on, index, REACH)
        if not _STAMPED.match(self.raw[index]):
            start, end = self._last_where(self._is_plain, start, -NEAR), self._last_where(self._is_plain, end, NEAR)
        return range(start, end + 1)

    def _last_where(self, holds: Callable[[int], bool], index: int, distance: int) -> int:
        """How far from that line `holds` stays true. A negative distance goes up."""
        step = 1 if distance > 0 else -1
        onward = range(index + step, min(max(index + distance, -1), len(self.raw)), step)
        return [index, *takewhile(holds, onward)][-1]

    def _stands_out(self, index: int) -> bool:
        """A program that dies goes round its logger, and need not use a word of failure."""
        follows_a_record = index > 0 and _STAMPED.match(self.raw[index - 1])
        return bool(follows_a_record or index == len(self.raw) - 1) and not _STAMPED.match(self.raw[index])

    def _is_plain(self, index: int) -> bool:
        return not (_STAMPED.match(self.raw[index]) or self.level(index))

    def _read_closely(self, index: int) -> LogLine:
        return next((each for each in read_lines(fenced(self.raw[index])) if each.text), LogLine("", Setting.PASTED))

    def _may_state_an_error(self, index: int) -> bool:
        line = self._read(index)
        is_chatter = line.level in _CHATTER_LEVELS and not MARKER.search(line.text)
        return not is_chatter or self.custom.search(line.text)

    def _belongs_to_a_failure(self, index: int) -> bool:
        return self._carries_on(index) or (index in self._kinds and not self.level(index))

    def _carries_on(self, index: int) -> bool:
        """Whether it is a detail or a frame of the line before."""
        line = self._read(index)
        is_detail = not line.text or line.indent or is_frame(line.text) or _PART_OF_A_TRACE.match(line.text)
        return not line.level and bool(self._heading_of(index) or is_detail)


def _excerpt(error: Error, passage: str, error_patterns: Sequence[str]) -> str:
    """The fewest lines from which the same error is read again."""
    traced = [each.text for each in read_lines(passage) if is_frame(each.text)] if error.frames else []
    is_python = any(each.startswith("File ") for each in traced)  # whose innermost frame is the last
    traced = traced[::-1] if is_python else traced
    named = (next((f"    {each[:300]}" for each in traced if name in each), None) for name in error.frames)
    frames, message = list(dict.fromkeys(filter(None, named))), error.text[:LONGEST_EXCERPT]
    # Without its logger's prefix, a message may no longer read as an error.
    messages = (message, f"ERROR {message}", f"error: {message}")
    excerpts = ["\n".join([*reversed(frames), each] if is_python else [each, *frames]) for each in messages]
    for excerpt in excerpts:
        if [each.signature for each in extract_errors("", fenced(excerpt), error_patterns)[:1]] == [error.signature]:
            return excerpt
    return excerpts[0]
