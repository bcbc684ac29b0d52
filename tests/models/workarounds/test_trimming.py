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


OLD, NEW = "```\nthreads: 8\n```", "```\nthreads: 4\n```"


@pytest.mark.parametrize(
    ("needed", "best"),
    [
        ("Delete the `data` folder.\n\nWARNING: you lose your keys unless you copy them out.", "Delete"),
        ("Start it with `--no-sandbox`.\n\nBut be careful, pages are then not isolated.", "Start"),
        ("Back up your keys first.\n\nDeleting `~/.kettle` fixed it.", "Deleting"),
        (f"In `kettle.yml` replace\n{OLD}\nWith\n{NEW}", "replace"),
        (f"In `kettle.yml` replace\n{OLD}\n->\n{NEW}", "replace"),
        (f"Edit the config.\n\n**Before**\n{OLD}\n**After**\n{NEW}", "Edit"),
        ("I found a way.\n\nFirst, stop it.\n\nSecond, remove the cache.\n\nThird, start it.", "found"),
        ("Step 1: stop it.\n\nStep 2: remove the cache.\n\nStep 3: start it.", "remove"),
    ],
)
def test_a_passage_keeps_its_warning_its_other_half_and_all_its_steps(needed, best):
    assert passage(f"Hello from a long-time user.\n\n{needed}\n\nHave a nice day.", best).endswith(needed)


def test_a_section_of_logs_is_no_part_of_the_advice():
    assert passage(f"Adding swap fixed it.\n\n### Log output\n\n{OLD}", "swap") == "Adding swap fixed it."


@pytest.mark.parametrize(
    ("text", "alone"),
    [
        ("The workaround above fixed it for me on Ubuntu 22.04.", False),
        ("Applying @ann's workaround fixed it with v1.2.3, thanks!", False),
        ("As a workaround, add this to `init.lua`: […]", False),
        ("As a workaround, add the following to `init.lua`.", False),
        ("As a workaround, run `kettle` with: […]", False),
        ("Downgrading to 1.2.3, as in the workaround above, fixed it.", True),
        ("Use `--no-cache`. The output then looks like this: […]", True),
        ("Add the following flag, `--no-cache`.", True),
        ("Try this: turn off the firewall.", True),
        ("That workaround works: turn off the firewall.", True),
        ("@ann's suggestion of disabling the firewall fixed it.", True),
    ],
)
def test_a_version_or_a_file_is_no_remedy_and_plain_words_are_one(text, alone):
    assert stands_alone(text) is alone


@pytest.mark.parametrize(
    ("body", "quotes"),
    [
        ("~~{}~~", 0),
        ("{}\n\nEDIT: that did not help after all.", 0),
        ("{}\n\n**Update:** never mind, the crash is back.", 0),
        ("{} Edit: it still crashes.", 0),
        ("{}\n\nEdit: it still works a week later.", 1),
        ("{}\n\nEdit: it doesn't work on Windows, only on Linux.", 1),
        ("Reinstalling helps.\n\nEdit: it did not help.\n\n{}", 1),
        ("~~Reinstall.~~ {}", 1),
    ],
)
def test_advice_that_its_author_took_back_is_not_quoted(body, quotes):
    comment = make_comment(body.format("As a workaround, you can set `KETTLE_GPU=0`."))
    assert len(find_workarounds(make_issue(1, comments=[comment]))) == quotes
