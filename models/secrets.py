"""Masks the tokens, keys and passwords that people paste by accident, so that seenit never repeats one.

Secrets are looked for in the text as a person reads it, without its escapes, colours and invisible characters.
They are then cut out of the text as it was written, and everything else stays as it is.
"""

import html
import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator
from typing import NamedTuple

import regex

MASK = "[redacted]"
MIN_TOKEN_LENGTH = 8
MIN_RANDOM_LENGTH = 16
# A name or a value is judged by this much of it, which keeps the time linear.
JUDGED_LENGTH = 120
MAX_PASSES = 4


class _Span(NamedTuple):
    start: int
    end: int
    mask: str = MASK


def mask_secrets(text: str) -> str:
    # A mask changes what its neighbours stand next to, so what was changed is read again.
    for _ in range(MAX_PASSES):
        reading = _Reading(text)
        masked = reading.replace(sorted(_find_secrets(reading.text)))
        if masked == text:
            break
        text = masked
    return text


# Reading

# A double quote is read as the character at its depth of escaping: ", \", \\\" and so on.
_DOUBLE_QUOTES = '"\ue001\ue002\ue003\ue004\ue005\ue006\ue007'
_QUOTES = f"'{_DOUBLE_QUOTES}"
_INVISIBLE = r"[\xad\u034f\u061c\u180e\u200b-\u200f\u202a-\u202e\u2060-\u206f\ufe00-\ufe0f\ufeff\U000e0000-\U000e01ef]"
_COLOUR = r"\[[\d;]{0,40}[mK]"
_DISGUISE = re.compile(
    r"(?=[\\&^\x1b\x80-\U0010ffff])"  # passes quickly over ordinary characters
    rf"(?:(?P<unseen>{_INVISIBLE}|(?:[\x1b\u241b\ufffd]|\^\[|\\++(?:u001[bB]|x1[bB]|0?33|e)){_COLOUR})"
    rf"|(?P<slashes>\\++)(?P<escaped>[nrt\"'/]|u[0-9a-fA-F]{{4}})?"
    r"|&(?:quot|apos|amp|lt|gt|#34|#39);)"
)


class _Reading:
    """A text without its disguises, and the way back to positions in the original."""

    def __init__(self, original: str) -> None:
        self._original = original
        # For each disguise: where it ends in the reading, and where a span starts or ends there in the original.
        self._positions, self._starts, self._ends = [0], [0], [0]
        self.text = _DISGUISE.sub(self._read, original)

    def _read(self, match: re.Match[str]) -> str:
        plain = _undisguise(match)
        self._positions.append(self._positions[-1] + match.start() - self._starts[-1] + len(plain))
        self._starts.append(match.end())
        self._ends.append(match.end() if plain else match.start())
        return plain

    def _start_of(self, position: int) -> int:
        index = bisect_right(self._positions, position) - 1
        return self._starts[index] + position - self._positions[index]

    def _end_of(self, position: int) -> int:
        index = bisect_left(self._positions, position)
        is_at_disguise = index < len(self._positions) and self._positions[index] == position
        return self._ends[index] if is_at_disguise else self._start_of(position)

    def replace(self, spans: list[_Span]) -> str:
        pieces, done = [], 0
        for span in spans:
            start = self._start_of(span.start)
            if start >= done:
                pieces += [self._original[done:start], span.mask]
            done = max(done, self._end_of(span.end))
        return "".join(pieces) + self._original[done:]


def _undisguise(match: re.Match[str]) -> str:
    escaped = match["escaped"]
    if match["unseen"]:
        return ""
    if not match["slashes"]:
        plain = html.unescape(match[0])
    elif not escaped:
        plain = "\\"
    elif escaped == '"':
        # Each level of escaping doubles the backslashes and adds one. An even number leaves the quote unescaped.
        slashes, depth = len(match["slashes"]), 0
        while slashes % 2 and depth < len(_DOUBLE_QUOTES) - 1:
            slashes, depth = slashes // 2, depth + 1
        return _DOUBLE_QUOTES[depth]
    elif escaped.startswith("u"):
        plain = re.sub(_INVISIBLE, "", chr(int(escaped[1:], 16)))
    elif escaped in "nr" and len(match["slashes"]).bit_count() > 1:
        plain = " "  # the extra backslashes continue a command on the next line
    else:
        plain = {"n": "\n", "r": "\r", "t": "\t"}.get(escaped, escaped)
    return _DOUBLE_QUOTES[1] if plain == '"' else plain


# Secrets that their shape gives away

