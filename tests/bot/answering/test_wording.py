import re

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from bot.answering.wording import how_it_ended, render_comment, render_workaround, without_tallies
from bot.commands.catalogue import COMMANDS
from bot.commands.parser import find_commands
from bot.ingest.marker import read_marker
from bot.settings.repository import Config
from models.safe_markdown import as_shown, block_quote
from models.verdict import Fix, Match, Verdict, Workaround
from tests.support import day, make_issue

URL = "https://github.com/acme/widget/issues/3"
HOSTILE = [
    *(
        "@octo",
        "@",
        "octo",
        "#12",
        "#",
        "12",
        "GH-12",
        "a/b#1",
        URL,
        "www.example.com",
        "![x](https://example.com/x.png)",
    ),
    *(
        "[x](https://example.com)",
        "[x]: https://example.com",
        "<img src=x>",
        "<!--",
        "-->",
        "&#64;octo",
        "&commat;octo",
    ),
    *("`", "``", "```", "~~~", "\\", "\\`", "*", "**", "_", "\n", "\n\n", "\r", "    ", "\t", " ", "> ", "- ", "1. "),
    *("/close", "/duplicate #3", "Duplicate of ", "===", "|", "\u202e", "\0", "\u2028", "\xa0", "."),
]
TEXT = st.lists(st.sampled_from(HOSTILE), max_size=12).map("".join)


def comment_with(title="Title", error="Error", quote="Quote", **fields):
    match = Match(number=3, url=URL, title=title, confidence=0.87, outcome="open", shared_error=error, **fields)
    workaround = Workaround(url=URL, number=3, comment_id=None, text=quote, created_at=day(1))
    verdict = Verdict(number=9, created_at=day(9), matches=(match,), workarounds=(workaround,))
    return render_comment(make_issue(9), verdict, Config())


@settings(max_examples=600)
@given(TEXT, TEXT, TEXT)
@example("`", "`", "- ```\n  @octo\n```\n@octo")
def test_borrowed_text_stays_text(title, error, quote):
    body = comment_with(title, error, quote)
    blocks = MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(body)
    inline = [token for block in blocks for token in block.children or ()]
    prose = " ".join(token.content for token in inline if token.type == "text")
    assert not re.search(r"@|#\d|GH-\d|://|www\.", prose.replace("#3", ""))
    assert [token.attrs["href"] for token in inline if token.type == "link_open"] == [
        URL.replace("//", "//redirect.")
    ] * 2
    assert [token.content for token in inline if token.type in ("image", "html_inline")] == ["<sub>", "</sub>"]
    outermost = [block.type.removesuffix("_open") for block in blocks if block.level == 0 and block.nesting >= 0]
    assert outermost == ["html_block", "paragraph", "bullet_list", "paragraph", "blockquote", "paragraph"]
    assert not any(line.lstrip().startswith("/") for line in body.splitlines())
    assert find_commands(body, COMMANDS) == []


@pytest.mark.parametrize(
    ("source", "quoted"),
    [
        ("Run `a  --b`, then *wait*.", "> Run `a  --b`, then wait."),
        ("Ask @ann about #4.", "> Ask `@ann` about `#4`."),
        ("See [the docs](https://example.com/d).", "> See the docs (`https://example.com/d`)."),
        ("1. Stop it\n2. Run:\n   ```sh\n   a | b\n   ```", "> 1. Stop it\n>\n> 2. Run:\n>\n> ```sh\n> a | b\n> ```"),
        ("rm dist/*.js dist/*.map", r"> rm dist/\*.js dist/\*.map"),
        (r"Delete C:\Users\me\.cache and __init__.py", r"> Delete C:\\Users\\me\\.cache and \_\_init\_\_.py"),
    ],
)
def test_a_quote_reads_as_its_author_wrote_it(source, quoted):
    assert block_quote(source) == quoted


@settings(max_examples=300)
@given(TEXT)
def test_the_checks_read_what_is_posted(quote):
    blocks = MarkdownIt("commonmark").parse(block_quote(quote))
    posted = "".join(token.content for block in blocks for token in block.children or [block])
    # List markers and the marks of code are layout.
    layout = re.compile(r"[\s`.\d-]")
    assert layout.sub("", as_shown(quote)) == layout.sub("", posted)


@pytest.mark.parametrize("text", ["می\u200cخواهم", "👩\u200d💻", "❤\ufe0f\u200d🔥", "1\ufe0f\u20e3"])
def test_joiners_that_spell_something_are_posted(text):
    assert block_quote(text) == f"> {text}"


def test_other_invisible_characters_are_not_posted():
    assert block_quote("c\u200du\xadr\ufe0fl\U000e0041&#x2060;") == "> curl"


def test_the_comment_names_its_matches_and_no_percentage():
    assert read_marker(comment_with()).matches == [3]
    assert "87" not in comment_with().partition("\n")[2]


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"outcome": "stale"}, "closed as stale in January 2024, not solved"),
        ({"outcome": "not_planned"}, "closed as not planned"),
        ({"outcome": "completed"}, "if it was fixed and yours is the same, it may be a regression or an old version"),
        ({"outcome": "completed", "fix": Fix(version="1.2"), "has_the_fix": False}, "later if it is the same problem"),
        ({"outcome": "completed", "fix": Fix(pull_request=4, version="1.2")}, "widget/pull/4) in `1.2`"),
    ],
)
def test_the_wording_follows_the_outcome(fields, words):
    assert words in how_it_ended(Match(number=3, url=URL, title="", confidence=1, closed_at=day(2), **fields), day(9))


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({}, "`Error` (the cause may differ)\n  4 others reported it before you."),
        ({"error_in": 5}, "That issue has reports from 4 people."),
        ({"error": None}, "That issue has reports from 4 people."),
    ],
)
def test_others_reported_it_only_if_the_lead_has_the_error(fields, words):
    body = comment_with(earlier_reporters=4, **fields)
    assert words in body
    assert without_tallies(body) == without_tallies(comment_with(earlier_reporters=1, **fields))


@pytest.mark.parametrize("backing", [{}, {"confirmed": 1}, {"pinned": True}, {"by_maintainer": True}])
def test_a_quote_that_nobody_stands_behind_says_so(backing):
    quote = Workaround(url=URL, number=3, comment_id=None, text="Quote", created_at=day(1), **backing)
    assert ("unconfirmed" in render_workaround(quote)) == (not backing)
