"""The lines that a repository's template and routine logs put into many unrelated reports."""

import re
import zlib
from collections import Counter
from collections.abc import Iterable

from training_data.records import GHOST, Issue

MIN_AUTHORS = 4
MIN_SHARE_OF_ISSUES = 0.005

# A long post is read at both ends: the description opens it, and a log's failure closes it.
HEAD_CHARACTERS = 12_000
TAIL_CHARACTERS = 4_000

_VARYING = re.compile(r"[\W\d_]+")


def clip(body: str) -> str:
    if len(body) <= HEAD_CHARACTERS + TAIL_CHARACTERS:
        return body
    return f"{body[:HEAD_CHARACTERS]}\n{body[-TAIL_CHARACTERS:]}"


def line_key(line: str) -> int:
    """The same for two lines that differ only in numbers, punctuation and letter case."""
    return checksum(_VARYING.sub("", line).casefold())


def checksum(text: str) -> int:
    return zlib.crc32(text.encode(errors="replace"))


def learn_boilerplate(issues: Iterable[Issue]) -> frozenset[int]:
    """Keys of the lines that many issues hold. Lines that only a few authors repeat are left out."""
    issues_with: Counter[int] = Counter()
    authors: dict[int, tuple[str, ...]] = {}
    total = 0
    for issue in issues:
        total += 1
        author = str(issue.number) if issue.author == GHOST else issue.author
        alone = (author,)  # one tuple for all of the issue's lines, to save memory
        for key in {line_key(line) for line in clip(issue.body).splitlines()}:
            issues_with[key] += 1
            seen = authors.setdefault(key, alone)
            if len(seen) < MIN_AUTHORS and author not in seen:
                authors[key] = (*seen, author)
    needed = MIN_SHARE_OF_ISSUES * total
    return frozenset(key for key, count in issues_with.items() if count >= needed and len(authors[key]) >= MIN_AUTHORS)
