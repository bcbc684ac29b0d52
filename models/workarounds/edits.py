"""Tells an edit that changes a post's advice from one that mends a typo or adds a remark."""

import re
from difflib import SequenceMatcher

from models.safe_markdown import as_shown
from models.workarounds.classifier import sentence_scores, shipped_weights
from models.workarounds.cues import CUES
from models.workarounds.outside_code import brought_in
from models.workarounds.post_text import Kind, PostText, split_post
from models.workarounds.trimming import trim

MAX_RESPELT = 3
TYPO_LIKENESS = 0.75

# Inline code, references, and words with a sign inside or in front, such as flags, paths and addresses.
_LITERAL = re.compile(r"`[^`\n]+`|(?<!\S)(?:[-#~/$]+\w|[^\s`]{0,200}?\w[=/:.@_]+\w)[^\s`]*")
_WORD = re.compile(r"[\w']+")


def keeps_the_advice(before: str, after: str, url: str) -> bool:
    """Whether it has the same code throughout, and the passage to quote is the same but for spelling."""
    old, new = split_post(before), split_post(after)
    if _code_in(old) != _code_in(new):
        return False
    ours, theirs = (as_shown(trim(each, sentence_scores(each, shipped_weights()))) for each in (old, new))
    old_words, new_words = _WORD.findall(ours.lower()), _WORD.findall(theirs.lower())
    if len(old_words) != len(new_words) or brought_in(ours, url) != brought_in(theirs, url):
        return False
    respelt = [pair for pair in zip(old_words, new_words, strict=True) if pair[0] != pair[1]]
    return len(respelt) <= MAX_RESPELT and all(_is_typo(*pair) for pair in respelt)


def _code_in(content: PostText) -> list[str]:
    literals = (each.rstrip(".,;:!?") for each in _LITERAL.findall("\n".join(content.only(Kind.PROSE))))
    return [*(line.strip() for line in content.only(Kind.CODE) if line.strip()), *literals]


def _is_typo(old: str, new: str) -> bool:
    is_prose = f"{old}{new}".replace("'", "").isalpha() and old[0] == new[0]
    swaps_meaning = old.replace("'", "") != new.replace("'", "") and old.replace("'", "") in CUES
    return is_prose and not swaps_meaning and SequenceMatcher(None, old, new).ratio() >= TYPO_LIKENESS
