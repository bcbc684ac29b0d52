"""Which of a long log's errors is its failure."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from models.errors import extract_errors
from models.logs.background import Logged, choose, learn_background, seen_of
from models.logs.failures import MOST_FAILURES, failures_in, fenced
from models.logs.json_logs import as_lines
from tests.support import day

HARMLESS = "ERROR telemetry: cannot reach the metrics collector: connection refused"
REAL = "ERROR kettle firmware rejected the brewing schedule"
OTHERS = [f"ERROR {part} sensor reported an impossible {what}" for part, what in
          [("lid", "angle"), ("spout", "pressure"), ("handle", "temperature"), ("filter", "thickness")]]  # fmt: skip
TRACEBACK = """Traceback (most recent call last):
  File "/opt/teapot/cli.py", line 8, in main
    brew()
  File "/opt/teapot/brewing.py", line 31, in brew
    return leaves["oolong"]
KeyError: 'oolong'"""
WORK = "\n".join(f"2025-03-04 10:00:{second:02} INFO served page {second}" for second in range(50))


def log_of(*parts):
    return "\n".join(f"2025-03-04 10:00:00 {part}" if part.startswith("ERROR") else part for part in parts)


def root_of(text):
    return extract_errors("", fenced(text))[0]


@pytest.mark.parametrize(
    ("log", "pasted"),
    [
        pytest.param(log_of(HARMLESS, WORK, OTHERS[0], WORK, REAL), REAL, id="the last"),
        pytest.param(log_of(*[HARMLESS, WORK] * 5, REAL, HARMLESS), REAL, id="not one that keeps coming"),
        pytest.param(log_of(WORK, TRACEBACK, HARMLESS), TRACEBACK, id="a crash, with its frames"),
        pytest.param(
            log_of(WORK, "linker: cannot open output file teapot: Permission denied", "Build did NOT complete"),
            "linker: cannot open output file teapot: Permission denied",
            id="the cause above its summary",
        ),
        pytest.param(log_of(WORK, REAL).replace("\n", "\r\n"), REAL, id="Windows"),
    ],
)
def test_the_failure_is_read_as_if_it_were_pasted(log, pasted):
    found, expected = root_of(failures_in(log)[0].excerpt), root_of(pasted)
    assert (found.signature, found.frames) == (expected.signature, expected.frames)


@pytest.mark.parametrize(
    "document",
    [
        json.dumps({"version": "2.1", "lastError": {"message": REAL[6:]}}, indent=2),
        json.dumps([{"level": "info", "msg": "started up"}, {"level": "error", "msg": REAL[6:]}]),
        "\n".join(json.dumps({"level": level, "msg": REAL[6:]}) for level in ("debug", "error")),
        json.dumps({"padding": "a b" * 20, "error": REAL[6:]})[30:],
        json.dumps([{"level": "info", "msg": "started up"}, {"msg": REAL[6:], "level": "error"}]) + ",",
    ],
    ids=["a report", "records", "JSON Lines", "cut", "records that do not parse"],
)
def test_json(document):
    assert REAL[6:] in failures_in(as_lines(document, is_json=True))[0].excerpt


@pytest.mark.parametrize(
    ("text", "is_found"),
    [
        ("The makers cannot be held liable for any damage to kettles, however it is caused.", False),
        ("Unknown flavours are not supported by this release of the brewing library.", False),
        ("linker: cannot open the library of brewing schedules", True),
        (REAL, True),
        (TRACEBACK, True),
    ],
)
def test_a_text_that_may_be_no_log_needs_more_than_a_word_of_failure(text, is_found):
    assert failures_in(text)
    assert bool(failures_in(text, only_stated=True)) == is_found


def test_a_crash_may_be_announced_on_the_line_before_its_message():
    panic = "thread 'main' panicked at src/brew.rs:41:9:\ncalled `Result::unwrap()` on an `Err` value: KettleMissing"
    [first, _] = failures_in(log_of(WORK, panic, HARMLESS))
    assert "KettleMissing" in first.excerpt
    assert first.is_fatal


def test_the_repositorys_patterns_apply():
    log = log_of(WORK, "2025-03-04 10:00:00 INFO the brew went cold in the third pot", WORK, REAL)
    assert failures_in(log, noise_patterns=["firmware"]) == []
    assert "went cold" in failures_in(log, ["went cold"], ["firmware"])[0].excerpt


def chosen_in(logs, days_apart):
    failures = list(map(failures_in, logs))
    logged = [Logged(at, day(at * days_apart), list(map(seen_of, found))) for at, found in enumerate(failures)]
    places = (choose(log.errors, learn_background(logged)) for log in logged)
    return [None if place is None else found[place].signature for found, place in zip(failures, places, strict=True)]


@pytest.mark.parametrize("days_apart", [0, 30])
def test_an_error_of_every_log_is_background_even_at_their_ends(days_apart):
    logs = [*(log_of(WORK, failure, HARMLESS) for failure in OTHERS), log_of(WORK, HARMLESS)]
    assert chosen_in(logs, days_apart) == [*(root_of(failure).signature for failure in OTHERS), None]


@pytest.mark.parametrize("ending", [[REAL], [TRACEBACK, WORK]], ids=["it ends the log", "a crash and a restart"])
def test_a_burst_of_one_failure_is_no_background(ending):
    assert chosen_in([log_of(HARMLESS, WORK, *ending)] * 8, 0) == [root_of(ending[0]).signature] * 8


def test_what_a_first_log_kept_surviving_is_not_its_failure():
    assert chosen_in([log_of(*[HARMLESS, WORK] * 5)], 0) == [None]


@given(
    st.lists(st.sampled_from([HARMLESS, REAL, TRACEBACK, "```", "\0", '{"', "  "]) | st.text(max_size=30), max_size=8)
)
def test_any_text_gives_few_failures_that_stay_inside_a_fence(lines):
    found = failures_in(as_lines("\n".join(lines), is_json=False))
    assert len(found) <= MOST_FAILURES
    assert all("\0" not in each.excerpt and fenced(each.excerpt).count("```") == 2 for each in found)
