"""The platforms, versions and codes that a report names. Two reports that name different ones are less often one."""

import re
from collections.abc import Collection, Sequence

from models.errors import Error
from models.errors.identity import codes_in

KINDS = ("system", "processor", "version", "code")
MOST_VERSIONS = 6
READ_CHARACTERS = 4000

_PLATFORMS = {
    "system windows": r"windows|win(?:32|64|7|8|10|11)|msvc|mingw\w*|msys2?|exe",
    "system macos": r"mac(?:os|osx|book)?|osx|darwin|homebrew|xcode",
    "system linux": r"linux|ubuntu|debian|fedora|centos|gentoo|alpine|nixos",
    "system bsd": r"\w*bsd|solaris",
    "system mobile": r"android|ios|termux",
    "processor arm": r"arm(?:v?\d\w*|hf)?|aarch64|raspberry",
    "processor x86": r"x86_64|amd64|x64",
    "processor 32-bit": r"32.?bits?|i[36]86",
    "processor other": r"ppc\w*|powerpc\w*|mips\w*|riscv\w*|s390x?|sparc\w*",
}
_PLATFORM = re.compile(rf"\b(?:{'|'.join(f'({pattern})' for pattern in _PLATFORMS.values())})\b")
_VERSION = re.compile(r"(?<![\w.])v?(\d{1,3}\.\d{1,3}\.\d{1,3})(?!\d)")
_STATUS = re.compile(r"\b0x[\da-f]{2,4}\b")


def particulars_of(title: str, body: str, errors: Sequence[Error]) -> list[str]:
    """Each is its kind, a space and its value."""
    text, names = f"{title}\n{body}"[:READ_CHARACTERS].lower(), list(_PLATFORMS)
    platforms = {names[(found.lastindex or 1) - 1] for found in _PLATFORM.finditer(text)}
    versions = list(dict.fromkeys(_VERSION.findall(text)))[:MOST_VERSIONS]
    codes = {code for error in errors[:1] for code in (*codes_in(error), *_STATUS.findall(error.text.lower()))}
    return sorted([*platforms, *(f"version {each}" for each in versions), *(f"code {each}" for each in codes)])


def conflict(kind: str, ours: Collection[str], theirs: Collection[str]) -> bool:
    """Whether both name something of this kind, and nothing in common."""
    own, other = ({each for each in side if each.startswith(kind)} for side in (ours, theirs))
    return bool(own and other) and own.isdisjoint(other)
