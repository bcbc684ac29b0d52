import json

import pytest

from training_data.export_gaps import Gaps
from training_data.exports import read_export


def record(number, **fields):
    return {"number": number, "title": "Crash", "created_at": "2025-01-01", "state": "closed"} | fields


def records(first, count, **fields):
    return [record(number, **{"body": "", "comments": 0} | fields) for number in range(first, first + count)]


def comments(count):
    return [{"body": f"Comment {number}"} for number in range(count)]


@pytest.mark.parametrize(
    ("export", "warning"),
    [
        (records(1, 2, comments=3), "leaves out 6 of the comments"),
        (records(1, 1, comments=3, comment_data=comments(1)), "leaves out 2 of the comments"),
        (records(1, 2, comments=comments(100)), "In 2 of the threads the comments stop at 100"),
        ([record(1, body="")], "no `comments` field"),
        ([record(1, comments=[])], "no `body` field"),
        (records(500, 30), "stops at exactly 30,"),
        (records(500, 60) + records(560, 40, pull_request={}), "stops at exactly 100,"),
        (records(1, 12, state="open"), "no closed issue"),
        (records(1, 30), None),
        (records(1, 2, state="open"), None),
        (records(1, 1, comments=100, comment_data=comments(100)), None),
        (records(1, 1, comments=comments(101)) + records(2, 1, comments=5, pull_request={}), None),
    ],
)
def test_each_gap_is_named_and_a_whole_export_has_none(tmp_path, export, warning):
    (file := tmp_path / "issues.json").write_text(json.dumps(export))
    list(read_export(file, gaps=(gaps := Gaps())))
    assert [warning in each for each in gaps.warnings()] == ([True] if warning else [])


@pytest.mark.usefixtures("environment")
def test_import_says_what_is_lost_and_a_sync_brings_it(seenit, repo, tmp_path):
    listed = [issue | {"comments": 2} for issue in repo.issues.values()]
    (file := tmp_path / "issues.json").write_text(json.dumps(listed))
    warned = seenit("import", file).stderr
    assert "lacks the workarounds, duplicate marks" in warned
    assert "`seenit sync example/teapot` fetches what is missing" in warned
    assert "max_user_watches" not in seenit("workarounds", 3).stdout
    seenit("sync", "example/teapot")
    assert "max_user_watches" in seenit("workarounds", 3).stdout
