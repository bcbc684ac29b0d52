"""Cuts a post down to the passage that tells a reader what to do. The passage is verbatim and in one piece."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import accumulate, groupby

from markdown_it import MarkdownIt

from models.workarounds.post_text import Kind, PostText

MAX_CHARACTERS = 1500
MAX_LINES = 40
# A paragraph up to this long is quoted whole. Of a longer one, only the sentences around the best.
SHORT_PARAGRAPH = 350
# A sentence that scores within this of the best one is part of the advice.
SCORE_MARGIN = 2.0
CUT_MARK = " […]"

_LEADS_ON = re.compile(r"(?::|\b(?:to|with|try|run|add|use|following|below|like (?:this|so)|and|or|then))[*_ ]*$")
_CONTINUES = re.compile(
    r"[a-z(]|\d[.)] |(?:Then|And|After|Afterwards|Next|Now|Finally|Or|To do|Where|Note|NOTE|Make sure|Replace)\b"
)
_LOOKS_BACK = re.compile(r"[a-z]|(?:This|That|It|These|Then|And|After|Afterwards|Now|With th|Doing (?:so|th)|To do)")
_WRAPPER = re.compile(r"</?(?:details|summary|img|video|p|br)\b|!\[|_No response_", re.IGNORECASE)
_NOT_QUOTABLE = (Kind.QUOTED, Kind.IGNORED, Kind.HEADING)


@dataclass(frozen=True, slots=True)
class _Block:
    start: int
    end: int
    text: str
    is_code: bool
    is_list: bool
    is_quotable: bool


def trim(content: PostText, scores: Sequence[float]) -> str:
    """The passage around the best of `content.sentences`, which `scores` rates. Empty if there is none."""
    blocks = list(_blocks(content))
    if not scores:
        return _whole(content, blocks)
    best = max(range(len(scores)), key=scores.__getitem__)
    anchor = content.sentences[best]
    index = next((at for at, block in enumerate(blocks) if block.end > anchor.start and block.is_quotable), None)
    if index is None:
        return ""
    good = [s.start for s, score in zip(content.sentences, scores, strict=True) if score >= scores[best] - SCORE_MARGIN]
    start, end = _within(content, blocks[index], best, good)
    if not _fits(content.text[start:end]):
        return ""
    if end == blocks[index].end:
        end = _extend_forward(content.text, start, blocks[index:], good)
    if start == blocks[index].start:
        start = _extend_back(content.text, end, blocks[: index + 1])
    return _finish(content.text[start:end])


def whole_or_trimmed(content: PostText, scores: Sequence[float]) -> str:
    """For a post that a maintainer chose: all of its author's own text, if that fits."""
    return _whole(content, list(_blocks(content))) or trim(content, scores)


def _whole(content: PostText, blocks: list[_Block]) -> str:
    own = [block for block in blocks if block.is_quotable]
    text = content.text[own[0].start : own[-1].end] if own else ""
    return _finish(text) if _fits(text) else ""


@cache
def _parser() -> MarkdownIt:
    return MarkdownIt("commonmark", {"html": False}).disable(["inline", "lheading"])


def _blocks(content: PostText) -> Iterator[_Block]:
    offsets = [0, *accumulate(len(line) + 1 for line in content.lines)]

    def block(first: int, stop: int, is_code: bool, is_list: bool, is_quotable: bool) -> _Block:
        text = content.text[offsets[first] : offsets[stop]].rstrip()
        is_quotable = is_quotable and (is_code or not _WRAPPER.match(text))
        return _Block(offsets[first], offsets[first] + len(text), text, is_code, is_list, is_quotable)

    for token in _parser().parse(content.text):
        if token.level or not token.map:
            continue
        first, stop = token.map
        if token.type in ("paragraph_open", "blockquote_open"):
            # One paragraph may hold a bold heading, a bare command, or a reply right under a quote.
            for kind, group in groupby(range(first, stop), content.kinds.__getitem__):
                lines = list(group)
                yield block(lines[0], lines[-1] + 1, kind is Kind.CODE, False, kind not in _NOT_QUOTABLE)
        else:
            is_list = token.type.endswith("list_open")
            yield block(
                first, stop, token.type in ("fence", "code_block"), is_list, content.kinds[first] not in _NOT_QUOTABLE
            )


def _fits(text: str) -> bool:
    return len(text) <= MAX_CHARACTERS and text.count("\n") < MAX_LINES


def _within(content: PostText, block: _Block, best: int, good: list[int]) -> tuple[int, int]:
    """The part of the best sentence's own block to keep."""
    sentences = content.sentences
    is_short = len(block.text) <= SHORT_PARAGRAPH or (block.is_list and _fits(block.text))
    if is_short or block.is_code or sentences[best].start < block.start:
        return block.start, block.end
    first = last = best
    while (
        first
        and sentences[first - 1].start >= block.start
        and sentences[best].end - sentences[first - 1].start <= 2 * SHORT_PARAGRAPH
    ):
        before = sentences[first - 1]
        if not _LOOKS_BACK.match(content.text, sentences[first].start) and not _any_between(
            good, before.start, before.end
        ):
            break
        first -= 1
    for following in sentences[best + 1 :]:
        room = (
            2 * SHORT_PARAGRAPH
            if following.before_code or _any_between(good, following.start, following.end)
            else SHORT_PARAGRAPH
        )
        if (
            following.start >= block.end
            or following.start > sentences[last].end + 2
            or following.end - sentences[first].start > room
        ):
            break
        last += 1
    return sentences[first].start, min(sentences[last].end, block.end)


def _any_between(offsets: list[int], start: int, end: int) -> bool:
    return bisect_left(offsets, start) < bisect_right(offsets, end - 1)


def _extend_forward(text: str, start: int, blocks: list[_Block], good: list[int]) -> int:
    """Takes in the code and the further steps that follow `blocks[0]`."""
    end = settled = blocks[0].end
    for index in range(1, len(blocks)):
        previous, block = blocks[index - 1], blocks[index]
        is_announced = not previous.is_code and bool(_LEADS_ON.search(previous.text[-20:]))
        is_step = len(block.text) <= SHORT_PARAGRAPH and bool(
            _CONTINUES.match(block.text) or _any_between(good, block.start, block.end)
        )
        if not (block.is_quotable and (block.is_code or is_announced or is_step) and _fits(text[start : block.end])):
            break
        end = block.end
        if block.is_code or not _LEADS_ON.search(block.text[-20:]):
            settled = end
    return settled


def _extend_back(text: str, end: int, blocks: list[_Block]) -> int:
    """Takes in what `blocks[-1]` refers to, as in "... solved it", with that code's introduction."""
    start = blocks[-1].start
    for index in range(len(blocks) - 1, 0, -1):
        previous, block = blocks[index - 1], blocks[index]
        is_needed = block.is_code or block.is_list or _LOOKS_BACK.match(block.text)
        is_small = previous.is_code or len(previous.text) <= SHORT_PARAGRAPH
        if not (is_needed and is_small and previous.is_quotable and _fits(text[previous.start : end])):
            break
        start = previous.start
    return start


def _finish(passage: str) -> str:
    passage = passage.rstrip()
    return (
        passage + CUT_MARK if passage.endswith(":") and not passage.rpartition("\n")[2].startswith("    ") else passage
    )