_KNOWN_TOKEN = re.compile(
    r"gh[pousr]_[A-Za-z0-9]{20,}|github_pat_\w{20,}|gl(?:pat|rt|dt|ptt)-[\w-]{20,}"  # GitHub, GitLab
    r"|A[KS]IA[A-Z0-9]{16}\b|AIza[\w-]{35}(?![\w+/-])|ya29\.[\w.-]{20,}|GOCSPX-[\w-]{20,}"  # AWS, Google
    r"|xox[a-z]-[\w-]{10,}|xapp-\d-[\w-]{10,}"  # Slack
    r"|sk_(?:live|test)_[A-Za-z0-9]{16,}|rk_(?:live|test)_[A-Za-z0-9]{16,}|whsec_\w{16,}"  # Stripe
    r"|sk-(?:(?<![A-Za-z0-9-]sk-)|(?=proj-|ant-))(?=[\w-]{0,40}\d)[\w-]{20,}|gsk_[A-Za-z0-9]{40,}"  # model providers
    r"|npm_[A-Za-z0-9]{30,}|pypi-Ag[\w-]{48,}|hf_[A-Za-z0-9]{30,}|dckr_[op]at_[\w-]{20,}"  # registries
    r"|hv[sb]\.[\w-]{20,}|SG\.[\w-]{16,}\.[\w-]{16,}|do[opr]_v1_[a-f0-9]{40,}"  # Vault, SendGrid, DigitalOcean
    r"|AGE-SECRET-KEY-1[A-Z0-9]{50,}|glsa_\w{32,}|shp(?:at|ss|ca)_[a-f0-9]{32}"  # age, Grafana, Shopify
    r"|eyJ(?:(?!eyJ)[\w-]){8,}+\.[\w-]{8,}+\.[\w-]*"  # JSON web tokens
)
_KEY_PART = r"(?:(?:Proc-Type|DEK-Info|Version|Comment): [\w ,.@()-]*+|[\w+/=]{16,}+|[\w+/=]++(?=[\s>]*+-----END))"
# Each pattern is tried only on a text that has its hint. Group 1 is the secret.
_SHAPES = (
    (
        "private key",
        re.compile(rf"-----BEGIN [A-Z ]{{0,30}}PRIVATE KEY(?: BLOCK)?-----[\s>]*+((?:[\s>]*+{_KEY_PART})++)"),
    ),
    ("://", re.compile(r"://([A-Za-z0-9]{20,200})(?=(?::x-oauth-basic|:)?@\w)")),
    ("hooks", re.compile(r"(?:hooks\.slack\.com/services/|discord(?:app)?\.com/api/webhooks/)([\w/-]{20,})")),
    ("telegram", re.compile(r"api\.telegram\.org/bot(\d+:[\w-]{30,})")),
    ("=", re.compile(r"[?&](?i:sig|signature|x-amz-signature|x-goog-signature|key)=([\w%.+/=-]{16,})")),
    ("bearer", re.compile(r"(?i)bearer (?=[a-z._-]{0,40}\d)([\w.~+/=-]{16,})")),
)
_PASSWORD_IN_ADDRESS = (
    ("://", re.compile(rf"://[^\s:/{_QUOTES}`]{{0,100}}:([^\s/{_DOUBLE_QUOTES}`]{{1,200}})@[\w\[]")),
    ("@tcp(", re.compile(rf":([^\s:{_QUOTES}`]{{1,200}})@tcp\(")),  # Go's MySQL driver
    ("jdbc:oracle", re.compile(rf"jdbc:oracle:\w+:\w+/([^\s@{_QUOTES}`]{{1,200}})@")),
)


# Telling a value from ordinary text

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
_UP_TO_BRACKET = re.compile(r"(?:[&*]?[A-Za-z_][\w.]*+!?(?!\{))?[(\[{<]")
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


def _is_password(value: str) -> bool:
    """For a place where only a password can stand, even a plain word."""
    is_stand_in = _STAND_IN.match(value) or _PLACEHOLDER.fullmatch(value) or _is_bracketed(value)
    return not is_stand_in and not _NO_PASSWORD.fullmatch(value)


def _is_bracketed(text: str) -> bool:
    """Whether it starts with a call, an index or a <placeholder>, whose bracket closes or ends the line."""
    if not (head := _UP_TO_BRACKET.match(text)):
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


