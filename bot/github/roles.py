"""What a person may do in a repository."""

from collections.abc import Mapping
from enum import IntEnum
from typing import Any


class Role(IntEnum):
    NONE = 0
    READ = 1
    TRIAGE = 2
    WRITE = 3
    MAINTAIN = 4
    ADMIN = 5


_ROLE_OF_FLAG = {
    "pull": Role.READ,
    "triage": Role.TRIAGE,
    "push": Role.WRITE,
    "maintain": Role.MAINTAIN,
    "admin": Role.ADMIN,
}


def parse_role(data: Mapping[str, Any]) -> Role:
    """The role in an answer about a collaborator's permission. A custom role counts as the one it is based on."""
    if exact := _role_named(data.get("role_name")):
        return exact
    # `permission` shows triage as read and maintain as write; the flags tell them apart.
    flags = (data.get("user") or {}).get("permissions") or {}
    granted = [role for flag, role in _ROLE_OF_FLAG.items() if flags.get(flag)]
    return max([_role_named(data.get("permission")), *granted])


def _role_named(name: str | None) -> Role:
    return next((role for role in Role if role.name.lower() == name), _ROLE_OF_FLAG.get(name or "", Role.NONE))
