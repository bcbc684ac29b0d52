"""What can go wrong in a call to GitHub. Each message is one line and holds no secret."""

# ruff: noqa: N818 - these read as GitHub's answer: `except NotFound`

from datetime import datetime


class GitHubError(Exception):
    pass


class Unavailable(GitHubError):
    """No usable answer. A write may or may not have happened."""


class RateLimited(GitHubError):
    def __init__(self, until: datetime) -> None:
        super().__init__(until)
        self.until = until

    def __str__(self) -> str:
        return f"GitHub's rate limit is reached until {self.until:%Y-%m-%d %H:%M:%S} UTC"


class BadCredentials(GitHubError):
    pass


class Forbidden(GitHubError):
    pass


class NotFound(GitHubError):
    pass


class Gone(GitHubError):
    """The issue was deleted."""


class IssuesOff(GitHubError):
    """The repository has switched its issues off. They are all there again when it switches them on."""


class Moved(GitHubError):
    """The issue was transferred to another repository."""


class IsPullRequest(GitHubError):
    pass


class Unsupported(GitHubError):
    """This server lacks an optional part of the API."""


class NoDiscussions(Unsupported):
    """The credentials, the server or the repository do not allow reading discussions."""


class DiscussionsOff(NoDiscussions):
    pass


class Rejected(GitHubError):
    """GitHub refuses the request as it stands, so sending it again won't help."""