def _is_unusual_password(value: str) -> bool:
    """For a place where prose or code may go on instead, as after "wrong password:"."""
    is_passphrase = _RUN_TOGETHER.fullmatch(value) and not _NAME_IN_CODE.fullmatch(value)
    is_prose = _is_words(value) and not is_passphrase and (value.isdigit() or not re.search(r"\d", value))
    return _is_password(value) and not is_prose and bool(re.search(r"[A-Za-z0-9]", value))


def _is_token(value: str) -> bool:
    is_one_word = value.isascii() and " " not in value
    return len(value) >= MIN_TOKEN_LENGTH and is_one_word and _is_unusual_password(value)


def _is_login(value: str) -> bool:
    """For "auth", which names a method or a service as often as it holds a secret."""
    return _is_token(value) and (":" in value or not _is_words(value))


def _is_random(value: str) -> bool:
    """For a name that only sometimes holds a secret."""
    is_encoded = re.fullmatch(r"[\w+/=-]+", value) and not value.startswith("0x")
    return len(value) >= MIN_RANDOM_LENGTH and bool(is_encoded) and _is_token(value) and not _is_words(value)


_Judge = Callable[[str], bool]


# Secrets that their name gives away

_NAME_END = (
    r"(?:pass(?:w(?:or)?d|phrase|code)?|pwd|secret|token|credentials?|key|auth|sessionid|dockerconfigjson)"
    r"(?:[_-]?(?:base|data|value|hash|\d))?"
)
# These are matched against the text in lower case, and end where the value starts.
_SETTING = re.compile(
    rf"(?P<name>{_NAME_END})(?:"
    rf"(?P<pair>(?:[{_QUOTES}]?,?\s{{1,40}}|[{_QUOTES}],)[{_QUOTES}]?value)?"  # name: DB_PASSWORD, value: …
    rf"(?P<closing>[{_QUOTES}]?)\]?[ \t]{{0,20}}(?P<sign>=>|:=|=(?!=)|:(?!:))[ \t]{{0,20}}+"
    rf"|(?P<element>(?: [^<>\n]{{0,80}})?>\s{{0,40}}+(?:<!\[cdata\[)?)"
    rf"|(?P<list>[{_QUOTES}], ?(?=[{_QUOTES}]))"
    r"|(?P<space> ))"
)
# Matched backwards from the name's end.
_WHOLE_NAME = regex.compile(r"(?ri)(?:\bpublic )?(?:\b(?:api|secret|private|access|license|spend|view) )?[\w.-]+")
_PUBLIC_NAME = re.compile(
    r"pub(?:lic|lishable)?_?(?:[a-z]+_)?key|(?:^|_)(?:page|next|continuation|cancell?ation|unexpected|expected|[be]os|pad"
    r"|sort|cache|primary|foreign|partition|routing|idempotency|gpg|host|site)_(?:token|key)$|^oldpwd$|bypass$"
)
_PASSWORD_NAME = re.compile(
    r"pass(?:w(?:or)?d|phrase|code)$|pwd$|(?:db|sql|smtp|mail|user|admin|root|ssh|rpc|auth|store|key|require)_?pass$"
)
_TOKEN_NAME = re.compile(
    r"(?:secret|token|credentials?|auth|sessionid|json|_pass|key_data"
    r"|(?:api|app|access|secret|private|account|auth|license|encryption|signing|master|certificate|spend|view)_?key)$"
)


def _judge_for(name: str) -> _Judge | None:
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|[ .-]", "_", name).lower().strip("_")
    words = re.sub(r"_?(?:base|value|hash|\d)$", "", words)
    if _PUBLIC_NAME.search(words):
        return None
    if _PASSWORD_NAME.search(words) or name.endswith("_PASS"):
        return _is_password
    if name.lower().lstrip("-").rpartition(".")[2] in ("auth", "oauth"):
        return _is_login
    if _TOKEN_NAME.search(words) or name.endswith("_KEY") or words == "pass":
        return _is_token
    return _is_random if words.endswith("_key") else None


def _named_places(text: str, lowered: str) -> Iterator[tuple[int, _Judge, str]]:
    """Where a named value starts, what it must look like, and the quote that its name ends with in JSON."""
    for match in _SETTING.finditer(lowered):
        name_end = match.end("name")
        before = text[max(0, name_end - JUDGED_LENGTH) : name_end]
        name = whole[0] if (whole := _WHOLE_NAME.match(before)) else match["name"]
        lead = before.removesuffix(name)
        if not _introduces_value(match, lead, name) or not (judge := _judge_for(name)):
            continue
        if judge is _is_password and _may_be_prose(match, lead, name, text[match.end() : match.end() + JUDGED_LENGTH]):
            judge = _is_unusual_password
        yield match.end(), judge, match["closing"] if match["sign"] == ":" else ""


