"""Finds another report's error in a post that shows it in a form that extraction reads differently, or not at all."""

import html
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice

from models.errors.identity import CAUSE_MARK, SPECIFIC, UNMISTAKABLE, Error, chain_of, telling_words
from models.errors.lines import LogLine, Setting, read_lines
from models.errors.sameness import codes_differ, same_error
from models.errors.vocabulary import MARKER, SOURCE_CODE

MOST_PASSAGES = 4  # that are compared with one error
REACH = 300  # characters to either side of the error's longest word
FEWEST_WORDS = 3

_ESCAPE = re.compile(r"\\{1,4}(?:u00([2-7][\da-fA-F])|([_*\"'])|[rnt](?![a-z]{1,20}\\))")
_SYMBOL = re.compile(r"\w[._]\w|[a-z]\d")
# Where it happened, which follows what happened: "in the mirror", "from vendor".
_PLACE = re.compile(r" (?:in|at|from)(?: [a-z]+){1,3}$")
_CLASS_OR_CODE = re.compile(r"^(?:(?:err_\w+|\w*(?:error|exception)) (?:: )?)+")
_SET_APART = re.compile(r"[`\"«“「*:]")


def with_known_error(title: str, body: str, own: Sequence[Error], known: Iterable[Error]) -> list[Error]:
    """The post's errors, with the first of the `known` ones that it repeats and that was not read already."""
    squeezed = "".join(f"{title}\n{body}".lower().split())
    for error in known:
        words = _essence(error)
        if not words or not all(word in squeezed for word in words if word.isalpha()):
            continue
        if any(same_error(each, error) for each in own):
            continue
        longest = max(filter(str.isalpha, words), key=len)
        for passage in islice(_passages(title, body, longest), MOST_PASSAGES):
            if _repeats(passage, words, error):
                return _placed(replace(error, text=_quotation(passage, words), under=""), list(own))
    return list(own)


def _essence(error: Error) -> list[str]:
    """The root without what each tool puts around it. None of it, if that is too little to know it by."""
    root = _CLASS_OR_CODE.sub("", error.root)
    if _SYMBOL.search(said := _PLACE.sub("", root)) and len(telling_words(said)) >= SPECIFIC:
        root = said
    words = [word for word in root.split() if word != CAUSE_MARK]
    return words if error.weight >= SPECIFIC and len(words) >= FEWEST_WORDS and any(map(str.isalpha, words)) else []


def _passages(title: str, body: str, word: str) -> Iterator[str]:
    """The text around each use of the word. Records come last, whole, since their other fields may hold it."""
    lines = (line.text if _may_report(line) else "" for line in read_lines(body))
    records = (line for line in body.splitlines() if '":"' in line or '": "' in line or '="' in line)
    for paragraph in chain("\n".join(lines).split("\n\n"), [title], records):
        for found in re.finditer(_even_if_broken(word), paragraph, re.IGNORECASE):
            passage = html.unescape(paragraph[max(0, found.start() - REACH) : found.end() + REACH])
            yield _ESCAPE.sub(lambda escape: chr(int(escape[1], 16)) if escape[1] else escape[2] or " ", passage)


def _may_report(line: LogLine) -> bool:
    is_code = line.setting is Setting.SOURCE and SOURCE_CODE.search(line.text) and not MARKER.search(line.text)
    return not is_code and not line.is_logged_as_harmless


def _even_if_broken(word: str) -> str:
    """A terminal may have broken any word."""
    return r"\s?".join(map(re.escape, word))


def _repeats(passage: str, words: list[str], error: Error) -> bool:
    said = chain_of(passage)
    wording = rf"(?<!\w){'[ :]*'.join(map(_even_if_broken, words))}(?![\w.])"
    if not re.search(wording, said) or codes_differ(replace(error, chain=said), error):
        return False
    # A few plain words may be anyone's.
    has_its_name = all(name in passage.lower() for name in error.names[:1])
    return error.weight >= UNMISTAKABLE or (has_its_name and bool(_SET_APART.search(passage)))


def _quotation(passage: str, words: list[str]) -> str:
    """The shortest stretch with all the words, since the sentence around it is not the error."""
    first, *rest = (_even_if_broken(word) for word in words if word.isalpha() or word in passage.lower())
    stretch = re.compile(first + "".join(f"(?>.*?{word})" for word in rest) + r"\w*['\"`]?", re.IGNORECASE | re.DOTALL)
    spans = filter(None, (stretch.match(passage, each.start()) for each in re.finditer(first, passage, re.IGNORECASE)))
    return " ".join(min((span[0] for span in spans), key=len, default=" ".join(words)).split())


def _placed(found: Error, own: list[Error]) -> list[Error]:
    """It is the root, unless a specific error on another line is. One that goes deeper or elsewhere is another."""
    if not (own and own[0].specific):
        return [found, *(each for each in own if found.text not in each.text)]
    root = own[0]
    if root.frames and found.frames and root.frames[0] != found.frames[0]:
        return own
    if " ".join(found.text.split()[:FEWEST_WORDS]) not in " ".join(root.text.split()):
        return [root, found, *own[1:]]
    _, is_held, deeper = f"{root.chain} ".rpartition(f"{found.root} {CAUSE_MARK}")
    if (is_held and telling_words(deeper)) or (root.root == found.root and root.names != found.names):
        return own
    return [replace(found, text=root.text), *own[1:]]
