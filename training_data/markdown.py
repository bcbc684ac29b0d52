"""Tells a post's text from its code, quotes and HTML comments. Every model reads posts through this.

markdown-it finds the blocks. Its rule for fences is replaced by one that accepts what people type by mistake.
"""

import re
from collections.abc import Iterator, MutableMapping
from enum import Enum, auto
from functools import lru_cache
from itertools import chain
from typing import Any, NamedTuple

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, paragraph

MAX_DEPTH = 10  # below markdown-it's own limit, at which it skips the rest of the post
MAX_UNCLOSED = 8  # searches for a closing mark that may fail in one post

_LINE_END = re.compile(r"\r\n?|\n")
_MAY_HAVE_BLOCKS = re.compile(r"```|~~~|\{\{\{|<!--|<(?i:pre)|\n(?:    | *(?:[>\t]|[-*+]\s|\d+[.)]\s))")
_OPENING = re.compile(
    r"^(?:<!--|~{3,}+(?!.*[~^]))"  # compilers underline with ~~~^~~
    r"|(?:^|(?<=[:>]) ?)(?:`{3,}+(?!.*?``)|\{\{\{|(?i:<pre\b[^<>]{0,200}>(?:<code\b[^<>]{0,200}>)?))"
)
_OPENING_CHARACTER = re.compile("[<~`{]")  # far quicker to find
_NOT_BEFORE_OPENING = re.compile(r"`|<!--|^[-*+\d.) ]*>")  # inline code, a comment, or a quote not yet entered
# By the first two characters of the opening mark.
_CLOSINGS = {"<!": r"-->(?!\s*<!--)", "{{": r"\}\}\}\s*$", "<p": r"(?i)(?:</code>)?</pre>"}
_LANGUAGE = re.compile(r" ?([\w+#-]{0,20})(?: \w+=.*)?")
_QUOTE_MARKS = re.compile(r"^\s*(?:> ?)+")
_SPAN_OR_COMMENT = re.compile(r"(?<!`)`++[^`\n]++`+|(?P<comment><!--.*?-->)|<!--.*", re.DOTALL)


class Markup(Enum):
    TEXT = auto()
    FENCED = auto()  # in backticks, tildes, <pre> or Trac's {{{ }}}
    INDENTED = auto()
    COMMENT = auto()


class Line(NamedTuple):
    """A line of the post, or a part of one where a fence or comment starts or ends in the middle of it."""

    number: int  # its index in `source_lines`
    text: str  # without quote marks, fences and HTML comments
    markup: Markup = Markup.TEXT
    language: str = ""  # what its fence names, in lower case
    is_quoted: bool = False
    block: int = -1  # lines of different top-level lists, quotes or code blocks differ in this
    in_list: bool = False


def source_lines(body: str) -> list[str]:
    return _LINE_END.split(body)


@lru_cache(maxsize=4)  # the readers of one post run one after another
def read_markdown(body: str) -> tuple[Line, ...]:
    """At least one `Line` for each of `source_lines`, in order."""
    texts = source_lines(body)
    if not _MAY_HAVE_BLOCKS.search(f"\n{body}".replace("\r", "\n")):
        return tuple(map(Line, range(len(texts)), texts))
    parts: dict[int, list[tuple[str, Markup, str]]] = {}  # by line: each part's text, markup and language
    blocks = [(-1, False)] * len(texts)  # by line: where its top-level block starts, and whether that is a list
    quoted: set[int] = set()
    for token in _PARSER.parse("\n".join(texts), {"parts": parts, "unclosed": 0}):
        first, stop = token.map or (0, 0)
        if not token.level:
            blocks[first:stop] = [(first, token.type.endswith("list_open"))] * (stop - first)
        if token.type == "blockquote_open" and first not in quoted:
            quoted.update(range(first, stop))
            texts[first:stop] = (_QUOTE_MARKS.sub("", text) for text in texts[first:stop])
        elif token.type == "code_block":
            parts.update({number: [(texts[number], Markup.INDENTED, "")] for number in range(first, stop)})
        elif token.type == "inline" and "<!--" in token.content:
            texts[first:stop] = _without_comments("\n".join(texts[first:stop])).split("\n")
    return tuple(
        Line(number, *part, number in quoted, *blocks[number])
        for number, text in enumerate(texts)
        for part in parts.get(number) or [(text, Markup.TEXT, "")]
    )


