"""The one fake GitHub, served over HTTP on loopback. tests/contract holds it to GitHub's published schemas."""

from tests.fake_github.server import FakeGitHub

__all__ = ["FakeGitHub"]
