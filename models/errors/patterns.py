"""Patterns that maintainers write themselves. One that backtracks without end must not stall a worker."""

import logging
import time
from collections.abc import Iterable

import regex

SECONDS_PER_POST = 0.1

log = logging.getLogger(__name__)


class TimedPatterns:
    """Searches with one budget of time for all its calls. Once that is spent, nothing matches."""

    def __init__(self, patterns: Iterable[str]) -> None:
        self._patterns = [regex.compile(pattern, regex.MULTILINE) for pattern in patterns]
        self._seconds_left = SECONDS_PER_POST

    def search(self, text: str) -> bool:
        for pattern in self._patterns:
            if self._seconds_left <= 0:
                return False
            started = time.thread_time()
            try:
                if pattern.search(text, timeout=self._seconds_left):
                    return True
            except TimeoutError:
                log.warning("The pattern %r took too long and was skipped", pattern.pattern)
                self._patterns = [other for other in self._patterns if other is not pattern]
            else:
                self._seconds_left -= time.thread_time() - started
        return False
