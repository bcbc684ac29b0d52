"""A post as hashed term counts, in several fields that are each compared by themselves."""

import re
import zlib
from collections.abc import Iterator, Mapping, Sequence
from enum import IntEnum
from itertools import pairwise
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from models.errors import Error
from models.matching.boilerplate import checksum, clip, line_key
from models.matching.words import character_grams, terms_of
from training_data.markdown import Markup, read_markdown

HASH_BITS = 27  # a term's key is its field, then this many bits of its hash
HASH_MASK = (1 << HASH_BITS) - 1
MAX_COUNT = 255
TITLE_WEIGHT = 3
LONGEST_TITLE = 300
LEAD_TERMS = 30
MAX_PAIRS = 600


class Field(IntEnum):
    TEXT = 0  # the title, weighted, and the whole body
    ERROR_LINES = 1  # masked error lines and top frames, each one term
    TITLE = 2
    TITLE_GRAMS = 3
    PAIRS = 4  # neighbouring words
    PROSE = 5  # the title and the description, without code, logs or the reporter's set-up
    LEAD = 6  # the title and the first sentences
    CODE = 7
    ERROR_WORDS = 8
    TITLE_IN_TEXT = 9  # a stored issue's title, compared with the new report's whole description


COMMENT_FIELDS = (Field.TEXT, Field.ERROR_LINES)


class Counts(NamedTuple):
    keys: NDArray[np.int32]  # sorted
    counts: NDArray[np.uint8]


Kind = Literal["prose", "code", "setup"]

_MARKUP = re.compile(
    r"https?://\S*(?:user-attachments|githubusercontent)\S*|https?://(?:www\.)?(?:github\.com/)?"
    r"|</?(?:details|summary|img|br|pre|code)\b[^<>\n]{0,200}>|\x1b\[[\d;]{0,20}m"
)
HEADING = re.compile(r"#{1,6} .{1,80}$|\*\*[^*]{1,80}\*\*:?\s*$")
SETUP_HEADING = re.compile(
    r"\b(?:versions?|os|operating system|environment|platform|system info\w*|installation|terminal|browser|meta)\b",
    re.IGNORECASE,
)


def report_counts(
    title: str, body: str, errors: Sequence[Error], boilerplate: frozenset[int], *, as_query: bool = False
) -> Counts:
    title = title[:LONGEST_TITLE]
    heading = terms_of(title)
    lines = list(_content_lines(body, boilerplate))
    prose, code, setup = (
        terms_of("\n".join(line for kind, line in lines if kind == wanted)) for wanted in ("prose", "code", "setup")
    )
    pairs = [*pairwise(heading), *pairwise(prose), *pairwise(code)][:MAX_PAIRS]
    fields = {
        Field.TEXT: heading * TITLE_WEIGHT + prose + code + setup,
        Field.ERROR_LINES: _error_lines(errors),
        Field.TITLE: heading,
        Field.TITLE_GRAMS: character_grams(title),
        Field.PAIRS: [f"{first} {second}" for first, second in pairs],
        Field.PROSE: heading + prose,
        Field.LEAD: heading * 2 + prose[:LEAD_TERMS],
        Field.CODE: code,
        Field.ERROR_WORDS: terms_of("\n".join(error.chain for error in errors)),
        Field.TITLE_IN_TEXT: heading + prose + code if as_query else heading,
    }
    return hash_terms(fields)


def comment_counts(body: str, errors: Sequence[Error]) -> Counts:
    text = terms_of(_MARKUP.sub(" ", clip(body)))
    return hash_terms({Field.TEXT: text, Field.ERROR_LINES: _error_lines(errors)})


def hash_terms(fields: Mapping[Field, Sequence[str]]) -> Counts:
    """CRC-32, because stored models hold these keys, and scikit-learn's `FeatureHasher` is slower on single posts."""
    hashed = [_keys_of(field, terms) for field, terms in fields.items() if terms]
    keys, counts = np.unique(np.concatenate([np.empty(0, np.uint32), *hashed]), return_counts=True)
    return Counts(keys.astype(np.int32), np.minimum(counts, MAX_COUNT).astype(np.uint8))


def text_key(term: str) -> int:
    """The term's key in the text field."""
    return checksum(term) & HASH_MASK


def _keys_of(field: Field, terms: Sequence[str]) -> NDArray[np.uint32]:
    lines = "\n".join(terms).encode(errors="replace").split(b"\n")
    hashes = np.fromiter(map(zlib.crc32, lines), np.uint32)
    return (hashes & np.uint32(HASH_MASK)) | np.uint32(field << HASH_BITS)


def _error_lines(errors: Sequence[Error]) -> list[str]:
    return [line for error in errors for line in (error.chain, error.signature, *error.frames) if line]


def _content_lines(body: str, boilerplate: frozenset[int]) -> Iterator[tuple[Kind, str]]:
    """What the reporter wrote or pasted, without the template around it."""
    in_setup = False
    for read in read_markdown(clip(body)):
        line, fenced = _MARKUP.sub(" ", read.text), read.markup is Markup.FENCED
        if not (fenced or read.is_quoted) and HEADING.match(line):
            in_setup = bool(SETUP_HEADING.search(line))
        elif line and line_key(line) not in boilerplate:
            kind: Kind = "code" if fenced or line.startswith(("    ", "\t")) else "prose"
            yield "setup" if in_setup else kind, line
