"""Reads what a report says besides its error, for grouping it with others."""

import re
from collections.abc import Sequence

from models.errors import Error
from models.errors.vocabulary import SOURCE_CODE
from models.matching.boilerplate import clip
from models.matching.entries import Traits
from models.matching.fields import HASH_BITS, LONGEST_TITLE, Counts, Field
from models.matching.particulars import particulars_of
from models.matching.words import terms_of
from training_data.markdown import Line, Markup, read_markdown

CODE_LINES = 2
MAX_SYMBOLS = 8
DESCRIPTION_CHARACTERS = 1500
CARRIED_ON_LINES = 2
NAMING_TERMS = 2

# A name that no sentence would hold by chance. The name of an exception's class is not particular to one problem.
_SYMBOL = re.compile(
    r"(?<![\w/\\-])(?=\w{6,60}\b)(?:_*[A-Za-z][A-Za-z\d]*+(?:_+[A-Za-z\d]++)+|[A-Za-z][a-z]+(?:[A-Z][a-z\d]+)+)\b"
)
_EXCEPTION_NAME = re.compile(r"(?:Error|Exception|Warning|Type)$")
_TROUBLE = re.compile(
    r"(?i)\b(?:crash|fail|error|broke|break|missing|complain|panic|exception|traceback|undefined|die[sd]\b|stop|gone"
    r"|no longer|not (?:found|defined|work|exist|start)|(?:can|won|doesn|couldn).?t|cannot)"
)
_CURE = re.compile(r"(?i)work.{0,4}around|fix(?:ed|es)|solve|downgrad|help(?:s|ed)|away|trick")
_TRACE = re.compile(r"(?i)traceback|backtrace|stack ?trace|\bassertion\b")
_TIME_STAMP = re.compile(r".{0,30}\d:\d\d:\d\d")
_SETTING = re.compile(r"\s*[\"{}\[\]]|\s*[\w.-]+: ")


def traits_of(title: str, body: str, errors: Sequence[Error], terms: Counts) -> Traits:
    lines = read_markdown(clip(body))
    error = errors[0] if errors and errors[0].specific else None
    is_about_it = error is not None and (_title_names(error, title) or not _carries_on(lines, error))
    return Traits(
        topic=topic_of(terms) if is_about_it else [],  # kept to compare reports that are about their error
        has_code=error is not None and _has_code(lines, error),
        symbols=_symbols(title, lines, error),
        mentions_a_cure=bool(_CURE.search(clip(body))),
        particulars=particulars_of(title, body, errors),
    )


def topic_of(terms: Counts) -> list[int]:
    return list(terms.keys[terms.keys >> HASH_BITS == Field.LEAD].tolist())


def _symbols(title: str, lines: Sequence[Line], error: Error | None) -> list[str]:
    if error:
        named = [each for each in _SYMBOL.findall(error.text) if each.lower() in error.root]
    else:
        prose = "\n".join([title, *(line.text for line in lines if line.markup is Markup.TEXT)])
        description = prose[:DESCRIPTION_CHARACTERS]
        named = _SYMBOL.findall(description) if _TROUBLE.search(description) else []
    return list(dict.fromkeys(each for each in named if not _EXCEPTION_NAME.search(each)))[:MAX_SYMBOLS]


def _has_code(lines: Sequence[Line], error: Error) -> bool:
    pasted = (line.text for line in lines if line.markup is not Markup.TEXT and not _SETTING.match(line.text))
    # Code that starts at the margin: a traceback or a compiler indents the lines that it quotes.
    code = [text for text in pasted if SOURCE_CODE.match(text[:200]) and text[0].isalpha()]
    # A trace that gives no frames to compare runs through code that is just as unknown.
    return len(code) >= CODE_LINES or (not error.frames and any(_TRACE.search(line.text) for line in lines))


def _carries_on(lines: Sequence[Line], error: Error) -> bool:
    """Whether a running program logs ordinary events after the last time that it gives the error."""
    ending = error.text.partition("\n")[0].split()[-3:]
    logged = [line.text for line in lines if _TIME_STAMP.match(line.text)]
    places = [place for place, text in enumerate(logged) if all(word in text for word in ending)]
    return bool(places) and sum(not _TROUBLE.search(text) for text in logged[places[-1] + 1 :]) >= CARRIED_ON_LINES


def _title_names(error: Error, title: str) -> bool:
    return len(set(terms_of(title[:LONGEST_TITLE])) & set(terms_of(error.root))) >= NAMING_TERMS
