"""Builders for records, and the optional folder of real trackers."""

import itertools
import os
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from training_data.records import Comment, Issue

ROOT = Path(__file__).parent.parent
SHARED = Path(os.environ.get("SEENIT_EVAL_DATA", ROOT.parent / "shared"))
needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="needs the evaluation data")

START = datetime(2024, 1, 1, tzinfo=UTC)
_comment_ids = itertools.count(1000)


def day(count):
    return START + timedelta(days=count)


def make_comment(body, author="helper", **fields):
    comment_id = fields.pop("id", None) or next(_comment_ids)
    created_at = fields.pop("created_at", START + timedelta(seconds=comment_id))
    defaults = {"url": f"https://github.com/acme/widget/issues/1#issuecomment-{comment_id}", "updated_at": created_at}
    return Comment(id=comment_id, body=body, author=author, created_at=created_at, **defaults | fields)


def make_issue(number, title="", body="", comments=(), **fields):
    created_at = fields.pop("created_at", day(number))
    defaults = {
        "url": f"https://github.com/acme/widget/issues/{number}",
        "author": f"reporter-{number}",
        "updated_at": created_at,
    }
    return Issue(
        number=number, title=title, body=body, comments=tuple(comments), created_at=created_at, **defaults | fields
    )
