"""A post's own sentences: no quotes, code or struck-out text."""

import re
from collections.abc import Iterator
from itertools import groupby

from markdown_it import MarkdownIt
from markdown_it.token import Token

from training_data.links import shorten_references
from training_data.markdown import Line, Markup, read_markdown

# People say how an issue ended in a few words. This bounds the time spent on a post that is mostly log.
MAX_PARAGRAPH_CHARS = 4000

_SENTENCE_BREAK = re.compile(r"(?<=[.!?])(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\b[Dd]up\.)\s+|\n")
_BREAK_BEFORE_REFERENCE = re.compile(r"(?:(?<=:)|(?<=\bof)) ?\n(?=#\d)")
_VERSION = re.compile(r"v?\d+(?:\.\d+)+\S*")
# The rest of an e-mailed reply is the message that it answers.
_EMAIL_QUOTE = re.compile(r"^(?:On .{10,200}\s?.{0,100}wrote:|-{2,} ?Original Message ?-{2,})\s*$", re.MULTILINE)
_LINE_MARKS = re.compile(r"^\s*(?:(?:[-*+]|\d+[.)]|#{1,6})\s+)*")  # of lists and headings
_HTML_BLOCK = re.compile(r"</?(?:blockquote|details|div|p|summary|table)\b", re.IGNORECASE)
_INLINE_PARSER = MarkdownIt().enable("strikethrough")


def sentences(markdown: str, issue_url: str) -> list[str]:
    """Plain sentences, with references shortened as by `shorten_references` and inline code replaced by "CODE"."""
    text = "\n".join(_paragraphs(_EMAIL_QUOTE.split(markdown, maxsplit=1)[0]))
    text = _BREAK_BEFORE_REFERENCE.sub(" ", shorten_references(text, issue_url)).replace("’", "'")
    return [" ".join(words) for sentence in _SENTENCE_BREAK.split(text) if (words := sentence.split())]


def _paragraphs(markdown: str) -> Iterator[str]:
    for is_own, lines in groupby(read_markdown(markdown), _is_own_text):
        text = "\n".join(_LINE_MARKS.sub("", line.text) for line in lines)
        if is_own and not _HTML_BLOCK.match(text):
            yield "".join(_words(_INLINE_PARSER.parseInline(text[:MAX_PARAGRAPH_CHARS])[0].children or []))


def _is_own_text(line: Line) -> bool:
    return line.markup is Markup.TEXT and not line.is_quoted and bool(line.text.strip())


def _words(tokens: list[Token]) -> Iterator[str]:
    skip_to = None
    for token in tokens:
        if skip_to:
            skip_to = None if token.type == skip_to else skip_to
        elif token.type == "s_open":
            skip_to = "s_close"
        elif token.type == "link_open" and re.search(r"/(?:issues|pull)/\d", address := str(token.attrs["href"])):
            skip_to = "link_close"
            yield address
        elif token.type == "text":
            yield token.content
        elif token.type == "code_inline":
            yield token.content if _VERSION.fullmatch(token.content) else "CODE"
        elif token.type in ("softbreak", "hardbreak"):
            yield "\n"
