import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from models.errors import extract_errors, shared_root
from models.errors.extraction import MAX_ERRORS
from models.errors.masking import mask

PIECES = [
    "Error: ",
    "failed to ",
    "open ",
    "/a/b.c",
    ": ",
    "\n",
    "\r\n",
    "```",
    "> ",
    "\x1b[31m",
    "at ",
    "(",
    "'",
    '"',
    "Caused by:",
    " ",
    "│",
    "E1: ",
    "**",
    "\t",
    "|",
]


def read_cases():
    for block in Path(__file__).with_name("cases.txt").read_text(encoding="utf-8").split("\n=== ")[1:]:
        heading, *reports = re.split(r"\n--- [abc]\n", block)
        name, error, noise = heading.splitlines()
        yield pytest.param(error.removeprefix("error: "), noise.removeprefix("noise: "), reports, id=name)


def texts(body, title="", **patterns):
    return [error.text for error in extract_errors(title, body, **patterns)]


@pytest.mark.parametrize(("root", "noise", "reports"), list(read_cases()))
def test_cases(root, noise, reports):
    first, same, lookalike = (extract_errors("", report) for report in reports)
    assert root in first[0].text
    assert not any(noise in error.text for error in first)
    assert shared_root(same, first)
    assert lookalike
    assert not shared_root(lookalike, first)


@pytest.mark.parametrize(
    "body",
    [
        "I think the error handling should be better: it cannot be tested.",
        "### Error message\n\n_No response_",
        "```\nkubeadm init --ignore-preflight-errors=all\nFound 0 errors.\n```",
        '```go\nif err != nil {\n\treturn fmt.Errorf("error: failed to dial: %w", err)\n}\n```',
        "```\nDeprecationWarning: invalid escape sequence\nnpm WARN deprecated thing: no longer supported\n```",
        "```\nsrc/Tea.hs:6:1: warning: [unused]\n    could not find a use of this import: Kettle\n```",
        "<!-- Paste the output, such as Error: something failed badly -->",
    ],
)
def test_what_is_no_error(body):
    assert texts(body) == []


def test_an_error_in_the_title_and_in_colour():
    assert texts("", "Upload stops with ValueError: chunk size must be positive") == [
        "ValueError: chunk size must be positive"
    ]
    assert texts("\x1b[1;31merror\x1b[0m: linker `cc` not found") == ["error: linker `cc` not found"]


@pytest.mark.parametrize(
    "line",
    [
        "Segmentation fault (core dumped)",
        "Error: exit status 1",
        "Error: connection refused",
        "java.lang.NullPointerException",
    ],
)
def test_a_generic_error_is_shared_with_nothing(line):
    errors = extract_errors("", f"```\n{line}\n```")
    assert errors
    assert not shared_root(errors, errors)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("at 2024-01-02T03:04:05Z", "at 2025-11-12 13:14:15"),
        ("dial 10.0.0.1:80", "dial localhost:8443"),
        ("open /home/a/app.yml", r"open C:\Program Files\b\app.yml"),
        ("cluster q1Zr8wXkT0uVb3nYp7LmAg is new", "cluster 7bTn-aPeQ5CyU_1vGh8sDw is new"),
        ("the spout is blocked by scale (Tea::Blocked)", "the spout is blocked by scale"),
        ("the spout is blocked by scale (Kettle: one, Job: pour (twice))", "the spout is blocked by scale"),
        ("the spout is blocked by scale, client: a, server: b", "the spout is blocked by scale"),
        ("key :spout not found in: %{lid: %{}, size: :big}", "key :spout not found in: %{lid: 1}"),
        ("object 0x7ffd12", "object 9f8e7d6c5b4a"),
        ("needs v1.2.3-beta.1 in 30s", "needs 10.4 in 250ms"),
    ],
)
def test_what_varies_is_masked(one, other):
    assert mask(one) == mask(other)


@pytest.mark.parametrize(
    ("one", "other"),
    [("exit code 137", "exit code 1"), ("404 Not Found", "410 Not Found"), ("0xC0000005", "0xC0000135")],
)
def test_codes_are_kept(one, other):
    assert mask(one) != mask(other)


def test_a_repositorys_own_patterns():
    body = "```\nKETTLE-17 limescale\nError: telemetry upload was refused\n```"
    assert texts(body, error_patterns=[r"KETTLE-\d+"], noise_patterns=["telemetry"]) == ["KETTLE-17 limescale"]


@pytest.mark.parametrize("filler", ["a", "a.", "/a", "`", " ", "error: ", "<!-- ", '"a', "{", "1.", "\n"])
def test_an_error_at_the_end_of_the_longest_body(filler):
    body = filler * (262_000 // len(filler)) + "-->\n\nValueError: the kettle is empty"
    assert any("the kettle is empty" in text for text in texts(body))


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=4), max_size=30).map("".join))
def test_any_text_gives_a_bounded_list_whatever_its_line_ends(body):
    body = body.replace("\r", "")
    assert len(texts(body)) <= MAX_ERRORS
    assert texts(body.replace("\n", "\r\n")) == texts(body)


@pytest.mark.parametrize("width", [80, 120])
def test_a_blank_line_as_wide_as_a_terminal(width):
    assert texts(f"```\n{' ' * width}\nError: the kettle is empty\n```") == ["Error: the kettle is empty"]


@pytest.mark.parametrize(
    ("frame", "one", "other"),
    [
        ("java.lang.IllegalStateException: {}\n at com.a.Pot.run(Pot.java:1)", "Pool shut down", "Duplicate key seen"),
        ('Error: table "{}" not found', "users", "orders"),
        ("Error: Cannot find module './user.{}'", "model", "routes"),
        ('Error: An argument named "{}" is not expected here.', "steep_time", "leaf_kind"),
    ],
)
def test_one_sentence_about_two_things_is_two_errors(frame, one, other):
    first, second = (extract_errors("", f"```\n{frame.format(each)}\n```") for each in (one, other))
    assert first
    assert second
    assert not shared_root(first, second)
