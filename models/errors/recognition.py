"""Finds another report's error in a post that shows it in a form that extraction reads differently, or not at all."""

import html
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice

from models.errors.identity import (
    CAUSE_MARK,
    SPECIFIC,
    UNMISTAKABLE,
    Error,
    chain_of,
    codes_differ,
    same_error,
    telling_words,
)
from models.errors.lines import MAX_LINE, read_lines

MOST_PASSAGES = 4  # that are compared with one error
WRAPPED_LINES = 2  # over which a message may go on, to either side
FEWEST_WORDS = 3

_ESCAPE = re.compile(r"\\+(?:u00([2-7][\da-fA-F])|([_*\"'])|[rnt](?![a-z]{1,20}\\))")
_SYMBOL = re.compile(r"\w[._]\w|[a-z]\d")
# Where it happened, which follows what happened: "in the mirror", "at character 14".
_CIRCUMSTANCE = re.compile(r" (?:in|at|from|on|while|when) ")
_CLASS_OR_CODE = re.compile(r"^(?:(?:err_\w+|\w*(?:error|exception)) (?:: )?)+")


def with_known_error(title: str, body: str, own: Sequence[Error], known: Iterable[Error]) -> list[Error]:
    """The post's errors, with the first of the `known` ones that it repeats and that was not read already."""
    squeezed = _squeezed(f"{title}\n{body}")
    for error in known:
        words = [] if any(same_error(each, error) for each in own) else _essence(error)
        if words and all(word in squeezed for word in words if word.isalpha()):
            for line, passage in islice(_passages(title, body, max(words, key=_letters)), MOST_PASSAGES):
                if _repeats(passage, words, error):
                    return _placed(replace(error, text=line), list(own))
    return list(own)


def _essence(error: Error) -> list[str]:
    """The root without what each tool puts around it. None of it, if that is too little to know it by."""
    root = _CLASS_OR_CODE.sub("", error.root)
    said = (root[: found.start()] for found in _CIRCUMSTANCE.finditer(root))
    root = next((each for each in said if _SYMBOL.search(each) and len(telling_words(each)) >= SPECIFIC), root)
    words = [word for word in root.split() if word != CAUSE_MARK]
    return words if error.weight >= SPECIFIC and len(words) >= FEWEST_WORDS else []


def _letters(word: str) -> int:
    return len(word) * word.isalpha()


def _squeezed(text: str) -> str:
    return "".join(text.lower().split())


def _passages(title: str, body: str, word: str) -> Iterator[tuple[str, str]]:
    """Each line that holds the word, with the lines around it. Raw ones last, for the fields of a record."""
    for lines in ([line.text for line in read_lines(body)], [title], body.splitlines()):
        for index, line in enumerate(lines):
            if len(line) <= MAX_LINE and word in _squeezed(line):
                around = lines[max(0, index - WRAPPED_LINES) : index + WRAPPED_LINES + 1]
                yield line, " ".join(each[:MAX_LINE] for each in around)


def _repeats(passage: str, words: list[str], error: Error) -> bool:
    plain = _ESCAPE.sub(lambda found: chr(int(found[1], 16)) if found[1] else found[2] or " ", html.unescape(passage))
    chain = chain_of(plain)
    # A terminal may have broken any word.
    wording = r"(?<!\w)" + "[ :]*".join(" ?".join(map(re.escape, word)) for word in words) + r"(?![\w.])"
    if not re.search(wording, chain) or codes_differ(replace(error, chain=chain), error):
        return False
    return error.weight >= UNMISTAKABLE or all(name in plain.lower() for name in error.names[:1])


def _placed(found: Error, own: list[Error]) -> list[Error]:
    """It is the root, unless a specific error on another line is. One that goes deeper or elsewhere is another."""
    if not (own and own[0].specific):
        return [found, *(each for each in own if each.text != found.text)]
    root = own[0]
    if root.frames and found.frames and root.frames[0] != found.frames[0]:
        return own
    if root.text.partition("\n")[0] not in found.text and found.text not in root.text:
        return [root, found, *own[1:]]
    _, is_held, deeper = f"{root.chain} ".rpartition(f"{found.root} {CAUSE_MARK}")
    if (is_held and telling_words(deeper)) or (root.root == found.root and root.names != found.names):
        return own
    return [replace(found, text=root.text), *own[1:]]
