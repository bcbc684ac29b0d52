"""Masks the tokens, keys and passwords that people paste by accident, so that seenit never repeats one."""

import re

MASK = "[redacted]"

_PRIVATE_KEY = re.compile(
    r"(-----BEGIN [A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----)(?:[\s>]|\\n|[\w+/=]{16,}|[\w+/=]+(?=\s*(?:\\n)?-----END)"
    r"|(?:Proc-Type|DEK-Info|Version|Comment): .*)*+"
)
_KNOWN_TOKEN = re.compile(
    r"(?<![\w-])(?:"
    r"gh[pousr]_[A-Za-z0-9]{20,}|github_pat_\w{20,}|glpat-[\w-]{20,}"  # GitHub, GitLab
    r"|(?:AKIA|ASIA)[A-Z0-9]{16}\b|AIza[\w-]{35}|ya29\.[\w.-]{20,}"  # AWS, Google
    r"|xox[a-z]-[\w-]{10,}|xapp-[\w-]{10,}"  # Slack
    r"|[sr]k_(?:live|test)_\w{16,}|whsec_\w{16,}|sk-(?=[\w-]{0,40}\d)[\w-]{20,}"  # Stripe, model providers
    r"|npm_[A-Za-z0-9]{30,}|pypi-[\w-]{50,}|hf_[A-Za-z0-9]{30,}|dckr_pat_[\w-]{20,}"  # registries
    r"|hv[sb]\.[\w-]{20,}|SG\.[\w-]{16,}\.[\w-]{16,}|do[opr]_v1_[a-f0-9]{40,}"  # Vault, SendGrid, DigitalOcean
    r"|eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*"  # JSON web tokens
    r")"
)
# In each of these, group 1 is kept and the rest is the secret.
_IN_CONTEXT = (
    re.compile(r"(://[^\s:/@]{0,100}:)(?![$<{%*])[^\s/]{1,200}(?=@[\w\[])"),
    re.compile(r"(://)[A-Za-z0-9]{20,200}(?=@\w)"),
    re.compile(r"(?i)(authorization[\"']?[:=] ?[\"']?(?:basic|bearer|token) )[\w.~+/=-]{8,}"),
    re.compile(r"(?i)(\bbearer )(?=[a-z._-]{0,40}\d)[\w.~+/=-]{16,}"),
    re.compile(r"(hooks\.slack\.com/services/|discord(?:app)?\.com/api/webhooks/)[\w/-]{20,}"),
    re.compile(r"(?i)([?&](?:sig|signature|x-amz-signature|x-goog-signature|key)=)[\w%.+/=-]{16,}"),
    re.compile(r"(\bcurl\b[^\n]{0,200}? (?:-u|--user) [\"']?[\w.@-]{1,100}:)(?![$<{%*])[^\s\"'`]+"),
)
_NAME = (
    r"(?:passw(?:or)?d|passphrase|secret|token|credentials?|key-data"
    r"|(?:api|access|secret|private|account|auth|license|encryption|certificate|master)[_-]?key(?:_base)?|_auth|_pass|_pwd)"
)
_NAMED = re.compile(
    rf"(?i)(?P<name>{_NAME}[\"']?[ \t]{{0,3}}(?:=>?|:=?)[ \t]{{0,3}}|--[\w-]{{0,30}}?{_NAME} )"
    r"(?:(?P<quote>[\"'])(?P<quoted>[^\"'\n]{1,4096})(?=(?P=quote))|[\"']?(?P<bare>[^\s\"'`,;&]+))"
)
# A variable, a path, a call or a placeholder says where the secret is, and the reader needs that.
_NOT_A_VALUE = re.compile(
    r"(?i)[$<{%*\[(~:=-]|\.{0,2}/[a-z._-]{1,20}/|your|x{4}|https?:|[\w.]+[(\[<]|[a-z_]+(?:\.[a-z_]+)+\W*$"
)
_PLAIN_WORDS = re.compile(r"(?:[A-Za-z][a-z]*|[A-Z]+)(?:[_ -](?:[a-z]+|[A-Z]+))*[.:)]*|\d{1,5}")
_PASSWORD_SETTING = re.compile(r"(?i)(?:--[\w-]*?)?_?(?:pass|pwd)\w*(?:=|\"\s*:\s*)$")
_NO_PASSWORD = frozenset({"true", "false", "yes", "no", "none", "null", "nil", "password"})
MIN_TOKEN_LENGTH = 8


def mask_secrets(text: str) -> str:
    text = _PRIVATE_KEY.sub(_mask_key, text)
    text = _KNOWN_TOKEN.sub(MASK, text)
    for pattern in _IN_CONTEXT:
        text = pattern.sub(rf"\1{MASK}", text)
    return _NAMED.sub(_mask_named, text)


def _mask_key(match: re.Match[str]) -> str:
    key = match[0].removeprefix(match[1])
    return match[0].replace(key.strip(), MASK) if key.strip() else match[0]


def _mask_named(match: re.Match[str]) -> str:
    value = match["quoted"] or match["bare"]
    return match[0].removesuffix(value) + MASK if _is_secret(match["name"], value) else match[0]


def _is_secret(name: str, value: str) -> bool:
    if _NOT_A_VALUE.match(value) or value.lower() in _NO_PASSWORD:
        return False
    # "token: expired" is prose, but a password that is being set may well be a plain word.
    if _PASSWORD_SETTING.match(name):
        return True
    is_long_enough = len(value) >= MIN_TOKEN_LENGTH or "pass" in name.lower()
    return is_long_enough and not _PLAIN_WORDS.fullmatch(value)
