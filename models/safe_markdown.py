"""Borrowed text as Markdown that stays text: it pings nobody, links to nothing and breaks out of nothing.

Markdown's own signs are escaped. GitHub finds mentions and references even after that, so those go into code.
"""

import re
import unicodedata
from collections.abc import Iterator
from itertools import groupby, pairwise
from urllib.parse import quote

import regex
from markdown_it import MarkdownIt
from markdown_it.token import Token

_ACTIVE = re.compile(r"[@`]|#\w|://|www\.|gh-\d|^/[a-z-]+$", re.IGNORECASE)
_MARKUP = re.compile(r"[#*\[\]<>&\\~|$]|(?<![^\W_])_|_(?![^\W_])|^[-=:](?=[-=:]+$)|^=$")
_EMPHASIS = re.compile(r"(?<!\S)(\*\*?|_)(\w[^*_\n]{0,200}+)\1(?=[.,:;!?]*(?:\s|$))|(?<!\S)\*\*|\*\*(?!\S)")
# Control characters, and the invisible ones that can make a command look like another.
_INVISIBLE = r"(?![\t\n])[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]"
# Emoji and scripts such as Persian are spelt with some of them. Commands are not.
_SPELLING = (
    r"(?<=[^\x00-\x7f])(?<![\p{C}\p{Z}\p{Default_Ignorable_Code_Point}])"
    r"(?:\p{Variation_Selector}\u200d?|[\u200c-\u200f]|(?<=\U0001f3f4)[\U000e0061-\U000e007a]{5}\U000e007f)"
    r"|(?<=\d)\u200c(?=\p{Arabic})|\ufe0f(?=\u20e3)|(?=\p{Arabic})\p{Prepended_Concatenation_Mark}"
)
_ANY_INVISIBLE = regex.compile(_INVISIBLE)
_SPELLING_OR_INVISIBLE = regex.compile(f"({_SPELLING})|{_INVISIBLE}")
# A browser reads an ideographic full stop in an address as a dot.
_WIDE_DOT = re.compile(r"(?<=[a-zA-Z0-9])。(?=[a-zA-Z0-9])")
_FENCE = re.compile(r"`{3,}[\w+-]*\n")
_ENDS_A_WORD = re.compile(r"[.,:;!?)]*(?:\s|$)|[，。、]")
_LANGUAGE = re.compile(r"(?!mermaid|math|geojson|topojson|stl|suggestion)[a-z][\w+-]{0,20}")
# Without emphasis and escapes, the stars and backslashes of a command that was pasted bare survive.
_PARSER = MarkdownIt("commonmark", {"html": False}).disable(["emphasis", "escape", "lheading", "reference", "autolink"])
_READER = MarkdownIt("commonmark")


def visible(text: str) -> str:
    return _SPELLING_OR_INVISIBLE.sub(r"\1", text.replace("\r\n", "\n").replace("\r", "\n"))


def code_span(text: str) -> str:
    text = " ".join(visible(text).split("\n")).strip()
    ticks = _ticks(text, 1)
    padding = " " if "`" in text else ""
    return f"{ticks}{padding}{text}{padding}{ticks}" if text else ""


def inline_text(text: str) -> str:
    """One line of someone's Markdown, such as a title."""
    return " ".join(_lines(_PARSER.parseInline(visible(text))[0].children or []))


def block_quote(markdown: str) -> str:
    blocks = "\n\n".join(_posted_blocks(markdown))
    return "\n".join(f"> {line}" if line else ">" for line in blocks.split("\n"))


def as_shown(markdown: str) -> str:
    """What a reader sees and copies once `block_quote` has posted it, with look-alike characters made plain.

    Code can still be told from prose: a block is indented, and a span of whole words keeps its backticks.
    """
    return plain_characters("\n\n".join(map(_read_back, _posted_blocks(markdown))))


def plain_characters(text: str) -> str:
    return _WIDE_DOT.sub(".", unicodedata.normalize("NFKC", _ANY_INVISIBLE.sub("", text)))


def link(label: str, url: str) -> str:
    """A link through GitHub's redirector leaves no "mentioned this issue" on its target."""
    if not url.startswith(("https://", "http://")):
        return code_span(label)
    quiet = re.sub(r"^https?://(?:www\.)?github\.com/", "https://redirect.github.com/", url, flags=re.IGNORECASE)
    return f"[{label}]({quote(quiet, safe=':/#?=&%', errors='replace')})"


def shortened(text: str, length: int) -> str:
    """Keeps the end, where a chain of errors has its cause."""
    text = " ".join(text.split())
    return text if len(text) <= length else f"{text[: length // 4].rstrip()} … {text[-length * 3 // 4 :].lstrip()}"


def _ticks(text: str, at_least: int) -> str:
    return "`" * max(at_least, 1 + max(map(len, re.findall("`+", text)), default=0))


def _posted_blocks(markdown: str) -> Iterator[str]:
    return _blocks(_PARSER.parse(visible(markdown)))


def _read_back(block: str) -> str:
    lines = block.split("\n")
    if _FENCE.match(block):
        return "\n".join(f"    {line}" for line in lines[1:-1])
    return "\n".join(map(_read_line, lines))


def _read_line(line: str) -> str:
    tokens = _READER.parseInline(line)[0].children or []
    text = ""
    for index, token in enumerate(tokens):
        following = "".join(each.content for each in tokens[index + 1 : index + 3])
        is_whole_words = text[-1:] in ("", " ", "(") and _ENDS_A_WORD.match(following)
        text += f"`{token.content}`" if token.type == "code_inline" and is_whole_words else token.content
    return text


def _blocks(tokens: list[Token]) -> Iterator[str]:
    bullet = ""
    for token in tokens:
        if token.type == "list_item_open":
            bullet = f"{token.info}. " if token.info else "- "
        elif token.type in ("fence", "code_block"):
            ticks, language = _ticks(token.content, 3), token.info.strip()
            yield f"{ticks}{language if _LANGUAGE.fullmatch(language) else ''}\n{token.content.rstrip()}\n{ticks}"
        elif token.type == "inline":
            yield bullet + "\n".join(_lines(token.children or []))
            bullet = ""


def _lines(tokens: list[Token]) -> Iterator[str]:
    for is_break, line in groupby(tokens, lambda token: token.type in ("softbreak", "hardbreak")):
        if not is_break:
            yield _line(list(line))


def _line(tokens: list[Token]) -> str:
    pieces: list[str] = []
    text, address = "", ""
    for token in tokens:
        if token.type == "code_inline":
            pieces += [*_harmless(text), code_span(token.content)]
            text = ""
        elif token.type == "link_open":
            address = str(token.attrs["href"])
        elif token.type == "link_close":
            text += "" if text.endswith(address) else f" ({address})"
        else:
            text += "(image)" if token.type == "image" else token.content
    # Two code spans must not touch, or their backticks would run together.
    spaced = pairwise(["", *filter(None, [*pieces, *_harmless(text)])])
    return "".join(f" {piece}" if before[-1:] == piece[0] == "`" else piece for before, piece in spaced).strip()


def _harmless(text: str) -> Iterator[str]:
    for word in re.split(r"(\s+)", _EMPHASIS.sub(r"\2", visible(text))):
        if word.isspace():
            yield " "
        elif _ACTIVE.search(word):
            core = word.lstrip("(").rstrip(".,;:!?)")
            yield word.replace(core, code_span(core), 1)
        else:
            yield _MARKUP.sub(r"\\\g<0>", word)
