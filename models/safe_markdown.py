"""Borrowed text as Markdown that stays text: it pings nobody, links to nothing and breaks out of nothing.

Markdown's own signs are escaped. GitHub finds mentions and references even after that, so those go into code.
"""

import re
from collections.abc import Iterator
from itertools import groupby, pairwise
from urllib.parse import quote

from markdown_it import MarkdownIt
from markdown_it.token import Token

_ACTIVE = re.compile(r"[@`]|#\w|://|www\.|gh-\d|^/[a-z-]+$", re.IGNORECASE)
_MARKUP = re.compile(r"[#*\[\]<>&\\~|$]|(?<![^\W_])_|_(?![^\W_])|^[-=:](?=[-=:]+$)|^=$")
_EMPHASIS = re.compile(r"(?<!\S)(\*\*?|_)(\w[^*_\n]{0,200}+)\1(?=[.,:;!?]*(?:\s|$))|(?<!\S)\*\*|\*\*(?!\S)")
# Control characters, and the invisible ones that can make a command look like another.
_INVISIBLE = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u200b\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_LANGUAGE = re.compile(r"(?!mermaid|math|geojson|topojson|stl|suggestion)[a-z][\w+-]{0,20}")
# Without emphasis and escapes, the stars and backslashes of a command that was pasted bare survive.
_PARSER = MarkdownIt("commonmark", {"html": False}).disable(["emphasis", "escape", "lheading", "reference", "autolink"])


def visible(text: str) -> str:
    return _INVISIBLE.sub("", text.replace("\r\n", "\n").replace("\r", "\n"))


def code_span(text: str) -> str:
    text = " ".join(visible(text).split("\n")).strip()
    ticks, padding = _ticks(text, 1), " " * ("`" in text)
    return f"{ticks}{padding}{text}{padding}{ticks}" if text else ""


def inline_text(text: str) -> str:
    """One line of someone's Markdown, such as a title."""
    return " ".join(_lines(_PARSER.parseInline(visible(text))[0].children or []))


def block_quote(markdown: str) -> str:
    blocks = "\n\n".join(_blocks(_PARSER.parse(visible(markdown))))
    return "\n".join(f"> {line}" if line else ">" for line in blocks.split("\n"))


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
