"""The end of each log in a downloaded file, in bounded time and memory. An archive in an archive is passed over."""

import gzip
import io
import json
import re
import tarfile
import time
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import IO, Any, NamedTuple

from bot.github.downloads import END_BYTES, NOT_PUBLIC, TryLaterError, UnreadableError

MAX_UNPACKED_BYTES = 256 * 2**20
MAX_ENTRIES = 5000
MOST_LOGS = 5  # of one archive
_CHUNK = 2**18
_TOO_LARGE = f"it unpacks to over {MAX_UNPACKED_BYTES >> 20} MB"

_GZIP, _ZIP, _ZIP_ENTRY, _TAR = b"\x1f\x8b", b"PK\x03\x04", b"PK\x01\x02", slice(257, 262)
# The likeliest to hold the failure comes last.
_NAMES = (r"^[^.]*$|\.(?:txt|text|jsonl?|ndjson|out)$", r"\.log(?:\.[\d-]+)?$|\.err$|(?<![a-z])logs?(?![a-z])")
_TELLING_NAME = re.compile(r"crash|err|panic|fatal|latest")

Read = Callable[[int], bytes]


class Log(NamedTuple):
    name: str
    end: bytes

    @property
    def text(self) -> str:
        return self.end.decode(json.detect_encoding(self.end), errors="replace")


def rank_of(path: str) -> int:
    """How likely a file of that name is to be the log that matters. 0 if it is no log."""
    name = path.rpartition("/")[2].lower()
    rank = max((place for place, pattern in enumerate(_NAMES, 1) if re.search(pattern, name)), default=0)
    return 0 if name[:1] in ("", ".") else rank and rank + 2 * bool(_TELLING_NAME.search(name))


def logs_in(file: IO[bytes], name: str, deadline: float) -> list[Log]:
    """The content says what kind of file it is, whatever its name."""
    start = file.read(64)
    if start.lstrip().lower().startswith((b"<!doctype html", b"<html")):  # a page that asks to sign in
        raise UnreadableError(NOT_PUBLIC)
    try:
        if start.startswith(_ZIP):
            logs = _likeliest(_unzipped(file, name, deadline))
        elif start.startswith(_GZIP):
            logs = _likeliest(_gunzipped(file, name, deadline))
        else:
            file.seek(_start_of_the_end(file.seek(0, io.SEEK_END)))
            logs = _likeliest(iter([Log(name, file.read())]))
    except (OSError, EOFError, ValueError, RuntimeError, zlib.error, zipfile.BadZipFile, tarfile.TarError):
        raise UnreadableError("the archive is damaged") from None
    if not logs:
        raise UnreadableError("it holds no text that can be read")
    return logs


class _Meter:
    """Counts what is unpacked from one file."""

    def __init__(self, deadline: float) -> None:
        self.left, self._deadline = MAX_UNPACKED_BYTES, deadline

    def on(self, read: Read) -> Read:
        def metered(size: int) -> bytes:
            if time.monotonic() > self._deadline:
                raise TryLaterError("it was too slow")
            data = read(size)
            self.left -= len(data)
            if self.left < 0:
                raise UnreadableError(_TOO_LARGE)
            return data

        return metered


class _Stream(NamedTuple):
    read: Read


def _likeliest(logs: Iterator[Log]) -> list[Log]:
    kept: list[Log] = []
    for log in filter(_is_text, logs):
        kept = sorted([*kept, log], key=lambda each: -rank_of(each.name))[:MOST_LOGS]
    return kept


def _is_text(log: Log) -> bool:
    sample = Log(log.name, log.end[:2048]).text
    return not log.end.startswith((_GZIP, _ZIP)) and sample.count("\ufffd") + sample.count("\0") < len(sample) / 2.5


def _unzipped(file: IO[bytes], name: str, deadline: float) -> Iterator[Log]:
    file.seek(0)
    # zipfile reads the whole directory into memory, and it may be nearly all of the file.
    if sum(chunk.count(_ZIP_ENTRY) for chunk in iter(lambda: file.read(_CHUNK), b"")) > MAX_ENTRIES:
        raise UnreadableError(f"it holds over {MAX_ENTRIES:,} files")
    meter = _Meter(deadline)
    with zipfile.ZipFile(file) as archive:
        # zipfile puts no bound on what one read of another method gives.
        bounded = (e for e in archive.infolist() if e.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED))
        logs = [each for each in bounded if each.file_size and rank_of(each.filename)]
        if logs and min(each.file_size for each in logs) > MAX_UNPACKED_BYTES:
            raise UnreadableError(_TOO_LARGE)
        for entry in sorted(logs, key=lambda each: (rank_of(each.filename), each.date_time), reverse=True)[:MOST_LOGS]:
            if entry.file_size <= meter.left:
                with suppress(RuntimeError), archive.open(entry) as member:  # it has a password
                    yield Log(f"{name}/{entry.filename}", _end_of(meter.on(member.read)))


def _gunzipped(file: IO[bytes], name: str, deadline: float) -> Iterator[Log]:
    file.seek(0)
    packed: Any = _Stream(_Meter(deadline).on(file.read))  # empty members and padding take time too
    read = _Meter(deadline).on(gzip.GzipFile(fileobj=packed, mode="rb").read)
    header = read(tarfile.BLOCKSIZE)
    if header[_TAR] != b"ustar":
        yield Log(name, _end_of(read, start=header))
        return
    # By hand, because tarfile reads an extended header into memory whatever size it claims.
    for _ in range(MAX_ENTRIES):
        if not header.strip(b"\0"):
            return
        entry = tarfile.TarInfo.frombuf(header, "utf-8", "replace")
        end = _end_of(read, entry.size)
        if entry.isfile() and rank_of(entry.name):
            yield Log(f"{name}/{entry.name.removeprefix('./')}", end)
        read(-entry.size % tarfile.BLOCKSIZE)
        header = read(tarfile.BLOCKSIZE)


def _end_of(read: Read, size: int = MAX_UNPACKED_BYTES + 1, start: bytes = b"") -> bytes:
    end = bytearray(start)
    while size > 0 and (chunk := read(min(size, _CHUNK))):
        size -= len(chunk)
        end += chunk
        del end[: _start_of_the_end(len(end))]
    return bytes(end)


def _start_of_the_end(size: int) -> int:
    return max(size - END_BYTES, 0) // 4 * 4  # never in the middle of a UTF-16 character
