"""Finds slash commands in a comment. One counts at the start of a line, and not in code, a quote or an HTML comment."""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from markdown_it import MarkdownIt

MAX_COMMANDS = 10

_COMMAND = re.compile(r" {0,3}/(seenit[ \t]+\S+|[a-z-]+)(?:[ \t]+(.*))?", re.IGNORECASE)
_NEGATION = re.compile(r"^/not[ _-]?(?:a[ _-])?(duplicate|workaround)\b", re.IGNORECASE)  # as people retype it
_SLASH_LINE = re.compile(r"^( {0,3})/(?=[A-Za-z])", re.MULTILINE)
_TAG = re.compile("\ue000(\\d{1,9})\ue001")
_PARSER = MarkdownIt("commonmark").disable("entity")  # or a comment could forge a _TAG with HTML entities


class Invocation(NamedTuple):
    name: str  # in lower case, such as "duplicate" or "seenit why"
    argument: str  # the rest of its line
    below: str  # the lines under it, up to the next command


def find_commands(body: str, names: Collection[str]) -> list[Invocation]:
    """Those among `names`, and anything else that starts with /seenit."""
    if not _SLASH_LINE.search(body.replace("\r", "\n")):
        return []
    lines = re.split(r"\r\n?|\n", body.removeprefix("\ufeff"))
    starts = list(_lines_that_open_with_a_slash(lines))
    found = []
    for start, end in zip(starts, [*starts[1:], len(lines)], strict=False):
        if command := _COMMAND.fullmatch(_NEGATION.sub(r"/not-\1", lines[start].strip())):
            name = " ".join(command[1].lower().split())
            if name in names or name.split()[0] == "seenit":
                found.append(Invocation(name, command[2] or "", "\n".join(lines[start + 1 : end]).rstrip()))
    return list(dict.fromkeys(found))[:MAX_COMMANDS]


def _lines_that_open_with_a_slash(lines: list[str]) -> Iterator[int]:
    """Each slash is tagged with its line, and the parser shows which tags end up in plain text."""
    untagged = (line.replace("\ue000", " ") for line in lines)
    tagged = "\n".join(_SLASH_LINE.sub(f"\\1\ue000{place}\ue001/", line) for place, line in enumerate(untagged))
    in_html_code = False
    for block in _PARSER.parse(tagged):
        # Level 1 is a paragraph of the comment itself, outside any quote or list.
        for token in block.children or () if block.type == "inline" and block.level == 1 else (block,):
            if token.type in ("html_block", "html_inline"):
                tags = re.findall(r"<(/?)(?:code|pre|blockquote)\b", token.content, re.IGNORECASE)
                in_html_code = not tags[-1] if tags else in_html_code
            elif token.type == "text" and not in_html_code and (tag := _TAG.match(token.content)):
                yield int(tag[1])
