import pytest
from hypothesis import given
from hypothesis import strategies as st
from jinja2 import Environment, PackageLoader

from bot.web.comparison import compare, strength_of
from bot.web.filters import add_filters
from bot.web.plain_text import OPENING_LENGTH, opening_of, plain_title
from models.matching.boilerplate import line_key
from tests.harness import WATCHER_ERROR, WATCHER_REPORT
from tests.support import day, make_issue

TOKEN = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"


@pytest.mark.parametrize(
    ("body", "opening"),
    [
        (
            "### Version\n\n1.2\n\n### What happened\n\nIt **hangs** in `run`.\n\n### More\n\n_No response_",
            "It hangs in run.",
        ),
        ("<!-- Say what happened -->\n- [x] I searched\n\n---\nSee [#4](https://a.example/4) ![a](b.png)", "See #4"),
        (
            "<details><summary>Steps</summary>\n\n- Make a Vec<T> in __init__\n</details>",
            "Steps Make a Vec<T> in __init__",
        ),
        ("```\nonly a log\n```", "only a log"),
        ("```\na log\n```\nThen words.", "Then words."),
        ("Thanks for reporting!\nIt hangs.", "It hangs."),
        ("", ""),
    ],
)
def test_an_opening_is_the_reporters_own_words(body, opening):
    assert opening_of(body, frozenset({line_key("Thanks for reporting!")})) == opening


@given(st.lists(st.sampled_from(["```", "`", "**", "# ", "\n", "<!--", "[a](", ")", "> ", "word ", "x" * 200, "<b>"])))
def test_any_opening_is_one_short_line(parts):
    opening = opening_of("".join(parts))
    assert len(opening) <= OPENING_LENGTH + 2
    assert "\n" not in opening


def test_secrets_are_masked_even_where_the_text_is_cut_or_escaped():
    escaped = TOKEN.replace("_", "\\_")
    shown = [opening_of(f"{'a ' * 170}{TOKEN}"), opening_of(f"Use {escaped}"), plain_title(f"Use `{TOKEN}`")]
    assert not any("a1B2c3" in each for each in shown)


def test_strength_is_in_words():
    assert [strength_of(each).split()[0] for each in (0.95, 0.7, 0.4, 0.1)] == ["Strong", "Likely", "Possible", "Weak"]


def test_a_comparison_renders_with_nothing_but_the_filters():
    earlier = make_issue(1, "<b>No</b> `preview`", WATCHER_ERROR.replace("site", "blog"), closed_at=day(2))
    pair = compare(make_issue(5, *WATCHER_REPORT), earlier, 0.9, WATCHER_ERROR, ["watcher"])
    environment = Environment(loader=PackageLoader("bot.web"), autoescape=True)
    add_filters(environment)
    html = environment.get_template("comparison.html").module.comparison(pair)
    for expected in ("Strong match", "Same error", "/opt/site", "/opt/blog", "Closed", "&lt;b&gt;No&lt;/b&gt; preview"):
        assert expected in html
