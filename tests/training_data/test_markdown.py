import pytest
from hypothesis import given
from hypothesis import strategies as st

from models.errors import extract_errors
from models.matching.fields import Field, hash_terms, report_counts
from models.matching.words import terms_of
from models.workarounds import find_workarounds
from tests.support import make_comment, make_issue
from training_data.markdown import Markup, read_markdown, source_lines
from training_data.prose import sentences

ERROR = "ValueError: the kettle is empty"
ADVICE = "As a workaround, set `KETTLE_POLL=1` before starting the server."
ISSUE_URL = "https://github.com/example/teapot/issues/1"

# Each puts LOG in a block of code, and ends that block.
CODE_BLOCKS = {
    "plain": "```\nLOG\n```",
    "CRLF": "```text\r\nLOG\r\n```\r",
    "closing glued to the log": "```\nLOG```",
    "text after the closing": "```\nLOG\n``` and so on",
    "log on the opening line": "```LOG\n```",
    "opening glued to a sentence": "It prints: ```\nLOG\n```",
    "four backticks round three": "````\n```\nLOG\n```\n````",
    "tildes round backticks": "~~~\n```\nLOG\n~~~",
    "backticks round a compiler's tildes": "```\n  ~~~~\nLOG\n```",
    "a doc comment's fence": "```\n/// ```\nLOG\n```",
    "in a quote": "> ```\n> LOG\n> ```",
    "unclosed in a quote": "> ```\n> LOG",
    "in a list": "1. It prints\n   ```\n   LOG\n   ```",
    "in a list, not indented": "- ```\nLOG\n```",
    "in details": "<details><summary>Log</summary>\n```\nLOG\n```\n</details>",
    "pre": "<details><pre><code>LOG\n</code></pre></details>",
    "pre on one line": "<pre>LOG</pre>",
    "Trac": "{{{\nLOG\n}}}",
    "Trac's marks in a fence": "```\nfold {{{\n}}}\nLOG\n```",
    "an unclosed comment in a fence": "```\n<!-- oops\nLOG\n```",
    "after an unclosed comment in inline code": "I typed `<!--` there.\n```\nLOG\n```",
    "after a fence in a comment": "<!--\nPaste it in\n```\n-->\n```\nLOG\n```",
    "after deep nesting": "- " * 50 + "deep\n\n```\nLOG\n```",
}
each_code_block = pytest.mark.parametrize("block", CODE_BLOCKS.values(), ids=CODE_BLOCKS)

PIECES = ["```", "````", "~~~", "`", "> ", "- ", "1. ", "# ", "    ", "\t", " ", ": ", "\n", "\n\n", "\r", "\0"]
PIECES += ["<pre>", "</pre>", "{{{", "}}}", "two words"]
posts = st.lists(st.sampled_from([*PIECES, "<!--", "-->"]) | st.text(max_size=3), max_size=40).map("".join)


def shown(body):
    return " ".join(" ".join(line.text for line in read_markdown(body)).split())


def is_indexed_as(field, word, body):
    [key] = hash_terms({field: terms_of(word)}).keys
    return key in report_counts("", body, [], frozenset()).keys


def quotes(comment):
    return [each.text for each in find_workarounds(make_issue(1, "Crash", "It crashes.", [make_comment(comment)]))]


@each_code_block
def test_the_error_in_a_block_is_found(block):
    assert [error.text for error in extract_errors("", block.replace("LOG", ERROR) + "\n\nThanks")] == [ERROR]


@each_code_block
def test_a_block_is_indexed_as_code_and_what_follows_as_prose(block):
    body = block.replace("LOG", ERROR) + "\n\nIt whistles."
    fields = (Field.CODE, Field.PROSE)
    assert [is_indexed_as(field, "kettle", body) for field in fields] == [True, False]
    assert [is_indexed_as(field, "whistles", body) for field in fields] == [False, True]


@each_code_block
def test_advice_is_quoted_from_after_a_block_but_not_from_inside(block):
    assert quotes(block.replace("LOG", ADVICE)) == []
    assert quotes(block.replace("LOG", ERROR) + f"\n\n{ADVICE}") == [ADVICE]


@each_code_block
def test_a_block_is_not_among_the_authors_sentences(block):
    said = sentences(block.replace("LOG", "Duplicate of #2") + "\n\nFixed in #3", ISSUE_URL)
    assert said[-1] == "Fixed in #3"
    assert "#2" not in " ".join(said)


def test_an_unclosed_fence_runs_to_the_end():
    assert [line.markup for line in read_markdown("It says\n```\none\n\ntwo")] == [Markup.TEXT] + [Markup.FENCED] * 4


@pytest.mark.parametrize(
    ("body", "text"),
    [
        ("<!-- one\n\ntwo --> three", "three"),
        ("<!-- one --><!-- two\n\nthree -->", ""),
        ("one <!-- two\nthree --> four", "one four"),
        ("one <!-- two\n\nthree", "one <!-- two three"),
        ("`<!--` one `-->`", "`<!--` one `-->`"),
        ("one\n<!-- two\n\nthree", "one"),
    ],
)
def test_comments_hide_what_github_hides(body, text):
    assert shown(body) == text


def test_a_reply_right_under_a_quote_is_not_quoted():
    assert [line.is_quoted for line in read_markdown("> Any news?\nNot yet.")] == [True, False]


def test_sentences_lose_their_list_marks():
    assert sentences("Duplicate of:\n\n- #2", ISSUE_URL) == ["Duplicate of: #2"]


@pytest.mark.parametrize("filler", ["> ", "- ", "[", "`", "~", ": ```", "a <!--", "<pre ", "> # a\nb\n", "1. > "])
def test_the_end_of_the_longest_post_is_read(filler):
    assert shown(filler * (262_000 // len(filler)) + " the end").endswith("the end")


@given(posts)
def test_every_line_is_read_in_order(body):
    numbers = [line.number for line in read_markdown(body)]
    assert numbers == sorted(numbers)
    assert set(numbers) == set(range(len(source_lines(body))))


@given(posts)
def test_line_ends_make_no_difference(body):
    lines = source_lines(body)
    assert read_markdown("\r\n".join(lines)) == read_markdown("\n".join(lines))


@given(st.lists(st.sampled_from([*PIECES, " two words "]), max_size=40).map("".join))
def test_without_comments_no_text_is_lost(body):
    assert shown(body).count("words") == body.count("words")


@given(posts)
def test_a_longer_fence_keeps_any_post_as_it_is(body):
    fence = "`" * (body.count("`") + 3)
    lines = source_lines(body.replace("\0", ""))
    _, *inside, _ = read_markdown("\n".join([fence, *lines, fence]))
    assert [(line.text, line.markup) for line in inside] == [(line, Markup.FENCED) for line in lines]


@pytest.mark.parametrize(
    "before",
    [
        "Same markup:\n\n    <!-- header\n    <div>",
        "- log:\n  ```\n  x",
        "- a note\n  <!-- never closed",
        "Log:\n\n    foo.c: <pre>",
        "Output:\n\n    ```",
        "Use this: ```",
        "{{{ is broken in the other one too.",
    ],
)
def test_a_stray_opening_mark_does_not_swallow_the_rest(before):
    last = read_markdown(f"{before}\n\nDuplicate of #3")[-1]
    assert (last.text, last.markup) == ("Duplicate of #3", Markup.TEXT)
