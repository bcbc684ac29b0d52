"""Finds every secret in a text, and where each value ends."""

import re
from collections.abc import Iterator

from models.secrets.disguises import DOUBLE_QUOTES, MASK, QUOTES, Span
from models.secrets.names import named_places
from models.secrets.places import PLACES, secret_cookies
from models.secrets.shapes import shaped_secrets
from models.secrets.values import JUDGED_LENGTH, UP_TO_BRACKET, Judge, is_bracketed

# A comma, a semicolon or an ampersand ends a value when a gap, a quote or another setting comes next.
# An angle bracket ends it unless it stands inside a word and opens no tag.
_BARE_VALUE = re.compile(
    rf"(?:[^\s{QUOTES}`<>,;&]|[,;&](?![\w .-]{{1,40}}=)(?=[\w!@#$%^*])|(?<=\w)(?:>|<(?![^<>\n]{{0,80}}>))(?=\w))++"
)
_JSON_LITERAL = re.compile(r"[\w.+-]++")
# A quoted value holds only quotes that are escaped more deeply than its own, so it never leaves its JSON string.
_QUOTED_VALUE = {
    quote: re.compile(rf"[^\r\n{DOUBLE_QUOTES[: depth + 1]}]*+(?={quote})") for depth, quote in enumerate(DOUBLE_QUOTES)
} | {"'": re.compile(r"[^\r\n'\"]*+(?=')")}
# After these a quote has closed a string, as in {"prompt": "password=", "tries": 1}.
_AFTER_STRING = re.compile(r"\s|[,:}\])]")


def find_secrets(text: str) -> Iterator[Span]:
    lowered = text.replace("İ", "I").lower()  # the only letter that gets longer in lower case
    yield from shaped_secrets(text, lowered)
    for hint, pattern, judge in PLACES:
        if hint in lowered:
            yield from _values_at(text, ((match.end(), judge, "") for match in pattern.finditer(text)))
    if "cookie" in lowered or "curl" in lowered:
        yield from secret_cookies(text)
    yield from _values_at(text, named_places(text, lowered))


def _values_at(text: str, places: Iterator[tuple[int, Judge, str]]) -> Iterator[Span]:
    done = 0
    for start, judge, name_quote in places:
        if start >= done and (span := _value_at(text, start, judge, name_quote)):
            done = span.end
            yield span


def _value_at(text: str, start: int, judge: Judge, name_quote: str) -> Span | None:
    pattern, mask = _BARE_VALUE, MASK
    if quoted := _QUOTED_VALUE.get(text[start : start + 1]):
        start += 1
        if _AFTER_STRING.match(text, start):
            return None
        if value := quoted.match(text, start):
            return Span(*value.span()) if judge(value[0][:JUDGED_LENGTH]) else None
    elif name_quote and name_quote in DOUBLE_QUOTES:
        # A number's mask needs quotes, or the JSON around it would break.
        quote = "\\" * (2 ** DOUBLE_QUOTES.index(name_quote) - 1) + '"'
        pattern, mask = _JSON_LITERAL, f"{quote}{MASK}{quote}"
    opening = pattern.match(text, start, start + JUDGED_LENGTH)
    if not opening or not judge(_without_closers(opening[0])):
        return None
    # A call goes on past the gap or the quote that ends a bare value.
    line = text[start : start + JUDGED_LENGTH].partition("\n")[0]
    if UP_TO_BRACKET.match(opening[0]) and is_bracketed(line):
        return None
    whole = pattern.match(text, start) or opening
    return Span(start, start + len(_without_closers(whole[0])), mask)


def _without_closers(value: str) -> str:
    """Leaves the brackets, emphasis and full stop after a value to the text around it."""
    return value if value.endswith("...") else value.rstrip(")]}.:|\\").removesuffix("**")
