"""Cuts a post down to the passage that tells a reader what to do. The passage is verbatim and in one piece."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, groupby

from models.workarounds.post_text import Kind, PostText, Sentence
from models.workarounds.references import CUT_MARK, has_something_to_type, is_concrete, is_unfenced_code, looks_back

MAX_CHARACTERS = 1500
MAX_LINES = 40
# A paragraph up to this long is quoted whole. Of a longer one, only the sentences around the best.
SHORT_PARAGRAPH = 350
# A sentence that scores within this of the best one is part of the advice.
SCORE_MARGIN = 2.0

_LEADS_ON = re.compile(r"(?::|\b(?:to|with|try|run|add|use|following|below|like (?:this|so)|and|or|then))[*_ ]*$")
_CONTINUES = re.compile(
    r"[a-z(]|\d[.)] |(?:Then|And|After|Afterwards|Next|Now|Finally|Or|Otherwise|Alternatively|To do|Where|Note|NOTE"
    r"|Make sure|Replace|First(?:ly)?|Step 1)\b"
)
_LATER_STEP = re.compile(r"[*_]*(?:Step (?!1\b)\d+|Second(?:ly)?,|Third(?:ly)?,|Fourth,|Lastly)")
_WARNS = re.compile(
    r"^\W*(?:warning|caution|important)\W*[:!]\W*|\b(?:be (?:careful|aware|warned)|beware|own risk)\b"
    r"|\bback ?up (?:your|the|first)\b|\b(?:make|take|have) a backup\b",
    re.IGNORECASE,
)
# What stands between the old code and the new.
_JOINS = re.compile(r"[#*_ ]*(?:with|by|to|into|before|after|old|new|[-=]+>|→)[*_: ]*", re.IGNORECASE)
_OFFERS = re.compile(r"\b(?:work.?around|try|use|add|set|put|change|replace|solution)\b[^.]*$", re.IGNORECASE)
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

    @property
    def is_short(self) -> bool:
        return len(self.text) <= SHORT_PARAGRAPH

    @property
    def leads_on(self) -> bool:
        return not self.is_code and bool(_LEADS_ON.search(self.text[-20:]))


def trim(content: PostText, scores: Sequence[float]) -> str:
    """The passage around the best of `content.sentences`, which `scores` rates. Empty if there is none."""
    if not scores:
        return whole(content)
    start, end = passage_span(content, scores)
    return _finish(content.text[start:end])


def passage_span(content: PostText, scores: Sequence[float]) -> tuple[int, int]:
    """Where that passage is in `content.text`, for a post that has sentences."""
    blocks = list(_blocks(content))
    best = max(range(len(scores)), key=scores.__getitem__)
    anchor = content.sentences[best]
    index = next((at for at, block in enumerate(blocks) if block.end > anchor.start and block.is_quotable), None)
    if index is None:
        return 0, 0
    lowest = scores[best] - SCORE_MARGIN
    good_starts = [each.start for each, score in zip(content.sentences, scores, strict=True) if score >= lowest]
    start, end = _within(content, blocks[index], best, good_starts)
    if not _fits(content.text[start:end]):
        return 0, 0
    if end == blocks[index].end:
        end = _extend_forward(content.text, start, blocks[index:], good_starts)
    if start == blocks[index].start:
        start = _extend_back(content.text, end, blocks[: index + 1])
    return start, end


def whole(content: PostText) -> str:
    """All of the author's own text, or nothing if that is too long to quote."""
    own = [block for block in _blocks(content) if block.is_quotable]
    text = content.text[own[0].start : own[-1].end] if own else ""
    return _finish(text) if _fits(text) else ""


def _blocks(content: PostText) -> Iterator[_Block]:
    """A list is one block. Elsewhere, a block ends where the kind of line changes, as at a bare command."""
    offsets = [0, *accumulate(len(line) + 1 for line in content.lines)]
    keys = [(line.block, line.in_list or content.kinds[line.number]) for line in content.markdown]
    for _, group in groupby(range(len(keys)), keys.__getitem__):
        numbers = list(group)
        start, kind, is_list = offsets[numbers[0]], content.kinds[numbers[0]], content.markdown[numbers[0]].in_list
        if text := content.text[start : offsets[numbers[-1] + 1]].rstrip():
            is_code = (kind is Kind.CODE or is_unfenced_code(text)) and not is_list
            is_own = kind not in _NOT_QUOTABLE or (kind is Kind.HEADING and bool(_JOINS.fullmatch(text)))
            is_quotable = is_own and (is_code or not _WRAPPER.match(text))
            yield _Block(start, start + len(text), text, is_code, is_list, is_quotable)


