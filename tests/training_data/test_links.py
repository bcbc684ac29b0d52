import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from training_data.links import cited_issues, shorten_references

URL = "https://github.com/acme/widget/issues/99"


@pytest.mark.parametrize(
    "text",
    [
        "See issue 13",
        "issue no. 13",
        "The same as issue number 13, I think.",
        "bug 13",
        "It came back (ticket 13).",
        "It hangs. Issue 13 has the log.",
    ],
)
def test_a_citation_in_words(text):
    assert cited_issues(text, URL) == {13}


@pytest.mark.parametrize(
    "text",
    [
        "issue 2 of 3",
        "I get this issue 100% of the time",
        "I had the issue 3 times",
        "Issue 1: it hangs\n**Issue 2**\nit is slow\nA fix for issue 1 would do.",
        "### Bug 2 - the menu",
        "(Issue 2) The menu is slow",
        "See issue 1.2.3",
        "This is GCC bug 13",
        "See debug 13",
        "See [bug 13](https://bugs.example.org/13)",
    ],
)
def test_a_number_that_cites_nothing(text):
    assert cited_issues(text, URL) == set()


def test_words_add_nothing_to_a_line_with_a_reference():
    assert cited_issues("#12, not to be confused with bug 13", URL) == {12}
    assert cited_issues("Like #12.\nSee also bug 13.", URL) == {12, 13}


def test_duplicate_marks_do_not_read_citations_in_words():
    assert shorten_references("Duplicate of bug 13", URL) == "Duplicate of bug 13"


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.lists(st.sampled_from(["see ", "issue ", "no. ", "13 ", "#", ":", "\n", "%", "İ", "٣ "])).map("".join))
def test_only_a_number_in_the_text_is_cited(text):
    assert cited_issues(text, URL) <= ({13} if "13" in text else set())
