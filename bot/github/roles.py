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


_ROLES = {role.name.lower(): role for role in Role} | {"pull": Role.READ, "push": Role.WRITE}


def parse_role(data: Mapping[str, Any]) -> Role:
    """The role in an answer about a collaborator's permission. A custom role counts as the one it is based on."""
    # `permission` shows triage as read and maintain as write; the flags tell them apart.
    flags = (data.get("user") or {}).get("permissions") or {}
    granted = [data.get("permission", ""), *(flag for flag in flags if flags[flag])]
    return _ROLES.get(data.get("role_name", "")) or max(_ROLES.get(name, Role.NONE) for name in granted)