def _introduces_value(match: re.Match[str], lead: str, name: str) -> bool:
    if match["element"]:
        is_closed = re.match(r"[^<]*</|[^\]]*\]\]>", match.string[match.end() : match.end() + 4096])
        return bool(re.search(r"<(?:\w+:)?$", lead[-20:]) and is_closed)
    if match["list"]:
        return name.startswith("--") or lead[-2:-1] == "("  # ["--password", "…"], define('DB_PASSWORD', '…')
    if match["space"]:
        is_flag = name.startswith("-") and not re.match(r"-+(?:no|ask|prompt|use|with|show)-", name)
        return is_flag or (lead.endswith((" set ", "ENV ", "setx ")) and "_" in name)
    return not lead.endswith("/") or match["sign"] != ":"  # "/etc/passwd: …" is about a file


def _may_be_prose(match: re.Match[str], lead: str, name: str, after: str) -> bool:
    if after.startswith(tuple(_QUOTES)) or match["element"] or match[0].endswith(f"{match['name']}="):
        return False
    if match["space"]:
        return bool(re.match(r"[a-z]+[,.]? [a-z]", after))  # "the --password option is ignored"
    # One word that fills the line, as in YAML or an INI file, is a setting.
    starts_line = match["pair"] or not lead.rpartition("\n")[2].strip(" \t-")
    return not (starts_line and not name.istitle() and re.match(r"[a-z]+ *(?:[\r\n]|$)", after))


# Secrets that their place in a command or a header gives away


def _flag(programs: str, flag: str) -> re.Pattern[str]:
    """Matches from a program's name to the value of the first such flag in the same command."""
    program = rf"(?:(?<![\w./-])|(?<=bin/))(?:{programs})(?:\.exe)?(?= )"
    return re.compile(rf"{program}(?:(?!{program}| && )(?:\\\r?\n|[^\n|;`]))*? (?:{flag})")


_PLACES: tuple[tuple[str, re.Pattern[str], _Judge], ...] = (
    ("mysql", _flag(r"mysql[a-z]{0,8}", r"-p(?!\d+:\d)"), _is_password),
    ("mariadb", _flag(r"mariadb(?:-[a-z]{1,8})?", r"-p(?!\d+:\d)"), _is_password),
    ("mongo", _flag(r"mongo(?:sh|dump|restore|import|export)?", r"-p (?![\d.]+:\d)"), _is_password),
    (
        " login",
        _flag(r"(?:docker|podman|buildah|skopeo|nerdctl|oras|registry|az|oc|cf) login", "-p[ =]?"),
        _is_password,
    ),
    ("twine", _flag("twine upload", "-p ?"), _is_password),
    ("nuget", _flag("nuget push", "-k "), _is_token),
    ("sshpass", re.compile("sshpass -p ?"), _is_password),
    ("-cli", _flag("(?:redis|valkey)-cli", "-a "), _is_password),
    (" -p", _flag("sqlcmd|bcp|mosquitto_[ps]ub|ipmitool", "-P ?"), _is_password),
    ("ldap", _flag("ldap(?:search|add|modify|delete|whoami)", "-w ?"), _is_password),
    ("curl", _flag("curl", rf"(?:-[uU] ?|--(?:proxy-)?user[ =])[{_QUOTES}]?[\w.@-]{{1,100}}:"), _is_password),
    ("-login", re.compile(r"--[a-z]{1,20}-login[ =][\w.@-]{1,100}:"), _is_password),
    ("pass:", re.compile(r"-pass(?:in|out|word)? pass:"), _is_password),
    ("identified ", re.compile(rf"(?i)identified (?:with \w+ )?by (?=[{_QUOTES}])"), _is_password),
    ("password '", re.compile(r"(?:(?i:with|encrypted|login) (?i:password)|PASSWORD) (?=')"), _is_password),
    ("machine ", re.compile(r"machine \S{1,100}\s+login \S{1,100}\s+password "), _is_password),
    ("requirepass ", re.compile(r"(?m)^requirepass "), _is_password),
    (
        "authorization",
        re.compile(rf"(?i)authorization[{_QUOTES}]?\]? ?[:=] ?\[?(?:[{_QUOTES}]?(?:basic|bearer|token|bot|apikey) )"),
        _is_token,
    ),
    ("authorization", re.compile(rf"(?i)authorization[{_QUOTES}]?[:=] ?(?![ \d])"), _is_random),
)
_COOKIES = re.compile(
    rf"(?:(?i:cookie)[{_QUOTES}]? ?[:=] ?\[?|--cookie | -b )[{_QUOTES}]?((?:[\w.-]++=[^\s;`{_QUOTES}]*+(?:; ?)?)++)"
)
_COOKIE = re.compile(r"([\w.-]+)=([^;]*)")
_SESSION_COOKIE = re.compile(r"(?i)sess|sid|auth|token|jwt|login|remember")


