"""A set of patterns that is quick to search: each runs only on text that holds one of its cue words."""

import re
from collections.abc import Sequence
from functools import lru_cache

REMEMBERED_LINES = 256  # several steps ask about each line of a post


class CuedPatterns:
    def __init__(self, *rows: tuple[Sequence[str], str], flags: int = 0) -> None:
        """Each row is its cues, in lower case, and its pattern."""
        self._patterns = [re.compile(pattern, flags) for _, pattern in rows]
        self._cues = [(cue, place) for place, (cues, _) in enumerate(rows) for cue in cues]
        self.search = lru_cache(REMEMBERED_LINES)(self._search)

    def _search(self, text: str) -> re.Match[str] | None:
        """The earliest match of any pattern."""
        lower = text.lower()
        if not (cued := [place for cue, place in self._cues if cue in lower]):
            return None
        found = [match for place in dict.fromkeys(cued) if (match := self._patterns[place].search(text))]
        return min(found, key=re.Match.start, default=None)
