"""People's Markdown as plain words for a page, with secrets masked."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice

from markdown_it import MarkdownIt
from markdown_it.token import Token

from models.matching.boilerplate import clip, line_key
from models.matching.fields import HEADING, SETUP_HEADING
from models.safe_markdown import visible
from models.secrets import mask_secrets
from training_data.markdown import Markup, read_markdown

OPENING_LENGTH = 360
LINES_READ = 40

_READER = MarkdownIt("commonmark").enable("strikethrough")
_TERMINAL_COLOUR = re.compile(r"\x1b\[[\d;]{0,20}m")
_CODE_SPAN = re.compile(r"(?<!`)(`++)([^`]++)\1(?!`)")
# A ticked box, an empty field of a form, a rule, a table's row, a link's definition.
_SAYS_NOTHING = re.compile(r"[-*+] +\[[ xX]?\]|_No response_$|[\W_]*$|\|.*\|$|\[[^\]]+\]: ")
_BLOCK_SIGN = re.compile(r"^(?:#{1,6} +|[-*+] +)+")
# `Vec<T>` is HTML to a Markdown parser too, and must stay.
_LAYOUT_TAG = re.compile(
    r"(?i)<!--|</?(?:a|b|br|code|details|div|em|h\d|hr|i|img|kbd|li|ol|p|pre|span|strong|su[bp]|summary|t[dhr]|table"
    r"|tbody|thead|ul|video)[\s/>]"
)


def plain_title(title: str) -> str:
    """Code is the only Markdown that GitHub reads in a title."""
    return mask_secrets(_CODE_SPAN.sub(r"\2", mask_secrets(visible(title)))).strip() or "(no title)"


@lru_cache(maxsize=16)  # a report is shown beside each of its matches
def opening_of(body: str, boilerplate: frozenset[int] = frozenset()) -> str:
    """The reporter's first words. A report that is only a log opens with its log."""
    lines = list(_own_lines(clip(mask_secrets(visible(_TERMINAL_COLOUR.sub("", body)))), boilerplate))
    prose = islice((text for is_prose, text in lines if is_prose), LINES_READ)
    rest = islice((text for is_prose, text in lines if not is_prose), LINES_READ)
    # Taking the signs away may join the parts of a secret.
    text = mask_secrets(" ".join((" ".join(map(_words, prose)).strip() or " ".join(rest)).split()))
    if len(text) <= OPENING_LENGTH:
        return text
    return f"{text[:OPENING_LENGTH].rpartition(' ')[0] or text[:OPENING_LENGTH]} …"


def _own_lines(body: str, boilerplate: frozenset[int]) -> Iterator[tuple[bool, str]]:
    """Each line that no template wrote, and whether it describes the problem."""
    in_setup = False
    for line in read_markdown(body):
        text, is_code = line.text.strip(), line.markup is not Markup.TEXT
        if not is_code and HEADING.match(text):
            in_setup = bool(SETUP_HEADING.search(text))
        elif _SAYS_NOTHING.match(text) or line_key(text) in boilerplate:
            continue
        elif is_code:
            yield False, text
        else:
            yield not in_setup, _words(text) if in_setup else text


def _words(line: str) -> str:
    return "".join(map(_shown, _READER.parseInline(_BLOCK_SIGN.sub("", line))[0].children or []))


def _shown(token: Token) -> str:
    if token.type == "image" or (token.type == "html_inline" and _LAYOUT_TAG.match(token.content)):
        return " "
    if token.type == "text":
        return token.content.replace("**", "").replace("`", "")  # those that nothing closes on their line
    return token.markup if token.markup == "__" else token.content  # far more often `__init__` than bold
