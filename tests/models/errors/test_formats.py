import pytest

from models.errors import extract_errors
from models.errors.formats import FORMATS, patterns_of, prefix_pattern
from models.errors.lines import read_lines

PREFIXES = [row for row in FORMATS if row.kind == "prefix"]
each_format = pytest.mark.parametrize(
    "row", [row for row in FORMATS if row not in PREFIXES], ids=lambda row: f"{row.kind}: {row.name}"
)


@pytest.mark.parametrize("row", PREFIXES, ids=lambda row: row.name)
def test_a_prefix_is_removed_and_no_other_row_would_do_it(row):
    lines = [f"{prefix} the kettle is empty" for prefix in row.examples]
    assert {line.text for text in lines for line in read_lines(f"```\n{text}\n```")} - {""} == {"the kettle is empty"}
    assert not all(map(prefix_pattern([each for each in PREFIXES if each is not row]).match, lines))
    assert not any(map(prefix_pattern().match, row.counter_examples))


@each_format
def test_a_format_reads_its_examples_and_nothing_reads_its_counter_examples(row):
    assert [text for text in row.examples if not patterns_of(row.kind, [row]).search(text)] == []
    assert [text for text in row.counter_examples if patterns_of(row.kind).search(text)] == []


@each_format
def test_some_example_needs_the_format(row):
    others = patterns_of(row.kind, [each for each in FORMATS if each is not row])
    assert not all(map(others.search, row.examples))


@pytest.mark.parametrize("text", [text for row in FORMATS if row.kind == "marker" for text in row.examples])
def test_nothing_keeps_a_marker_from_being_read(text):
    assert [error.text for error in extract_errors("", f"```\n{text}\n```")] == [text]
