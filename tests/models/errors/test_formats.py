import pytest

from models.errors import extract_errors
from models.errors.formats import FORMATS, patterns_of

each_format = pytest.mark.parametrize("row", FORMATS, ids=lambda row: f"{row.kind}: {row.name}")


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
