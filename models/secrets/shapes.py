"""Secrets that their shape gives away."""

import re
from collections.abc import Iterator

from models.secrets.disguises import DOUBLE_QUOTES, QUOTES, Span
from models.secrets.values import is_password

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
    ("://", re.compile(rf"://[^\s:/{QUOTES}`]{{0,100}}:([^\s/{DOUBLE_QUOTES}`]{{1,200}})@[\w\[]")),
    ("@tcp(", re.compile(rf":([^\s:{QUOTES}`]{{1,200}})@tcp\(")),  # Go's MySQL driver
    ("jdbc:oracle", re.compile(rf"jdbc:oracle:\w+:\w+/([^\s@{QUOTES}`]{{1,200}})@")),
)


def shaped_secrets(text: str, lowered: str) -> Iterator[Span]:
    for match in _KNOWN_TOKEN.finditer(text):
        yield Span(*match.span())
    for hint, pattern in _SHAPES:
        if hint in lowered:
            yield from (Span(*match.span(1)) for match in pattern.finditer(text))
    for hint, pattern in _PASSWORD_IN_ADDRESS:
        if hint in lowered:
            yield from (Span(*match.span(1)) for match in pattern.finditer(text) if is_password(match[1]))
