"""Patterns that maintainers write themselves. One that backtracks without end must not stall a worker."""

import logging
from collections.abc import Iterable, Iterator
from time import thread_time

import regex

SECONDS_PER_PATTERN = 0.1
SECONDS_IN_ALL = 1.0

log = logging.getLogger(__name__)


class TimedPatterns:
    """Make one for each post. Its patterns have a budget of time, and one that has spent it matches nothing."""

    def __init__(self, patterns: Iterable[str]) -> None:
        self._seconds_left = dict.fromkeys(patterns, SECONDS_PER_PATTERN)
        self._spent = 0.0

    def search(self, text: str) -> bool:
        return bool(self._seconds_left) and next(self.matching(text), None) is not None

    def matching(self, text: str) -> Iterator[str]:
        for pattern, seconds in self._seconds_left.items():
            if seconds <= 0 or self._spent > SECONDS_IN_ALL:
                continue
            started = thread_time()
            try:
                found = regex.search(pattern, text, regex.MULTILINE, timeout=seconds)
                used = thread_time() - started
            except TimeoutError:
                log.warning("The pattern %r took too long and was skipped", pattern)
                found, used = None, seconds
            self._seconds_left[pattern] -= used
            self._spent += used
            if found:
                yield pattern
