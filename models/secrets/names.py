"""Secrets that their name gives away."""

import re
from collections.abc import Iterator

import regex

from models.secrets.disguises import QUOTES
from models.secrets.values import JUDGED_LENGTH, Judge, is_login, is_password, is_random, is_token, is_unusual_password

_NAME_END = (
    r"(?:pass(?:w(?:or)?d|phrase|code)?|pwd|secret|token|credentials?|key|auth|sessionid|dockerconfigjson)"
    r"(?:[_-]?(?:base|data|value|hash|\d))?"
)
# These are matched against the text in lower case, and end where the value starts.
_SETTING = re.compile(
    rf"(?P<name>{_NAME_END})(?:"
    rf"(?P<pair>(?:[{QUOTES}]?,?\s{{1,40}}|[{QUOTES}],)[{QUOTES}]?value)?"  # name: DB_PASSWORD, value: …
    rf"(?P<closing>[{QUOTES}]?)\]?[ \t]{{0,20}}(?P<sign>=>|:=|=(?!=)|:(?!:))[ \t]{{0,20}}+"
    rf"|(?P<element>(?: [^<>\n]{{0,80}})?>\s{{0,40}}+(?:<!\[cdata\[)?)"
    rf"|(?P<list>[{QUOTES}], ?(?=[{QUOTES}]))"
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


def _judge_for(name: str) -> Judge | None:
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|[ .-]", "_", name).lower().strip("_")
    words = re.sub(r"_?(?:base|value|hash|\d)$", "", words)
    if _PUBLIC_NAME.search(words):
        return None
    if _PASSWORD_NAME.search(words) or name.endswith("_PASS"):
        return is_password
    if name.lower().lstrip("-").rpartition(".")[2] in ("auth", "oauth"):
        return is_login
    if _TOKEN_NAME.search(words) or name.endswith("_KEY") or words == "pass":
        return is_token
    return is_random if words.endswith("_key") else None


def named_places(text: str, lowered: str) -> Iterator[tuple[int, Judge, str]]:
    """Where a named value starts, what it must look like, and the quote that its name ends with in JSON."""
    for match in _SETTING.finditer(lowered):
        name_end = match.end("name")
        before = text[max(0, name_end - JUDGED_LENGTH) : name_end]
        name = whole[0] if (whole := _WHOLE_NAME.match(before)) else match["name"]
        lead = before.removesuffix(name)
        if not _introduces_value(match, lead, name) or not (judge := _judge_for(name)):
            continue
        if judge is is_password and _may_be_prose(match, lead, name, text[match.end() : match.end() + JUDGED_LENGTH]):
            judge = is_unusual_password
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
    if after.startswith(tuple(QUOTES)) or match["element"] or match[0].endswith(f"{match['name']}="):
        return False
    if match["space"]:
        return bool(re.match(r"[a-z]+[,.]? [a-z]", after))  # "the --password option is ignored"
    # One word that fills the line, as in YAML or an INI file, is a setting.
    starts_line = match["pair"] or not lead.rpartition("\n")[2].strip(" \t-")
    return not (starts_line and not name.istitle() and re.match(r"[a-z]+ *(?:[\r\n]|$)", after))
