import gzip
import json
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from training_data.exports import ExportError, looks_like_export, parse_export, read_export

URL = "https://github.com/acme/widget/issues"
COMMENT = {"id": 9, "body": "Café ☕", "user": {"login": "helper"}, "created_at": "2024-01-02T00:00:00Z"}
FIRST = {
    "number": 1,
    "title": "One",
    "body": "Text",
    "html_url": f"{URL}/1",
    "created_at": "2024-01-01T00:00:00Z",
    "comment_data": [COMMENT],
}
SECOND = {
    "number": 2,
    "body": None,
    "user": None,
    "html_url": f"{URL}/2",
    "created_at": "2024-01-03T00:00:00Z",
    "comments": 0,
}
PULL = {"number": 3, "pull_request": {"url": "x"}, "created_at": "2024-01-04T00:00:00Z"}
LINES = "\n".join(json.dumps(each, ensure_ascii=False) for each in (FIRST, PULL, SECOND))
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=9),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=5), inner, max_size=3),
    max_leaves=6,
)


def read(tmp_path, content, name="export"):
    (tmp_path / name).write_bytes(content)
    return list(read_export(tmp_path / name))


@pytest.mark.parametrize(
    "content",
    [
        gzip.compress(LINES.encode()),
        LINES.encode("utf-8-sig"),
        LINES.encode("utf-16"),
        (LINES.replace("\n", "\r\n\r\n") + "\r\n").encode(),
        json.dumps([FIRST, PULL, SECOND], indent=2).encode(),
        (json.dumps([FIRST]) + json.dumps([PULL, SECOND])).encode(),
        json.dumps({"total_count": 3, "items": [FIRST, PULL, SECOND]}).encode(),
    ],
    ids=["gzip", "byte-order mark", "utf-16", "blank CRLF rows", "array", "pages", "search"],
)
def test_every_form_reads_alike(tmp_path, content):
    first, second = issues = read(tmp_path, content)
    assert issues == read(tmp_path, LINES.encode(), "clean")
    assert (first.comments[0].body, first.comments[0].url) == ("Café ☕", f"{URL}/1#issuecomment-9")
    assert (second.body, second.author, second.is_open) == ("", "ghost", True)


def test_a_github_backup_folder(tmp_path):
    folder = tmp_path / "repositories" / "widget"
    for kind, issue in (("issues", FIRST), ("issues", SECOND), ("pulls", FIRST | {"number": 5})):
        (folder / kind).mkdir(parents=True, exist_ok=True)
        (folder / kind / f"{issue['number']}.json").write_text(json.dumps(issue))
    assert [issue.number for issue in read_export(tmp_path)] == [1, 2]


def test_gh_issue_list():
    comment = {
        "id": "IC_x",
        "url": f"{URL}/4#issuecomment-77",
        "author": {"login": "a"},
        "createdAt": "2024-01-02T00:00:00Z",
        "isMinimized": True,
    }
    listed = {
        "number": 4,
        "url": f"{URL}/4",
        "state": "CLOSED",
        "stateReason": "NOT_PLANNED",
        "createdAt": "2024-01-01T02:00:00+02:00",
    }
    [issue] = parse_export(json.dumps([listed | {"labels": [{"name": "bug"}], "comments": [comment]}]), "gh")
    assert (issue.created_at, issue.state_reason, issue.labels) == (
        datetime(2024, 1, 1, tzinfo=UTC),
        "not_planned",
        ("bug",),
    )
    assert (issue.is_open, issue.comments[0].id, issue.comments[0].hidden) == (False, 77, True)


@pytest.mark.parametrize(
    ("third_line", "message"),
    [
        (b'{"number": 5,', "line 3: not valid JSON"),
        (b'{"number": 5}', "line 3: issue 5: created_at is missing"),
        (b'{"number": 5, "created_at": "01/02/2024"}', "year-month-day"),
        (b"7", "line 3: expected an issue"),
        (b'{"title": "\xe9"}', "not valid UTF-8"),
        pytest.param(b'{"a":' * 50_000, "nested too deeply", id="deep"),
    ],
)
def test_a_broken_file_names_its_line(tmp_path, third_line, message):
    with pytest.raises(ExportError, match=message):
        read(tmp_path, f"{json.dumps(FIRST)}\n\n".encode() + third_line)


@pytest.mark.parametrize(
    ("text", "is_export"),
    [
        (LINES, True),
        ('{"title": "a", "body": ', True),
        ('{"level": "error", "msg": "x"}', False),
        ("[ERROR] no", False),
    ],
)
def test_a_log_is_told_from_an_export(text, is_export):
    assert looks_like_export(text) == is_export


@given(st.sampled_from([*FIRST, "user", "labels", "state", "closed_at", "reactions", "id", "locked"]), JSON)
def test_any_value_is_read_or_refused_by_name(key, value):
    try:
        outcome = [issue.created_at.tzinfo for issue in parse_export(json.dumps(FIRST | {key: value}), "file")]
    except ExportError as error:
        outcome = str(error)[:13]
    assert outcome in ([UTC], "file, line 1:")
