"""Splits a post into its author's own sentences, its code, and what it repeats from others."""

import re
from collections.abc import Container, Iterator
from dataclasses import dataclass
from enum import Enum, auto
from functools import lru_cache
from itertools import groupby

from training_data.markdown import Line, Markup, read_markdown, source_lines

# A shorter line may be repeated by chance.
MIN_REPEATED_LINE = 30

_HEADING = re.compile(r"#{1,6} .*|(\*\*|__)[^*_]{1,80}\1 ?:?|[-=_*]{3,}")
_LIST_ITEM = re.compile(r"(?:[-*+•]|\d{1,2}[.)]) ")
_SLASH_COMMAND = re.compile(r"/[a-z][a-z-]*(?: |$)", re.IGNORECASE)
_MAIL_TAIL = re.compile(
    r"On .{5,200}(?:wrote:|@[\w.]+>?)$|-{2,} ?Original Message|From: .*@|Sent from my |Get Outlook for "
    r"|Reply to this email directly|You are receiving this because|<span class=\"email-hidden"
)
# Commands and logs are often pasted with no fence.
_BARE_CODE = re.compile(
    r"[$%❯] \S|PS [A-Z]:|[A-Z]:\\[^ >]*>|\[?[\w.-]+@[\w.-]+[: ][^$#]{0,60}[$#] "
    r"|[a-z][\w./-]*(?: [a-z][\w./:=-]*){0,3} --?[a-zA-Z](?!.*\b(?:the|is|and|it|works?|worked|fixe[sd])\b)"
    r"|(?:sudo|export|chmod|chown|rm|curl|wget|sysctl|systemctl) \S+(?: \S+){0,6}$"
    r"|\[?\d{4}[-/]\d\d[-/]\d\d|[IWEF]\d{4} \d\d:|[A-Z][a-z]{2} +\d+ \d\d:\d\d|\S+ {3,}\S+ {2,}\S|[\w.-]+[:=] ?\S+$"
)
_SENTENCE = re.compile(r"(?=\S)(?:[^.!?:`]++|`[^`\n]{1,300}+`|(?<=e\.g|i\.e)\.|[.!?](?!\s|$)|:(?!\n)|`)++[.!?:]?")
_TOKEN = re.compile(r"`[^`\n]{1,300}+`|https?://[^\s)>]++|<[a-z/][^>\n]{0,300}+>|[-@#~/$.]{0,2}\w(?:[\w'/=+.-]*\w)?|\?")
_VERSION = re.compile(r"v?\d+\.[\dx]")


class Kind(Enum):
    BLANK = auto()
    PROSE = auto()
    HEADING = auto()
    CODE = auto()
    QUOTED = auto()  # marked as a quote, or copied from an earlier post
    IGNORED = auto()  # HTML comments, slash commands, and the tail of a reply by e-mail


@dataclass(frozen=True, slots=True)
class Sentence:
    start: int  # offsets into PostText.text
    end: int
    words: tuple[str, ...]
    heading: tuple[str, ...]  # the words of the heading above it
    before_code: bool
    after_code: bool


@dataclass(frozen=True, slots=True)
class PostText:
    text: str  # the post, with Unix line ends
    lines: list[str]
    markdown: list[Line]  # one part for each line: its code if it has any, or else its first
    kinds: list[Kind]
    sentences: list[Sentence]

    def only(self, *kinds: Kind) -> list[str]:
        return [line for line, kind in zip(self.lines, self.kinds, strict=True) if kind in kinds]

    def sentences_in(self, span: tuple[int, int]) -> list[int]:
        """The places of the sentences that overlap a part of the text."""
        return [at for at, each in enumerate(self.sentences) if each.end > span[0] and each.start < span[1]]

    def repeatable_lines(self) -> set[str]:
        """The lines by which a later post can be seen to copy this one."""
        return {line for line in map(str.strip, self.only(Kind.PROSE)) if len(line) >= MIN_REPEATED_LINE}


def split_post(body: str, earlier_lines: Container[str] = ()) -> PostText:
    lines = source_lines(body)
    markdown = [max(parts, key=_is_code) for _, parts in groupby(read_markdown(body), lambda part: part.number)]
    text, kinds = "\n".join(lines), list(_kinds(lines, markdown, earlier_lines))
    return PostText(text, lines, markdown, kinds, list(_sentences(text, lines, kinds)))


