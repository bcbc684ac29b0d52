"""Builders for records, and the optional folder of real trackers."""

import itertools
import os
import random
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
    created_at = fields.pop("created_at", START + timedelta(seconds=comment_id % 10**7))
    defaults = {"url": f"https://github.com/acme/widget/issues/1#issuecomment-{comment_id}", "updated_at": created_at}
    defaults["association"] = {"maintainer": "MEMBER", "contributor": "CONTRIBUTOR", "stranger": "NONE"}.get(author, "")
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


def invented_tracker(size, seed=0):
    """Issues made of invented words. Every fourth rewords an earlier one, and is closed as its duplicate days later."""
    chance = random.Random(seed)
    words = ["".join(chance.choices("bdfgklmnprstvz", k=3)) + "ano" for _ in range(size * 3)]
    topics, issues = {}, []
    for number in range(1, size + 1):
        original = chance.choice(list(topics)) if number % 4 == 0 else None
        said = chance.sample(topics[original], 6) + chance.sample(words, 4) if original else chance.sample(words, 10)
        if original:
            mark = make_comment(f"Duplicate of #{original}", created_at=day(number + 3.5))
            ending = {"comments": [mark], "closed_at": mark.created_at}
        else:
            topics[number], ending = said, {}
        issues.append(make_issue(number, " ".join(said[:4]), " ".join(said), **ending))
    return issues
