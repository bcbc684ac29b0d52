"""A text as a person reads it: without its escapes, colours and invisible characters."""

import html
import re
from bisect import bisect_left, bisect_right
from typing import NamedTuple

MASK = "[redacted]"

# A double quote is read as the character at its depth of escaping: ", \", \\\" and so on.
DOUBLE_QUOTES = '"\ue001\ue002\ue003\ue004\ue005\ue006\ue007'
QUOTES = f"'{DOUBLE_QUOTES}"
_INVISIBLE = r"[\xad\u034f\u061c\u180e\u200b-\u200f\u202a-\u202e\u2060-\u206f\ufe00-\ufe0f\ufeff\U000e0000-\U000e01ef]"
_COLOUR = r"\[[\d;]{0,40}[mK]"
_DISGUISE = re.compile(
    r"(?=[\\&^\x1b\x80-\U0010ffff])"  # passes quickly over ordinary characters
    rf"(?:(?P<unseen>{_INVISIBLE}|(?:[\x1b\u241b\ufffd]|\^\[|\\++(?:u001[bB]|x1[bB]|0?33|e)){_COLOUR})"
    rf"|(?P<slashes>\\++)(?P<escaped>[nrt\"'/]|u[0-9a-fA-F]{{4}})?"
    r"|&(?:quot|apos|amp|lt|gt|#34|#39);)"
)


class Span(NamedTuple):
    start: int
    end: int
    mask: str = MASK


class Undisguised:
    """A text without its disguises, and the way back to positions in the original."""

    def __init__(self, original: str) -> None:
        self._original = original
        # For each disguise: where it ends in the reading, and where a span starts or ends there in the original.
        self._positions, self._starts, self._ends = [0], [0], [0]
        self.text = _DISGUISE.sub(self._read, original)

    def _read(self, match: re.Match[str]) -> str:
        plain = _undisguise(match)
        self._positions.append(self._positions[-1] + match.start() - self._starts[-1] + len(plain))
        self._starts.append(match.end())
        self._ends.append(match.end() if plain else match.start())
        return plain

    def _start_of(self, position: int) -> int:
        index = bisect_right(self._positions, position) - 1
        return self._starts[index] + position - self._positions[index]

    def _end_of(self, position: int) -> int:
        index = bisect_left(self._positions, position)
        is_at_disguise = index < len(self._positions) and self._positions[index] == position
        return self._ends[index] if is_at_disguise else self._start_of(position)

    def replace(self, spans: list[Span]) -> str:
        pieces, done = [], 0
        for span in spans:
            start = self._start_of(span.start)
            if start >= done:
                pieces += [self._original[done:start], span.mask]
            done = max(done, self._end_of(span.end))
        return "".join(pieces) + self._original[done:]


def _undisguise(match: re.Match[str]) -> str:
    escaped = match["escaped"]
    if match["unseen"]:
        return ""
    if not match["slashes"]:
        plain = html.unescape(match[0])
    elif not escaped:
        plain = "\\"
    elif escaped == '"':
        # Each level of escaping doubles the backslashes and adds one. An even number leaves the quote unescaped.
        slashes, depth = len(match["slashes"]), 0
        while slashes % 2 and depth < len(DOUBLE_QUOTES) - 1:
            slashes, depth = slashes // 2, depth + 1
        return DOUBLE_QUOTES[depth]
    elif escaped.startswith("u"):
        plain = re.sub(_INVISIBLE, "", chr(int(escaped[1:], 16)))
    elif escaped in "nr" and len(match["slashes"]).bit_count() > 1:
        plain = " "  # the extra backslashes continue a command on the next line
    else:
        plain = {"n": "\n", "r": "\r", "t": "\t"}.get(escaped, escaped)
    return DOUBLE_QUOTES[1] if plain == '"' else plain
