"""What the author of a post says in their own voice: no quotes, code or struck-out text."""

import re
from collections.abc import Iterator
from functools import cache

from markdown_it import MarkdownIt
from markdown_it.token import Token

from training_data.links import shorten_references

# People say how an issue ended in a few words. This bounds the time spent on a post that is mostly log.
MAX_PARAGRAPH_CHARS = 4000

_SENTENCE_BREAK = re.compile(r"(?<=[.!?])(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\b[Dd]up\.)\s+|\n")
_BREAK_BEFORE_REFERENCE = re.compile(r"(?:(?<=:)|(?<=\bof)) ?\n(?=#\d)")
_VERSION = re.compile(r"v?\d+(?:\.\d+)+\S*")
# The rest of an e-mailed reply is the message that it answers.
_EMAIL_QUOTE = re.compile(r"^(?:On .{10,200}\s?.{0,100}wrote:|-{2,} ?Original Message ?-{2,})\s*$", re.MULTILINE)


@cache
def _parsers() -> tuple[MarkdownIt, MarkdownIt]:
    return MarkdownIt().disable("inline"), MarkdownIt().enable("strikethrough")


def sentences(markdown: str, issue_url: str) -> list[str]:
    """Plain sentences, with references shortened as by `shorten_references` and inline code replaced by "CODE"."""
    text = "\n".join(_paragraphs(_EMAIL_QUOTE.split(markdown, maxsplit=1)[0]))
    text = _BREAK_BEFORE_REFERENCE.sub(" ", shorten_references(text, issue_url)).replace("’", "'")
    return [" ".join(words) for sentence in _SENTENCE_BREAK.split(text) if (words := sentence.split())]


def _paragraphs(markdown: str) -> Iterator[str]:
    blocks, inline = _parsers()
    quote_depth = 0
    for token in blocks.parse(markdown):
        if token.tag == "blockquote":
            quote_depth += token.nesting
        elif token.type == "inline" and not quote_depth:
            yield "".join(_words(inline.parseInline(token.content[:MAX_PARAGRAPH_CHARS])[0].children or []))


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
