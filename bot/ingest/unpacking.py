"""The end of each log in a downloaded file, in bounded time and memory. An archive in an archive is passed over."""

import gzip
import io
import json
import tarfile
import time
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice
from typing import IO, Any, NamedTuple

from bot.github.downloads import END_BYTES, NOT_PUBLIC, TryLaterError, UnreadableError
from bot.ingest.log_names import rank_of

MAX_UNPACKED_BYTES = 512 * 2**20  # a log packs to about a twentieth, and GitHub takes 25 MB
MAX_ENTRIES = 5000
MOST_LOGS = 5  # of one archive
_CHUNK = 2**18
_TOO_LARGE = f"it unpacks to over {MAX_UNPACKED_BYTES >> 20} MB"

_GZIP, _ZIP, _ZIP_ENTRY, _TAR = b"\x1f\x8b", b"PK\x03\x04", b"PK\x01\x02", slice(257, 262)
_DAMAGE = (OSError, EOFError, ValueError, RuntimeError, zlib.error, zipfile.BadZipFile, tarfile.TarError)
_WINDOWS_LINE_END = "\r\n".encode("utf-16-le")

Read = Callable[[int], bytes]


class Log(NamedTuple):
    name: str
    end: bytes

    @property
    def text(self) -> str:
        # A log that was emptied while its program kept writing starts with zeros.
        data = self.end.lstrip(b"\0") if self.end.startswith(bytes(4)) else self.end
        encoding = json.detect_encoding(data)
        if encoding == "utf-8" and _WINDOWS_LINE_END in data:  # its byte order mark went with its beginning
            encoding = "utf-16-le"
        return data.decode(encoding, errors="replace")


def logs_in(file: IO[bytes], name: str, deadline: float) -> list[Log]:
    """Likeliest first. Those that an archive gave before it proved damaged or too large still count."""
    logs: list[Log] = []
    problem = UnreadableError("it holds no text that can be read")
    try:
        for log in _texts_in(file, name, deadline):
            logs = sorted([*logs, log], key=lambda each: -rank_of(each.name))[:MOST_LOGS]
    except UnreadableError as error:
        problem = error
    except _DAMAGE:
        problem = UnreadableError("the archive is damaged")
    if not logs:
        raise problem
    return logs


def _texts_in(file: IO[bytes], name: str, deadline: float) -> Iterator[Log]:
    """The content says what kind of file it is, whatever its name."""
    start = file.read(64)
    if start.lstrip().lower().startswith((b"<!doctype html", b"<html")):  # a page that asks to sign in
        raise UnreadableError(NOT_PUBLIC)
    if start.startswith(_ZIP):
        return islice(filter(_is_text, _unzipped(file, name, deadline)), MOST_LOGS)
    if start.startswith(_GZIP):
        return filter(_is_text, _gunzipped(file, name, deadline))
    file.seek(_start_of_the_end(file.seek(0, io.SEEK_END)))
    return filter(_is_text, [Log(name, file.read())])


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


def _is_text(log: Log) -> bool:
    sample = log.text[:2048]
    return not log.end.startswith((_GZIP, _ZIP)) and sample.count("\ufffd") + sample.count("\0") < len(sample) / 2.5


def _unzipped(file: IO[bytes], name: str, deadline: float) -> Iterator[Log]:
    """Likeliest first."""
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
        for entry in sorted(logs, key=lambda each: (rank_of(each.filename), each.date_time), reverse=True):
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
