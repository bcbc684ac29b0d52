"""A set of patterns that is quick to search: each runs only on text that holds one of its cue words."""

import re
from collections.abc import Sequence
from functools import lru_cache

REMEMBERED_LINES = 256  # several steps ask about each line of a post


class CuedPatterns:
    def __init__(self, *rows: tuple[Sequence[str], str], flags: int = 0) -> None:
        """Each row is its cues, in lower case, and its pattern."""
        self._patterns = [(cues, re.compile(pattern, flags)) for cues, pattern in rows]
        self._any_cue = re.compile("|".join(re.escape(cue) for cues, _ in self._patterns for cue in cues))
        self.search = lru_cache(REMEMBERED_LINES)(self._search)

    def _search(self, text: str) -> re.Match[str] | None:
        """The earliest match of any pattern."""
        lower = text.lower()
        if not self._any_cue.search(lower):
            return None
        found = (pattern.search(text) for cues, pattern in self._patterns if any(map(lower.__contains__, cues)))
        return min(filter(None, found), key=re.Match.start, default=None)
