import pytest

from models.workarounds import find_workarounds
from models.workarounds.post_text import split_post
from models.workarounds.references import stands_alone
from models.workarounds.trimming import trim
from tests.support import make_comment, make_issue

SNIPPET = "```lua\nkettle.defer(boil, 10)\n```"


def passage(body, best):
    content = split_post(body)
    return trim(content, [9.0 * (best in content.text[each.start : each.end]) for each in content.sentences])


@pytest.mark.parametrize(
    ("needed", "best"),
    [
        (f"Something like this:\n\n{SNIPPET}\n\nBut it is a hack.", "hack"),
        (f"You could try:\n\n{SNIPPET}\n\nUgly, yet good as a workaround.", "Ugly"),
        ("I turned off the power saver.\n\nThe crash went away after doing this.", "went away"),
        ("Delete `~/.kettle` first.\n\n(You may need to restart too.)", "restart"),
        ("Write the path with forward slashes.\n\nOr use another shell.", "another"),
        ("Build it without TLS.\n\n-DWITH_TLS=OFF", "Build"),
        ("You need fewer threads.\n\nThe setting is `threads`, in the config.", "fewer"),
    ],
)
def test_a_passage_takes_in_what_it_needs_and_no_more(needed, best):
    assert passage(f"Hello from a long-time user.\n\n{needed}\n\nHave a nice day.", best) == needed


def test_a_log_above_the_advice_is_left_out():
    assert passage("I get:\n\n```\nout of memory\n```\n\nAdding swap fixed it.", "swap") == "Adding swap fixed it."


@pytest.mark.parametrize(
    "text",
    [
        "As mentioned in `init.lua`, you can resolve this by using one of the other two methods.",
        "Adding the snippet to `init.lua` fixed it.",
        "I did as above and it works.",
        "Thanks, after doing this it starts.",
        "Applying @ann's workaround fixed it.",
        "The steps described earlier solved it for me.",
        "As a workaround, put the following in your config: […]",
    ],
)
def test_a_remedy_that_is_somewhere_else(text):
    assert not stands_alone(text)


@pytest.mark.parametrize(
    "text",
    [
        "Disabling huge pages, as suggested above, fixed it.",
        "The workaround above (`--no-cache`) fixed it.",
        "I removed the overclock, and after doing this it starts.",
        "Keep the voltage setting above 1 volt.",
    ],
)
def test_a_remedy_that_is_spelt_out(text):
    assert stands_alone(text)


@pytest.mark.parametrize(("means", "quotes"), [("either of the other two methods", 0), ("`--no-cache`", 1)])
def test_only_what_stands_alone_is_quoted(means, quotes):
    comment = make_comment(f"As a workaround, you can resolve this by using {means}.")
    assert len(find_workarounds(make_issue(1, comments=[comment]))) == quotes
