import pytest

from models.matching.boilerplate import HEAD_CHARACTERS, TAIL_CHARACTERS, clip, learn_boilerplate, line_key
from tests.support import make_issue
from training_data.records import GHOST

LINE = "- [x] I use version 1.2"


@pytest.mark.parametrize(
    ("authors", "other_issues", "is_boilerplate"),
    [("abcd", 0, True), ("abc", 0, False), ("aaaabbbb", 0, False), ([GHOST] * 4, 0, True), ("abcd", 1000, False)],
)
def test_a_line_needs_several_authors_and_a_share_of_the_issues(authors, other_issues, is_boilerplate):
    issues = [make_issue(number, body=LINE, author=author) for number, author in enumerate(authors)]
    issues += [make_issue(100 + number) for number in range(other_issues)]
    assert (line_key(LINE) in learn_boilerplate(issues)) == is_boilerplate


def test_only_letters_tell_lines_apart():
    assert line_key(LINE) == line_key("* [X] i use version 30") != line_key("- [x] I use release 1.2")


def test_a_long_post_keeps_both_ends():
    head, tail = "h" * HEAD_CHARACTERS, "t" * TAIL_CHARACTERS
    assert clip(head + tail) == head + tail
    assert clip(f"{head}middle{tail}") == f"{head}\n{tail}"
