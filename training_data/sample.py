"""A small fictional tracker for the demo: Teapot, a made-up tool that builds static sites."""

from datetime import datetime, timedelta
from importlib.resources import files
from typing import Any

import yaml

REPOSITORY = "example/teapot"


def history(today: datetime) -> list[dict[str, Any]]:
    """Earlier issues, as the REST API gives them, with their comments."""
    return [_issue(entry, today) for entry in _sample()["history"]]


def new_issues(today: datetime) -> list[dict[str, Any]]:
    return [_issue(entry, today) for entry in _sample()["new"]]


def release_day(today: datetime) -> list[dict[str, Any]]:
    """Reports of one regression. A maintainer answers the first when all are in."""
    return [_issue(entry, today, comments_apart=timedelta(0)) for entry in _sample()["release_day"]]


def _sample() -> Any:
    return yaml.safe_load(files(__package__).joinpath("sample.yml").read_text(encoding="utf-8"))


def _issue(entry: dict[str, Any], today: datetime, comments_apart: timedelta = timedelta(days=1)) -> dict[str, Any]:
    number, filed = entry["number"], today - timedelta(days=entry.get("days_ago", 0))
    url = f"https://git.example.com/{REPOSITORY}/issues/{number}"
    comments = []
    for place, comment in enumerate(entry.get("comments", ()), 1):
        post_id = number * 100 + place
        comments.append(_post(comment, post_id, filed + comments_apart * place, f"{url}#issuecomment-{post_id}"))
    closed_at = filed + timedelta(days=len(comments)) if "closed" in entry else None
    return _post(entry, number, filed, url) | {
        "number": number,
        "title": entry["title"],
        "state": "closed" if closed_at else "open",
        "state_reason": entry.get("closed"),
        "closed_at": closed_at and closed_at.isoformat(),
        "comment_data": comments,
    }


def _post(entry: dict[str, Any], post_id: int, at: datetime, url: str) -> dict[str, Any]:
    return {
        "id": post_id,
        "html_url": url,
        "body": entry["body"],
        "user": {"login": f"sample-{entry['by']}"},
        "author_association": "MEMBER" if entry["by"] == "maintainer" else "NONE",
        "created_at": at.isoformat(),
        "updated_at": at.isoformat(),
    }