def _fits(text: str) -> bool:
    return len(text) <= MAX_CHARACTERS and text.count("\n") < MAX_LINES


def _within(content: PostText, block: _Block, best: int, good_starts: list[int]) -> tuple[int, int]:
    """The part of the best sentence's own block to keep."""
    sentences = content.sentences
    is_kept_whole = block.is_short or ((block.is_list or block.is_code) and _fits(block.text))
    if is_kept_whole or sentences[best].start < block.start:
        return block.start, block.end
    first = last = best
    while first and (before := sentences[first - 1]).start >= block.start:
        opening = content.text[sentences[first].start : sentences[first].end]
        is_needed = looks_back(opening) or _holds_any(before, good_starts)
        if not is_needed or sentences[best].end - before.start > 2 * SHORT_PARAGRAPH:
            break
        first -= 1
    for following in sentences[best + 1 :]:
        adds_detail = following.before_code or has_something_to_type(content.text[following.start : following.end])
        room = SHORT_PARAGRAPH * (2 if adds_detail or _holds_any(following, good_starts) else 1)
        is_adjacent = following.start < block.end and following.start <= sentences[last].end + 2
        if not is_adjacent or following.end - sentences[first].start > room:
            break
        last += 1
    return sentences[first].start, min(sentences[last].end, block.end)


def _holds_any(span: Sentence | _Block, offsets: list[int]) -> bool:
    return bisect_left(offsets, span.start) < bisect_left(offsets, span.end)


def _extend_forward(text: str, start: int, blocks: list[_Block], good_starts: list[int]) -> int:
    """Takes in the code and the further steps that follow `blocks[0]`."""
    end = settled = blocks[0].end  # a passage must not end on a block that announces another
    for index in range(1, len(blocks)):
        previous, block = blocks[index - 1], blocks[index]
        continues = block.is_short and bool(_CONTINUES.match(block.text) or _holds_any(block, good_starts))
        joins = bool(_JOINS.fullmatch(block.text))
        is_step = continues or joins or _is_warning(block) or bool(_LATER_STEP.match(block.text))
        # Advice in general terms is often spelt out in the next paragraph.
        if index == 1 and block.is_short and not is_concrete(text[start:end]):
            is_step = is_step or has_something_to_type(block.text) or any(each.is_code for each in blocks[2:3])
        is_needed = block.is_code or previous.leads_on or is_step
        if not (is_needed and block.is_quotable and _fits(text[start : block.end])):
            break
        end = block.end
        if block.is_code or not (joins or block.leads_on):
            settled = end
    return settled


def _extend_back(text: str, end: int, blocks: list[_Block]) -> int:
    """Takes in what `blocks[-1]` refers to, as in "... solved it", with that code's introduction."""
    start = blocks[-1].start
    for index in range(len(blocks) - 1, 0, -1):
        previous, block = blocks[index - 1], blocks[index]
        # A remark with nothing to type is about the code above it.
        is_remark = previous.is_code and _is_introduced(blocks[index - 2 : index]) and not is_concrete(text[start:end])
        is_needed = block.is_code or block.is_list or is_remark or looks_back(block.text)
        is_needed = is_needed or _is_warning(previous) or bool(_LATER_STEP.match(block.text))
        is_small = previous.is_code or previous.is_short
        if not (is_needed and is_small and previous.is_quotable and _fits(text[previous.start : end])):
            break
        start = previous.start
    return start


def _is_warning(block: _Block) -> bool:
    return not block.is_code and block.is_short and bool(_WARNS.search(block.text))


def _is_introduced(pair: list[_Block]) -> bool:
    """Whether the second block is offered as something to do, which a pasted log is not."""
    return len(pair) == 2 and bool(_OFFERS.search(pair[0].text[-SHORT_PARAGRAPH:]))


def _finish(passage: str) -> str:
    passage = passage.rstrip()
    announces_more = passage.endswith(":") and not passage.rpartition("\n")[2].startswith("    ")
    return passage + CUT_MARK if announces_more else passage