def words_of(text: str) -> tuple[str, ...]:
    """Lower-case words, with an upper-case placeholder for each piece of code, link, version and the like."""
    return tuple(filter(None, map(_word, _TOKEN.findall(text.lower().replace("’", "'")))))


@lru_cache(maxsize=8192)
def _word(token: str) -> str:
    if token.replace("'", "").isalpha() or token in ("?", "work-around"):
        return token.replace("'", "").replace("-", "")
    if token.startswith("<"):
        return ""
    if token.startswith(("http:", "https:")):
        return "ISSUE" if "/issues/" in token or "/pull/" in token else "LINK"
    if _VERSION.match(token.lstrip("`")):
        return "VERSION"
    if token.isdigit():
        return "NUMBER"
    if token[0].isalpha() and token.replace("-", "").isalnum():
        return token
    return {"@": "PERSON", "#": "ISSUE"}.get(token[0], "CODE")


def _is_code(line: Line) -> bool:
    return line.markup in (Markup.FENCED, Markup.INDENTED)


def _kinds(lines: list[str], markdown: list[Line], earlier_lines: Container[str]) -> Iterator[Kind]:
    kind, in_tail = Kind.BLANK, False
    for line, read in zip(lines, markdown, strict=True):
        bare = line.strip()
        if _is_code(read) and not (read.is_quoted or in_tail):
            kind = Kind.CODE
        elif not bare:
            kind = Kind.BLANK
        elif in_tail or _MAIL_TAIL.match(bare):
            kind, in_tail = Kind.IGNORED, True
        elif read.is_quoted or bare in earlier_lines:
            kind = Kind.QUOTED
        elif not read.text.strip():  # all of it is an HTML comment
            kind = Kind.IGNORED
        else:
            kind = _kind_of_own_line(line, bare, kind)
        yield kind


def _kind_of_own_line(line: str, bare: str, previous: Kind) -> Kind:
    if line.startswith(("    ", "\t")) and previous is not Kind.PROSE and not _LIST_ITEM.match(bare):
        return Kind.CODE
    if _HEADING.fullmatch(bare):
        return Kind.HEADING
    if _SLASH_COMMAND.match(bare):
        return Kind.IGNORED
    is_one_span = bare[0] == "`" == bare[-1] and "`" not in bare.strip("`")
    return Kind.CODE if is_one_span or _BARE_CODE.match(bare) else Kind.PROSE


def _passages(lines: list[str], kinds: list[Kind]) -> list[tuple[Kind, int, int]]:
    """Runs of lines of one kind, as offsets. A blank line or a list item starts a new one."""
    passages: list[tuple[Kind, int, int]] = []
    start, previous = 0, Kind.BLANK
    for line, kind in zip(lines, kinds, strict=True):
        end = start + len(line)
        if kind is previous is Kind.CODE or (kind is previous is Kind.PROSE and not _LIST_ITEM.match(line.lstrip())):
            passages[-1] = (kind, passages[-1][1], end)
        elif kind is not Kind.BLANK:
            passages.append((kind, start, end))
        start, previous = end + 1, kind
    return passages


def _sentences(text: str, lines: list[str], kinds: list[Kind]) -> Iterator[Sentence]:
    passages = _passages(lines, kinds)
    is_code = [kind is Kind.CODE for kind, _, _ in passages] + [False]
    heading: tuple[str, ...] = ()
    for index, (kind, start, end) in enumerate(passages):
        if kind is Kind.HEADING:
            heading = words_of(text[start:end])
            if is_code[index + 1]:
                yield Sentence(start, end, heading, heading, before_code=True, after_code=False)
        elif kind is Kind.PROSE:
            found = [(match, words) for match in _SENTENCE.finditer(text, start, end) if (words := words_of(match[0]))]
            for place, (match, words) in enumerate(found):
                before_code = is_code[index + 1] and place == len(found) - 1
                yield Sentence(*match.span(), words, heading, before_code, is_code[index - 1] and place == 0)