# Finding

# A comma, a semicolon or an ampersand ends a value when a gap, a quote or another setting comes next.
# An angle bracket ends it unless it stands inside a word and opens no tag.
_BARE_VALUE = re.compile(
    rf"(?:[^\s{_QUOTES}`<>,;&]|[,;&](?![\w .-]{{1,40}}=)(?=[\w!@#$%^*])|(?<=\w)(?:>|<(?![^<>\n]{{0,80}}>))(?=\w))++"
)
_JSON_LITERAL = re.compile(r"[\w.+-]++")
# A quoted value holds only quotes that are escaped more deeply than its own, so it never leaves its JSON string.
_QUOTED_VALUE = {
    quote: re.compile(rf"[^\r\n{_DOUBLE_QUOTES[: depth + 1]}]*+(?={quote})")
    for depth, quote in enumerate(_DOUBLE_QUOTES)
} | {"'": re.compile(r"[^\r\n'\"]*+(?=')")}
# After these a quote has closed a string, as in {"prompt": "password=", "tries": 1}.
_AFTER_STRING = re.compile(r"\s|[,:}\])]")


def _find_secrets(text: str) -> Iterator[_Span]:
    lowered = text.replace("İ", "I").lower()  # the only letter that gets longer in lower case
    for match in _KNOWN_TOKEN.finditer(text):
        yield _Span(*match.span())
    for hint, pattern in _SHAPES:
        if hint in lowered:
            yield from (_Span(*match.span(1)) for match in pattern.finditer(text))
    for hint, pattern in _PASSWORD_IN_ADDRESS:
        if hint in lowered:
            yield from (_Span(*match.span(1)) for match in pattern.finditer(text) if _is_password(match[1]))
    for hint, pattern, judge in _PLACES:
        if hint in lowered:
            yield from _values_at(text, ((match.end(), judge, "") for match in pattern.finditer(text)))
    if "cookie" in lowered or "curl" in lowered:
        yield from _cookies(text)
    yield from _values_at(text, _named_places(text, lowered))


def _cookies(text: str) -> Iterator[_Span]:
    for header in _COOKIES.finditer(text):
        for cookie in _COOKIE.finditer(text, *header.span(1)):
            judge = _is_password if _SESSION_COOKIE.search(cookie[1]) else _is_random
            if judge(cookie[2][:JUDGED_LENGTH]):
                yield _Span(*cookie.span(2))


def _values_at(text: str, places: Iterator[tuple[int, _Judge, str]]) -> Iterator[_Span]:
    done = 0
    for start, judge, name_quote in places:
        if start >= done and (span := _value_at(text, start, judge, name_quote)):
            done = span.end
            yield span


def _value_at(text: str, start: int, judge: _Judge, name_quote: str) -> _Span | None:
    pattern, mask = _BARE_VALUE, MASK
    if quoted := _QUOTED_VALUE.get(text[start : start + 1]):
        start += 1
        if _AFTER_STRING.match(text, start):
            return None
        if value := quoted.match(text, start):
            return _Span(*value.span()) if judge(value[0][:JUDGED_LENGTH]) else None
    elif name_quote and name_quote in _DOUBLE_QUOTES:
        # A number's mask needs quotes, or the JSON around it would break.
        quote = "\\" * (2 ** _DOUBLE_QUOTES.index(name_quote) - 1) + '"'
        pattern, mask = _JSON_LITERAL, f"{quote}{MASK}{quote}"
    opening = pattern.match(text, start, start + JUDGED_LENGTH)
    if not opening or not judge(_without_closers(opening[0])):
        return None
    # A call goes on past the gap or the quote that ends a bare value.
    line = text[start : start + JUDGED_LENGTH].partition("\n")[0]
    if _UP_TO_BRACKET.match(opening[0]) and _is_bracketed(line):
        return None
    whole = pattern.match(text, start) or opening
    return _Span(start, start + len(_without_closers(whole[0])), mask)


def _without_closers(value: str) -> str:
    """Leaves the brackets, emphasis and full stop after a value to the text around it."""
    return value if value.endswith("...") else value.rstrip(")]}.:|\\").removesuffix("**")
