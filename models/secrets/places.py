"""Secrets that their place in a command or a header gives away."""

import re
from collections.abc import Iterator

from models.secrets.disguises import QUOTES, Span
from models.secrets.values import JUDGED_LENGTH, Judge, is_password, is_random, is_token


def _flag(programs: str, flag: str) -> re.Pattern[str]:
    """Matches from a program's name to the value of the first such flag in the same command."""
    program = rf"(?:(?<![\w./-])|(?<=bin/))(?:{programs})(?:\.exe)?(?= )"
    return re.compile(rf"{program}(?:(?!{program}| && )(?:\\\r?\n|[^\n|;`]))*? (?:{flag})")


# A hint that the text must hold in lower case, a pattern that ends where the value starts, and its judge.
PLACES: tuple[tuple[str, re.Pattern[str], Judge], ...] = (
    ("mysql", _flag(r"mysql[a-z]{0,8}", r"-p(?!\d+:\d)"), is_password),
    ("mariadb", _flag(r"mariadb(?:-[a-z]{1,8})?", r"-p(?!\d+:\d)"), is_password),
    ("mongo", _flag(r"mongo(?:sh|dump|restore|import|export)?", r"-p (?![\d.]+:\d)"), is_password),
    (
        " login",
        _flag(r"(?:docker|podman|buildah|skopeo|nerdctl|oras|registry|az|oc|cf) login", "-p[ =]?"),
        is_password,
    ),
    ("twine", _flag("twine upload", "-p ?"), is_password),
    ("nuget", _flag("nuget push", "-k "), is_token),
    ("sshpass", re.compile("sshpass -p ?"), is_password),
    ("-cli", _flag("(?:redis|valkey)-cli", "-a "), is_password),
    (" -p", _flag("sqlcmd|bcp|mosquitto_[ps]ub|ipmitool", "-P ?"), is_password),
    ("ldap", _flag("ldap(?:search|add|modify|delete|whoami)", "-w ?"), is_password),
    ("curl", _flag("curl", rf"(?:-[uU] ?|--(?:proxy-)?user[ =])[{QUOTES}]?[\w.@-]{{1,100}}:"), is_password),
    ("-login", re.compile(r"--[a-z]{1,20}-login[ =][\w.@-]{1,100}:"), is_password),
    ("pass:", re.compile(r"-pass(?:in|out|word)? pass:"), is_password),
    ("identified ", re.compile(rf"(?i)identified (?:with \w+ )?by (?=[{QUOTES}])"), is_password),
    ("password '", re.compile(r"(?:(?i:with|encrypted|login) (?i:password)|PASSWORD) (?=')"), is_password),
    ("machine ", re.compile(r"machine \S{1,100}\s+login \S{1,100}\s+password "), is_password),
    ("requirepass ", re.compile(r"(?m)^requirepass "), is_password),
    (
        "authorization",
        re.compile(rf"(?i)authorization[{QUOTES}]?\]? ?[:=] ?\[?(?:[{QUOTES}]?(?:basic|bearer|token|bot|apikey) )"),
        is_token,
    ),
    ("authorization", re.compile(rf"(?i)authorization[{QUOTES}]?[:=] ?(?![ \d])"), is_random),
)
_COOKIES = re.compile(
    rf"(?:(?i:cookie)[{QUOTES}]? ?[:=] ?\[?|--cookie | -b )[{QUOTES}]?((?:[\w.-]++=[^\s;`{QUOTES}]*+(?:; ?)?)++)"
)
_COOKIE = re.compile(r"([\w.-]+)=([^;]*)")
_SESSION_COOKIE = re.compile(r"(?i)sess|sid|auth|token|jwt|login|remember")


def secret_cookies(text: str) -> Iterator[Span]:
    for header in _COOKIES.finditer(text):
        for cookie in _COOKIE.finditer(text, *header.span(1)):
            judge = is_password if _SESSION_COOKIE.search(cookie[1]) else is_random
            if judge(cookie[2][:JUDGED_LENGTH]):
                yield Span(*cookie.span(2))
