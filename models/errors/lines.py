"""A post as lines of plain text, without the colours, quoting and log prefixes that differ between reporters."""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto
from itertools import groupby

from models.errors.structured import Record, read_record
from models.errors.vocabulary import FIRST_PERSON, PREFIX, SUMMARY, TALKS_OF_OUTPUT
from training_data import markdown

# Longer lines are read in pieces of this size, which keeps every pattern's time linear in the whole.
MAX_LINE = 2000
WRAP_WIDTHS = range(56, 133)
TERMINAL_WIDTHS = (80, 100, 120, 132)


class Setting(Enum):
    BARE = auto()  # prose, or a log pasted with no markup
    PASTED = auto()  # fenced, indented, quoted, or with a logger's prefix
    SOURCE = auto()  # fenced as a programming language


class Level:
    """A logger's level is kept as its first letter, which most loggers agree on. The model of lines weighs it."""

    TRACE = "t"
    DEBUG = "d"
    INFO = "i"
    NOTICE = "n"
    WARNING = "w"
    ERROR = "e"
    SEVERE = "s"
    CRITICAL = "c"
    FATAL = "f"
    PANIC = "p"


@dataclass(slots=True)
class LogLine:
    text: str
    setting: Setting
    indent: int = 0
    level: str = ""  # a `Level`, if its logger gave one
    is_boxed: bool = False

    @property
    def is_logged_as_harmless(self) -> bool:
        return self.level in (Level.DEBUG, Level.INFO, Level.WARNING)


_COLOUR = re.compile(
    r"(?:\x1b|\^\[|\\(?:033|x1b|u001b|e)|[\ufffd␛←])\[[\d;?]{0,20}[A-Za-z]|\[\d{1,2}(?:;\d{1,3}){0,4}m|\x1b"
)
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_HTML_BREAK = re.compile(r"<br ?/?>|</?(?:details|summary|p|pre)>", re.IGNORECASE)
_ENTITY = re.compile(r"&(?:lt|gt|amp|quot|nbsp|#\d{2,3}|#x\w\w);")
_OUTPUT_LANGUAGES = re.compile(
    r"|te?xt|plain\w*|logs?|out\w*|console|\w*sh(?:ell)?(?:-session)?|pytb|pycon|cmd|term\w*|none"
)
_LEVEL = re.compile(
    r"(?:\[[\w .:-]{1,40}\] ){0,2}\[? ?(?P<word>TRACE|DEBUG?|INFO|NOTICE|WARN(?:ING)?|ERRO?R?|SEVERE|FATA?L?"
    r"|CRIT(?:ICAL)?)\b"
    r"|.{0,80}?\b(?:level|lvl|severity)\"?[=:] ?\"?(?P<field>[A-Za-z]+)"
)
_STARTS_ANEW = re.compile(r"[\W\dA-Z]|at |from |make\b|npm |[\w./\\:()-]*[\w)](?:\(\d+,\d+\))? ?:(?: |\d|$)")
_INTRODUCES = re.compile(r"(?::|：|\b(?:gets?|got|getting|shows?|says?|prints?|gives(?: me)?|see|with))$")
_BRACKETS = (("<", ">"), ("(", ")"), ("[", "]"))


def read_lines(body: str) -> list[LogLine]:
    return list(_with_introduced_lines_as_pasted(_unwrapped(_lines(body))))


def _with_introduced_lines_as_pasted(lines: Iterator[LogLine]) -> Iterator[LogLine]:
    """A bare paragraph after "I get:" is pasted too, up to a line with inline code or a word like "I"."""
    is_introduced = is_pasted = False
    for line in lines:
        if not line.text:
            is_pasted = False
        elif line.setting is not Setting.BARE:
            is_introduced, is_pasted = False, bool(line.level)
        else:
            is_pasted = (is_introduced or is_pasted) and "`" not in line.text and not FIRST_PERSON.search(line.text)
            is_introduced = bool(_INTRODUCES.search(line.text[-12:]) and TALKS_OF_OUTPUT.search(line.text))
            line.setting = Setting.PASTED if is_pasted else Setting.BARE
        yield line


def _lines(body: str) -> Iterator[LogLine]:
    visible = (line for line in markdown.read_markdown(body) if line.markup is not markdown.Markup.COMMENT)
    for (setting, is_fenced), run in groupby(visible, _setting_of):
        for whole in _plain("".join(f"{line.text}\n" for line in run)).splitlines():
            if len(whole) > MAX_LINE and (record := read_record(whole)):
                yield from _lines_of(record)
                continue
            for start in range(0, len(whole) or 1, MAX_LINE):
                raw = whole[start : start + MAX_LINE]
                is_indented = not is_fenced and raw.startswith(("    ", "\t"))
                line = _without_prefixes(raw, Setting.PASTED if is_indented else setting)
                if not is_fenced and "**" in raw and not line.text.endswith("**"):
                    line.text = re.sub(r"\*\*(\S[^*]*)\*\*", r"\1", line.text)
                if record := read_record(line.text):
                    yield from _lines_of(record)
                else:
                    yield line


