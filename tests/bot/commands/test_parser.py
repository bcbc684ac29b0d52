import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.commands.catalogue import COMMANDS
from bot.commands.parser import MAX_COMMANDS, find_commands

MARKDOWN = st.lists(
    st.sampled_from(
        ["/similar", "\n", "\r\n", "`", "```", "> ", "<!--", "-->", " ", "- ", "a", "\ue000", "1", "\ue001", "&#xe000;"]
    )
).map("".join)


def found(body):
    return [(command.name, command.argument) for command in find_commands(body, COMMANDS)]


@pytest.mark.parametrize(
    "body",
    [
        "/duplicate #3",
        "/DUPLICATE  #3 ",
        "Thanks!\r\n/duplicate #3\r\nBye",
        "```\ncode\n```\n/duplicate #3",
        "> quote\n\n/duplicate #3",
        "/label bug\n/duplicate #3",
    ],
)
def test_a_command_opens_a_line(body):
    assert found(body) == [("duplicate", "#3")]


@pytest.mark.parametrize(
    "body",
    [
        "Use /duplicate #3",
        "`/duplicate #3`",
        "`a span\n/duplicate #3\nover lines`",
        "```\n/duplicate #3\n```",
        "~~~\n/duplicate #3",
        "    /duplicate #3",
        "> /duplicate #3",
        "> a quote that runs on\n/duplicate #3",
        "<!--\n/duplicate #3\n-->",
        "text <!--\n/duplicate #3\n-->",
        "<pre>\n\n/duplicate #3\n\n</pre>",
        "<blockquote>\n\n/duplicate #3\n\n</blockquote>",
        "/duplicated #3",
        "/duplicate/file.txt",
        "/close",
        "/help",
    ],
)
def test_near_misses(body):
    assert found(body) == []


@pytest.mark.parametrize("body", ["/not a duplicate", "/Not_Duplicate", "/notduplicate"])
def test_the_footers_command_as_people_retype_it(body):
    assert found(body) == [("not-duplicate", "")]


def test_there_is_a_limit():
    assert len(found("\n".join(f"/duplicate #{n}" for n in range(100)))) == MAX_COMMANDS


@given(MARKDOWN)
def test_only_lines_that_are_there_are_found(body):
    assert len(found(body)) <= sum(line.lstrip().startswith("/similar") for line in body.splitlines())


@given(MARKDOWN)
def test_nothing_in_a_quote_or_a_fence_is_a_command(body):
    assert found("\n".join(f"> {line}" for line in body.splitlines())) == []
    assert found(f"~~~\n{body}") == []
