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


def test_json_that_is_no_log_is_left_alone():
    assert read_record('{"name": "tea", "message": "hello"}') is None


@given(st.text(st.characters(codec="utf-8")).map(str.strip).filter(bool))
def test_any_message_survives_json(message):
    assert read_record(json.dumps({"level": 60, "msg": message})) == (message, "fatal")


@given(st.lists(st.sampled_from(['{"', "level", '":', "=", '"', "\\", "[", "}", " ", "msg", "50"])).map("".join))
def test_a_broken_line_gives_a_message_or_nothing(line):
    assert (record := read_record(line)) is None or record.text
