"""The values in a stream of JSON, one at a time, each with its line.

JSON Lines, one array, and arrays back to back all read alike, in the memory of one value.
"""

import gzip
import json
import re
import zlib
from collections.abc import Iterator
from typing import TextIO

MAX_VALUE_CHARS = 64_000_000
MAX_ARRAY_DEPTH = 8
_READ_CHARS = 1 << 16
_NEXT_TOKEN = re.compile(r"[^\s,\ufeff]")  # files joined with `cat` keep their byte-order marks
_DECODER = json.JSONDecoder()


class JsonError(ValueError):
    def __init__(self, line: int, problem: str) -> None:
        super().__init__(problem)
        self.line = line


def read_values(stream: TextIO) -> Iterator[tuple[int, object]]:
    """Yield (line, value). The members of outer arrays are yielded instead of the arrays."""
    reader = _Reader(stream)
    depth = 0
    while token := reader.peek():
        if token == "[" or (token == "]" and depth):
            depth += 1 if token == "[" else -1
            if depth > MAX_ARRAY_DEPTH:
                raise JsonError(reader.line, "the JSON is nested too deeply")
            reader.skip()
        else:
            yield reader.line, reader.value()
    if depth:
        raise JsonError(reader.line, "the file ends before its closing ], so it may have been cut short")


class _Reader:
    def __init__(self, stream: TextIO) -> None:
        self.line = 1
        self._stream = stream
        self._text = ""
        self._position = 0

    def peek(self) -> str:
        """Move to the next token and return its first character, or "" at the end."""
        while not (token := _NEXT_TOKEN.search(self._text, self._position)):
            self._move_to(len(self._text))
            if not self._read_more():
                return ""
        self._move_to(token.start())
        return token[0]

    def skip(self) -> None:
        self._position += 1

    def value(self) -> object:
        while True:
            try:
                value, end = _DECODER.raw_decode(self._text, self._position)
            except json.JSONDecodeError as error:
                self._read_rest_of_value(error)
            except RecursionError:
                raise JsonError(self.line, "the JSON is nested too deeply") from None
            except ValueError:
                raise JsonError(self.line, "a number has too many digits") from None
            else:
                self._move_to(end)
                return value

    def _read_rest_of_value(self, error: json.JSONDecodeError) -> None:
        """Read on if the error may only mean that the value is not all here yet. Otherwise report it."""
        error_line = self.line + self._text.count("\n", self._position, error.pos)
        may_go_on = "\n" not in self._text[error.pos :]
        if may_go_on and len(self._text) - self._position > MAX_VALUE_CHARS:
            raise JsonError(self.line, f"one record is over {MAX_VALUE_CHARS:,} characters long")
        if not (may_go_on and self._read_more()):
            where = f" on line {error_line}" if error_line != self.line else ""
            problem = "the file ends in the middle of a record" if error.pos == len(error.doc) else error.msg
            problem = problem.removesuffix(" at").removesuffix(" starting")
            raise JsonError(self.line, f"not valid JSON ({problem[0].lower()}{problem[1:]}{where})")

    def _move_to(self, position: int) -> None:
        self.line += self._text.count("\n", self._position, position)
        self._position = position

    def _read_more(self) -> bool:
        """At least double the unread text, so that retrying a long value takes linear time."""
        parts = [self._text[self._position :]]
        wanted = len(parts[0]) + 1
        try:
            while wanted > 0 and (part := self._stream.readline(max(wanted, _READ_CHARS))):
                parts.append(part)
                wanted -= len(part)
        except UnicodeDecodeError as error:
            line = self.line + "".join(parts).count("\n") + error.object.count(b"\n", 0, error.start)
            raise JsonError(line, f"the text is not valid {error.encoding.upper()}: save the file as UTF-8") from None
        except (EOFError, zlib.error, gzip.BadGzipFile):
            line = self.line + "".join(parts).count("\n")
            raise JsonError(line, "the compressed data is damaged or cut short") from None
        self._text, self._position = "".join(parts), 0
        return len(parts) > 1
