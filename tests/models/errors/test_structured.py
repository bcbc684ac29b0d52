import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from models.errors import extract_errors
from models.errors.structured import read_record

CAUSE = 'cannot open "tea.db": database is locked'


@pytest.mark.parametrize(
    "line",
    [
        json.dumps({"level": 50, "pid": 7, "msg": CAUSE}),
        json.dumps({"severity": "ERROR", "message": f"\n*****\n{CAUSE}\n"}),
        json.dumps({"level": "error", "err": {"message": CAUSE}}),
        json.dumps({"log": f"12:00:01 {CAUSE}\n", "stream": "stderr"}),
        f"ts=1 level=error msg={json.dumps(CAUSE)} attempt=3",
    ],
)
def test_a_structured_line_gives_its_message_alone(line):
    assert [error.text for error in extract_errors("", f"```\n{line}\n```")] == [CAUSE]


@pytest.mark.parametrize(
    "line", ['{"reason": "asked"}', '{"level": "easy", "message": "Welcome"}', 'msg="sync is done" err=nil']
)
def test_data_that_is_no_failure_is_left_alone(line):
    assert read_record(line) is None


def test_escapes_bring_in_nothing_that_cannot_be_stored():
    assert read_record(r'{"level": "error", "msg": "a\ud83db\u0000c"}').text == "a?b c"


@given(st.text(st.characters(codec="utf-8", exclude_characters="\0")).map(lambda text: f"[{text}]"))
def test_any_message_survives_json(message):
    assert read_record(json.dumps({"level": 60, "msg": message})) == (message, "fatal")


@given(st.lists(st.sampled_from(['{"', "level", '":', "=", '"', "\\", "[", "}", " ", "msg", "50"])).map("".join))
def test_a_broken_line_gives_a_message_or_nothing(line):
    assert (record := read_record(line)) is None or record.text


def test_a_record_longer_than_a_line_is_read_without_its_control_characters():
    line = json.dumps(
        {
            "level": 50,
            "msg": "database\x07pool exhausted",
            "err": {"message": "no slot", "stack": "    at f (a.js:1:1)\n" * 200},
        }
    )
    assert extract_errors("", f"```\n{line}\n```")[0].text == "database pool exhausted: no slot"
