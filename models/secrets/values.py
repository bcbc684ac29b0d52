"""Tells a secret value from a stand-in for one, and from ordinary text."""

import re
from collections.abc import Callable

MIN_TOKEN_LENGTH = 8
MIN_RANDOM_LENGTH = 16
# A name or a value is judged by this much of it, which keeps the time linear.
JUDGED_LENGTH = 120

Judge = Callable[[str], bool]  # whether a value is a secret, given where it stands

# A variable, a path, a call or a placeholder says where the secret is, and the reader needs that.
_STAND_IN = re.compile(
    r"\$[{(]|\$[A-Za-z_][\w:]*+(?![!#@%^*])|\$\d?$|%[\w(]+[%)]|%[a-z]$|[:=]|--?[A-Za-z-]+(?:=|$)|\W*$|[*•]{3}"
    r"|(?:~|\.{1,2})/|/[a-z._-]{1,20}(?:/|$)|/(?:Users|Volumes)/|[A-Za-z]:[\\/]|https?:|file:"
    r"|[&*]?[A-Za-z_][\w.]*+(?:::|->)|[&*][a-z]+$|[A-Za-z_]+\d?(?:\.[A-Za-z_]+)+\W*$"
    r"|0x[\da-f]{8,16}$|\d\d?(?::\d\d){2}$|\\[uUx][\da-f{]"  # a pointer, a time, a character's code
)
_PLACEHOLDER = re.compile(
    r"(?i)\W*(?:your(?:[_ .-][a-z_ .-]+|[a-z]*(?:pass(?:word|wd|phrase)?|pwd|key|token|secret))"
    r"|x{3}[x_ .:-]*|[\w.-]*x{6}[x_.-]*|[\w .+/-]*(?:\.\.\.|…)[\w.=-]*"
    r"|[a-z_ .-]*(?:redacted|placeholder)[a-z_ .-]*|[\w .-]+[_-]here)\W*"
)
_CLOSERS = {"(": ")", "[": "]", "{": "}", "<": ">"}
UP_TO_BRACKET = re.compile(r"(?:[&*]?[A-Za-z_][\w.]*+!?(?!\{))?[(\[{<]")
_NO_PASSWORD = re.compile(
    r"(?i)true|false|yes|no|on|off|none|null|nil|undefined|empty|required|optional|hidden|removed|incorrect|invalid"
    r"|str|string|bytes|bool|text|any|x|[01]|(?:(?:my|the|new|old|some)[_-]?)?(?:pass(?:word|wd|phrase)?|pwd?)"
    r"|and|or|is|arg|options?|flag|[a-z_-]+[_-]pass(?:word|wd|phrase)?"
)
_WORD = r"(?:[A-Z]?[a-z]{2,}+|[A-Z]++(?![a-z])|[A-Za-z](?![A-Za-z]))"
_PLAIN_WORDS = re.compile(rf"_*+(?:{_WORD}(?:\d{{1,2}}(?![a-z\d]))?[_ ./:-]*+)++[?!]?|\d{{1,5}}")
# Words that are run together make a passphrase, unless they end like the name of a type or a variable.
_RUN_TOGETHER = re.compile(r"[A-Za-z]*[a-z][A-Z][A-Za-z]*")
_NAME_IN_CODE = re.compile(
    r"\w*(?:Str|String|Bytes|Literal|Type|Kind|Error|Exception|Provider|Config|Options|Field|Ref|Token|Credentials?)"
    r"|[a-z]\w*(?:Key|Secret|Password|Value|Name|Id)"
)


def is_password(value: str) -> bool:
    """For a place where only a password can stand, even a plain word."""
    is_stand_in = _STAND_IN.match(value) or _PLACEHOLDER.fullmatch(value) or is_bracketed(value)
    return not is_stand_in and not _NO_PASSWORD.fullmatch(value)


def is_bracketed(text: str) -> bool:
    """Whether it starts with a call, an index or a <placeholder>, whose bracket closes or ends the line."""
    if not (head := UP_TO_BRACKET.match(text)):
        return False
    opener, rest, depth = head[0][-1], text[head.end() :], 1
    for character in rest:
        depth += (character == opener) - (character == _CLOSERS[opener])
        if depth == 0:
            return True
    return not rest.strip()


def _is_words(value: str) -> bool:
    # Short runs of capitals and digits can be read as words, but a name has few digits.
    return bool(_PLAIN_WORDS.fullmatch(value)) and len(re.findall(r"\d+", value)) <= 1


def is_unusual_password(value: str) -> bool:
    """For a place where prose or code may go on instead, as after "wrong password:"."""
    is_passphrase = _RUN_TOGETHER.fullmatch(value) and not _NAME_IN_CODE.fullmatch(value)
    is_prose = _is_words(value) and not is_passphrase and (value.isdigit() or not re.search(r"\d", value))
    return is_password(value) and not is_prose and bool(re.search(r"[A-Za-z0-9]", value))


def is_token(value: str) -> bool:
    is_one_word = value.isascii() and " " not in value
    return len(value) >= MIN_TOKEN_LENGTH and is_one_word and is_unusual_password(value)


def is_login(value: str) -> bool:
    """For "auth", which names a method or a service as often as it holds a secret."""
    return is_token(value) and (":" in value or not _is_words(value))


def is_random(value: str) -> bool:
    """For a name that only sometimes holds a secret."""
    is_encoded = re.fullmatch(r"[\w+/=-]+", value) and not value.startswith("0x")
    return len(value) >= MIN_RANDOM_LENGTH and bool(is_encoded) and is_token(value) and not _is_words(value)