def _without_comments(text: str) -> str:
    """As on GitHub, a comment that starts inside a paragraph must end in it, and none starts in inline code."""
    return _SPAN_OR_COMMENT.sub(lambda found: "\n" * found[0].count("\n") if found["comment"] else found[0], text)


def _fence_or_comment(state: StateBlock, first: int, stop: int, only_checking: bool) -> bool:
    """A block rule. Records each line's parts in `state.env`. A block left open ends with its container."""
    line = state.src[state.bMarks[first] + state.tShift[first] : state.eMarks[first]]
    opening = _OPENING_CHARACTER.search(line) and _OPENING.search(line)
    if not opening or _NOT_BEFORE_OPENING.search(before := line[: opening.start()]):
        return False
    mark, text, language = opening[0].strip().lower(), line[opening.end() :].rstrip(), ""
    if mark[0] in "`~" and (named := _LANGUAGE.fullmatch(text)):
        text, language = "", named[1].lower()
    is_indented = state.is_code_block(first)
    if is_indented and mark[0] == "<":
        return False
    texts = chain([text], (state.src[state.bMarks[n] : state.eMarks[n]] for n in range(first + 1, stop)))
    last = _closing_line(texts, mark, state.env)
    if last is None and (before or is_indented or mark == "{{{"):
        return False  # GitHub opens no block here, and with no closing mark the author meant none
    if only_checking:
        return True
    outdented = (n for n in range(first + 1, stop) if state.sCount[n] < state.blkIndent and not state.isEmpty(n))
    state.line = next(outdented, stop) if last is None else first + last + 1
    for number in range(first, state.line):
        if number > first:
            before, text = "", state.src[state.bMarks[number] : state.eMarks[number]]
        inside, after = _split_at_closing(text, mark)
        parts = state.env["parts"][number] = [(before, Markup.TEXT, "")] if before else []
        parts.append(("", Markup.COMMENT, "") if mark == "<!--" else (inside, Markup.FENCED, language))
        if after is not None:
            parts += [(_without_comments(after), Markup.TEXT, "")] if after.strip() else []
            state.line = number + 1
            break
    state.push("fence_or_comment", "", 0).map = [first, state.line]
    return True


def _closing_line(texts: Iterator[str], mark: str, env: MutableMapping[str, Any]) -> int | None:
    """Each search that fails reads the rest of the post, so only a few may."""
    closing = (n for n, text in enumerate(texts) if _split_at_closing(text, mark)[1] is not None)
    found = next(closing, None) if env["unclosed"] < MAX_UNCLOSED else None
    env["unclosed"] += found is None
    return found


def _split_at_closing(text: str, mark: str) -> tuple[str, str | None]:
    """What stands before and after the end of the block that `mark` opened. None if the block goes on."""
    if mark[0] not in "`~":
        closing = re.search(_CLOSINGS[mark[:2]], text)
        return (text[: closing.start()], text[closing.end() :]) if closing else (text, None)
    inside, found, after = text.partition(mark)
    after = after.lstrip(mark[0]).rstrip()
    if not inside.strip():
        # "```python" opens a nested example, but "``` and then" closes the fence.
        closes = not after or (mark[0] == "`" and " " in after and "``" not in after)
    else:
        # A fence may be glued to the last line of a log, but "/// ```" belongs to a doc comment.
        closes = mark[0] == "`" and not after and bool(inside.strip(" \t/!#*>+-"))
    return (inside, after) if found and closes else (text, None)


def _limits(state: StateBlock, first: int, stop: int, only_checking: bool) -> bool:
    """A block rule that reads deep nesting as plain text, and ends a quote at its first line without ">".

    People reply right under a quote. Also, markdown-it takes quadratic time to find where such quotes end.
    """
    return only_checking or (state.level >= MAX_DEPTH and paragraph(state, first, stop, False))


_PARSER = MarkdownIt("zero").enable(["code", "blockquote", "hr", "list", "heading"]).disable("inline")
_PARSER.block.ruler.before("code", "fence_or_comment", _fence_or_comment, {"alt": ["paragraph"]})
_PARSER.block.ruler.before("blockquote", "limits", _limits, {"alt": ["blockquote"]})
