"""Puts back what a release stored, and GitHub as it stood then."""

import gzip
import itertools
import json

from tests.bot.store.record_release import RELEASED


def restore_database(name, home):
    home.mkdir()
    (home / "seenit.db").write_bytes(gzip.decompress((RELEASED / f"{name}.db.gz").read_bytes()))
    return home / "seenit.db"


def restore_github(name, github, monkeypatch):
    """Returns the first repository."""
    # New posts get ids that are clear of those in the file.
    monkeypatch.setattr("tests.fake_github.state._ids", itertools.count(6_000_000_000))
    monkeypatch.setattr("tests.fake_github.discussions._ids", itertools.count(10_000_000))
    for state in json.loads(gzip.decompress((RELEASED / f"{name}.github.json.gz").read_bytes())):
        repo = github.add(state["name"], installation_id=state["installation_id"])
        repo.id, repo.settings, forum = state["id"], state["settings"], repo.discussions
        repo.issues, repo.comments = _by("number", state["issues"]), _by("id", state["comments"])
        forum.threads, forum.comments = _by("number", state["discussions"]), _by("id", state["discussion_comments"])
        forum.accepted = dict(state["accepted"])
    return github.repositories[0]


def _by(key, posts):
    return {post[key]: post for post in posts}