def _lines_of(record: Record) -> Iterator[LogLine]:
    """An error's level goes to its first line with words only, or every line of it would be an error."""
    level = record.level[:1].lower()
    for raw in record.text.splitlines():
        line = _without_prefixes(_CONTROL.sub(" ", _plain(raw[:MAX_LINE])), Setting.PASTED)
        if level and any(map(str.isalpha, raw)):
            line.level = level
            if level in (Level.ERROR, Level.CRITICAL, Level.FATAL):
                level = ""
        yield line


def _setting_of(line: markdown.Line) -> tuple[Setting, bool]:
    """The line's setting, and whether it is fenced."""
    if line.markup is markdown.Markup.FENCED:
        return Setting.PASTED if _OUTPUT_LANGUAGES.fullmatch(line.language) else Setting.SOURCE, True
    return Setting.PASTED if line.is_quoted else Setting.BARE, False


def _plain(text: str) -> str:
    text = _HTML_BREAK.sub("\n", _COLOUR.sub("", text)).replace("<code>", "`").replace("</code>", "`")
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text).replace("\xa0", " ")


def _without_prefixes(raw: str, setting: Setting) -> LogLine:
    level = ""
    is_boxed = raw.rstrip().endswith(("│", "┃", "║"))
    raw = raw.rstrip("│┃║ ") if is_boxed else raw
    while prefix := PREFIX.match(raw.lstrip()):
        raw, setting, level = raw.lstrip()[prefix.end() :], Setting.PASTED, prefix["level"] or level
    text = raw.lstrip()
    if not level and (stated := _LEVEL.match(text)):
        level = stated["word"] or stated["field"]
    return LogLine(text, setting, len(raw) - len(text), level[:1].lower(), is_boxed)


def _unwrapped(lines: Iterator[LogLine]) -> Iterator[LogLine]:
    """Joins what a narrow terminal or a mail program broke apart."""
    last_piece = ""
    widths: set[int] = set()  # at which the current line has been broken so far
    joined: list[LogLine] = []
    for line in lines:
        if joined and (glue := _glue(joined[-1], last_piece, line, widths)) is not None:
            joined[-1].text += glue + line.text
            if last_piece and (glue or len(last_piece) in TERMINAL_WIDTHS):
                widths.add(len(last_piece))
        else:
            widths = set()
            joined.append(line)
        # A terminal counts the indent too.
        fills_the_width = bool(line.text) and line.indent + len(line.text) in TERMINAL_WIDTHS
        last_piece = " " * line.indent + line.text if fills_the_width else line.text
    for line in joined:
        line.text = line.text.rstrip()
        yield line


def _glue(current: LogLine, last_piece: str, line: LogLine, widths: set[int]) -> str | None:
    """What joins `line` to the one before, or None if it is a line of its own."""
    if current.is_boxed and line.is_boxed and len(current.text) < MAX_LINE:
        return " " if current.text and line.text[:1].islower() else None
    width = len(last_piece)
    if width not in WRAP_WIDTHS or not line.text or line.indent or line.level or len(current.text) > MAX_LINE:
        return None
    if line.setting is not current.setting or line.setting is Setting.SOURCE or len(line.text) > width + 20:
        return None
    is_mid_word = last_piece[-1].isalnum() or last_piece[-1] in "/_-"
    if width in TERMINAL_WIDTHS and (width in widths or len(line.text) == width or not _STARTS_ANEW.match(line.text)):
        return ""
    if width in TERMINAL_WIDTHS and last_piece[-1].isupper() and re.match(r"[A-Z]{1,3} [a-z]", line.text):
        return ""  # inside an abbreviation
    if is_mid_word and _ends_inside_token(last_piece):
        return ""
    ending = last_piece.rstrip()[-1]
    if not widths and (ending == ":" or line.text.endswith(":") or _STARTS_ANEW.match(line.text)):
        return None
    if ending in ".!?;{}'" or SUMMARY.search(line.text):
        return None
    return "" if last_piece.endswith(" ") else " "


def _ends_inside_token(piece: str) -> bool:
    token = piece.rpartition(" ")[2]
    return "/" in token and (any(token.count(a) > token.count(b) for a, b in _BRACKETS) or token.count('"') == 1)
