"""seenit's side of GitHub's API. It never sleeps and never repeats a write: callers decide when to try again."""

from bot.github.auth import Credentials
from bot.github.client import GitHub
from bot.github.errors import (
    BadCredentials,
    Forbidden,
    GitHubError,
    Gone,
    IsPullRequest,
    Moved,
    NotFound,
    RateLimited,
    Rejected,
    Unavailable,
    Unsupported,
)
from bot.github.paging import Page
from bot.github.remote import SETTINGS_PATH, Remote, RepositoryInfo
from bot.github.roles import Role

__all__ = [
    "SETTINGS_PATH",
    "BadCredentials",
    "Credentials",
    "Forbidden",
    "GitHub",
    "GitHubError",
    "Gone",
    "IsPullRequest",
    "Moved",
    "NotFound",
    "Page",
    "RateLimited",
    "Rejected",
    "Remote",
    "RepositoryInfo",
    "Role",
    "Unavailable",
    "Unsupported",
]
