"""Finds the commands in a comment. One counts at the start of a line, and not in code, a quote or an HTML comment."""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from markdown_it import MarkdownIt

from bot.commands.targets import is_bare
from bot.ingest.addressing import is_copied_from_footer, mention_pattern

MAX_COMMANDS = 10
UNCLEAR = "@"  # before a name, for what may be only a remark: "@seenit workaround did not help"
UNCLEAR_PIN = f"{UNCLEAR}workaround"

# A name may end in punctuation, but not as "/duplicate.txt" and "/duplicate/a" do.
_NAME_ENDS = r"(?:[.,;:!…]*(?:\s+|$|(?=[#?(]|--|[^\w\x00-\x7f]))|[:,](?=\w))"
_COMMAND = re.compile(rf"(?P<name>[a-z]+(?:-[a-z]+)*){_NAME_ENDS}(?P<argument>.*)", re.IGNORECASE)
_AFTER_SEENIT = r"(?:[\s,:]+(?:please\s+)?|[.!?]*$)"
_SPELLINGS = {
    name: re.compile(rf"{pattern}(?!-?\w)", re.IGNORECASE)
    for name, pattern in {
        "duplicate": r"(?:(?:close|mark) (?:this )?as (?:a )?|this is a (?=\w+ of ))?dup(?:e|licate)?(?:[_-]?of)?",
        "duplicates": r"dupe?s",
        "not-duplicate": r"(?:(?:this is|it is|it['’]?s) )?no[tn][ _‐‑–-]?(?:a[ _-]?)?dup(?:e|licated?)?s?(?:[_-]of)?",
        "workaround": r"work[ _-]around",
        "not-workaround": r"not[ _‐‑–-]?(?:a[ _-]?)?work[ _-]?around",
    }.items()
}
_TAKE_NO_WORDS = {"similar", "retrain", "seenit mute", "seenit unmute"}  # and change something
_HERE_AND_NOW = re.compile(r"\b(?:this(?: issue| one| thread)?|here|now|again|yourself|issues)\b", re.IGNORECASE)
_UNSEEN_LEAD = re.compile("^[\u00a0\u200b](?=[/@])", re.MULTILINE)  # left by copying from a page
_TAG = re.compile("\ue000(\\d{1,9})\ue001")
_HTML_CODE_TAG = re.compile(r"</?(?:code|pre|blockquote)\b", re.IGNORECASE)
_PARSER = MarkdownIt("commonmark").disable("entity")  # or a comment could forge a _TAG with HTML entities


class Invocation(NamedTuple):
    name: str  # in lower case, such as "duplicate" or "seenit why"
    argument: str  # the rest of its line
    below: str  # the lines under it, up to the next command


def find_commands(body: str, names: Collection[str], app_name: str | None = None) -> list[Invocation]:
    """Those among `names`, and anything else that starts with /seenit."""
    body, mention = _UNSEEN_LEAD.sub("", body.removeprefix("\ufeff")), mention_pattern(app_name)
    if is_copied_from_footer(body):
        return [Invocation("not-duplicate", "", "")]
    opening = re.compile(rf"^ {{0,3}}(?=/[A-Za-z]|{mention})", re.MULTILINE)
    if not opening.search(body.replace("\r", "\n")):
        return []
    lines = re.split(r"\r\n?|\n", body)
    starts = list(_lines_that_open_with(opening, lines))
    found = []
    for start, end in zip(starts, [*starts[1:], len(lines)], strict=False):
        if command := _read(lines[start].strip(), names, mention):
            found.append(Invocation(*command, "\n".join(lines[start + 1 : end]).rstrip()))
    return list(dict.fromkeys(found))[:MAX_COMMANDS]


def _read(line: str, names: Collection[str], mention: str) -> tuple[str, str] | None:
    """The name and the argument. After "/seenit" or a mention, a command needs no slash or "seenit" of its own."""
    address = re.match(rf"(?:/seenit|{mention}){_AFTER_SEENIT}(?P<slash>/(?:seenit\s+)?)?", line, re.IGNORECASE)
    if address is None:
        name, argument = _split(line[1:]) if line.startswith("/") else ("", "")
        return (name, argument) if name in names else None
    words = line[address.end() :] or "help"
    name, argument = _split(words)
    is_set_off = line.startswith("/") or address["slash"] or ":" in words.removesuffix(argument)
    if known := next((each for each in (name, f"seenit {name}") if each in names), None):
        is_unclear = not is_set_off and _may_be_a_remark(known, argument)
        return (UNCLEAR + known if is_unclear else known), argument
    if line.startswith("@"):
        return None  # people talk about the bot too, so only a slash earns "no such command"
    return f"seenit {name or words.split()[0].lower()}", argument


def _may_be_a_remark(name: str, argument: str) -> bool:
    if name == "workaround":
        return bool(argument) and not argument.startswith(("http", "<http"))
    if name in _TAKE_NO_WORDS:
        return not is_bare(_HERE_AND_NOW.sub("", argument))
    return name == "not-duplicate" and argument.startswith("?")


def _split(words: str) -> tuple[str, str]:
    for name, spelling in _SPELLINGS.items():
        if typed := spelling.match(words):
            words = name + words[typed.end() :]
            break
    found = _COMMAND.fullmatch(words)
    return (found["name"].lower(), found["argument"]) if found else ("", "")


def _lines_that_open_with(opening: re.Pattern[str], lines: list[str]) -> Iterator[int]:
    """Each opening is tagged with its line, and the parser shows which tags end up in plain text."""
    untagged = (line.replace("\ue000", " ") for line in lines)
    tagged = "\n".join(opening.sub(f"\\g<0>\ue000{place}\ue001", line) for place, line in enumerate(untagged))
    in_html_code = False
    for block in _PARSER.parse(tagged):
        # Level 1 is a paragraph of the comment itself, outside any quote or list.
        is_own_paragraph = block.type == "inline" and block.level == 1
        tokens = (block.children or []) if is_own_paragraph else [block]
        for token in tokens:
            if token.type in ("html_block", "html_inline"):
                if html_tags := _HTML_CODE_TAG.findall(token.content):
                    in_html_code = not html_tags[-1].startswith("</")
            elif token.type == "text" and not in_html_code and (tag := _TAG.match(token.content)):
                yield int(tag[1])
