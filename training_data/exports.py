"""Issues from the files that people have: see docs/cli.md#exports."""

import gzip
import io
import json
import re
import reprlib
import zlib
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, TextIO

from training_data.export_gaps import Gaps
from training_data.github_json import RecordError, is_pull_request, parse_issue
from training_data.json_stream import JsonError, read_values
from training_data.records import Issue

GZIP_MAGIC = b"\x1f\x8b"
_SUFFIXES = (".json", ".jsonl", ".ndjson")
# Where github-backup keeps issues, seen from a repository's folder, from their parent, and from the top.
_ISSUE_FOLDERS = ("issues", "*/issues", "repositories/*/issues")
_ISSUE_KEYS = ({"title", "body"}, {"number", "title"}, {"number", "body"}, {"number", "created_at"})
_JSON_OPENING = re.compile(r"[\s\ufeff]*(?:\[\s*)*[{\]]")


class ExportError(ValueError):
    """An export cannot be read. The message names the file and, where there is one, the line."""


def read_export(path: Path, *, drafts: bool = False, gaps: Gaps | None = None) -> Iterator[Issue]:
    """Stream the issues of a file or folder, without pull requests.

    With `drafts`, an issue may lack its number (it gets 0) and its date (it gets the present).
    `gaps` learns what the export leaves out.
    """
    for file in _files_in(path) if path.is_dir() else [path]:
        try:
            with file.open("rb") as raw:
                binary = gzip.GzipFile(fileobj=raw) if raw.peek(2).startswith(GZIP_MAGIC) else raw
                with io.TextIOWrapper(binary, json.detect_encoding(binary.peek(4))) as text:
                    yield from _issues(text, str(file), drafts, gaps or Gaps())
        except (EOFError, zlib.error, gzip.BadGzipFile):
            raise ExportError(f"{file}, line 1: the compressed data is damaged or cut short") from None
        except OSError as error:
            raise ExportError(f"{file}: {error.strerror}") from None


def parse_export(text: str, name: str, *, drafts: bool = False) -> Iterator[Issue]:
    """Like `read_export`, for text in hand. `name` stands for the file in messages."""
    return _issues(io.StringIO(text, newline=None), name, drafts, Gaps())


def is_named_like_export(path: Path) -> bool:
    return path.suffix.lower() in (*_SUFFIXES, ".gz")


def looks_like_export(text: str) -> bool:
    """Tell an export, even a broken one, from a pasted log, even a log in JSON."""
    if not _JSON_OPENING.match(text):
        return False
    try:
        first = next((record for _, value in read_values(io.StringIO(text)) for record in _unwrap(value)), None)
    except JsonError:
        keys = set(re.findall(r"""["'](\w+)["']\s*:""", text))
    else:
        if not isinstance(first, Mapping):
            return first is None
        keys = set(first)
    return any(wanted <= keys for wanted in _ISSUE_KEYS) or keys == {"title"}


def _files_in(folder: Path) -> list[Path]:
    folders = [found for pattern in _ISSUE_FOLDERS for found in folder.glob(pattern) if found.is_dir()] or [folder]
    visible = (file for found in folders for file in found.glob("[!.]*"))
    files = [file for file in visible if file.name.lower().removesuffix(".gz").endswith(_SUFFIXES)]
    if not files:
        raise ExportError(f"{folder}: no issues here: expected JSON files, or a folder made by github-backup --issues")
    return sorted(files, key=lambda file: (file.parent, len(file.name), file.name))  # 9.json before 10.json


def _issues(stream: TextIO, name: str, drafts: bool, gaps: Gaps) -> Iterator[Issue]:
    try:
        for line, value in read_values(stream):
            for record in _unwrap(value):
                try:
                    issue = _issue(record, drafts)
                    gaps.note_listed(record)
                    if issue:
                        gaps.note_issue(record, issue.is_open)
                        yield issue
                except RecordError as error:
                    raise ExportError(f"{name}, line {line}: {error}") from None
    except JsonError as error:
        raise ExportError(f"{name}, line {error.line}: {error}") from None


def _unwrap(value: object) -> list[Any]:
    """Open a page of search results or a webhook's payload."""
    if isinstance(value, Mapping) and "number" not in value:
        if isinstance(items := value.get("items", value.get("issues")), list):
            return items
        if isinstance(value.get("issue"), Mapping):
            return [value["issue"]]
    return [value]


def _issue(record: object, drafts: bool) -> Issue | None:
    if not isinstance(record, Mapping):
        raise RecordError(f"expected an issue, found {reprlib.repr(record)}")
    if "message" in record and "documentation_url" in record:
        raise RecordError(f"GitHub answered with an error instead of issues: {record['message']!r:.200}")
    if is_pull_request(record):
        return None
    if drafts:
        created_at = record.get("created_at") or record.get("createdAt") or datetime.now(UTC)
        record = {**record, "number": record.get("number") or 0, "created_at": created_at}
    try:
        return parse_issue(record)
    except RecordError as error:
        # A whole export can stand on one line, so the line alone may not be enough to find the record.
        number = record.get("number")
        raise RecordError(f"issue {number}: {error}" if isinstance(number, int) else str(error)) from None
