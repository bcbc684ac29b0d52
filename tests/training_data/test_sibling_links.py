import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.ingest.marker import Marker, read_marker, without_marker
from bot.settings.repository import ConfigError, parse_config
from tests.support import make_comment, make_issue
from training_data.links import cited_issues
from training_data.sibling_links import Reference, cited_elsewhere, marks_into, qualified

HERE = "https://github.com/acme/widget/issues/1"
NUMBERS = st.integers(1, 10**8)
REFERENCES = st.builds(Reference, st.sampled_from(["a/b", "a--b/.c-", "x_1/y.js"]), NUMBERS)


def test_only_other_repositories_on_the_same_site_are_cited():
    text = "#2, acme/widget#3, Acme/Gui#4, https://github.com/acme/gui/issues/5, https://example.org/acme/gui/issues/6"
    assert cited_elsewhere(text, HERE) == [("acme/gui", 4), ("acme/gui", 5)]


@given(st.lists(st.sampled_from(["#12", "GH-3", "(#4)", "a/b#5", "see", "\n", "https://x.example/#6"])).map(" ".join))
def test_no_number_in_a_siblings_words_is_left_to_mean_ours(text):
    text = text.replace("\n ", "\n")
    assert not cited_issues(qualified(text, "acme/gui"), HERE)
    assert qualified(code := f"```\n{text}\n```", "acme/gui") == code


@pytest.mark.parametrize(
    ("words", "author", "originals"),
    [
        ("Duplicate of acme/gui#1", "maintainer", [1]),
        ("Duplicate of https://github.com/Acme/Gui/issues/7", "maintainer", [7]),
        ("Duplicate of #7, and see acme/gui#7", "maintainer", []),
        ("Duplicate of acme/gui#7", "stranger", []),
        ("Not a duplicate of acme/gui#7", "maintainer", []),
    ],
)
def test_a_mark_into_a_sibling_counts_as_any_other_does(words, author, originals):
    issue = make_issue(1, comments=[make_comment(words, author)])
    assert [mark.original for mark in marks_into("acme/gui", issue)] == originals


@given(st.lists(NUMBERS), st.booleans(), st.dictionaries(REFERENCES, st.none() | NUMBERS))
def test_a_marker_is_read_as_written_and_opens_as_it_always_has(matches, unsure, siblings):
    marker = Marker(matches, "abc", unsure, siblings)
    assert read_marker(f"{marker}\nWords") == marker
    assert without_marker(f"{marker}\nWords") == "\nWords"
    assert str(marker).startswith(str(Marker(matches, "abc", unsure)))


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        ("gui", "OWNER/NAME"),
        ("a/b, a/c", "write a list"),
        ("a/..", "OWNER/NAME"),
        ("[a/b, a/c, a/d, a/e, a/f, a/g]", "at most 5"),
    ],
)
def test_a_mistake_in_also_search_is_named(value, cause):
    with pytest.raises(ConfigError, match=f"also_search.*{cause}"):
        parse_config(f"also_search: {value}")
